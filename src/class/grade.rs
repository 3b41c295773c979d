//! The `grade` command's work, in order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::grading::assess::{self, Assessor};
use super::grading::marks::Marking;
use super::grading::policy::{Choices, Origin, Policy, Settings};
use super::grading::{Decisions, copies};
use super::lms::download::Download;
use super::matching::matches::{self, Matches};
use super::matching::{self, Matching};
use super::model::{Class, Earlier, Results, Rubric, Shard};
use super::output::{self, Summary};
use super::shard::{self, ShardInfo};
use super::store::folder::{REPLACEMENTS, ResultsFolder};
use super::store::judged::{Judged, Work};
use super::store::sheets::Sheets;
use crate::assignment::Assignment;
use crate::build::Toolchains;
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
    let toolchains = Toolchains::open()?;
    let sandbox = toolchains.confinement();
    ensure!(
        sandbox.is_complete() || request.allows_unconfined,
        "the sandbox is incomplete here ({sandbox}), so the students' programs could reach your \
         files or the network. `labcheck doctor` says more. On a machine with nothing to lose, \
         pass --unconfined"
    );
    let roster = request.choices.roster.clone().or_else(|| Settings::roster_of(request.out));
    let download = open_download(request.download, request.out, roster)?;
    let grading = Grading { assignment: &assignment, toolchains: &toolchains, download };
    with_threads(request.jobs, || match request.shard {
        Some(shard) => grading.one_shard(request, shard),
        None => grading.whole_class(request),
    })
}

pub fn with_threads<T: Send>(
    jobs: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0));
    threads.stack_size(8 << 20).build().context("cannot start that many jobs")?.install(work)
}

pub fn open_download(path: &Path, out: &Path, roster: Option<PathBuf>) -> Result<Download> {
    // Either may lie in a plain folder of submissions, and is no student.
    let own = roster.iter().map(PathBuf::as_path).chain([out]);
    let download = Download::open(path, &own.flat_map(Path::canonicalize).collect::<Vec<_>>())?;
    ensure!(!download.senders.is_empty(), "{} holds no submission", path.display());
    Ok(download)
}

pub struct Grading<'a> {
    pub assignment: &'a Assignment,
    pub toolchains: &'a Toolchains,
    pub download: Download,
}

impl Grading<'_> {
    fn whole_class(&self, request: &Request) -> Result<Summary> {
        let id = &self.assignment.manifest.id;
        let inputs = [Some(request.download), request.choices.roster.as_deref()];
        let inputs: Vec<_> = inputs.into_iter().flatten().collect();
        let folder = ResultsFolder::claim(request.out, id, &inputs)?;
        let mut policy = Policy::of_folder(&folder, id)?;
        Policy::ensure_none_is_lost(&folder, request.choices)?;
        self.update(&mut policy, request)?;
        let mut before = None;
        // A spreadsheet may be saved at any time, and its last word must count.
        loop {
            let mut sheets = Sheets::read(&folder.path)?;
            let judged =
                self.judge(&folder, &policy, &sheets, folder.earlier.as_ref(), before.as_ref())?;
            if sheets.is_current() {
                let summary = output::publish(
                    &folder,
                    &judged,
                    &policy,
                    &mut sheets,
                    request.confirms_marks,
                )?;
                if sheets.is_current() {
                    return Ok(summary);
                }
            }
            before = Some(judged);
        }
    }

    /// Judges the class, apart from those whose assessment `before` still holds.
    pub fn judge(
        &self,
        folder: &ResultsFolder,
        policy: &Policy,
        sheets: &Sheets,
        earlier: Option<&Results>,
        before: Option<&Judged>,
    ) -> Result<Judged> {
        let grader = self.grader(policy)?;
        let Download { senders, lms, .. } = &self.download;
        let told = policy.roster().map(|roster| {
            let (unaided, _) = matching::settle(senders, *lms, roster, &Matches::new());
            matches::read(sheets, senders, roster, &unaided)
        });
        let mut matching = self.match_senders(policy, &told.transpose()?.unwrap_or_default());
        let replacements = Some(folder.join(REPLACEMENTS)).filter(|path| path.exists());
        let replacements = replacements.as_deref().map(Download::open_plain).transpose()?;
        if let Some(replacements) = &replacements {
            matching.replace(replacements, policy.roster().is_some())?;
        }
        let class = self.class(policy, &matching);
        policy.save(&folder.memory())?;
        let decisions = Decisions::read(sheets, &class, policy)?;

        let replacements = replacements.as_ref();
        let assessor = Assessor { replacements, ..self.assessor(&grader, policy, &folder.path) };
        let earlier = Earlier::new(earlier);
        let known =
            before.iter().flat_map(|judged| judged.class.identities.iter().zip(&judged.work));
        let known: BTreeMap<_, _> = known.map(|(identity, work)| (&identity.id, work)).collect();
        let everyone: Vec<_> = (0..class.identities.len()).collect();
        let work = output::for_each_student(&everyone, |at| {
            let (identity, student) = (&class.identities[at], &matching.students[at]);
            let marking = &decisions.marks.students[at];
            let holds = |work: &&&Work| work.brief.basis == assess::basis(student, marking);
            if let Some(work) = known.get(&identity.id).filter(holds) {
                return Ok((*work).clone());
            }
            let shown = earlier.find(identity).and_then(|student| student.fingerprint.as_deref());
            Work::keep(&folder.path, assessor.assess(student, marking, shown))
        })?;
        Ok(Judged {
            elsewhere: match before {
                Some(before) => before.elsewhere.clone(),
                None => copies::elsewhere(&policy.settings.compare, &work)?,
            },
            class,
            unmatched: matching.unmatched,
            answers: self.assignment.answers.clone(),
            download: self.download.listing(),
            policy: policy.basis(),
            matches: decisions.matches,
            work,
        })
    }

    fn one_shard(&self, request: &Request, shard: Shard) -> Result<Summary> {
        let mut policy = Policy::default();
        policy.settings.assignment = Some(self.assignment.manifest.id.clone());
        self.update(&mut policy, request)?;
        let grader = self.grader(&policy)?;
        let matching = self.match_senders(&policy, &Matches::new());
        let assessor = self.assessor(&grader, &policy, request.out);
        let info = ShardInfo {
            shard,
            class: self.class(&policy, &matching),
            download: self.download.fingerprint(),
            listing: self.download.listing(),
            answers: self.assignment.answers.clone(),
            unmatched: matching.unmatched,
        };
        shard::write(request.out, &info, &policy, |index| {
            assessor.assess(&matching.students[index], &Marking::default(), None)
        })
    }

    /// Applies this run's options to `policy`.
    fn update(&self, policy: &mut Policy, request: &Request) -> Result<()> {
        policy.update(request.choices, &self.download, self.assignment)?;
        let is_builtin =
            self.assignment.folder.is_none() && !Path::new(request.assignment).is_file();
        let whole = |path: &Path| {
            Ok::<_, std::io::Error>(std::path::absolute(path)?.to_string_lossy().into_owned())
        };
        policy.settings.origin = Some(Origin {
            assignment: if is_builtin {
                request.assignment.into()
            } else {
                whole(request.assignment.as_ref())?
            },
            download: whole(request.download)?.into(),
        });
        if request.choices.skip.is_empty() {
            options(policy)
                .check(self.assignment)
                .context("a remembered --skip (undo: --forget skip)")?;
        }
        Ok(())
    }

    fn grader(&self, policy: &Policy) -> Result<Grader<'_>> {
        Grader::new(self.toolchains, self.assignment, options(policy))
    }

    fn match_senders(&self, policy: &Policy, told: &Matches) -> Matching {
        match policy.roster() {
            Some(roster) => {
                Matching::new(&self.download, roster, told, policy.due().map(|d| d.date()))
            }
            None => Matching::without_roster(&self.download),
        }
    }

    fn class(&self, policy: &Policy, matching: &Matching) -> Class {
        let unread = self.download.unread.iter().map(|entry| format!("Not read: {entry}"));
        let of_roster = policy.roster().into_iter().flat_map(|roster| roster.notices.clone());
        Class {
            assignment: self.assignment.manifest.id.clone(),
            title: self.assignment.manifest.title.clone(),
            rubric: Rubric::new(self.assignment, &policy.settings.skip),
            lms: self.download.lms,
            sandbox: self.toolchains.confinement(),
            identities: matching.identities(),
            notices: unread.chain(of_roster).chain(matching.notices.clone()).collect(),
        }
    }

    fn assessor<'b>(
        &'b self,
        grader: &'b Grader<'b>,
        policy: &'b Policy,
        folder: &'b Path,
    ) -> Assessor<'b> {
        Assessor {
            download: &self.download,
            replacements: None,
            grader,
            assignment: self.assignment,
            policy,
            toolchains: self.toolchains,
            folder,
        }
    }
}

fn options(policy: &Policy) -> Options {
    Options { skip: policy.settings.skip.clone(), ..Options::default() }
}
