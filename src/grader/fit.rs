//! How well a program fits each part of a project: by the points that it earns there, and by its words.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use regex::Regex;

use super::ProgramGrader;
use crate::assignment::{Assignment, Check, Requirement};
use crate::build::Toolchains;
use crate::judge::{Options, Status};
use crate::language::{Language, Source, descendants};
use crate::submission::{SentProgram, Submission};
use crate::text::pattern;

/// Shares of a part's points that are this close say nothing about which part a program is. Reaching
/// just as far as a part counts for as much.
pub const MARGIN: f64 = 0.1;
/// A program has reached a part if it passes over this share of what the part adds. Some rules hold
/// for a program that does not try them.
const MOST_ADDITIONS: f64 = 0.67;

/// Two words that stand side by side.
type Phrase = (String, String);

/// The parts as programs are tried on them, whatever options the grading has.
pub struct Project<'a> {
    pub parts: Vec<Part<'a>>,
    languages: Vec<Language>,
}

pub struct Part<'a> {
    grader: ProgramGrader<'a>,
    /// What its solution prints, and no earlier part's does.
    phrases: BTreeSet<Phrase>,
    /// The ids of the requirements that no earlier part has.
    additions: Vec<String>,
}

impl<'a> Project<'a> {
    /// The project that `assignment` is, or is a part of.
    pub fn of(toolchains: &'a Toolchains, assignment: &Assignment) -> Result<Option<Self>> {
        let project = match assignment.is_project() {
            true => Some(assignment.clone()),
            false => assignment.project()?.map(Assignment::without_hidden_cases),
        };
        let Some(project) = project else { return Ok(None) };
        let mut parts: Vec<Part> = Vec::new();
        for lab in &project.parts {
            // The instructor's own version of a part knows that part best.
            let lab = if lab.manifest.id == assignment.manifest.id { assignment } else { lab };
            let turns = lab.snapshots.values().flat_map(|snapshot| &snapshot.transcript.turns);
            let mut phrases = phrases(turns.map(|turn| turn.output.as_str()));
            phrases.retain(|phrase| parts.iter().all(|part| !part.phrases.contains(phrase)));
            parts.push(Part {
                additions: additions(&lab.manifest.requirements, &parts),
                grader: ProgramGrader::new(toolchains, lab, Options::default())?,
                phrases,
            });
        }
        Ok(Some(Self { parts, languages: project.manifest.languages }))
    }

    pub fn ids(&self) -> Vec<&str> {
        self.parts.iter().map(|part| part.grader.manifest().id.as_str()).collect()
    }

    pub fn programs(&self, upload: &Submission) -> Vec<SentProgram> {
        upload.programs(&self.ids(), &self.languages)
    }
}

/// Where it adds none, as when parts have only the usual checks, all its requirements count.
fn additions(requirements: &[Requirement], earlier: &[Part]) -> Vec<String> {
    let earlier = earlier.iter().flat_map(|part| &part.grader.manifest().requirements);
    let is_new = |own: &&Requirement| {
        !earlier.clone().any(|other| (&other.id, &other.rule) == (&own.id, &own.rule))
    };
    let telling =
        requirements.iter().filter(|own| !matches!(own.check, Check::Builds | Check::Finishes));
    let has_new = telling.clone().any(|own| is_new(&own));
    let judged = telling.filter(|own| own.check != Check::Manual);
    judged.filter(|own| !has_new || is_new(own)).map(|own| own.id.clone()).collect()
}

fn phrases<'t>(texts: impl Iterator<Item = &'t str>) -> BTreeSet<Phrase> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\.|[^\p{L} ]"));
    let pieces = texts.flat_map(|text| BREAK.split(text));
    pieces
        .flat_map(|piece| piece.split_whitespace().map(str::to_lowercase).tuple_windows())
        .collect()
}

fn quoted(source: &Source) -> Vec<&str> {
    let Some(tree) = source.tree() else { return Vec::new() };
    let is_text = |kind| ["string", "string_literal", "raw_string_literal"].contains(&kind);
    let texts = descendants(tree.root_node()).filter(|node| is_text(node.kind()));
    texts.filter_map(|node| source.text.get(node.byte_range())).collect()
}

/// What a program earns as one part, in shares of the points that labcheck judges.
pub struct Fit {
    pub earned: f64,
    pub open: f64,
    pub builds: bool,
    /// The part's additions that it passes.
    pub additions: Vec<String>,
}

impl Fit {
    pub fn is_full(&self) -> bool {
        self.earned > 0.9999
    }

    /// A program that does not build fits every part alike, and poorly.
    fn likely(&self) -> f64 {
        if self.builds { self.earned + self.open / 2.0 } else { MARGIN }
    }
}

/// A program that is tried on a part only when its fit there is asked for.
pub struct Candidate<'a> {
    pub sent: SentProgram,
    pub upload: usize,
    /// The last part whose own words it mostly has. It is no earlier part, and may be a later one.
    pub says: Option<usize>,
    fits: Vec<OnceCell<Fit>>,
    project: &'a Project<'a>,
}

impl<'a> Candidate<'a> {
    pub fn new(sent: SentProgram, upload: usize, project: &'a Project<'a>) -> Self {
        let own = phrases(sent.work.sources.iter().flat_map(quoted));
        let fits = project.parts.iter().map(|_| OnceCell::new()).collect();
        let mut candidate = Self { sent, upload, says: None, fits, project };
        candidate.says = (0..project.parts.len()).rfind(|part| {
            let phrases = &project.parts[*part].phrases;
            candidate.is_usable(*part) && phrases.intersection(&own).count() * 2 > phrases.len()
        });
        candidate
    }

    /// Takes in the files of `other`, for the builder to choose among.
    pub fn absorb(&mut self, other: &Self) {
        self.sent.work.absorb(&other.sent.work);
        self.fits.fill_with(OnceCell::new);
    }

    /// Whether it is in a language of that part.
    pub fn is_usable(&self, part: usize) -> bool {
        let languages = &self.project.parts[part].grader.manifest().languages;
        self.sent.work.why_unusable(languages).is_none()
    }

    /// The parts that it could be, with no name to go by.
    pub fn possible(&self) -> impl DoubleEndedIterator<Item = usize> {
        (self.says.unwrap_or(0)..self.fits.len()).filter(|part| self.is_usable(*part))
    }

    pub fn fit(&self, part: usize) -> Result<&Fit> {
        if let Some(fit) = self.fits[part].get() {
            return Ok(fit);
        }
        let Part { grader, additions, .. } = &self.project.parts[part];
        let report = grader.grade(&self.sent.work)?;
        let manual = report.requirements.iter().filter(|own| own.status == Status::Manual);
        let manual: f64 = manual.map(|own| own.max_points).sum();
        let judged = (report.max_score - manual).max(f64::EPSILON);
        let passed = report.requirements.iter().filter(|own| own.status == Status::Pass);
        let fit = Fit {
            earned: report.score / judged,
            open: (report.open_points - manual) / judged,
            builds: grader.builds(&report),
            additions: passed
                .map(|own| own.id.clone())
                .filter(|id| additions.contains(id))
                .collect(),
        };
        Ok(self.fits[part].get_or_init(|| fit))
    }

    /// The last part whose words it has, or most of whose additions it passes.
    pub fn reach(&self) -> Result<Option<usize>> {
        for part in self.possible().rev().filter(|part| Some(*part) != self.says) {
            let (fit, all) = (self.fit(part)?, self.project.parts[part].additions.len());
            if fit.builds && fit.additions.len() as f64 > all as f64 * MOST_ADDITIONS {
                return Ok(Some(part));
            }
        }
        Ok(self.says)
    }

    /// How much it looks like that part.
    pub fn likeness(&self, part: usize) -> Result<f64> {
        Ok(self.fit(part)?.likely() + if self.reach()? == Some(part) { MARGIN } else { 0.0 })
    }

    /// Whether there is more to go by than its being nearer to that part than to others.
    pub fn is_evidently(&self, part: usize) -> Result<bool> {
        Ok(self.fit(part)?.is_full() || self.reach()? == Some(part))
    }

    /// The part that it looks most like. A later part often passes an earlier one, so a tie goes to it.
    pub fn home(&self) -> Result<Option<usize>> {
        let mut best = None;
        for part in self.possible() {
            let likeness = self.likeness(part)?;
            if best.is_none_or(|(_, most)| likeness > most - 1e-6) {
                best = Some((part, likeness));
            }
        }
        Ok(best.map(|(part, _)| part))
    }
}
