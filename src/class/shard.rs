//! One part of a class, judged on its own machine, and the merging of all the parts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::grading::marks::Marking;
use super::grading::policy::Policy;
use super::grading::score::Scorer;
use super::grading::{Decisions, copies};
use super::model::{Assessment, Class, Shard, Unmatched};
use super::output::{self, Summary};
use super::store::folder::{self, REPLACEMENTS, RESULTS, ResultsFolder, SHARD};
use super::store::judged::{Judged, Work};
use super::store::sheets::Sheets;
use super::store::versioned;
use crate::judge::Answers;

/// Written last, so a shard that has one is whole.
const INFO: &str = "receipt.json";

/// What a shard was cut from.
#[derive(Serialize, Deserialize)]
pub struct ShardInfo {
    pub shard: Shard,
    pub class: Class,
    /// The download's fingerprint.
    pub download: String,
    #[serde(default)]
    pub listing: String,
    /// Those kept with the assignment.
    #[serde(default)]
    pub answers: Answers,
    #[serde(rename = "questions")]
    pub unmatched: Vec<Unmatched>,
}

fn assessment_path(out: &Path, student: usize) -> PathBuf {
    out.join(SHARD).join(format!("{student}.json"))
}

/// Assesses every Nth student of the class.
pub fn write(
    out: &Path,
    info: &ShardInfo,
    policy: &Policy,
    assess: impl Fn(usize) -> Assessment + Sync,
) -> Result<Summary> {
    let ShardInfo { shard, class, .. } = info;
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
    if let Some(ShardInfo { shard: other, .. }) = versioned::load(&own.join(INFO))? {
        ensure!(
            other.number == shard.number,
            "{} holds shard {other}; give each shard its own --out",
            out.display()
        );
    }
    versioned::remove(&own.join(INFO))?;
    policy.save(&own)?;
    let scorer =
        Scorer { class, settings: &policy.settings, answers: &info.answers, confirms_marks: false };
    let share: Vec<_> = (shard.number - 1..class.identities.len()).step_by(shard.of).collect();
    let graded = output::for_each_student(&share, |index| {
        let work = assess(index);
        versioned::save(&assessment_path(out, index), &work)?;
        let student = scorer.score(&class.identities[index], &work, &Marking::default(), None);
        Ok((student, work.is_own_failure))
    })?;
    let (students, failures): (Vec<_>, Vec<_>) = graded.into_iter().unzip();
    let mut results = output::results(class, policy, students);
    results.shard = Some(*shard);
    versioned::save(&out.join(RESULTS), &results)?;
    versioned::save(&own.join(INFO), info)?;
    Ok(Summary::of_shard(&results, *shard, out, failures.contains(&true)))
}

pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Summary> {
    let (ShardInfo { class, listing, answers, unmatched, .. }, policy, folders) = gather(shards)?;
    let folder = ResultsFolder::claim(out, &class.assignment, &[])?;
    Policy::of_folder(&folder, &class.assignment)?;
    let mut sheets = Sheets::read(out)?;
    let Decisions { marks, matches, .. } = Decisions::read(&sheets, &class, &policy)?;
    let needs_judging = [
        ("an extension", marks.students.iter().any(|marking| marking.extension.is_some())),
        ("a mend", marks.students.iter().any(|marking| marking.mend.is_some())),
        ("a replacement", !folder::names_in(&folder.join(REPLACEMENTS)).is_empty()),
        ("a settled match", !matches.is_empty()),
    ];
    if let Some((what, _)) = needs_judging.iter().find(|(_, is_there)| *is_there) {
        bail!(
            "{} has {what}, which the shards did not know of; run `labcheck grade` without \
             --shard and with that --out, or merge into another folder",
            out.display()
        );
    }
    policy.save(&folder.memory())?;
    let everyone: Vec<_> = (0..class.identities.len()).collect();
    let work = output::for_each_student(&everyone, |index| {
        let path = assessment_path(folders[index % folders.len()], index);
        let gone = || format!("{} is gone; grade it again", path.display());
        let mut work: Assessment = versioned::load(&path)?.with_context(gone)?;
        // A shard of labcheck 0.1.0 has none.
        work.fingerprint = versioned::fingerprint_of(&work.sources);
        Work::keep(out, work)
    })?;
    let elsewhere = copies::elsewhere(&policy.settings.compare, &work)?;
    let judged = Judged {
        class,
        unmatched,
        answers,
        download: listing,
        policy: policy.basis(),
        matches,
        work,
        elsewhere,
    };
    loop {
        let summary = output::publish(&folder, &judged, &policy, &mut sheets, false)?;
        if sheets.is_current() {
            return Ok(summary);
        }
        sheets = Sheets::read(out)?;
    }
}

/// What the shards agree on, and their folders in order.
fn gather(folders: &[PathBuf]) -> Result<(ShardInfo, Policy, Vec<&Path>)> {
    let (first, others) = folders.split_first().context("name the shards' folders")?;
    let (mut info, policy) = open(first)?;
    let mut by_number = BTreeMap::from([(info.shard.number, first.as_path())]);
    for folder in others {
        let (other, its_policy) = open(folder)?;
        let differences = [
            ("numbers of shards", other.shard.of != info.shard.of),
            ("assignments or rubrics", other.class.rubric != info.class.rubric),
            ("answers in the assignment", other.answers != info.answers),
            ("downloads", other.download != info.download),
            ("rosters or options", its_policy.fingerprint() != policy.fingerprint()),
            ("lists of students", other.class.identities != info.class.identities),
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
        let sandboxes = [info.class.sandbox, other.class.sandbox].into_iter();
        let weakest = sandboxes.min_by_key(|sandbox| (sandbox.is_complete(), sandbox.landlock));
        info.class.sandbox = weakest.unwrap_or_default();
    }
    let of = info.shard.of;
    let missing = (1..=of).filter(|number| !by_number.contains_key(number));
    match missing.map(|number| Shard { number, of }.to_string()).collect::<Vec<_>>().as_slice() {
        [] => Ok((info, policy, by_number.into_values().collect())),
        [one] => bail!("shard {one} is missing; grade it, and name its folder too"),
        many => bail!("shards {} are missing; grade them, and name their folders", many.join(", ")),
    }
}

fn open(folder: &Path) -> Result<(ShardInfo, Policy)> {
    let own = folder.join(SHARD);
    let shown = folder.display();
    ensure!(own.is_dir(), "{shown} holds no shard; give the --out of `labcheck grade --shard`");
    let info = versioned::load(&own.join(INFO))?;
    let info = info.with_context(|| format!("the shard in {shown} is unfinished; run it again"))?;
    Ok((info, Policy::recall(&own)?))
}
