//! Writes the pages, the zip and the class report behind the marker, who need not wait for them.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::Result;

use crate::class::grading::policy::Policy;
use crate::class::output::{self, Scored};
use crate::class::store::folder::ResultsFolder;
use crate::class::store::judged::Judged;

/// Lets the marker's next request go first, and gathers a burst of changes.
const PAUSE: Duration = Duration::from_millis(150);

pub struct Job {
    pub judged: Arc<Judged>,
    pub scored: Arc<Scored>,
    pub revision: u64,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// Of the last job that was tried.
    pub revision: u64,
    pub error: Option<String>,
}

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    progress: Arc<Mutex<Progress>>,
}

impl Writer {
    pub fn start(folder: Arc<ResultsFolder>, policy: Arc<Policy>) -> Result<Self> {
        let ((jobs, waiting), progress) =
            (mpsc::channel::<Job>(), Arc::<Mutex<Progress>>::default());
        let told = progress.clone();
        std::thread::Builder::new().spawn(move || {
            let mut earlier = folder.earlier.clone();
            while let Ok(first) = waiting.recv() {
                std::thread::sleep(PAUSE);
                let Job { judged, scored, revision } = waiting.try_iter().last().unwrap_or(first);
                let mut scored = Scored::clone(&scored);
                let written =
                    output::write(&folder, &judged, &policy, &mut scored, earlier.as_ref());
                let error = written.err().map(|error| format!("{error:#}"));
                if error.is_none() {
                    earlier = Some(scored.results);
                }
                *told.lock().unwrap_or_else(PoisonError::into_inner) = Progress { revision, error };
            }
        })?;
        Ok(Self { jobs, progress })
    }

    pub fn send(&self, job: Job) {
        if self.jobs.send(job).is_err() {
            let error = Some("labcheck crashed while writing; start it again".into());
            self.progress.lock().unwrap_or_else(PoisonError::into_inner).error = error;
        }
    }

    pub fn progress(&self) -> Progress {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
