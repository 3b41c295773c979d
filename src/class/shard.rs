//! One part of a class, judged on its own machine, and the merging of all the parts.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::assess::Assessment;
use super::folder::{self, Folder, MATCHES, REPLACEMENTS, RESULTS, SHARD};
use super::marks::{Marking, Marks};
use super::matches::{self, Question};
use super::output::{self, Summary};
use super::policy::Policy;
use super::results::Class;
use super::score::Scorer;
use super::stored;

/// Written last, so a shard that has one is whole.
const RECEIPT: &str = "receipt.json";
const MOST_SHARDS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    number: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number @ 1.., of @ ..=MOST_SHARDS)) if number <= of => Ok(Self { number, of }),
            _ => Err(format!("write it like 2/4: I is from 1 to N, and N at most {MOST_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// What a shard was cut from.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub shard: Shard,
    pub class: Class,
    /// The download's fingerprint.
    pub download: String,
    pub questions: Vec<Question>,
}

fn assessment_path(out: &Path, student: usize) -> PathBuf {
    out.join(SHARD).join(format!("{student}.json"))
}

/// Assesses every Nth member of the class.
pub fn write(
    out: &Path,
    receipt: &Receipt,
    policy: &Policy,
    assess: impl Fn(usize) -> Assessment + Sync,
) -> Result<Summary> {
    let Receipt { shard, class, .. } = receipt;
    let own = out.join(SHARD);
    let is_own = |name: &String| name == SHARD || name == RESULTS && own.exists();
    let names = folder::names_in(out).into_iter().filter(|name| !name.starts_with('.'));
    if let Some(name) = names.into_iter().find(|name| !is_own(name)) {
        bail!(
            "a shard needs a folder to itself, and {} holds `{name}`; give another --out. Marks \
             belong in the folder that the shards are merged into",
            out.display()
        );
    }
    let _lock = folder::lock(&own)?;
    if let Some(Receipt { shard: other, .. }) = stored::load(&own.join(RECEIPT))? {
        ensure!(
            other.number == shard.number,
            "{} holds shard {other}; give each shard its own --out",
            out.display()
        );
    }
    stored::remove(&own.join(RECEIPT))?;
    policy.save(&own)?;
    let scorer = Scorer { class, settings: &policy.settings, confirms_marks: false };
    let share: Vec<_> = (shard.number - 1..class.members.len()).step_by(shard.of).collect();
    let graded = output::for_each_student(&share, |index| {
        let mut work = assess(index);
        stored::save(&assessment_path(out, index), &work)?;
        let student = scorer.score(&class.members[index], &mut work, &Marking::default(), None);
        Ok((student, work.is_own_failure))
    })?;
    let (students, failures): (Vec<_>, Vec<_>) = graded.into_iter().unzip();
    let mut results = output::results(class, policy, students);
    results.shard = Some(*shard);
    stored::save(&out.join(RESULTS), &results)?;
    stored::save(&own.join(RECEIPT), receipt)?;
    Ok(Summary::of_shard(&results, *shard, out, failures.contains(&true)))
}

pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Summary> {
    let (receipt, policy, folders) = gather(shards)?;
    let class = &receipt.class;
    let (folder, _) = Folder::claim(out, &class.assignment, &[])?;
    let marks = Marks::read(out, class, policy.due())?;
    let needs_judging = [
        ("an extension", marks.students.iter().any(|marking| marking.extension.is_some())),
        ("a replacement", !folder::names_in(&folder.join(REPLACEMENTS)).is_empty()),
        ("a settled match", matches::has_answers(&folder.join(MATCHES))?),
    ];
    if let Some((what, _)) = needs_judging.iter().find(|(_, is_there)| *is_there) {
        bail!(
            "{} has {what}, which the shards did not know of; run `labcheck grade` without \
             --shard and with that --out, or merge into another folder",
            out.display()
        );
    }
    folder.remember(&policy)?;
    matches::ask(&folder.join(MATCHES), &receipt.questions)?;
    output::publish(&folder, class, &policy, &marks, false, |index| {
        let path = assessment_path(folders[index % folders.len()], index);
        stored::load(&path)?.with_context(|| format!("{} is gone; grade it again", path.display()))
    })
}

/// What the shards agree on, and their folders in order.
fn gather(folders: &[PathBuf]) -> Result<(Receipt, Policy, Vec<&Path>)> {
    let (first, others) = folders.split_first().context("name the shards' folders")?;
    let (mut receipt, policy) = open(first)?;
    let mut by_number = BTreeMap::from([(receipt.shard.number, first.as_path())]);
    for folder in others {
        let (other, its_policy) = open(folder)?;
        let differences = [
            ("numbers of shards", other.shard.of != receipt.shard.of),
            ("assignments or rubrics", other.class.rubric != receipt.class.rubric),
            ("downloads", other.download != receipt.download),
            ("rosters or options", its_policy.fingerprint() != policy.fingerprint()),
            ("lists of students", other.class.members != receipt.class.members),
        ];
        if let Some((what, _)) = differences.iter().find(|(_, differs)| *differs) {
            let (first, folder) = (first.display(), folder.display());
            bail!("{first} and {folder} were graded with different {what}; grade them alike");
        }
        if let Some(twin) = by_number.insert(other.shard.number, folder) {
            let (twin, folder) = (twin.display(), folder.display());
            bail!("shard {} is given twice, as {twin} and as {folder}", other.shard);
        }
        // The results claim no more than the least confined machine had.
        let sandboxes = [receipt.class.sandbox, other.class.sandbox].into_iter();
        let weakest = sandboxes.min_by_key(|sandbox| (sandbox.is_complete(), sandbox.landlock));
        receipt.class.sandbox = weakest.unwrap_or_default();
    }
    let of = receipt.shard.of;
    let missing = (1..=of).filter(|number| !by_number.contains_key(number));
    match missing.map(|number| Shard { number, of }.to_string()).collect::<Vec<_>>().as_slice() {
        [] => Ok((receipt, policy, by_number.into_values().collect())),
        [one] => bail!("shard {one} is missing; grade it, and name its folder too"),
        many => bail!("shards {} are missing; grade them, and name their folders", many.join(", ")),
    }
}

fn open(folder: &Path) -> Result<(Receipt, Policy)> {
    let own = folder.join(SHARD);
    let shown = folder.display();
    ensure!(own.is_dir(), "{shown} holds no shard; give the --out of `labcheck grade --shard`");
    let receipt = stored::load(&own.join(RECEIPT))?;
    let receipt =
        receipt.with_context(|| format!("the shard in {shown} is unfinished; run it again"))?;
    Ok((receipt, Policy::recall(&own)?))
}
