//! The `grade` command's work, in order.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::assess::Assessor;
use super::download::Download;
use super::folder::{Folder, MATCHES, REPLACEMENTS};
use super::marks::Marks;
use super::matches::{self, Matches};
use super::output::{self, Summary};
use super::policy::{Choices, Policy};
use super::results::{Class, Rubric};
use super::seating::Seating;
use super::shard::{self, Shard};
use crate::assignment::Assignment;
use crate::build::Workshop;
use crate::grader::Grader;
use crate::judge::Options;

pub struct Request<'a> {
    pub assignment: &'a str,
    pub download: &'a Path,
    pub out: &'a Path,
    pub choices: &'a Choices,
    pub shard: Option<Shard>,
    /// One for each core, if `None`.
    pub jobs: Option<usize>,
    pub confirms_marks: bool,
    pub allows_unconfined: bool,
}

pub fn grade(request: &Request) -> Result<Summary> {
    let assignment = Assignment::load(request.assignment)?;
    let workshop = Workshop::open()?;
    let sandbox = workshop.confinement();
    ensure!(
        sandbox.is_complete() || request.allows_unconfined,
        "the sandbox is incomplete here ({sandbox}), so the students' programs could reach your \
         files or the network. `labcheck doctor` says more. On a machine with nothing to lose, \
         pass --unconfined"
    );
    let grading = Grading::open(request, &assignment, &workshop)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(request.jobs.unwrap_or(0));
    let threads = threads.stack_size(8 << 20).build().context("cannot start that many jobs")?;
    threads.install(|| match request.shard {
        Some(shard) => grading.one_shard(shard),
        None => grading.whole_class(),
    })
}

struct Grading<'a> {
    request: &'a Request<'a>,
    assignment: &'a Assignment,
    workshop: &'a Workshop,
    download: Download,
}

impl Request<'_> {
    fn inputs(&self) -> Vec<&Path> {
        [Some(self.download), self.choices.roster.as_deref()].into_iter().flatten().collect()
    }
}

impl<'a> Grading<'a> {
    fn open(
        request: &'a Request,
        assignment: &'a Assignment,
        workshop: &'a Workshop,
    ) -> Result<Self> {
        // Either may lie in a plain folder of submissions, and is no student.
        let roster = request.choices.roster.clone().or_else(|| Folder::roster_of(request.out));
        let own = roster.iter().map(PathBuf::as_path).chain([request.out]);
        let own: Vec<_> = own.flat_map(Path::canonicalize).collect();
        let download = Download::open(request.download, &own)?;
        ensure!(!download.senders.is_empty(), "{} holds no submission", request.download.display());
        Ok(Self { request, assignment, workshop, download })
    }

    fn whole_class(self) -> Result<Summary> {
        let id = &self.assignment.manifest.id;
        let (folder, mut policy) = Folder::claim(self.request.out, id, &self.request.inputs())?;
        let grader = self.prepare(&mut policy)?;
        let told = policy
            .roster()
            .map(|roster| matches::read(&folder.join(MATCHES), &self.download.senders, roster));
        let mut seating = self.seat(&policy, &told.transpose()?.unwrap_or_default());
        let replacements = Some(folder.join(REPLACEMENTS)).filter(|path| path.exists());
        let replacements = replacements.as_deref().map(Download::open_plain).transpose()?;
        if let Some(replacements) = &replacements {
            seating.replace(replacements, policy.roster().is_some())?;
        }
        let class = self.class(&policy, &seating);
        folder.remember(&policy)?;
        let marks = Marks::read(&folder.path, &class, policy.due())?;
        matches::ask(&folder.join(MATCHES), &seating.questions)?;

        let replacements = replacements.as_ref();
        let assessor = Assessor { replacements, ..self.assessor(&grader, &policy) };
        output::publish(&folder, &class, &policy, &marks, self.request.confirms_marks, |index| {
            Ok(assessor.assess(&seating.seats[index], marks.students[index].extension.as_ref()))
        })
    }

    fn one_shard(self, shard: Shard) -> Result<Summary> {
        let mut policy = Policy::default();
        policy.settings.assignment = Some(self.assignment.manifest.id.clone());
        let grader = self.prepare(&mut policy)?;
        let seating = self.seat(&policy, &Matches::new());
        let class = self.class(&policy, &seating);
        let assessor = self.assessor(&grader, &policy);
        let receipt = shard::Receipt {
            shard,
            class,
            download: self.download.fingerprint(),
            questions: seating.questions,
        };
        shard::write(self.request.out, &receipt, &policy, |index| {
            assessor.assess(&seating.seats[index], None)
        })
    }

    /// Applies this run's options to `policy`.
    fn prepare(&self, policy: &mut Policy) -> Result<Grader<'a>> {
        policy.update(self.request.choices, &self.download, &self.assignment.manifest.title)?;
        let options = Options { skip: policy.settings.skip.clone(), ..Options::default() };
        if self.request.choices.skip.is_empty() {
            options.check(self.assignment).context("a remembered --skip (undo: --forget skip)")?;
        }
        Grader::new(self.workshop, self.assignment, options)
    }

    fn seat(&self, policy: &Policy, told: &Matches) -> Seating {
        match policy.roster() {
            Some(roster) => {
                Seating::new(&self.download, roster, told, policy.due().map(|d| d.date()))
            }
            None => Seating::without_roster(&self.download),
        }
    }

    fn class(&self, policy: &Policy, seating: &Seating) -> Class {
        let unread = self.download.unread.iter().map(|entry| format!("Not read: {entry}"));
        let of_roster = policy.roster().into_iter().flat_map(|roster| roster.notices.clone());
        Class {
            assignment: self.assignment.manifest.id.clone(),
            title: self.assignment.manifest.title.clone(),
            rubric: Rubric::new(self.assignment, &policy.settings.skip),
            lms: self.download.lms,
            sandbox: self.workshop.confinement(),
            members: seating.members(),
            notices: unread.chain(of_roster).chain(seating.notices.clone()).collect(),
        }
    }

    fn assessor<'b>(&'b self, grader: &'b Grader, policy: &Policy) -> Assessor<'b> {
        Assessor {
            download: &self.download,
            replacements: None,
            grader,
            manifest: &self.assignment.manifest,
            deadline: policy.deadline(),
            grades_late_work: policy.settings.late_penalty.is_some(),
        }
    }
}
