//! Which of a student's programs is which part of a project.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Unchecked;
use super::fit::{Candidate, Project};
use super::reading::{self, Reading};
use crate::submission::Submission;

/// Each may be tried on every part.
const MOST_PROGRAMS: usize = 60;

pub struct Placing {
    pub parts: Vec<Placed>,
    /// The programs that count for no part.
    pub unused: Vec<Choice>,
}

/// The work for one part.
#[derive(Default)]
pub struct Placed {
    /// Oldest first. As with attempts, the last counts.
    pub programs: Vec<Choice>,
    pub doubt: Option<Doubt>,
}

pub enum Doubt {
    /// Whether its one program is this part at all.
    Whether,
    /// What could not be graded, and may belong to this part.
    Stray(String),
}

pub struct Choice {
    pub upload: usize,
    /// How a sentence names it.
    pub name: String,
    pub work: Submission,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Name,
    /// It reaches just as far as the part, or earns all its points.
    Evidence,
    Likelihood,
}

impl Choice {
    pub fn sentence(&self) -> String {
        let why = match self.reason {
            Reason::Name => "by its name",
            Reason::Evidence => "by what it does",
            Reason::Likelihood => "as the likeliest by its fit and its order",
        };
        format!("Took {} for this part, {why}.", self.name)
    }

    pub fn is_sure(&self) -> bool {
        self.reason != Reason::Likelihood
    }
}

impl Placing {
    /// The work for `part`; `None` unless the rest is clearly other parts. Poor attempts at one part
    /// may well look like the part before it.
    pub(super) fn only(mut self, part: usize) -> Option<Placed> {
        let own = self.parts.remove(part);
        let sure =
            self.parts.iter().filter_map(|other| other.programs.iter().rfind(|c| c.is_sure()));
        let found = own.programs.first().filter(|_| !matches!(own.doubt, Some(Doubt::Whether)));
        let is_clear = match (&sure.collect_vec()[..], found) {
            ([], _) | ([_], None) => false,
            // An earlier upload may be a draft of this part, and the only one on time.
            ([other], Some(found)) => other.reason == Reason::Name || other.upload >= found.upload,
            _ => true,
        };
        is_clear.then_some(own)
    }
}

/// `uploads` are oldest first, and `None` if they could not be read.
pub fn place(project: &Project, uploads: &[Option<&Submission>]) -> Result<Placing> {
    let mut programs = Vec::new();
    for (at, upload) in uploads.iter().enumerate() {
        let sent = upload.iter().flat_map(|upload| project.programs(upload));
        programs.extend(sent.map(|sent| Candidate::new(sent, at, project)));
        ensure!(
            programs.len() <= MOST_PROGRAMS,
            Unchecked(format!("There are over {MOST_PROGRAMS} programs here. Send one a part."))
        );
    }
    let names = trusted_names(&programs)?;
    let (programs, named) = without_repeats(programs, names);
    let Reading { parts, doubtful } = reading::read(&programs, &named, project.parts.len())?;
    let mut placer = Placer { project, uploads, programs, parts: named.clone(), named };
    for (part, program) in parts.iter().enumerate() {
        program.iter().for_each(|program| placer.parts[*program] = Some(part));
    }
    let mut questioned = Vec::new();
    for (program, part) in doubtful {
        placer.parts[program] = Some(part);
        questioned.push(part);
    }
    placer.finish(&questioned)
}

/// The part that each program's name gives it, where that can be believed.
fn trusted_names(programs: &[Candidate]) -> Result<Vec<Option<usize>>> {
    let believed = |program: &Candidate| {
        let named = program.sent.named.filter(|named| program.is_usable(named.part))?;
        (named.is_plain || program.says.is_none_or(|part| part == named.part)).then_some(named.part)
    };
    let all = programs.iter().map(believed).collect_vec();
    let mut trusted = all.clone();
    // Each part is a copy of the last, so several parts may still have the name of one.
    for name in all.iter().flatten().duplicates() {
        for (program, _) in programs.iter().zip(&all).filter(|(_, own)| **own == Some(*name)) {
            let is_nameless = |part: &usize| !all.contains(&Some(*part));
            if program.possible().any(|part| is_nameless(&part))
                && let Some(home) = program.home()?.filter(is_nameless)
                && home > *name
                && program.is_evidently(home)?
            {
                trusted.iter_mut().filter(|own| **own == Some(*name)).for_each(|own| *own = None);
            }
        }
    }
    Ok(trusted)
}

/// Drops an unnamed program that is the same as another, and joins those of one name in one upload.
fn without_repeats(
    programs: Vec<Candidate>,
    names: Vec<Option<usize>>,
) -> (Vec<Candidate>, Vec<Option<usize>>) {
    let is_same = |a: &Candidate, b: &Candidate| {
        let (a, b) = (&a.sent.work, &b.sent.work);
        a.sources.iter().map(|own| &own.text).eq(b.sources.iter().map(|own| &own.text))
            && a.data.values().eq(b.data.values())
    };
    let mut kept: Vec<(Candidate, Option<usize>)> = Vec::new();
    for (program, name) in programs.into_iter().zip(names) {
        let is_twin = |(other, its): &&mut (Candidate, Option<usize>)| match name {
            Some(_) => *its == name && other.upload == program.upload,
            None => is_same(other, &program),
        };
        match kept.iter_mut().find(is_twin) {
            Some((twin, _)) if name.is_some() => twin.absorb(&program),
            Some(_) => {}
            None => kept.push((program, name)),
        }
    }
    kept.into_iter().unzip()
}

struct Placer<'a> {
    project: &'a Project<'a>,
    uploads: &'a [Option<&'a Submission>],
    programs: Vec<Candidate<'a>>,
    /// For each program: the part that its name gives it, and the part that it has so far.
    named: Vec<Option<usize>>,
    parts: Vec<Option<usize>>,
}

impl Placer<'_> {
    fn finish(mut self, questioned: &[usize]) -> Result<Placing> {
        // Any other program is another try at the part that it looks most like.
        let taken = self.parts.clone();
        for (program, part) in self.programs.iter().zip(&mut self.parts) {
            if part.is_none() && program.sent.has_main {
                *part = program.home()?.filter(|home| !questioned.contains(home));
            }
        }
        let mut placing = Placing { parts: Vec::new(), unused: Vec::new() };
        let mut unused = (0..self.programs.len()).collect_vec();
        for part in 0..self.project.parts.len() {
            let tries = self.tries(part, &taken)?;
            unused.retain(|program| !tries.contains(program));
            let doubt = match questioned.contains(&part) {
                true => Some(Doubt::Whether),
                false => self.stray(part, tries.last().copied())?.map(Doubt::Stray),
            };
            let programs = tries.iter().map(|program| self.choice(*program, Some(part)));
            placing.parts.push(Placed { programs: programs.collect::<Result<_>>()?, doubt });
        }
        placing.unused = unused.iter().map(|at| self.choice(*at, None)).collect::<Result<_>>()?;
        Ok(placing)
    }

    /// The programs for `part`, oldest first. One with no name never takes the place of a better one,
    /// since it may not have been meant to. Within an upload, those `taken` for a part come last.
    fn tries(&self, part: usize, taken: &[Option<usize>]) -> Result<Vec<usize>> {
        let all = self.parts.iter().positions(|own| *own == Some(part));
        let mut tries: Vec<usize> = Vec::new();
        for at in all.sorted_by_key(|at| (self.programs[*at].upload, taken[*at].is_some())) {
            if let (None, Some(before)) = (self.named[at], tries.last()) {
                let (fit, before) =
                    (self.programs[at].fit(part)?, self.programs[*before].fit(part)?);
                let to_beat = before.earned + if taken[at].is_some() { 0.0 } else { before.open };
                if fit.earned + fit.open < to_beat - 1e-6 {
                    continue;
                }
            }
            tries.push(at);
        }
        Ok(tries)
    }

    /// What could not be graded, and may be the work for `part` or be missing from it.
    fn stray(&self, part: usize, counted: Option<usize>) -> Result<Option<String>> {
        let counted = counted.map(|at| &self.programs[at]);
        let is_later = |at: &usize| counted.is_none_or(|counted| counted.upload < *at);
        if let Some(at) = self.uploads.iter().positions(Option::is_none).find(is_later) {
            return Ok(Some(format!("upload {}, which could not be read", at + 1)));
        }
        if let Some(counted) = counted {
            // It may lack a file that came in another upload.
            let mut all = self.programs.iter().zip(&self.parts);
            return Ok(
                match all.find(|(program, part)| part.is_none() && !program.sent.has_main) {
                    Some((file, _)) if !counted.fit(part)?.builds => Some(self.name(file)),
                    _ => None,
                },
            );
        }
        let not_source =
            self.uploads.iter().enumerate().find_map(|(at, upload)| {
                Some(self.in_upload(self.not_source((*upload)?, part)?, at))
            });
        Ok(not_source.map(|file| format!("{file}, which is no source that it takes")))
    }

    /// A file that is named after `part`, or after no part in an upload that holds no program.
    fn not_source<'u>(&self, upload: &'u Submission, part: usize) -> Option<&'u str> {
        let files = upload.named_files(&self.project.ids());
        let programs = self.project.programs(upload);
        let is_source = |file: &str| {
            programs.iter().flat_map(|own| &own.work.sources).any(|source| source.name == file)
        };
        let is_for_part =
            |named: Option<usize>| named.map_or(programs.is_empty(), |own| own == part);
        let mut strays = files.into_iter().filter(|(file, _)| !is_source(file));
        strays.find(|(_, named)| is_for_part(*named)).map(|(file, _)| file)
    }

    fn choice(&self, at: usize, part: Option<usize>) -> Result<Choice> {
        let program = &self.programs[at];
        let reason = match part {
            Some(_) if self.named[at].is_some() => Reason::Name,
            Some(part) if program.is_evidently(part)? => Reason::Evidence,
            _ => Reason::Likelihood,
        };
        let (name, work) = (self.name(program), program.sent.work.clone());
        Ok(Choice { upload: program.upload, name, work, reason })
    }

    fn name(&self, program: &Candidate) -> String {
        self.in_upload(&program.sent.path, program.upload)
    }

    fn in_upload(&self, path: &str, upload: usize) -> String {
        match self.uploads.len() {
            1 => path.to_owned(),
            _ => format!("{path} of upload {}", upload + 1),
        }
    }
}
