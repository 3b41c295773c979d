//! Where an assignment's files are: on disk, in a zip, or in the binary.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::zipped::Zipped;
use crate::text::{closest, decode};

pub const MANIFEST: &str = "assignment.toml";

/// An assignment's id, a file's name in its folder, and the text.
const EMBEDDED: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

pub fn builtin_ids() -> impl Iterator<Item = &'static str> {
    EMBEDDED.iter().filter(|(_, name, _)| *name == MANIFEST).map(|(id, ..)| *id)
}

/// Whether any built-in's rubric has a requirement of this id.
pub fn is_builtin_requirement(id: &str) -> bool {
    let line = format!("id = \"{id}\"");
    EMBEDDED.iter().any(|(_, name, text)| *name == MANIFEST && text.contains(&line))
}

#[derive(Clone, Debug)]
pub enum Folder {
    Disk(PathBuf),
    Zip(Zipped),
    Builtin(&'static str),
}

impl Folder {
    /// A folder with a manifest wins over a built-in of the same name: it is the user's own copy.
    pub fn find(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if path.ends_with(MANIFEST) && path.is_file() {
            let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
            return Ok(Self::Disk(parent.unwrap_or(Path::new(".")).to_owned()));
        }
        if let Some(folder) = Self::on_disk(path).or_else(|| Self::builtin(name)) {
            return Ok(folder);
        }
        if path.is_dir() {
            bail!("the folder {name} has no {MANIFEST}; `labcheck new` makes an assignment");
        }
        if let Some(zip) = Zipped::open(path)? {
            return Ok(Self::Zip(zip));
        }
        if path.exists() {
            bail!("{name} is a file; the assignment comes first, as a built-in id or a folder");
        }
        let guess = closest(name, builtin_ids()).map(|id| format!(" Did you mean `{id}`?"));
        bail!(
            "`{name}` is neither a built-in assignment nor a folder.{} `labcheck list` shows the \
             built-in ones.",
            guess.unwrap_or_default()
        )
    }

    /// The folder that this one's `extends`, or a part of its project, names.
    pub fn neighbour(&self, name: &str) -> Option<Self> {
        match self {
            Self::Disk(path) => Self::on_disk(&path.join(name)).or_else(|| Self::builtin(name)),
            Self::Zip(zip) if zip.files.contains_key(&format!("{name}/{MANIFEST}")) => {
                Some(Self::Zip(zip.folder(name)))
            }
            Self::Zip(_) | Self::Builtin(_) => Self::builtin(name.trim_start_matches("../")),
        }
    }

    fn on_disk(path: &Path) -> Option<Self> {
        path.join(MANIFEST).is_file().then(|| Self::Disk(path.to_owned()))
    }

    fn builtin(name: &str) -> Option<Self> {
        builtin_ids().find(|id| *id == name).map(Self::Builtin)
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Disk(path) => Some(path),
            Self::Zip(_) | Self::Builtin(_) => None,
        }
    }

    /// How a message names one of its files.
    pub fn label(&self, name: &str) -> String {
        match self {
            Self::Disk(path) => path.join(name).display().to_string(),
            Self::Zip(zip) => zip.path.join(name).display().to_string(),
            Self::Builtin(id) => format!("{id}/{name}"),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Cow<'static, str>>> {
        match self {
            Self::Builtin(id) => {
                let file = EMBEDDED.iter().find(|file| (file.0, file.1) == (*id, name));
                Ok(file.map(|file| file.2.into()))
            }
            Self::Zip(zip) => Ok(zip.files.get(name).map(|text| text.clone().into())),
            Self::Disk(path) => match fs::read(path.join(name)) {
                Ok(bytes) => Ok(Some(decode(&bytes).into())),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                Err(error) => Err(error).context(format!("cannot read {}", self.label(name))),
            },
        }
    }

    pub fn script_names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = match self {
            Self::Builtin(id) => {
                EMBEDDED.iter().filter(|file| file.0 == *id).map(|file| file.1.into()).collect()
            }
            Self::Zip(zip) => {
                zip.files.keys().filter(|name| !name.contains('/')).cloned().collect()
            }
            Self::Disk(path) => fs::read_dir(path)
                .with_context(|| format!("cannot read {}", path.display()))?
                .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
                .collect(),
        };
        names.retain(|name| name.ends_with(".lua") && !name.starts_with('.'));
        Ok(names)
    }
}
