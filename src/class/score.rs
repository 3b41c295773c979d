//! The instructor's last word: marks, `--manual` and the late penalty, applied to one assessment.

use std::collections::BTreeMap;

use super::assess::Assessment;
use super::folder::{FEEDBACK, MARKS};
use super::marks::Marking;
use super::policy::{Manual, Settings};
use super::results::{Class, Mark, Member, Standing, Student};
use super::stored;
use crate::judge::{REPORT_VERSION, Report, Status, Verdict, hundredths};
use crate::report::points;

pub struct Scorer<'a> {
    pub class: &'a Class,
    pub settings: &'a Settings,
    /// Every mark is taken to be about the attempt that counts now.
    pub confirms_marks: bool,
}

impl Scorer<'_> {
    /// Leaves the report in `work` as the student should see it.
    pub fn score(
        &self,
        member: &Member,
        work: &mut Assessment,
        marking: &Marking,
        earlier: Option<&Student>,
    ) -> Student {
        let mut texts: Vec<_> = work.sources.iter().map(|source| &source.text).collect();
        texts.sort();
        let mut student = Student {
            id: member.id.clone(),
            name: member.name.clone(),
            status: work.status,
            max_score: self.class.rubric.max_score(),
            submitted: work.submitted.clone(),
            days_late: work.days_late,
            replaced: work.replaced,
            files: work.sources.iter().map(|source| source.name.clone()).collect(),
            fingerprint: (!texts.is_empty()).then(|| stored::fingerprint(&texts)),
            toolchain: work.report.as_ref().map(|report| report.toolchain.clone()),
            page: format!("{FEEDBACK}/{}.html", member.file_name),
            notes: work.notes.clone(),
            attention: [&work.attention[..], &marking.conflicts].concat(),
            comment: marking.comments.join("\n"),
            ..Student::default()
        };
        student.marks = self.dated_marks(&student, marking, earlier);
        flag_old_marks(&mut student);
        if work.report.is_none() && work.status != Standing::Unmatched {
            work.report = self.by_hand(&mut student);
        }
        if let Some(report) = &mut work.report {
            self.apply(report, marking, &mut student);
        }
        student
    }

    fn dated_marks(
        &self,
        now: &Student,
        marking: &Marking,
        earlier: Option<&Student>,
    ) -> BTreeMap<String, Mark> {
        let earlier = earlier.filter(|_| !self.confirms_marks);
        let marks = marking.points.iter().map(|(id, (points, file))| {
            let made_on = earlier.and_then(|before| match before.marks.get(id) {
                Some(mark) if mark.points == *points => mark.made_on.clone(),
                // A new mark was made on the last run's page, unless the instructor supplied the work.
                _ => before.fingerprint.clone().filter(|_| !now.replaced),
            });
            let made_on = made_on.or_else(|| now.fingerprint.clone());
            (id.clone(), Mark { points: *points, file: file.clone(), made_on })
        });
        marks.collect()
    }

    /// Work that labcheck did not grade has a score once every requirement has a mark.
    fn by_hand(&self, student: &mut Student) -> Option<Report> {
        let items = &self.class.rubric.requirements;
        let is_settled = |id, manual| student.marks.contains_key(id) || manual;
        if student.marks.is_empty() {
            return None;
        }
        if !items.iter().all(|item| is_settled(&item.id, item.manual)) {
            student.attention.push(format!(
                "Their marks are not used, as nothing was graded. To grade by hand, fill in every \
                 requirement in {MARKS}."
            ));
            return None;
        }
        student.status = Standing::Graded;
        student.notes = vec!["Your instructor graded this by hand.".into()];
        student.attention.push("Graded by hand.".into());
        let verdicts = items.iter().map(|item| Verdict {
            id: item.id.clone(),
            status: Status::Manual,
            points: 0.0,
            max_points: item.max_points,
            message: String::new(),
            rule: item.rule.clone(),
            open: true,
            notes: Vec::new(),
            expected: None,
            appeared: None,
            case: None,
            line: None,
        });
        Some(Report {
            version: REPORT_VERSION,
            assignment: self.class.assignment.clone(),
            title: self.class.title.clone(),
            score: 0.0,
            max_score: 0.0,
            open_points: 0.0,
            is_final: false,
            requirements: verdicts.collect(),
            warnings: Vec::new(),
            runs: Vec::new(),
            files: student.files.clone(),
            toolchain: String::new(),
            sandbox: self.class.sandbox,
        })
    }

    fn apply(&self, report: &mut Report, marking: &Marking, student: &mut Student) {
        for verdict in &mut report.requirements {
            if let Some((points, _)) = marking.points.get(&verdict.id) {
                overrule(verdict, *points);
            } else if marking.disputed.contains(&verdict.id) {
                (verdict.status, verdict.points, verdict.open) = (Status::Review, 0.0, true);
                verdict.message = "The markers have not agreed on this yet.".into();
            } else if let (Status::Manual, Some(manual)) = (verdict.status, self.settings.manual) {
                settle(verdict, manual);
            }
        }
        report.total();
        if let Some(penalty) = self.settings.late_penalty.filter(|_| student.days_late > 0) {
            let days = student.days_late;
            student.penalty = penalty.cost(days, report.max_score).min(report.score);
            report.score = hundredths(report.score - student.penalty);
            let plural = if days == 1 { "" } else { "s" };
            let cost = points(student.penalty);
            student.notes.push(format!("{days} day{plural} late: {cost} off the score."));
        }
        let is_graded = student.status == Standing::Graded;
        student.score = is_graded.then_some(report.score);
        student.is_final = is_graded && report.is_final;
        (student.max_score, student.open_points) = (report.max_score, report.open_points);
        student.requirements = report.requirements.clone();
    }
}

fn flag_old_marks(student: &mut Student) {
    let is_old = |mark: &Mark| student.fingerprint.is_some() && mark.made_on != student.fingerprint;
    let old = student.marks.iter().filter(|(_, mark)| is_old(mark)).map(|(id, _)| id.as_str());
    let old = old.collect::<Vec<_>>().join(", ");
    if !old.is_empty() {
        student.attention.push(format!(
            "Marked on an older attempt: {old}. The mark still counts; change it, or run once \
             with --confirm-marks."
        ));
    }
}

fn overrule(verdict: &mut Verdict, given: f64) {
    let is_full = given >= hundredths(verdict.max_points);
    let said = format!("Your instructor gave {} of {}.", points(given), points(verdict.max_points));
    let own = std::mem::replace(&mut verdict.message, said);
    (verdict.points, verdict.open) = (given, false);
    if verdict.status == Status::Manual {
        return;
    }
    verdict.status = if is_full { Status::Pass } else { Status::Fail };
    if is_full {
        (verdict.expected, verdict.appeared, verdict.case, verdict.line) = (None, None, None, None);
        verdict.notes.clear();
    } else if !own.is_empty() {
        verdict.notes.insert(0, own);
    }
}

fn settle(verdict: &mut Verdict, manual: Manual) {
    verdict.open = false;
    match manual {
        Manual::Full => {
            verdict.points = verdict.max_points;
            verdict.message = "Your instructor gave full marks.".into();
        }
        Manual::Omit => {
            verdict.max_points = 0.0;
            verdict.message = "This does not count.".into();
        }
    }
}
