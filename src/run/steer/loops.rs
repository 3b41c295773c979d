//! Makes every method and loop of a compiled Java class call `Hooks.lap`, so that a run can be ended
//! without ending the JVM. Java 20 and later have no other way to stop a thread.
//!
//! Instructions move, and with them everything that points to one (JVMS 4.7.3, 4.7.4 and 4.7.12).

use std::collections::BTreeSet;

use super::classfile::{ClassFile, INVOKE_STATIC, NOP, Reader, instruction_length};
use super::redirect::hook_reference;

/// Four bytes, so that the padding of a switch stays as it is.
const CALL_LENGTH: usize = 4;

/// `None` if the class is malformed, or a method would outgrow its jumps.
pub fn interruptible(mut class: ClassFile) -> Option<Vec<u8>> {
    let hook = hook_reference(&mut class, "lap", "()V")?;
    let [high, low] = class.add(hook)?.to_be_bytes();
    let mut body = class.body.clone();
    for method in class.methods.iter().rev().filter(|method| !method.attribute.is_empty()) {
        let old = &class.body[method.attribute.clone()];
        let new = sized(&with_calls(&class, old, [INVOKE_STATIC, high, low, NOP])?)?;
        body.splice(method.attribute.start - 4..method.attribute.end, new);
    }
    class.body = body;
    class.to_bytes()
}

/// Where one method and its loops begin. A call goes in at each.
struct Heads(BTreeSet<usize>);

impl Heads {
    /// Where a jump to `old` now lands: on the call, if there is one.
    fn entry(&self, old: usize) -> usize {
        old + CALL_LENGTH * self.0.range(..old).count()
    }

    /// Where the instruction itself now stands.
    fn instruction(&self, old: usize) -> usize {
        old + CALL_LENGTH * self.0.range(..=old).count()
    }

    fn copy_entry(&self, from: &mut Reader<'_>, to: &mut Vec<u8>) -> Option<()> {
        put(to, self.entry(from.u16()?.into()))
    }
}

fn put(to: &mut Vec<u8>, number: usize) -> Option<()> {
    to.extend(u16::try_from(number).ok()?.to_be_bytes());
    Some(())
}

fn copy_count(from: &mut Reader<'_>, to: &mut Vec<u8>) -> Option<u16> {
    from.u16().inspect(|count| to.extend(count.to_be_bytes()))
}

fn sized(bytes: &[u8]) -> Option<Vec<u8>> {
    Some([&u32::try_from(bytes.len()).ok()?.to_be_bytes(), bytes].concat())
}

/// One offset in an instruction.
struct Jump {
    from: usize,
    to: usize,
    /// Where in the instruction the offset is written.
    field: std::ops::Range<usize>,
}

fn jumps(code: &[u8]) -> Option<Vec<Jump>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < code.len() {
        let instruction = code.get(at..at + instruction_length(code, at)?)?;
        let table = 4 - at % 4;
        let cases = |step| (table + 12..instruction.len()).step_by(step).chain([table]).collect();
        let (starts, width): (Vec<usize>, usize) = match instruction[0] {
            0x99..=0xa8 | 0xc6 | 0xc7 => (vec![1], 2),
            0xc8 | 0xc9 => (vec![1], 4),
            0xaa => (cases(4), 4),
            0xab => (cases(8), 4),
            _ => (Vec::new(), 0),
        };
        for field in starts.into_iter().map(|start| start..start + width) {
            let offset = match *instruction.get(field.clone())? {
                [a, b] => i16::from_be_bytes([a, b]).into(),
                ref wide => i32::from_be_bytes(wide.try_into().ok()?),
            };
            let to = at.checked_add_signed(offset as isize).filter(|to| *to < code.len())?;
            found.push(Jump { from: at, to, field });
        }
        at += instruction.len();
    }
    Some(found)
}

/// A `Code` attribute, with `call` at its head and at that of each loop.
fn with_calls(class: &ClassFile, attribute: &[u8], call: [u8; CALL_LENGTH]) -> Option<Vec<u8>> {
    let mut from = Reader(attribute);
    let mut to = from.take(4)?.to_vec();
    let mut code = from.sized()?.to_vec();
    let jumps = jumps(&code)?;
    let backward = jumps.iter().filter(|jump| jump.to <= jump.from);
    let heads = Heads(backward.map(|jump| jump.to).chain([0]).collect());
    for jump in jumps {
        let offset = heads.entry(jump.to) as i32 - heads.instruction(jump.from) as i32;
        let field = &mut code[jump.from..][jump.field];
        match field.len() {
            2 => field.copy_from_slice(&i16::try_from(offset).ok()?.to_be_bytes()),
            _ => field.copy_from_slice(&offset.to_be_bytes()),
        }
    }
    for &head in heads.0.iter().rev() {
        code.splice(head..head, call);
    }
    u16::try_from(code.len()).ok()?;
    to.extend(sized(&code)?);

    for _handler in 0..copy_count(&mut from, &mut to)? {
        (0..3).try_for_each(|_| heads.copy_entry(&mut from, &mut to))?;
        to.extend(from.take(2)?);
    }
    for _ in 0..copy_count(&mut from, &mut to)? {
        let kind = class.text(copy_count(&mut from, &mut to)?)?;
        let table = from.sized()?;
        to.extend(sized(&match kind {
            "LineNumberTable" => moved_lines(Reader(table), &heads)?,
            "StackMapTable" => moved_frames(Reader(table), &heads)?,
            _ => table.to_vec(),
        })?);
    }
    Some(to)
}

fn moved_lines(mut from: Reader<'_>, heads: &Heads) -> Option<Vec<u8>> {
    let mut to = Vec::new();
    for _ in 0..copy_count(&mut from, &mut to)? {
        heads.copy_entry(&mut from, &mut to)?;
        to.extend(from.take(2)?);
    }
    Some(to)
}

/// Each frame is written in its long form, which has room for any distance.
fn moved_frames(mut from: Reader<'_>, heads: &Heads) -> Option<Vec<u8>> {
    const ONE_ON_STACK: u8 = 247;
    const SAME: u8 = 251;
    const FULL: u8 = 255;
    let mut to = Vec::new();
    let (mut old_base, mut new_base) = (0, 0);
    for _ in 0..copy_count(&mut from, &mut to)? {
        let (kind, distance) = match from.take(1)?[0] {
            short @ 0..64 => (SAME, short.into()),
            short @ 64..128 => (ONE_ON_STACK, (short - 64).into()),
            long @ ONE_ON_STACK.. => (long, from.u16()?),
            _ => return None,
        };
        let old = old_base + usize::from(distance);
        to.push(kind);
        put(&mut to, heads.entry(old) - new_base)?;
        (old_base, new_base) = (old + 1, heads.entry(old) + 1);
        for _list in 0..if kind == FULL { 2 } else { 1 } {
            let types = match kind {
                FULL => copy_count(&mut from, &mut to)?,
                ONE_ON_STACK => 1,
                _ => kind.saturating_sub(SAME).into(),
            };
            (0..types).try_for_each(|_| copy_type(&mut from, &mut to, heads))?;
        }
    }
    Some(to)
}

fn copy_type(from: &mut Reader<'_>, to: &mut Vec<u8>, heads: &Heads) -> Option<()> {
    const OBJECT: u8 = 7;
    const UNINITIALISED: u8 = 8;
    let tag = from.take(1)?[0];
    to.push(tag);
    match tag {
        OBJECT => to.extend(from.take(2)?),
        UNINITIALISED => put(to, heads.instruction(from.u16()?.into()))?,
        _ => {}
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::classfile::class_around;
    use super::*;

    fn code_of(class: &[u8]) -> Vec<u8> {
        let class = ClassFile::parse(class).unwrap();
        class.body[class.methods[0].code.clone()].to_vec()
    }

    #[test]
    fn jumps_over_and_into_a_loop_land_on_its_call() {
        let old = [[0x99, 0, 7].as_slice(), &[NOP], &[0xa7, 0xff, 0xff], &[0xb1]].concat();
        let new = code_of(&interruptible(ClassFile::parse(&class_around(&old)).unwrap()).unwrap());
        let call = &new[..CALL_LENGTH];
        assert_eq!(call[0], INVOKE_STATIC);
        assert_eq!(new, [call, &[0x99, 0, 11], call, &[NOP, 0xa7, 0xff, 0xfb, 0xb1]].concat());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn damage_is_refused_or_leaves_a_class(
            code in prop::collection::vec(prop_oneof![0..4u8, 0xa7..0xacu8, 0xfc..=0xffu8], 0..40),
            at: usize,
            byte: u8,
        ) {
            let mut bytes = class_around(&code);
            let at = at % bytes.len();
            bytes[at] = byte;
            let written = ClassFile::parse(&bytes).and_then(interruptible);
            prop_assert!(written.is_none_or(|written| ClassFile::parse(&written).is_some()));
        }
    }
}
