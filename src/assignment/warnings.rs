//! Requirements that decide nothing, and names that no script knows.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::marked::{Slot, template};
use super::{Assignment, Check, Requirement, suggestion};
use crate::text::pattern;

impl Assignment {
    /// Why every program would pass `requirement`, if it would.
    pub fn compares_nothing(&self, requirement: &Requirement) -> Option<String> {
        static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][^0-9]+[0-9]"));
        let snapshots = self
            .manifest
            .cases
            .iter()
            .filter(|case| requirement.uses(case))
            .filter_map(|case| self.snapshots.get(&case.name));
        let wanted = requirement.lines_with.as_deref().unwrap_or_default().to_lowercase();
        let lines = snapshots
            .flat_map(|snapshot| &snapshot.transcript.turns)
            .flat_map(|turn| turn.output.lines());
        let mut lines = lines.filter(|line| line.to_lowercase().contains(&wanted));
        let learned = || self.model.iter().flat_map(|model| model.lines());
        let what = match requirement.check {
            Check::Numbers if !lines.any(|line| line.contains(|c: char| c.is_ascii_digit())) => {
                "no number"
            }
            Check::Table if !lines.any(|line| ROW.is_match(line)) => "no row of numbers",
            Check::Words
                if requirement.words.is_empty()
                    && !lines.any(|line| line.contains(char::is_alphabetic)) =>
            {
                "no word"
            }
            Check::Calls | Check::Transcript | Check::Exact | Check::ExitCode
                if !self.manifest.cases.iter().any(|case| requirement.uses(case))
                    && (requirement.check == Check::Calls || self.replaces_main()) =>
            {
                return Some(format!(
                    "the requirement `{}` compares nothing: no case is of its kind",
                    requirement.id
                ));
            }
            Check::Value | Check::Outcome => {
                let slot = requirement.line.as_deref().and_then(Slot::named);
                let templates: Vec<_> =
                    requirement.outcomes.iter().map(|pattern| template(pattern)).collect();
                let is_it =
                    |line: &_| slot.as_ref().is_some_and(|slot| slot.in_line(line).is_some());
                if learned().any(|line| {
                    is_it(line) || templates.iter().any(|known| known == line.template())
                }) {
                    return None;
                }
                "no such line"
            }
            Check::Learned if !requirement.flow => {
                if self.model.iter().any(|model| model.facts_of(requirement).next().is_some()) {
                    return None;
                }
                "none of its `lines`"
            }
            _ => return None,
        };
        let among = requirement.lines_with.as_ref().map(|text| format!(" in a line with `{text}`"));
        Some(format!(
            "the requirement `{}` compares nothing: in its cases the solution prints {what}{}",
            requirement.id,
            among.unwrap_or_default()
        ))
    }

    /// Slips that cannot stop a grade, and may well spoil one.
    pub fn warnings(&self) -> Vec<String> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_-]+"));
        static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"lab\.(?:pass|fail|review|skip|note|report)\s*\(\s*["']([^"']+)["']\s*[,)]"#)
        });
        let texts = || self.scripts.values().map(|script| script.text.as_str());
        let names: HashSet<_> = texts()
            .flat_map(|text| NAME.find_iter(text))
            .flat_map(|name| name.as_str().split('-').chain([name.as_str()]))
            .collect();
        let mut warnings = unread_settings(&self.manifest.settings, "settings", &names);
        let ids = || self.manifest.requirements.iter().map(|requirement| requirement.id.as_str());
        for script in self.scripts.values() {
            for found in VERDICT.captures_iter(&script.text) {
                let id = &found[1];
                // A built-in's script serves several rubrics, and its copies may leave a requirement out.
                let is_optional = || {
                    texts().any(|text| text.contains(&format!("wants(\"{id}\")")))
                        || super::folder::is_builtin_requirement(id)
                };
                if !ids().any(|known| known == id) && !is_optional() {
                    warnings.push(format!(
                        "{} gives a verdict on `{id}`, which is no requirement; {}",
                        script.label,
                        suggestion(id, ids())
                    ));
                }
            }
        }
        warnings.dedup();
        warnings
    }
}

fn unread_settings(table: &Map<String, Value>, path: &str, names: &HashSet<&str>) -> Vec<String> {
    let (read, unread): (Vec<_>, Vec<_>) =
        table.iter().partition(|(key, _)| names.contains(key.as_str()));
    // A script may go through an inner table without naming any of its keys.
    let is_read_by_name = path == "settings" || read.len() > 2 * unread.len();
    let own = unread.iter().filter(|_| is_read_by_name).map(|(key, _)| {
        format!(
            "no script reads `{key}` under [{path}]; {}",
            suggestion(key, read.iter().map(|(key, _)| key.as_str()))
        )
    });
    let inner = read.iter().filter_map(|(key, value)| {
        Some(unread_settings(value.as_object()?, &format!("{path}.{key}"), names))
    });
    own.chain(inner.flatten()).collect()
}
