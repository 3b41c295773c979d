//! What a compiler made of a submission, in a form that can be cached.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::additions::release_name;
use crate::language::Language;
use crate::limits::Limits;
use crate::run::Limit;

#[derive(Serialize, Deserialize)]
pub enum Product {
    /// How to start it, in its builder's own terms.
    Program(String),
    Failed(String),
    Doubtful(String),
}

impl Product {
    /// It is written for a release of its language that `toolchain` does not know.
    pub fn too_new(language: Language, release: u32, toolchain: &str, shown: &str) -> Self {
        let needed = release_name(language, release);
        Self::Doubtful(format!("It needs {needed}, which is too new for {toolchain}.\n{shown}"))
    }

    /// The compiler was stopped at one of its limits.
    pub fn too_demanding(limit: Limit, limits: &Limits) -> Result<Self> {
        let what = match limit {
            Limit::Cpu => format!("more than the limit of {} s", limits.compile_seconds),
            Limit::Memory => "more memory than the compiler is allowed".to_owned(),
            Limit::Files | Limit::Output => {
                "more disk space than the compiler is allowed".to_owned()
            }
            Limit::Wall | Limit::Inputs | Limit::Processes => {
                bail!("the compiler stopped responding")
            }
        };
        Ok(Self::Failed(format!("Compiling it takes {what}.")))
    }
}

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub product: Product,
    /// Source files that are no part of the program.
    pub unused: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub files: Files,
}

impl From<Product> for Compiled {
    fn from(product: Product) -> Self {
        Self {
            product,
            unused: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            files: Files::new(),
        }
    }
}

impl Compiled {
    /// A line of JSON, then the files one after another.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let sizes: Vec<_> =
            self.files.iter().map(|(name, content)| (name, content.len())).collect();
        let mut bytes = serde_json::to_vec(&(self, sizes))?;
        bytes.push(b'\n');
        self.files.values().for_each(|content| bytes.extend(content));
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (head, mut rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')? + 1);
        let (mut compiled, sizes): (Self, Vec<(String, usize)>) =
            serde_json::from_slice(head).ok()?;
        for (name, size) in sizes {
            compiled.files.insert(name, rest.split_off(..size)?.to_vec());
        }
        Some(compiled)
    }
}
