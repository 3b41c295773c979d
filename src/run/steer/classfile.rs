//! Just enough of the Java class file format (JVMS chapter 4) to change what a class calls.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Utf8(Vec<u8>),
    Class(u16),
    /// A field, a method or an interface's method, by its tag.
    Member {
        tag: u8,
        class: u16,
        name_and_type: u16,
    },
    NameAndType(u16, u16),
    MethodHandle {
        kind: u8,
        member: u16,
    },
    /// Its tag and bytes. Empty for slot 0, and for the slot after a long or a double.
    Other(Vec<u8>),
}

pub const METHOD_TAG: u8 = 10;
pub const INVOKE_STATIC: u8 = 0xb8;

pub struct Method {
    pub access: u16,
    pub name: u16,
    pub descriptor: u16,
    /// Where its instructions are in `body`.
    pub code: Range<usize>,
}

pub struct ClassFile {
    version: Vec<u8>,
    pub pool: Vec<Constant>,
    /// Everything after the constant pool.
    pub body: Vec<u8>,
    pub methods: Vec<Method>,
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    /// As many bytes as the next four say.
    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
        self.take(length as usize)
    }

    fn constant(&mut self) -> Option<Constant> {
        let tag = self.take(1)?[0];
        let mut other = |size| Some(Constant::Other([&[tag], self.take(size)?].concat()));
        match tag {
            3 | 4 | 17 | 18 => other(4),
            5 | 6 => other(8),
            8 | 16 | 19 | 20 => other(2),
            1 => self.u16().and_then(|size| Some(Constant::Utf8(self.take(size.into())?.to_vec()))),
            7 => Some(Constant::Class(self.u16()?)),
            9..=11 => {
                Some(Constant::Member { tag, class: self.u16()?, name_and_type: self.u16()? })
            }
            12 => Some(Constant::NameAndType(self.u16()?, self.u16()?)),
            15 => Some(Constant::MethodHandle { kind: self.take(1)?[0], member: self.u16()? }),
            _ => None,
        }
    }
}

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let version =
            reader.take(8).filter(|start| start.starts_with(b"\xca\xfe\xba\xbe"))?.to_vec();
        let count = usize::from(reader.u16()?);
        let mut pool = vec![Constant::Other(Vec::new())];
        while pool.len() < count {
            let constant = reader.constant()?;
            let is_wide = matches!(&constant, Constant::Other(bytes) if bytes.len() == 9);
            pool.push(constant);
            pool.extend(is_wide.then(|| Constant::Other(Vec::new())));
        }
        let mut class = Self { version, pool, body: reader.0.to_vec(), methods: Vec::new() };
        reader.take(6)?;
        let interfaces = reader.u16()?;
        reader.take(2 * usize::from(interfaces))?;
        class.members(&mut reader)?;
        class.methods = class.members(&mut reader)?;
        Some(class)
    }

    /// Fields and methods are laid out alike.
    fn members(&self, reader: &mut Reader<'_>) -> Option<Vec<Method>> {
        let count = reader.u16()?;
        let member = |_| {
            let (access, name, descriptor) = (reader.u16()?, reader.u16()?, reader.u16()?);
            let mut code = 0..0;
            for _ in 0..reader.u16()? {
                let (kind, content) = (reader.u16()?, reader.sized()?);
                if self.text(kind) == Some("Code") {
                    let start = self.body.len() - reader.0.len() - content.len() + 8;
                    code = start..start + Reader(content.get(4..)?).sized()?.len();
                }
            }
            Some(Method { access, name, descriptor, code })
        };
        (0..count).map(member).collect()
    }

    pub fn text(&self, index: u16) -> Option<&str> {
        match self.pool.get(usize::from(index))? {
            Constant::Utf8(bytes) => std::str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// The class, name and descriptor of a reference to a field or a method.
    pub fn member(&self, index: usize) -> Option<(&str, &str, &str)> {
        let at = |index: u16| self.pool.get(usize::from(index));
        let Constant::Member { class, name_and_type, .. } = *self.pool.get(index)? else {
            return None;
        };
        match (at(class)?, at(name_and_type)?) {
            (Constant::Class(class), Constant::NameAndType(name, descriptor)) => {
                Some((self.text(*class)?, self.text(*name)?, self.text(*descriptor)?))
            }
            _ => None,
        }
    }

    pub fn add(&mut self, constant: Constant) -> Option<u16> {
        let index = u16::try_from(self.pool.len()).ok().filter(|index| *index < u16::MAX)?;
        self.pool.push(constant);
        Some(index)
    }

    pub fn add_class(&mut self, name: &str) -> Option<u16> {
        let name = self.add(Constant::Utf8(name.into()))?;
        self.add(Constant::Class(name))
    }

    /// The index of the class that this one extends.
    pub fn parent(&self) -> Option<u16> {
        Reader(self.body.get(4..)?).u16()
    }

    pub fn add_name_and_type(&mut self, name: &str, descriptor: &str) -> Option<u16> {
        let name = self.add(Constant::Utf8(name.into()))?;
        let descriptor = self.add(Constant::Utf8(descriptor.into()))?;
        self.add(Constant::NameAndType(name, descriptor))
    }

    /// The access flags and descriptor of each method named `main`.
    pub fn mains(&self) -> impl Iterator<Item = (u16, &str)> {
        let mains = self.methods.iter().filter(|method| self.text(method.name) == Some("main"));
        mains.filter_map(|method| Some((method.access, self.text(method.descriptor)?)))
    }

    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut bytes = self.version.clone();
        bytes.extend(u16::try_from(self.pool.len()).ok()?.to_be_bytes());
        for constant in &self.pool {
            let (head, numbers, tail): (&[u8], &[u16], &[u8]) = match constant {
                Constant::Utf8(text) => (&[1], &[u16::try_from(text.len()).ok()?], text),
                Constant::Class(name) => (&[7], &[*name], &[]),
                Constant::Member { tag, class, name_and_type } => {
                    (&[*tag], &[*class, *name_and_type], &[])
                }
                Constant::NameAndType(name, descriptor) => (&[12], &[*name, *descriptor], &[]),
                Constant::MethodHandle { kind, member } => (&[15, *kind], &[*member], &[]),
                Constant::Other(whole) => (whole, &[], &[]),
            };
            bytes.extend(head);
            bytes.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
            bytes.extend(tail);
        }
        bytes.extend(&self.body);
        Some(bytes)
    }
}

/// The length of the instruction at `at` (JVMS chapter 6).
pub fn instruction_length(code: &[u8], at: usize) -> Option<usize> {
    let aligned = (at + 4) & !3;
    let word = |number: usize| {
        let bytes = code.get(aligned + 4 * number..)?.first_chunk()?;
        Some(i64::from(i32::from_be_bytes(*bytes)))
    };
    let table = |words: i64| Some(aligned - at + 4 * usize::try_from(words).ok()?);
    match *code.get(at)? {
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => Some(2),
        0x11
        | 0x13
        | 0x14
        | 0x84
        | 0x99..=0xa8
        | 0xb2..=0xb8
        | 0xbb
        | 0xbd
        | 0xc0
        | 0xc1
        | 0xc6
        | 0xc7 => Some(3),
        0xc5 => Some(4),
        0xb9 | 0xba | 0xc8 | 0xc9 => Some(5),
        0xc4 => Some(if *code.get(at + 1)? == 0x84 { 6 } else { 4 }),
        0xaa => table(3 + word(2)? - word(1)? + 1),
        0xab => table(2 + 2 * word(1)?),
        _ => Some(1),
    }
}

/// A class with one method, whose instructions are `code`.
#[cfg(test)]
pub fn class_around(code: &[u8]) -> Vec<u8> {
    let length = code.len() as u32;
    [
        b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x02\x01\0\x04Code".as_slice(),
        &[0; 10],
        &[0, 1, 0, 9, 0, 1, 0, 1, 0, 1, 0, 1],
        &(length + 12).to_be_bytes(),
        &[0; 4],
        &length.to_be_bytes(),
        code,
        &[0; 4],
    ]
    .concat()
}
