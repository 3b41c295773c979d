//! Takes an upload through the queue to its report.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use minijinja::Value;
use tokio::sync::Mutex;

use super::queue::{Pace, Queue, Ticket};
use super::refusal::Refusal;
use super::upload::{Form, Intake};
use super::work::Work;
use super::{Settings, pages};
use crate::assignment::Assignment;
use crate::build::Toolchains;
use crate::grader::Grader;
use crate::judge::{Options, Report};
use crate::submission::Submission;

pub struct Checker {
    /// They have no hidden cases, so no page can show one.
    pub assignments: Vec<Arc<Assignment>>,
    /// By the assignment's id. A long sample run is slow to cut, so it is done once.
    handouts: HashMap<String, Value>,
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
            handouts: served.iter().map(|a| (a.manifest.id.clone(), pages::handout(a))).collect(),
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

    pub fn handout(&self, id: &str) -> Option<Value> {
        self.handouts.get(id).cloned()
    }

    /// Whatever can be refused is refused before any wait in the queue. `work` becomes what the
    /// form held, with its zips opened.
    pub async fn hand_in(
        &self,
        assignment: &Arc<Assignment>,
        form: Form,
        work: &mut Work,
    ) -> Result<Ticket<Report>, Refusal> {
        let (alone, rules) = (self.unpacking.clone().lock_owned().await, assignment.clone());
        let unpacked = tokio::task::spawn_blocking(move || {
            let _alone = alone;
            Work::open(form, &rules.manifest)
        });
        let (opened, submission) = unpacked.await.map_err(Refusal::own_failure)?;
        *work = opened;
        let submission = submission?;
        let memory = self.intake.hold(size(&submission))?;
        let (toolchains, assignment) = (self.toolchains.clone(), assignment.clone());
        self.queue.join(move || {
            let _memory = memory;
            Grader::new(&toolchains, &assignment, Options::default())?.grade(&submission)
        })
    }
}

fn size(submission: &Submission) -> usize {
    let sources = submission.sources.iter().flat_map(|source| [&source.name, &source.text]);
    let texts = sources.chain(&submission.others).chain(&submission.notes);
    texts.map(String::len).sum::<usize>() + submission.executable.as_ref().map_or(0, Vec::len)
}
