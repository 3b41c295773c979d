//! An open results folder, whose scores follow its sheets.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::writer::{Job, Writer};
use crate::class::grading::Decisions;
use crate::class::grading::policy::Policy;
use crate::class::output::pages::Page;
use crate::class::output::{self, Scored};
use crate::class::store::folder::ResultsFolder;
use crate::class::store::history::Change;
use crate::class::store::judged::Judged;
use crate::class::store::sheets::Sheets;
use crate::class::{self, Rejudged};

pub struct Session {
    pub folder: Arc<ResultsFolder>,
    pub policy: Arc<Policy>,
    pub judged: Arc<Judged>,
    pub sheets: Sheets,
    pub decisions: Decisions,
    pub scored: Arc<Scored>,
    /// Why the sheets on disk cannot be used. Until they can, nothing is changed or exported.
    pub problem: Option<String>,
    /// Why a changed extension, mend or match has to wait for `labcheck grade`.
    pub cannot_judge: Option<String>,
    /// Grows with each change.
    pub revision: u64,
    pub writer: Writer,
}

impl Session {
    pub fn open(path: &Path) -> Result<Self> {
        let (folder, policy, judged) = class::reopen(path)?;
        let sheets = Sheets::read(path)?;
        let decisions = Decisions::read(&sheets, &judged.class, &policy)?;
        let scored = output::score(&judged, &policy, &decisions, folder.earlier.as_ref(), false)?;
        let (folder, policy) = (Arc::new(folder), Arc::new(policy));
        let mut session = Self {
            writer: Writer::start(folder.clone(), policy.clone())?,
            folder,
            policy,
            judged: Arc::new(judged),
            sheets: sheets.clone(),
            decisions,
            scored: Arc::new(scored),
            problem: None,
            cannot_judge: None,
            revision: 0,
        };
        session.adopt(sheets)?;
        Ok(session)
    }

    /// Takes in what someone else has saved.
    pub fn refresh(&mut self) {
        if self.problem.is_none() && self.sheets.is_current() {
            if self.sheets.unwritten().next().is_some() {
                // The spreadsheet that had it open may have let go.
                let _ = self.sheets.save();
            }
            return;
        }
        let Err(error) = Sheets::read(&self.folder.path).and_then(|sheets| self.adopt(sheets))
        else {
            return;
        };
        let problem = format!("{error:#}");
        if self.problem.as_ref() != Some(&problem) {
            self.decisions.marks.unread = vec![problem.clone()];
            self.problem = Some(problem);
            // If even this cannot be written, the page has the problem to show.
            let _ = self.score();
        }
    }

    /// Once this returns, the change is on disk, and in the import file.
    pub fn commit(&mut self, change: Change) -> Result<()> {
        if let Some(problem) = &self.problem {
            bail!("{problem}");
        }
        let mut sheets = self.sheets.clone();
        sheets.apply(change);
        self.adopt(sheets)
    }

    /// Saves nothing unless `sheets` can be used.
    fn adopt(&mut self, mut sheets: Sheets) -> Result<()> {
        let read =
            |sheets: &Sheets, judged: &Judged| Decisions::read(sheets, &judged.class, &self.policy);
        let mut decisions = read(&sheets, &self.judged)?;
        let mut pairs = self.judged.work.iter().zip(&decisions.marks.students);
        let is_stale = decisions.matches != self.judged.matches
            || pairs.any(|(work, marking)| work.brief.basis.marks != marking.basis());
        let results = Some(&self.scored.results);
        let (mut judged, mut cannot_judge) = (None, None);
        if is_stale {
            match class::judge_again(&self.folder, &self.policy, &sheets, results, &self.judged)? {
                Rejudged::Impossible(why) => cannot_judge = Some(format!("{why:#}")),
                Rejudged::Done(new) => {
                    output::offer_rows(&mut sheets, &new, &self.policy, results);
                    (decisions, judged) = (read(&sheets, &new)?, Some(new));
                }
            }
        }
        sheets.save()?;
        if let Some(judged) = judged {
            judged.save(&self.folder.path)?;
            self.judged = judged.into();
        }
        (self.sheets, self.decisions, self.cannot_judge, self.problem) =
            (sheets, decisions, cannot_judge, None);
        self.score()
    }

    fn score(&mut self) -> Result<()> {
        let earlier = Some(&self.scored.results);
        self.scored =
            Arc::new(output::score(&self.judged, &self.policy, &self.decisions, earlier, false)?);
        self.revision += 1;
        let (judged, scored) = (self.judged.clone(), self.scored.clone());
        self.writer.send(Job { judged, scored, revision: self.revision });
        self.scored.write_import(&self.folder.path).context("the change is saved, but not exported")
    }

    /// The position of the student whom the page knows by `key`.
    pub fn student(&self, key: &str) -> Result<usize> {
        let at = self.judged.class.identities.iter().position(|who| who.file_name == key);
        at.context("that student is no longer in the class")
    }

    pub fn page(&self, student: usize) -> Page<'_> {
        let (work, student) = (&self.judged.work[student], &self.scored.results.students[student]);
        Page { class: &self.judged.class, policy: &self.policy, student, work }
    }
}
