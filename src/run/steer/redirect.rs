//! Points a compiled Java class at labcheck's generators, clocks and exit. No instruction moves, so
//! line numbers and stack maps stay right.

use std::collections::{BTreeMap, BTreeSet};

use super::classfile::{ClassFile, Constant, INVOKE_STATIC, METHOD_TAG, instruction_length};

const HOOKS: &str = "labcheck/Hooks";

const GENERATORS: &[(&str, &str)] = &[
    ("java/util/Random", "labcheck/Random"),
    ("java/util/concurrent/ThreadLocalRandom", "labcheck/Random$ThreadLocal"),
    ("java/util/SplittableRandom", "labcheck/Random$Splittable"),
    ("java/security/SecureRandom", "labcheck/Random$Secure"),
];

/// Classes whose constructors read the clock, and the subclass that `new` makes in place of each.
const DATES: &[(&str, &str)] = &[
    ("java/util/Date", "labcheck/Dates$Date"),
    ("java/util/GregorianCalendar", "labcheck/Dates$Gregorian"),
];

/// Each has a `now` with a zone and without, whose hook has the class's name.
const TIMES: &[&str] = &[
    "Instant",
    "LocalDate",
    "LocalDateTime",
    "LocalTime",
    "MonthDay",
    "OffsetDateTime",
    "OffsetTime",
    "Year",
    "YearMonth",
    "ZonedDateTime",
];

/// The hooks must compile on Java 11, which lacks these types.
const NEWER_TYPES: &[(&str, &str)] = &[
    ("Ljava/util/random/RandomGenerator;", "Llabcheck/Random;"),
    ("Ljava/util/random/RandomGeneratorFactory;", "Ljava/lang/Object;"),
];

/// Class, method, the start of its descriptor, and the hook that takes its place.
type Redirection = (&'static str, &'static str, &'static str, &'static str);

const STATIC_CALLS: &[Redirection] = &[
    ("java/lang/Math", "random", "()", "random"),
    ("java/lang/StrictMath", "random", "()", "random"),
    ("java/util/Collections", "shuffle", "(Ljava/util/List;)", "shuffle"),
    ("java/util/UUID", "randomUUID", "()", "uuid"),
    ("java/util/random/RandomGenerator", "getDefault", "()", "generator"),
    ("java/util/random/RandomGenerator", "of", "(", "generator"),
    ("java/lang/IO", "readln", "(", "readln"),
    ("java/lang/System", "nanoTime", "()", "nanoTime"),
    ("java/lang/System", "currentTimeMillis", "()", "currentTimeMillis"),
    ("java/lang/System", "exit", "(", "exit"),
    ("java/lang/Thread", "sleep", "(", "sleep"),
    ("java/time/Clock", "system", "(", "clock"),
    ("java/time/Clock", "systemDefaultZone", "()", "clock"),
    ("java/time/Clock", "systemUTC", "()", "clock"),
    ("java/util/Calendar", "getInstance", "(", "calendar"),
    ("java/util/GregorianCalendar", "getInstance", "(", "calendar"),
];

const VIRTUAL_CALLS: &[Redirection] = &[
    ("java/util/concurrent/TimeUnit", "sleep", "(", "sleep"),
    ("java/util/random/RandomGeneratorFactory", "create", "(", "create"),
    ("java/lang/Runtime", "exit", "(", "exit"),
    ("java/lang/Runtime", "exec", "(Ljava/lang/String;)", "exec"),
    ("java/lang/Runtime", "exec", "([Ljava/lang/String;)", "exec"),
    ("java/lang/ProcessBuilder", "start", "()", "start"),
];

const INVOKE_VIRTUAL: u8 = 0xb6;
const NEW: u8 = 0xbb;
const HANDLE_STATIC: u8 = 6;

/// `None` if the class is malformed, or too large to take more constants.
pub fn redirect(mut class: ClassFile) -> Option<Vec<u8>> {
    let original = class.pool.len();
    let mut made_static = BTreeSet::new();
    // By the index of a class, that of its subclass. A student's own subclass keeps its parent.
    let mut subclasses = BTreeMap::new();
    let parent = class.parent()?;
    for index in 1..original {
        let Some((owner, name, descriptor)) = class.member(index) else { continue };
        let [owner, name, descriptor] = [owner, name, descriptor].map(String::from);
        let hook = |calls: &[Redirection]| {
            let matches = |call: &&Redirection| {
                call.0 == owner && call.1 == name && descriptor.starts_with(call.2)
            };
            calls.iter().find(matches).map(|call| call.3)
        };
        let date = DATES.iter().find(|date| date.0 == owner && name == "<init>");
        if let Some(hook) = hook(STATIC_CALLS) {
            class.pool[index] = hook_reference(&mut class, hook, &descriptor)?;
        } else if let Some(hook) = hook_for_now(&owner, &name, &descriptor) {
            class.pool[index] = hook_reference(&mut class, &hook, &descriptor)?;
        } else if let Some(hook) = hook(VIRTUAL_CALLS) {
            let descriptor = descriptor.replacen('(', &format!("(L{owner};"), 1);
            class.pool[index] = hook_reference(&mut class, hook, &descriptor)?;
            made_static.insert(index as u16);
        } else if let Some((_, subclass)) = date
            && let Constant::Member { tag, class: plain, name_and_type } = class.pool[index]
            && plain != parent
        {
            let subclass = class.add_class(subclass)?;
            let subclass = *subclasses.entry(plain).or_insert(subclass);
            class.pool[index] = Constant::Member { tag, class: subclass, name_and_type };
        } else if owner.starts_with("java/")
            && renamed(&owner).is_none()
            && renamed(&descriptor).is_some()
        {
            // The JDK's own methods, such as `shuffle`, still take the JDK's types.
            let kept = class.add_name_and_type(&name, &descriptor)?;
            if let Constant::Member { name_and_type, .. } = &mut class.pool[index] {
                *name_and_type = kept;
            }
        }
    }
    for constant in &mut class.pool[..original] {
        match constant {
            Constant::Utf8(bytes) => {
                if let Some(text) = std::str::from_utf8(bytes).ok().and_then(renamed) {
                    *bytes = text.into_bytes();
                }
            }
            Constant::MethodHandle { kind, member } if made_static.contains(member) => {
                *kind = HANDLE_STATIC;
            }
            _ => {}
        }
    }
    for method in &class.methods {
        patch(&mut class.body[method.code.clone()], &made_static, &subclasses)?;
    }
    class.to_bytes()
}

/// A `now` that is given a clock needs none: that clock is pinned.
fn hook_for_now(owner: &str, name: &str, descriptor: &str) -> Option<String> {
    let time = owner.strip_prefix("java/time/").filter(|time| TIMES.contains(time))?;
    let reads_the_clock = name == "now" && !descriptor.starts_with("(Ljava/time/Clock;");
    reads_the_clock.then(|| time[..1].to_lowercase() + &time[1..])
}

fn hook_reference(class: &mut ClassFile, name: &str, descriptor: &str) -> Option<Constant> {
    let descriptor =
        NEWER_TYPES.iter().fold(descriptor.to_owned(), |text, (from, to)| text.replace(from, to));
    Some(Constant::Member {
        tag: METHOD_TAG,
        class: class.add_class(HOOKS)?,
        name_and_type: class.add_name_and_type(name, &descriptor)?,
    })
}

/// A class name or a descriptor with the generators replaced, if it has any.
fn renamed(text: &str) -> Option<String> {
    let replaced =
        GENERATORS.iter().fold(text.to_owned(), |text, (from, to)| match text == *from {
            true => (*to).to_owned(),
            false => text.replace(&format!("L{from};"), &format!("L{to};")),
        });
    (replaced != text).then_some(replaced)
}

fn patch(
    code: &mut [u8],
    made_static: &BTreeSet<u16>,
    subclasses: &BTreeMap<u16, u16>,
) -> Option<()> {
    let mut at = 0;
    while at < code.len() {
        if let [instruction, high, low, ..] = code[at..] {
            let operand = u16::from_be_bytes([high, low]);
            match (instruction, subclasses.get(&operand)) {
                (INVOKE_VIRTUAL, _) if made_static.contains(&operand) => code[at] = INVOKE_STATIC,
                (NEW, Some(subclass)) => {
                    code[at + 1..at + 3].copy_from_slice(&subclass.to_be_bytes())
                }
                _ => {}
            }
        }
        at += instruction_length(code, at)?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::classfile::class_around;
    use super::*;

    /// Instructions with no operand, and with one and two bytes of it.
    fn sound_code() -> impl Strategy<Value = Vec<u8>> {
        let instruction = prop_oneof![
            (0..0x10u8).prop_map(|plain| vec![plain]),
            any::<u8>().prop_map(|byte| vec![0x10, byte]),
            (0xb2..=0xb8u8, any::<[u8; 2]>()).prop_map(|(call, [high, low])| vec![call, high, low]),
        ];
        prop::collection::vec(instruction, 0..40).prop_map(|code| code.concat())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_class_that_calls_nothing_special_is_unchanged(code in sound_code()) {
            let bytes = class_around(&code);
            prop_assert_eq!(redirect(ClassFile::parse(&bytes).unwrap()), Some(bytes));
        }

        #[test]
        fn a_call_is_pointed_at_its_hook(code in sound_code(), call in prop::sample::select(STATIC_CALLS)) {
            let (owner, name, descriptor, hook) = call;
            let mut class = ClassFile::parse(&class_around(&code)).unwrap();
            let member = Constant::Member {
                tag: METHOD_TAG,
                class: class.add_class(owner).unwrap(),
                name_and_type: class.add_name_and_type(name, descriptor).unwrap(),
            };
            let (index, body) = (class.pool.len(), class.body.clone());
            class.pool.push(member);
            let written = ClassFile::parse(&redirect(class).unwrap()).unwrap();
            prop_assert_eq!(written.member(index), Some((HOOKS, hook, descriptor)));
            prop_assert_eq!(written.body, body);
        }

        #[test]
        fn damage_is_refused_or_carried_through(code in sound_code(), at: usize, byte: u8) {
            let mut bytes = class_around(&code);
            let rewrite = |bytes: &[u8]| ClassFile::parse(bytes).and_then(redirect);
            prop_assert!(rewrite(&bytes).is_some());
            let at = at % bytes.len();
            bytes[at] = byte;
            prop_assert!(rewrite(&bytes).is_none_or(|written| written == bytes));
        }
    }
}
