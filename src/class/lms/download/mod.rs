//! An LMS download, sorted into who sent what, and when.

mod archive;
mod labels;
mod receipt;
mod renames;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::civil::DateTime;

pub use receipt::Receipt;

use self::archive::{Archive, Entry, Listing};
use self::renames::Older;
use crate::class::model::Lms;
use crate::class::store::versioned;
use crate::language::Language;
use crate::limits::{Limits, MB};
use crate::submission::{Gatherer, Submission};
use crate::text;

pub struct Download {
    pub lms: Lms,
    archive: Archive,
    pub senders: Vec<Sender>,
    /// Entries that are nobody's, each with the reason.
    pub unread: Vec<String>,
}

/// A student or a team, as the download knows them.
#[derive(Default)]
pub struct Sender {
    pub id: String,
    pub name: String,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Default)]
pub struct Attempt {
    /// By the LMS's clock.
    pub time: Option<DateTime>,
    /// The LMS's word for its zone, where it has one.
    pub zone: Option<String>,
    pub flagged_late: Option<bool>,
    /// What the LMS puts before a file's name. Feedback finds its way back by it.
    pub prefix: String,
    /// Under the student's own names.
    pub files: Vec<Entry>,
    pub receipt: Option<Entry>,
}

impl Attempt {
    pub fn listing(&self) -> Vec<(&str, &str, u64)> {
        self.files.iter().map(|file| (&*self.prefix, &*file.name, file.size)).collect()
    }
}

impl Download {
    pub fn open(path: &Path, except: &[PathBuf]) -> Result<Self> {
        let (archive, mut listing) = list(path, except)?;
        let is_zip = matches!(archive, Archive::Zip(_));
        while detect(&listing.entries).is_none() && unwrap_folder(&mut listing.entries, is_zip) {}
        let lms = detect(&listing.entries).unwrap_or(Lms::Plain);
        Ok(Self::sort(lms, archive, listing))
    }

    /// A folder with one entry a student, whatever the names look like.
    pub fn open_plain(path: &Path) -> Result<Self> {
        let (archive, listing) = list(path, &[])?;
        Ok(Self::sort(Lms::Plain, archive, listing))
    }

    /// One attempt's files, under the names that the student gave them.
    pub fn read(&self, attempt: &Attempt, limits: &Limits) -> Result<Submission> {
        self.gather(attempt, limits, Older::SetAside)
    }

    /// The same for a project, where an older file of the same name may be an earlier part.
    pub fn read_all(&self, attempt: &Attempt, limits: &Limits) -> Result<Submission> {
        self.gather(attempt, limits, Older::Kept)
    }

    fn gather(&self, attempt: &Attempt, limits: &Limits, older: Older) -> Result<Submission> {
        // An IDE's index can be larger than any limit, and its start shows that it is no source.
        const START: u64 = 4096;
        let is_needed = |entry: &Entry| {
            entry.size <= MB / 4
                || Language::of(&entry.name).is_some()
                || Path::new(&entry.name).extension().is_none_or(|e| e.eq_ignore_ascii_case("zip"))
        };
        let mut room = u64::from(limits.archive_mb) * MB;
        let (mut files, mut large_zips) = (Vec::new(), BTreeMap::new());
        for entry in &attempt.files {
            // It may hold a video, so it is not read into memory.
            if entry.size > MB && entry.name.to_lowercase().ends_with(".zip") {
                large_zips.insert(&entry.name, entry.index);
                files.push((entry.name.clone(), Vec::new()));
                continue;
            }
            let most = if is_needed(entry) { room + 1 } else { START };
            let bytes = self.archive.read(entry.index, most);
            let bytes = bytes.with_context(|| format!("cannot read {}", entry.name))?;
            let limit = limits.archive_mb;
            ensure!(bytes.len() as u64 <= room, "it is larger than the limit of {limit} MB");
            room -= bytes.len() as u64;
            files.push((entry.name.clone(), bytes));
        }
        let notes =
            if self.lms == Lms::Canvas { renames::undo(&mut files, older) } else { Vec::new() };
        let mut gatherer = Gatherer::new(limits);
        for (name, bytes) in files {
            match large_zips.get(&name) {
                Some(index) => self.archive.stream(*index, |zip| gatherer.add(&name, zip, 0))?,
                None => gatherer.add(&name, &mut bytes.as_slice(), 0)?,
            }
        }
        let mut submission = gatherer.finish();
        submission.notes.extend(notes);
        Ok(submission)
    }

    /// Like `fingerprint`, from names and sizes alone.
    pub fn listing(&self) -> String {
        let attempts = self.senders.iter().flat_map(|sender| &sender.attempts);
        versioned::fingerprint(&attempts.map(Attempt::listing).collect::<Vec<_>>())
    }

    /// Equal for two copies of one download.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for attempt in self.senders.iter().flat_map(|sender| &sender.attempts) {
            for Entry { name, size, index } in &attempt.files {
                hasher.update(format!("{}{name}\0{size}\0", attempt.prefix).as_bytes());
                hasher.update(&self.archive.read(*index, MB).unwrap_or_default());
            }
        }
        hasher.finalize().to_hex().to_string()
    }

    fn sort(lms: Lms, archive: Archive, Listing { mut entries, mut unread }: Listing) -> Self {
        if lms == Lms::Canvas {
            entries.sort_by_cached_key(|entry| lms.label(&entry.name).map(|label| label.upload));
        }
        let mut found = BTreeMap::<String, (String, BTreeMap<String, Attempt>)>::new();
        for entry in entries {
            let Some(label) = lms.label(&entry.name) else {
                let is_index = lms == Lms::Brightspace && entry.name == "index.html";
                if !is_index && !entry.name.ends_with('/') {
                    unread.push(format!("{} (its name says no student)", entry.name));
                }
                continue;
            };
            let (name, attempts) = found.entry(label.sender).or_default();
            if name.is_empty() || label.time.is_some() {
                *name = label.name;
            }
            let attempt = attempts.entry(label.attempt).or_default();
            attempt.time = label.time;
            attempt.flagged_late = attempt.flagged_late.max(label.flagged_late);
            if lms == Lms::Blackboard && label.file.is_empty() {
                attempt.receipt = Some(entry);
                continue;
            }
            if attempt.files.is_empty() {
                attempt.prefix = entry.name.strip_suffix(&label.file).unwrap_or_default().into();
            }
            if !entry.name.ends_with('/') {
                attempt.files.push(Entry { name: label.file, ..entry });
            }
        }
        let mut senders: Vec<_> = found
            .into_iter()
            .map(|(id, (name, attempts))| {
                let mut attempts: Vec<_> = attempts.into_values().collect();
                attempts.sort_by_key(|attempt| attempt.time);
                Sender { id, name, attempts }
            })
            .collect();
        if lms == Lms::Blackboard {
            find_usernames(&mut senders, &archive);
        }
        for sender in &mut senders {
            let name = if sender.name.is_empty() { &sender.id } else { &sender.name };
            sender.name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        Self { lms, archive, senders, unread }
    }
}

fn list(path: &Path, except: &[PathBuf]) -> Result<(Archive, Listing)> {
    Archive::open(path, except).with_context(|| format!("cannot read {}", path.display()))
}

fn top(name: &str) -> &str {
    name.split_inclusive('/').next().unwrap_or(name)
}

/// The LMS whose form at least half of the top-level entries have.
fn detect(entries: &[Entry]) -> Option<Lms> {
    let tops: BTreeMap<_, _> = entries.iter().map(|entry| (top(&entry.name), entry)).collect();
    let others = tops.len() - usize::from(tops.contains_key("index.html"));
    Lms::DETECTED.into_iter().find(|lms| {
        let labels: Vec<_> = tops.values().filter_map(|entry| lms.label(&entry.name)).collect();
        // `quill_2026_1005_a.c` has Canvas's form, but then different names share one id.
        let senders: BTreeSet<_> = labels.iter().map(|label| &label.sender).collect();
        let names: BTreeSet<_> = labels.iter().map(|label| &label.name).collect();
        let ids_are_personal = *lms != Lms::Canvas || senders.len() >= names.len();
        // `lab_ada_quill_TIME_a.c` has Blackboard's, but then the word before the time varies.
        let words: BTreeSet<_> = labels.iter().map(|label| label.word.as_str()).collect();
        let has_one_word = words.len() == 1 || words.contains("attempt");
        has_one_word && labels.len() * 2 >= others && ids_are_personal
    })
}

/// Drops a folder that holds the whole class, unless it looks like one student's.
fn unwrap_folder(entries: &mut Vec<Entry>, is_zip: bool) -> bool {
    let Some(wrapper) = entries.first().map(|entry| top(&entry.name).to_owned()) else {
        return false;
    };
    if !wrapper.ends_with('/') || entries.iter().any(|entry| !entry.name.starts_with(&wrapper)) {
        return false;
    }
    let inner: Vec<_> = entries
        .iter()
        .filter(|entry| entry.name != wrapper)
        .map(|entry| Entry { name: entry.name[wrapper.len()..].into(), ..*entry })
        .collect();
    let tops: BTreeSet<_> = inner.iter().map(|entry| top(&entry.name)).collect();
    let is_project = tops.iter().any(|name| {
        matches!(*name, "src/" | "Main.java") || name.starts_with("main.") || name.starts_with('.')
    });
    let has_loose_source = tops.iter().any(|name| Language::of(name).is_some());
    let holds_class = tops.len() > 1 && !is_project && (is_zip || !has_loose_source);
    let unwraps = holds_class || detect(&inner).is_some();
    if unwraps {
        *entries = inner;
    }
    unwraps
}

/// Turns Blackboard's `Lab_3_a_quill` into a username, though title and username both hold `_`.
fn find_usernames(senders: &mut [Sender], archive: &Archive) {
    let usernames: Vec<_> = senders.iter_mut().map(|s| read_receipts(s, archive)).collect();
    let told =
        senders.iter().zip(&usernames).find_map(|(s, name)| s.id.strip_suffix(name.as_ref()?));
    let shared = || {
        let first = &senders.first()?.id;
        let mut starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
        starts.find(|start| senders.iter().all(|sender| sender.id.starts_with(start)))
    };
    let title = told.or_else(shared).unwrap_or_default().to_owned();
    for (sender, username) in senders.iter_mut().zip(usernames) {
        let rest = sender.id.strip_prefix(&title).unwrap_or(&sender.id);
        sender.id = username.unwrap_or_else(|| rest.to_owned());
    }
}

/// Takes the names from the receipts, and gives the username if one has it.
fn read_receipts(sender: &mut Sender, archive: &Archive) -> Option<String> {
    let mut username = None;
    for attempt in &mut sender.attempts {
        let Some(entry) = &attempt.receipt else { continue };
        let Ok(bytes) = archive.read(entry.index, MB) else { continue };
        let receipt = Receipt::parse(&text::decode(&bytes));
        if sender.id.ends_with(&format!("_{}", receipt.username)) {
            username = Some(receipt.username);
            sender.name = receipt.name;
        }
        attempt.zone = receipt.zone;
        for file in &mut attempt.files {
            let stored = format!("{}{}", attempt.prefix, file.name);
            if let Some(original) = receipt.original_names.get(&stored) {
                file.name = original.clone();
            }
        }
    }
    username
}
