//! The likeliest way to read some programs as a project's parts, by their fit and their order.

use std::collections::BTreeMap;

use anyhow::Result;

use super::fit::{Candidate, MARGIN};

/// What it takes off a reading that a part came after a later one, as a share of a part's points.
const OUT_OF_ORDER: f64 = 0.15;
/// Breaks a tie, as in favour of a later upload.
const NUDGE: f64 = 1e-5;
/// More than any fit is worth.
const CERTAIN: f64 = 100.0;

pub struct Reading {
    /// The program that stands for each part.
    pub parts: Vec<Option<usize>>,
    /// Programs and parts: a second try at another part, or else a poor first try at this one.
    pub doubtful: Vec<(usize, usize)>,
}

/// One part that one program may be.
struct Offer {
    program: usize,
    part: usize,
    worth: f64,
}

/// What is sure is acted on first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Ruling {
    Misplaced,
    Doubtful,
    Stands,
}

/// `programs` are oldest first, and `named` has the part that each is known to be.
pub fn read(programs: &[Candidate], named: &[Option<usize>], parts: usize) -> Result<Reading> {
    if is_faultless_in_order(programs, named, parts)? {
        return Ok(Reading { parts: (0..parts).map(Some).collect(), doubtful: Vec::new() });
    }
    let mut offers = offers(programs, named)?;
    let mut doubtful = Vec::new();
    // The best reading fills every part that it can, so a part that was sent twice spills into a
    // missing one. Each such pair is struck out, and the rest read again.
    loop {
        let parts = best(programs, &offers, parts);
        let pairs = parts.iter().enumerate().filter_map(|(part, own)| Some(((*own)?, part)));
        let rulings = pairs
            .filter(|(program, _)| named[*program].is_none())
            .map(|(program, part)| Ok((rule(programs, &parts, program, part)?, program, part)));
        match rulings.collect::<Result<Vec<_>>>()?.into_iter().min() {
            Some((Ruling::Misplaced, program, part)) => {
                offers.retain(|offer| (offer.program, offer.part) != (program, part));
            }
            Some((Ruling::Doubtful, program, part)) => {
                doubtful.push((program, part));
                offers.retain(|offer| offer.program != program && offer.part != part);
            }
            Some((Ruling::Stands, ..)) | None => return Ok(Reading { parts, doubtful }),
        }
    }
}

/// The usual case, which needs no trial of a program on other parts.
fn is_faultless_in_order(
    programs: &[Candidate],
    named: &[Option<usize>],
    parts: usize,
) -> Result<bool> {
    let mut all = programs.iter().zip(named).enumerate();
    let is_in_order = all.all(|(part, (program, named))| named.or(program.says) == Some(part));
    if programs.len() != parts || !is_in_order {
        return Ok(false);
    }
    for (part, program) in programs.iter().enumerate() {
        if named[part].is_none() && !program.fit(part)?.is_full() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn offers(programs: &[Candidate], named: &[Option<usize>]) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    for (program, candidate) in programs.iter().enumerate() {
        let mut offer = |part: usize, worth: f64| {
            offers.push(Offer { program, part, worth: worth + NUDGE * program as f64 });
        };
        if let Some(part) = named[program] {
            offer(part, CERTAIN);
            continue;
        }
        for part in candidate.possible().filter(|part| !named.contains(&Some(*part))) {
            // A later part often passes an earlier one, and what does not build is the next in order.
            let nudge = if candidate.fit(part)?.builds { NUDGE } else { -NUDGE };
            offer(part, candidate.likeness(part)? + nudge * part as f64);
        }
    }
    Ok(offers)
}

/// The offers that are worth most together, with no program or part twice.
fn best(programs: &[Candidate], offers: &[Offer], parts: usize) -> Vec<Option<usize>> {
    // For each set of parts, the best way to fill it from the programs so far.
    let mut ways = BTreeMap::from([(0u32, (0.0, vec![None::<usize>; parts]))]);
    for own in offers.chunk_by(|a, b| a.program == b.program) {
        for (filled, (so_far, way)) in ways.clone() {
            for Offer { program, part, worth } in own.iter().filter(|own| way[own.part].is_none()) {
                let mut way = way.clone();
                way[*part] = Some(*program);
                let cost = if is_in_order(programs, &way, *part) { 0.0 } else { OUT_OF_ORDER };
                let (filled, worth) = (filled | 1 << part, so_far + worth - cost);
                if ways.get(&filled).is_none_or(|(other, _)| worth > *other) {
                    ways.insert(filled, (worth, way));
                }
            }
        }
    }
    ways.into_values().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, way)| way).unwrap_or_default()
}

/// Whether no earlier part came after this one, and no later part before it.
fn is_in_order(programs: &[Candidate], way: &[Option<usize>], part: usize) -> bool {
    let upload = |program: &usize| programs[*program].upload;
    let Some(own) = way[part].as_ref().map(upload) else { return true };
    way[..part].iter().flatten().all(|earlier| upload(earlier) <= own)
        && way[part..].iter().flatten().all(|later| upload(later) >= own)
}

/// Whether `program` is really `part`, where it looks more like a part that another program is.
fn rule(
    programs: &[Candidate],
    way: &[Option<usize>],
    program: usize,
    part: usize,
) -> Result<Ruling> {
    let own = &programs[program];
    let home = own.home()?.unwrap_or(part);
    let Some(rival) = way[home].filter(|_| home != part).map(|rival| &programs[rival]) else {
        return Ok(Ruling::Stands);
    };
    let is_in_order = is_in_order(programs, way, part);
    if own.reach()? > Some(part) {
        let is_possible = is_in_order && own.fit(part)?.is_full();
        return Ok(if is_possible { Ruling::Doubtful } else { Ruling::Misplaced });
    }
    let is_close = own.likeness(part)? + MARGIN > own.likeness(home)? + NUDGE;
    if is_close || own.is_evidently(part)? || (home < part && adds(programs, way, own, part)?) {
        return Ok(Ruling::Stands);
    }
    let is_mended = own.upload > rival.upload && own.fit(home)?.earned > rival.fit(home)?.earned;
    let is_pushed_on = own.is_evidently(home)? && !rival.is_evidently(home)?;
    Ok(if is_mended || is_pushed_on || !is_in_order { Ruling::Misplaced } else { Ruling::Doubtful })
}

/// Whether `own` does something that `part` adds, and that the programs of the earlier parts do not.
fn adds(
    programs: &[Candidate],
    way: &[Option<usize>],
    own: &Candidate,
    part: usize,
) -> Result<bool> {
    let mut added = own.fit(part)?.additions.clone();
    let earlier = way[..part].iter().flatten().map(|earlier| &programs[*earlier]);
    for earlier in earlier.filter(|earlier| earlier.is_usable(part)) {
        let done = &earlier.fit(part)?.additions;
        added.retain(|id| !done.contains(id));
    }
    Ok(!added.is_empty())
}
