//! `history/NAME.jsonl`: each change made on the marking page, one file a marker, one line a change.
//!
//! A change is on disk here before any sheet has it, so it survives a kill, and a spreadsheet that
//! saves an older copy of the sheet.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::folder::{self, HISTORY};
use super::versioned::VERSION;
use crate::class::sheet::dates;

/// One cell of one sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub file: String,
    /// With `name`, this finds the row.
    pub id: String,
    pub name: String,
    pub column: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    #[serde(flatten)]
    pub cell: Cell,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeId {
    pub who: String,
    /// It only grows, even from one assignment to the next, since sheets are copied between them.
    pub number: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    version: u32,
    #[serde(flatten)]
    pub id: ChangeId,
    pub when: String,
    pub what: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<ChangeId>,
    pub edits: Vec<Edit>,
}

/// Oldest first.
#[derive(Clone, Default)]
pub struct History(pub Vec<Change>);

impl History {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut changes: Vec<Change> = Vec::new();
        let names = folder::names_in(&folder.join(HISTORY));
        for name in names.iter().filter(|name| name.ends_with(".jsonl") && !name.starts_with('.')) {
            let path = folder.join(HISTORY).join(name);
            let shown = path.display();
            let bytes = fs::read(&path).with_context(|| format!("cannot read {shown}"))?;
            // A line that a kill cut short was never reported as saved.
            let lines = bytes.split(|byte| *byte == b'\n');
            for line in lines.flat_map(serde_json::from_slice::<serde_json::Value>) {
                let is_known = line["version"].as_u64().is_none_or(|v| v <= VERSION.into());
                ensure!(is_known, "{shown} was written by a newer labcheck; update this one");
                let change = serde_json::from_value(line);
                changes.push(change.with_context(|| format!("{shown} is damaged; move it away"))?);
            }
        }
        changes.sort_by(|a, b| (a.id.number, &a.id.who).cmp(&(b.id.number, &b.id.who)));
        changes.dedup_by(|a, b| a.id == b.id);
        Ok(Self(changes))
    }

    /// A change that comes after all of these.
    pub fn next(&self, who: &str, what: String, edits: Vec<Edit>) -> Change {
        let last = self.0.last().map_or(0, |change| change.id.number);
        let number = Timestamp::now().as_millisecond().max(last + 1);
        let (id, when) =
            (ChangeId { who: who.into(), number }, dates::stamp(&ZonedDateTime::now()));
        Change { version: VERSION, id, when, what, undoes: None, edits }
    }
}

impl Change {
    /// Returns once it is on the disk.
    pub fn append_to(&self, folder: &Path) -> Result<()> {
        let path = folder.join(HISTORY).join(format!("{}.jsonl", self.id.who));
        // The line break comes first, to end any line that was cut short.
        let line = format!("\n{}", serde_json::to_string(self)?);
        let append = || -> std::io::Result<()> {
            fs::create_dir_all(folder.join(HISTORY))?;
            let mut file = File::options().create(true).append(true).open(&path)?;
            file.write_all(line.as_bytes())?;
            file.sync_data()
        };
        append().with_context(|| format!("cannot write {}", path.display()))
    }
}
