//! From the solution's draws to those that give a student's program the same luck.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::reference::Draw;
use crate::run::Call;

/// Up to this many outcomes, every order of them is tried.
pub const PERMUTED: u32 = 4;
const MOST_KINDS: usize = 4;
const MOST_SITES: usize = 12;
const MOST_DRAWS: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawMap {
    /// By the number of outcomes.
    faces: BTreeMap<u32, Faces>,
    order: Order,
    /// The N of a `rand() % N` that stands for the same chance, as 100 does for a coin.
    resolution: Option<u32>,
    /// The calls that the solution has none for, as those that pick a phrase.
    pub held: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
enum Faces {
    Reversed,
    Shifted(u32),
    Permuted(Vec<u32>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Order {
    #[default]
    Same,
    PairsSwapped,
    /// Every so-manyth first: all first operands, then all second ones.
    Grouped(usize),
    Interleaved(usize),
}

impl DrawMap {
    /// The draws twice more follow them, so that one too many cannot hide behind luck; then others, so
    /// that a loop which draws until it gets something new can end.
    pub fn script(&self, draws: impl Iterator<Item = Draw>) -> Vec<Draw> {
        let mut draws = draws.map(|draw| self.face(draw)).collect_vec();
        let grouped = |by: usize, count: usize| (0..count).sorted_by_key(move |at| at % by);
        match self.order {
            Order::Same => {}
            Order::PairsSwapped => draws.chunks_mut(2).for_each(<[Draw]>::reverse),
            Order::Grouped(by) => draws = grouped(by, draws.len()).map(|at| draws[at]).collect(),
            Order::Interleaved(by) => {
                draws = grouped(by, draws.len())
                    .zip(draws.clone())
                    .sorted_by_key(|(at, _)| *at)
                    .map(|(_, draw)| draw)
                    .collect();
            }
        }
        let others =
            (1..=64u32).map(|step| Draw::fine(step.wrapping_mul(0x9e37_79b9).rotate_left(step)));
        draws
            .iter()
            .cycle()
            .take((3 * draws.len()).min(MOST_DRAWS))
            .copied()
            .chain(others)
            .collect()
    }

    fn face(&self, draw: Draw) -> Draw {
        let (k, n) = draw.parts();
        let k = match self.faces.get(&n) {
            None => k,
            Some(Faces::Reversed) => n - 1 - k,
            Some(Faces::Shifted(by)) => (k + by) % n,
            Some(Faces::Permuted(order)) => order[k as usize],
        };
        let middle = |to: u32| {
            Draw::new(((2 * u64::from(k) + 1) * u64::from(to) / (2 * u64::from(n))) as u32, to)
        };
        self.resolution.map_or(Draw::new(k, n), middle).unwrap_or(draw)
    }

    /// The maps that differ from this one in one respect. `kinds` are the solution's numbers of
    /// outcomes, and `calls` what the student's program was seen to call.
    pub fn neighbours(&self, kinds: &[u32], most_draws: usize, calls: &[Call]) -> Vec<Self> {
        let mut found = Vec::new();
        let holding = |calls: Vec<&Call>| Self {
            held: self
                .held
                .iter()
                .copied()
                .chain(calls.iter().map(|call| call.site))
                .unique()
                .collect(),
            ..self.clone()
        };
        let sites = calls.iter().unique_by(|call| call.site).collect_vec();
        let foreign = sites
            .iter()
            .copied()
            .filter(|call| call.bound.is_some_and(|bound| !kinds.contains(&bound)))
            .collect_vec();
        let without_foreign = (1..sites.len()).contains(&foreign.len()).then(|| holding(foreign));
        let with_faces = |kinds: &[u32], faces: Option<Faces>| {
            let mut map = self.clone();
            map.faces.retain(|kind, _| !kinds.contains(kind));
            map.faces.extend(kinds.iter().filter_map(|kind| Some((*kind, faces.clone()?))));
            map
        };
        found.push(with_faces(kinds, Some(Faces::Reversed)));
        for &n in kinds.iter().take(MOST_KINDS) {
            let all = match n {
                ..=PERMUTED => {
                    (0..n).permutations(n as usize).skip(1).map(Faces::Permuted).collect()
                }
                Draw::FINEST => vec![Faces::Reversed],
                _ => vec![Faces::Reversed, Faces::Shifted(1), Faces::Shifted(n - 1)],
            };
            found.extend(
                all.into_iter().map(Some).chain([None]).map(|faces| with_faces(&[n], faces)),
            );
        }
        // Other faces and a draw too many each hide the gain of mending the other.
        if let Some(held) = without_foreign {
            let both = found
                .iter()
                .map(|map| Self { held: held.held.clone(), ..map.clone() })
                .collect_vec();
            found = [held].into_iter().chain(both).chain(found).collect();
        }
        if sites.len() > 1 {
            found.extend(sites.iter().take(MOST_SITES).map(|call| holding(vec![call])));
        }
        let periods = (2..=3)
            .filter(|by| most_draws > *by)
            .flat_map(|by| [Order::Grouped(by), Order::Interleaved(by)]);
        let orders = periods.chain((most_draws > 1).then_some(Order::PairsSwapped));
        found.extend(orders.map(|order| Self { order, ..self.clone() }));
        if calls.iter().any(|call| call.bound.is_none()) {
            let is_alike = |to: &u32| {
                kinds.iter().all(|n| to.is_multiple_of(*n) || n.is_multiple_of(*to))
                    && kinds != [*to]
            };
            found.extend(
                [100, 10, 2, 3, 4, 5]
                    .into_iter()
                    .filter(is_alike)
                    .map(|to| Self { resolution: Some(to), ..self.clone() }),
            );
        }
        let is_new = |(at, map): &(usize, &Self)| *map != self && !found[..*at].contains(map);
        found.iter().enumerate().filter(is_new).map(|(_, map)| map.clone()).collect()
    }
}
