//! Points a compiled Java class at labcheck's generators, clocks and exit. No instruction moves, so
//! line numbers and stack maps stay right.

use std::collections::BTreeSet;

use super::classfile::{ClassFile, Constant, INVOKE_STATIC, METHOD_TAG, NOP, instruction_length};

const HOOKS: &str = "labcheck/Hooks";

const GENERATORS: &[(&str, &str)] = &[
    ("java/util/Random", "labcheck/Random"),
    ("java/util/concurrent/ThreadLocalRandom", "labcheck/Random$ThreadLocal"),
    ("java/util/SplittableRandom", "labcheck/Random$Splittable"),
    ("java/security/SecureRandom", "labcheck/Random$Secure"),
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
    ("java/lang/System", "nanoTime", "()", "nanoTime"),
    ("java/lang/System", "currentTimeMillis", "()", "currentTimeMillis"),
    ("java/lang/System", "exit", "(", "exit"),
    ("java/lang/Thread", "sleep", "(", "sleep"),
    ("java/time/Instant", "now", "()", "instant"),
    ("java/time/ZonedDateTime", "now", "()", "zonedDateTime"),
    ("java/time/LocalDateTime", "now", "()", "localDateTime"),
    ("java/time/LocalDate", "now", "()", "localDate"),
    ("java/time/LocalTime", "now", "()", "localTime"),
    ("java/time/Year", "now", "()", "year"),
    ("java/util/Calendar", "getInstance", "()", "calendar"),
];

const VIRTUAL_CALLS: &[Redirection] = &[
    ("java/util/concurrent/TimeUnit", "sleep", "(", "sleep"),
    ("java/lang/Runtime", "exit", "(", "exit"),
    ("java/lang/Runtime", "exec", "(Ljava/lang/String;)", "exec"),
    ("java/lang/Runtime", "exec", "([Ljava/lang/String;)", "exec"),
    ("java/lang/ProcessBuilder", "start", "()", "start"),
];

const DUP: u8 = 0x59;
const INVOKE_VIRTUAL: u8 = 0xb6;
const INVOKE_SPECIAL: u8 = 0xb7;
const NEW: u8 = 0xbb;
const HANDLE_STATIC: u8 = 6;

/// `None` if the class is malformed, or too large to take more constants.
pub fn redirect(mut class: ClassFile) -> Option<Vec<u8>> {
    let original = class.pool.len();
    let mut made_static = BTreeSet::new();
    let mut new_date = None;
    for index in 1..original {
        let Some((owner, name, descriptor)) = class.member(index) else { continue };
        let [owner, name, descriptor] = [owner, name, descriptor].map(String::from);
        let hook = |calls: &[Redirection]| {
            let matches = |call: &&Redirection| {
                call.0 == owner && call.1 == name && descriptor.starts_with(call.2)
            };
            calls.iter().find(matches).map(|call| call.3)
        };
        if let Some(hook) = hook(STATIC_CALLS) {
            let descriptor =
                descriptor.replace("java/util/random/RandomGenerator", GENERATORS[0].1);
            class.pool[index] = hook_reference(&mut class, hook, &descriptor)?;
        } else if let Some(hook) = hook(VIRTUAL_CALLS) {
            let descriptor = descriptor.replacen('(', &format!("(L{owner};"), 1);
            class.pool[index] = hook_reference(&mut class, hook, &descriptor)?;
            made_static.insert(index as u16);
        } else if (&*owner, &*name, &*descriptor) == ("java/util/Date", "<init>", "()V") {
            let hook = hook_reference(&mut class, "date", "()Ljava/util/Date;")?;
            new_date = Some((index as u16, class.add(hook)?));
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
        patch(&mut class.body[method.code.clone()], &made_static, new_date)?;
    }
    class.to_bytes()
}

pub fn hook_reference(class: &mut ClassFile, name: &str, descriptor: &str) -> Option<Constant> {
    let owner = class.add(Constant::Utf8(HOOKS.into()))?;
    Some(Constant::Member {
        tag: METHOD_TAG,
        class: class.add(Constant::Class(owner))?,
        name_and_type: class.add_name_and_type(name, descriptor)?,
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

fn patch(code: &mut [u8], made_static: &BTreeSet<u16>, new_date: Option<(u16, u16)>) -> Option<()> {
    let mut at = 0;
    while at < code.len() {
        match (&code[at..], new_date) {
            (&[INVOKE_VIRTUAL, high, low, ..], _)
                if made_static.contains(&u16::from_be_bytes([high, low])) =>
            {
                code[at] = INVOKE_STATIC;
            }
            (&[NEW, _, _, DUP, INVOKE_SPECIAL, high, low, ..], Some((constructor, hook)))
                if u16::from_be_bytes([high, low]) == constructor =>
            {
                let [high, low] = hook.to_be_bytes();
                code[at..at + 7].copy_from_slice(&[INVOKE_STATIC, high, low, NOP, NOP, NOP, NOP]);
            }
            _ => {}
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

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_class_that_calls_nothing_special_is_unchanged(code: Vec<u8>) {
            let bytes = class_around(&code);
            let written = redirect(ClassFile::parse(&bytes).unwrap());
            prop_assert!(written.is_none_or(|written| written == bytes));
        }

        #[test]
        fn damage_is_refused_or_carried_through(code: Vec<u8>, at: usize, byte: u8) {
            let mut bytes = class_around(&code);
            let at = at % bytes.len();
            bytes[at] = byte;
            let written = ClassFile::parse(&bytes).and_then(redirect);
            prop_assert!(written.is_none_or(|written| written.len() == bytes.len()));
        }
    }
}
