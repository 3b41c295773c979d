//! The class as it was last judged, so that marks can be applied without running a program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::{self, MEMORY};
use super::versioned;
use crate::class::model::{Assessment, Class, Shape, Unmatched};
use crate::judge::{Answers, Verdict};
use crate::language::Source;

const CLASS: &str = "class.json";
/// Its files are named after their content, so a run that is killed spoils none that `CLASS` names.
const WORK: &str = "work";

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub class: Class,
    pub unmatched: Vec<Unmatched>,
    /// The answers that are kept with the assignment.
    pub answers: Answers,
    /// Fingerprints of what it was judged from.
    pub download: String,
    pub policy: String,
    pub matches: String,
    /// In the order of the class.
    pub work: Vec<Work>,
    pub elsewhere: Vec<Elsewhere>,
}

/// One student's assessment.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub digest: String,
    /// Without its runs, which are large and seldom needed.
    #[serde(skip)]
    pub brief: Assessment,
}

/// A program in another results folder that has the shape of one in this class.
#[derive(Clone, Serialize, Deserialize)]
pub struct Elsewhere {
    pub folder: String,
    pub id: String,
    pub name: String,
    pub shape: Shape,
    pub sources: Vec<Source>,
}

fn without_runs(mut assessment: Assessment) -> Assessment {
    assessment.report.iter_mut().for_each(|report| report.runs = Vec::new());
    assessment
}

impl Work {
    pub fn keep(folder: &Path, assessment: Assessment) -> Result<Self> {
        let mut work = Self { digest: versioned::fingerprint(&assessment), brief: assessment };
        versioned::save(&work.path(folder), &work.brief)?;
        work.brief = without_runs(work.brief);
        Ok(work)
    }

    /// With its runs.
    pub fn whole(&self, folder: &Path) -> Result<Assessment> {
        let path = self.path(folder);
        let gone = || format!("{} is gone; run `labcheck grade` again", path.display());
        versioned::load(&path)?.with_context(gone)
    }

    fn path(&self, folder: &Path) -> PathBuf {
        folder.join(MEMORY).join(WORK).join(format!("{}.json", self.digest))
    }
}

impl Judged {
    /// Each student's verdicts before any answer or mark.
    pub fn verdicts(&self) -> impl Iterator<Item = &[Verdict]> {
        self.work.iter().map(|work| work.brief.report.as_ref().map_or(&[][..], |r| &r.requirements))
    }

    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let Some(mut judged) = versioned::load::<Self>(&folder.join(MEMORY).join(CLASS))? else {
            return Ok(None);
        };
        judged.work.par_iter_mut().try_for_each(|work| {
            work.whole(folder).map(|whole| work.brief = without_runs(whole))
        })?;
        Ok(Some(judged))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        versioned::save(&folder.join(MEMORY).join(CLASS), self)?;
        let used: BTreeSet<_> = self.work.iter().map(|work| work.path(folder)).collect();
        let all = folder.join(MEMORY).join(WORK);
        let paths = folder::names_in(&all).into_iter().map(|name| all.join(name));
        paths.filter(|path| !used.contains(path)).try_for_each(|path| versioned::remove(&path))
    }
}
