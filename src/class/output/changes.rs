//! Whose score is not what it was in the last run, and why.

use crate::class::model::Standing::{Error, Unmatched};
use crate::class::model::{Earlier, Identity, Results, Student};
use crate::judge::Verdict;
use crate::report::points;

pub struct ScoreChange<'a> {
    pub student: &'a Student,
    pub from: String,
    pub to: String,
    pub why: String,
}

pub fn since<'a>(
    before: Option<&Results>,
    now: &'a Results,
    identities: &[Identity],
) -> Vec<ScoreChange<'a>> {
    let Some(before) = before else { return Vec::new() };
    let earlier = Earlier::new(Some(before));
    let changes = now.students.iter().zip(identities).filter_map(|(student, identity)| {
        let to = standing(student);
        let Some(was) = earlier.find(identity) else {
            return Some(ScoreChange { student, from: "not listed".into(), to, why: "new".into() });
        };
        let from = standing(was);
        (from != to).then(|| ScoreChange { student, from, to, why: why(before, was, now, student) })
    });
    changes.collect()
}

fn standing(student: &Student) -> String {
    let Some(score) = student.score else { return student.status.to_string() };
    let open = if student.is_final { "" } else { " so far" };
    format!("{}/{}{open}", points(score), points(student.max_score))
}

fn why(before: &Results, was: &Student, now: &Results, is: &Student) -> String {
    let is_new_work = was.fingerprint != is.fingerprint;
    let mut reasons = Vec::new();
    if is_new_work || was.replaced != is.replaced {
        reasons.push(match (is.replaced, was.replaced, &is.fingerprint) {
            (true, ..) => "a replacement".to_owned(),
            (_, true, _) => "the replacement is gone".to_owned(),
            (.., None) => "their work is no longer in the download".to_owned(),
            _ if was.fingerprint.is_none() => "their work is in".to_owned(),
            _ => "another attempt counts".to_owned(),
        });
    }
    if was.status != is.status && !is_new_work || was.penalty != is.penalty {
        reasons.push(change_of_standing(before, was, now, is));
    }
    if was.mended != is.mended {
        reasons.push(if is.mended { "mended" } else { "the mend is gone" }.into());
    }
    let adjusted = |student: &Student| points(student.adjustments.iter().map(|a| a.points).sum());
    if adjusted(was) != adjusted(is) {
        reasons.push(format!("adjustments {} → {}", adjusted(was), adjusted(is)));
    }
    reasons.extend(is.waits.iter().filter(|why| !was.waits.contains(why)).cloned());
    if was.score.is_some() && is.score.is_some() {
        let cause = |id: &str| match (was.marks.get(id), is.marks.get(id)) {
            (old, Some(new)) if old.is_none_or(|old| old.points != new.points) => new.file.clone(),
            (Some(_), None) => "the mark is gone or disputed".into(),
            _ if before.manual != now.manual && is_manual(now, id) => "--manual".into(),
            _ if was.deductions != is.deductions => "deductions".into(),
            _ if is_new_work || was.mended != is.mended => String::new(),
            _ if before.rubric != now.rubric => "the rubric changed".into(),
            _ if was.toolchain != is.toolchain => "another compiler".into(),
            _ if before.labcheck != now.labcheck => "another version of labcheck".into(),
            _ => "the marks or answers changed".into(),
        };
        let dropped = was.requirements.iter().filter(|old| verdict(is, &old.id).is_none());
        for id in is.requirements.iter().chain(dropped).map(|verdict| &verdict.id) {
            let (old, new) = (verdict(was, id), verdict(is, id));
            let worth = |v: Option<&Verdict>| v.map(|v| (v.points, v.max_points, v.open));
            if worth(old) != worth(new) {
                let cause = cause(id);
                let cause = if cause.is_empty() { cause } else { format!(" ({cause})") };
                reasons.push(format!("{id} {} → {}{cause}", share(old), share(new)));
            }
        }
    }
    reasons.join("; ")
}

fn change_of_standing(before: &Results, was: &Student, now: &Results, is: &Student) -> String {
    match (was.status, is.status) {
        (Unmatched, _) => "matched to the roster".into(),
        (_, Unmatched) => "no longer matched to the roster".into(),
        (_, Error) => "it could not be graded".into(),
        (Error, _) => "it could be graded now".into(),
        _ if was.status == is.status => {
            format!("late penalty {} → {}", points(was.penalty), points(is.penalty))
        }
        _ if (&before.due, &before.part_due) != (&now.due, &now.part_due) => {
            "the deadline changed".into()
        }
        _ if before.late_penalty != now.late_penalty => "--late-penalty changed".into(),
        _ if was.days_late != is.days_late => "the extension changed".into(),
        _ => "the marks changed".into(),
    }
}

fn is_manual(results: &Results, id: &str) -> bool {
    results.rubric.requirements.iter().any(|item| item.manual && item.id == id)
}

fn verdict<'a>(student: &'a Student, id: &str) -> Option<&'a Verdict> {
    student.requirements.iter().find(|verdict| verdict.id == id)
}

fn share(verdict: Option<&Verdict>) -> String {
    match verdict {
        Some(verdict) if verdict.open => "open".into(),
        Some(v) if v.max_points > 0.0 => format!("{}/{}", points(v.points), points(v.max_points)),
        _ => "not counted".into(),
    }
}
