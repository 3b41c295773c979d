//! The instructor's last word: answers, marks, deductions and penalties, applied to one assessment.

use std::collections::BTreeMap;

use super::marks::Marking;
use super::policy::Settings;
use crate::class::model::{
    Adjustment, Annotated, Assessment, Class, Identity, Manual, Mark, Standing, Student,
};
use crate::class::store::folder::{FEEDBACK, MARKS};
use crate::judge::{Answers, Report, Section, Status, Verdict, hundredths};
use crate::report::points;

pub struct Scorer<'a> {
    pub class: &'a Class,
    pub settings: &'a Settings,
    pub answers: &'a Answers,
    /// Every mark is taken to be about the attempt that counts now.
    pub confirms_marks: bool,
}

impl Scorer<'_> {
    pub fn score(
        &self,
        identity: &Identity,
        work: &Assessment,
        marking: &Marking,
        earlier: Option<&Student>,
    ) -> Student {
        let mut student = Student {
            id: identity.id.clone(),
            name: identity.name.clone(),
            status: work.status,
            max_score: self.class.rubric.max_score(),
            submitted: work.submitted.clone(),
            days_late: work.days_late,
            replaced: work.replaced,
            files: work.sources.iter().map(|source| source.name.clone()).collect(),
            fingerprint: work.fingerprint.clone(),
            toolchain: work.report.as_ref().map(|report| report.toolchain.clone()),
            page: format!("{FEEDBACK}/{}.html", identity.file_name),
            notes: work.notes.clone(),
            attention: [&work.attention[..], &marking.conflicts].concat(),
            comment: marking.comments.join("\n"),
            line_comments: marking.line_comments.clone(),
            mended: !work.mended.is_empty(),
            held: marking.is_held,
            waits: marking.waits.clone(),
            private_note: marking.private_notes.join("\n"),
            marker: marking.marker.clone(),
            could_be: work.could_be.clone(),
            ..Student::default()
        };
        if work.basis.marks != marking.basis() {
            let why =
                "Their extension or mend has changed, and counts once `labcheck grade` has run.";
            student.waits.push(why.into());
        }
        self.date_marks(&mut student, marking, earlier);
        let report = match &work.report {
            None if work.status != Standing::Unmatched => self.by_hand(&mut student, marking),
            report => report.clone(),
        };
        if let Some(mut report) = report {
            report.settle(self.answers);
            self.apply(report, work, marking, &mut student);
        }
        student
    }

    fn date_marks(&self, student: &mut Student, marking: &Marking, earlier: Option<&Student>) {
        let earlier = earlier.filter(|_| !self.confirms_marks);
        // `known` is what an unchanged mark was made on. A new one was made on the last run's page,
        // unless the instructor supplied the work.
        let made_on = |known: Option<&Option<String>>| {
            let shown = || earlier?.fingerprint.clone().filter(|_| !student.replaced);
            known.map_or_else(shown, Clone::clone).or_else(|| student.fingerprint.clone())
        };
        let marks = marking.points.iter().map(|(id, (points, file))| {
            let known = earlier
                .and_then(|before| before.marks.get(id))
                .filter(|mark| mark.points == *points);
            let made_on = made_on(known.map(|mark| &mark.made_on));
            (id.clone(), Mark { points: *points, file: file.clone(), made_on })
        });
        let marks: BTreeMap<_, _> = marks.collect();
        let annotated = marking.annotations().map(|digest| {
            let known = earlier
                .and_then(|before| before.annotated.as_ref())
                .filter(|known| known.digest == digest);
            Annotated { made_on: made_on(known.map(|known| &known.made_on)), digest }
        });
        let dated = marks.iter().map(|(id, mark)| (id.as_str(), &mark.made_on));
        let others = "the deductions, line comments or final score";
        let dated = dated.chain(annotated.iter().map(|annotated| (others, &annotated.made_on)));
        let old = dated.filter(|(_, made_on)| {
            student.fingerprint.is_some() && **made_on != student.fingerprint
        });
        let old = old.map(|(what, _)| what).collect::<Vec<_>>().join(", ");
        if !old.is_empty() {
            student.attention.push(format!(
                "Marked on an older attempt: {old}. The mark still counts; change it, or run once \
                 with --confirm-marks."
            ));
        }
        (student.marks, student.annotated) = (marks, annotated);
    }

    /// Work that labcheck did not grade has a score once it is given one, or a mark for every
    /// requirement.
    fn by_hand(&self, student: &mut Student, marking: &Marking) -> Option<Report> {
        let items = &self.class.rubric.requirements;
        let is_marked = !student.marks.is_empty()
            && items.iter().all(|item| item.manual || student.marks.contains_key(&item.id));
        if !is_marked && marking.final_score.is_none() {
            if !student.marks.is_empty()
                || !marking.deductions.is_empty()
                || marking.adjustment.is_some()
            {
                student.attention.push(format!(
                    "Their marks are not used, as nothing was graded. To grade by hand, fill in \
                     `final score` or every requirement in {MARKS}."
                ));
            }
            return None;
        }
        student.status = Standing::Graded;
        student.notes = vec!["Your instructor graded this by hand.".into()];
        student.attention.push("Graded by hand.".into());
        let verdicts = items.iter().map(|item| {
            Verdict::unjudged(&item.id, &item.rule, item.max_points, Status::Manual, "")
        });
        Some(Report { requirements: verdicts.collect(), ..blank_report(self.class, student) })
    }

    fn apply(
        &self,
        mut report: Report,
        work: &Assessment,
        marking: &Marking,
        student: &mut Student,
    ) {
        let items = &self.class.rubric.requirements;
        for verdict in &mut report.requirements {
            let is_manual = items.iter().any(|item| item.manual && item.id == verdict.id);
            let off = marking
                .deductions
                .iter()
                .filter(|off| off.requirement.as_ref() == Some(&verdict.id));
            let off = off.map(|off| off.points).reduce(|a, b| a + b);
            // A deduction alone marks a manual requirement, and decides no doubt.
            let own = if verdict.status == Status::Manual {
                Some(verdict.max_points)
            } else {
                (!verdict.open).then_some(verdict.points)
            };
            let given = marking.points.get(&verdict.id).map(|(points, _)| *points);
            if marking.disputed.contains(&verdict.id) {
                (verdict.status, verdict.points, verdict.open) = (Status::Review, 0.0, true);
                verdict.message = "The markers have not agreed on this yet.".into();
                verdict.questions.clear();
            } else if let Some(points) = given.or(off.and(own)) {
                overrule(verdict, hundredths((points - off.unwrap_or(0.0)).max(0.0)));
            } else if let Some(manual) = self.settings.manual.filter(|_| is_manual) {
                settle(verdict, manual);
            }
        }
        report.total();
        student.deductions = marking.deductions.clone();
        let score = self.adjust(&report, work, marking, student);
        let is_graded = student.status == Standing::Graded;
        student.score = is_graded.then_some(score);
        student.max_score = report.max_score;
        student.open_points = if marking.final_score.is_some() { 0.0 } else { report.open_points };
        student.is_final = is_graded && student.open_points == 0.0 && student.waits.is_empty();
        student.requirements = report.requirements;
    }

    /// Takes the requirements' sum to the score, and lists each step, so that they add up.
    fn adjust(
        &self,
        report: &Report,
        work: &Assessment,
        marking: &Marking,
        student: &mut Student,
    ) -> f64 {
        let Report { mut score, max_score, .. } = *report;
        let mut step = |score: &mut f64, reason: &str, change: f64| {
            let points = hundredths(change.max(-*score));
            *score = hundredths(*score + points);
            student.adjustments.push(Adjustment { reason: reason.into(), points });
        };
        for deduction in marking.deductions.iter().filter(|off| off.requirement.is_none()) {
            step(&mut score, &deduction.text, -deduction.points);
        }
        for (what, days, cost) in self.penalties(report, work) {
            let cost = cost.min(score);
            (score, student.penalty) =
                (hundredths(score - cost), hundredths(student.penalty + cost));
            let plural = if days == 1 { "" } else { "s" };
            student
                .notes
                .push(format!("{what}{days} day{plural} late: {} off the score.", points(cost)));
        }
        if let Some(adjustment) = marking.adjustment {
            step(&mut score, "Adjusted by your instructor", adjustment.points(max_score));
        }
        if let Some(given) = marking.final_score.map(|given| hundredths(given.points(max_score))) {
            let change = given - score;
            step(
                &mut score,
                &format!("Your instructor set the score to {}", points(given)),
                change,
            );
        }
        score
    }

    /// How a note about each begins, its days and its cost. A late part costs its share of the penalty,
    /// and never more than it earned.
    fn penalties(&self, report: &Report, work: &Assessment) -> Vec<(String, u32, f64)> {
        let Some(penalty) = self.settings.late_penalty.filter(|_| work.days_late > 0) else {
            return Vec::new();
        };
        if report.parts.is_empty() {
            return vec![(
                String::new(),
                work.days_late,
                penalty.cost(work.days_late, report.max_score),
            )];
        }
        let of_part = |part: &Section| {
            let days = *work.late_parts.get(&part.id)?;
            let cost = penalty.as_share(report.max_score).cost(days, part.max_score);
            Some((format!("{} is ", part.id), days, cost.min(part.score)))
        };
        report.parts.iter().filter_map(of_part).collect()
    }
}

fn blank_report(class: &Class, student: &Student) -> Report {
    Report {
        files: student.files.clone(),
        ..Report::blank(&class.assignment, &class.title, class.sandbox)
    }
}

/// labcheck's `own` report as the student should see it. `None` if nothing was graded.
pub fn marked_report(class: &Class, student: &Student, own: Option<Report>) -> Option<Report> {
    let mut report = own.or_else(|| student.score.map(|_| blank_report(class, student)))?;
    report.requirements = student.requirements.clone();
    report.total();
    report.score = student.score.unwrap_or(report.score);
    (report.open_points, report.is_final) = (student.open_points, student.open_points == 0.0);
    Some(report)
}

fn overrule(verdict: &mut Verdict, given: f64) {
    let is_full = given >= hundredths(verdict.max_points);
    let said = format!("Your instructor gave {} of {}.", points(given), points(verdict.max_points));
    let own = std::mem::replace(&mut verdict.message, said);
    (verdict.points, verdict.open) = (given, false);
    verdict.questions.clear();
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
    match manual {
        // A part of a project that is missing, or in doubt, has no style to mark.
        Manual::Full if verdict.status != Status::Manual => return,
        Manual::Full => {
            verdict.points = verdict.max_points;
            verdict.message = "Your instructor gave full marks.".into();
        }
        Manual::Omit => {
            verdict.max_points = 0.0;
            verdict.message = "This does not count.".into();
        }
    }
    verdict.open = false;
}
