//! Takes an upload through the queue to its report.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use tokio::sync::Mutex;

use super::queue::{Pace, Queue, Ticket};
use super::refusal::Refusal;
use super::upload::{Form, Intake};
use super::{Settings, paste};
use crate::assignment::Assignment;
use crate::build::Toolchains;
use crate::grader::Grader;
use crate::judge::{Options, Report};
use crate::submission::Submission;

pub struct Checker {
    /// They have no hidden cases, so no page can show one.
    pub assignments: Vec<Arc<Assignment>>,
    pub intake: Intake,
    toolchains: Arc<Toolchains>,
    queue: Arc<Queue>,
    /// One zip is opened at a time, since a small one can unpack to a lot.
    unpacking: Arc<Mutex<()>>,
}

impl Checker {
    pub fn open(assignments: Vec<Assignment>, settings: &Settings) -> Result<Self> {
        let toolchains = Toolchains::keeping_nothing()?;
        let confinement = toolchains.confinement();
        ensure!(
            confinement.is_complete(),
            "serve runs strangers' programs, and the sandbox is incomplete here: {confinement}. \
             Use a machine with Linux 5.13 or later; `labcheck doctor` says more"
        );
        let mut served: Vec<Arc<Assignment>> = Vec::new();
        for assignment in assignments {
            assignment.ensure_fresh()?;
            // From here on nothing is read from its folder, which the instructor may be editing.
            let assignment = assignment.without_hidden_cases().without_reference();
            let id = &assignment.manifest.id;
            if served.iter().any(|other| other.manifest.id == *id) {
                bail!("two of the assignments have the id `{id}`; give each its own");
            }
            for language in &assignment.manifest.languages {
                toolchains.version(*language)?;
            }
            served.push(Arc::new(assignment));
        }
        Ok(Self {
            assignments: served,
            intake: Intake::new(settings.upload_mb.get()),
            toolchains: Arc::new(toolchains),
            queue: Queue::new(settings.jobs.get(), settings.queue.get().into(), Pace::default()),
            unpacking: Arc::default(),
        })
    }

    pub fn assignment(&self, id: &str) -> Result<&Arc<Assignment>, Refusal> {
        let found = self.assignments.iter().find(|assignment| assignment.manifest.id == id);
        found.ok_or_else(|| {
            let ids: Vec<_> = self.assignments.iter().map(|a| a.manifest.id.as_str()).collect();
            Refusal::UnknownAssignment(ids.join(", "))
        })
    }

    /// Whatever can be refused is refused before any wait in the queue.
    pub async fn hand_in(
        &self,
        assignment: &Arc<Assignment>,
        form: Form,
    ) -> Result<Ticket<Report>, Refusal> {
        let (alone, rules) = (self.unpacking.clone().lock_owned().await, assignment.clone());
        let unpacked = tokio::task::spawn_blocking(move || {
            let _alone = alone;
            unpack(form, &rules)
        });
        let submission = unpacked.await.map_err(Refusal::own_failure)??;
        let memory = self.intake.hold(size(&submission))?;
        let (toolchains, assignment) = (self.toolchains.clone(), assignment.clone());
        self.queue.join(move || {
            let _memory = memory;
            Grader::new(&toolchains, &assignment, Options::default())?.grade(&submission)
        })
    }
}

fn unpack(form: Form, assignment: &Assignment) -> Result<Submission, Refusal> {
    let manifest = &assignment.manifest;
    let files = match (form.files.is_empty(), form.pasted.trim().is_empty()) {
        (true, true) => return Err(Refusal::Empty),
        (false, false) => return Err(Refusal::FilesAndPaste),
        (false, true) => form.files,
        (true, false) => {
            vec![(paste::file_name(&form.pasted, &manifest.languages), form.pasted.into_bytes())]
        }
    };
    let submission = Submission::from_files(files, &manifest.limits)
        .map_err(|why| Refusal::Unusable(format!("{why:#}")))?;
    match submission.why_unusable(&manifest.languages) {
        Some(why) => Err(Refusal::Unusable(why)),
        None => Ok(submission),
    }
}

fn size(submission: &Submission) -> usize {
    let sources = submission.sources.iter().flat_map(|source| [&source.name, &source.text]);
    let texts = sources.chain(&submission.others).chain(&submission.notes);
    texts.map(String::len).sum::<usize>() + submission.executable.as_ref().map_or(0, Vec::len)
}
