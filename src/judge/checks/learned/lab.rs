//! What is looked for in a program's runs, and whom each difference concerns.

use itertools::Itertools;

use crate::assignment::{Assignment, Chance, Check, Fact, Manifest, Model, Tolerance};
use crate::judge::checks::outcome::Choice;
use crate::judge::checks::value::Value;
use crate::judge::findings::Findings;
use crate::judge::play::search::Fit;
use crate::judge::read::{Flow, Reading};

#[derive(Clone, PartialEq)]
pub enum Owner {
    Requirement(String),
    /// A script judges it. A difference costs nothing here, and excuses what follows from it.
    Script,
    /// It is only a draw that the solution shows, or its requirement is skipped.
    Nobody,
}

impl Owner {
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Requirement(id) => Some(id),
            _ => None,
        }
    }
}

pub struct Lab<'a> {
    model: &'a Model,
    pub values: Vec<Value>,
    pub value_owners: Vec<Owner>,
    pub choices: Vec<Choice>,
    pub choice_owners: Vec<Owner>,
    /// For every run that reads more or fewer lines.
    pub flow_owner: Option<Owner>,
    /// For every other run that ends in the wrong place.
    pub ending_owner: Owner,
    /// For each draw that the solution shows: its value and its choice.
    pub shown: Vec<(usize, usize)>,
}

/// A fact, and how it is judged.
struct Sought {
    fact: Fact,
    tolerance: Tolerance,
    owner: Owner,
}

/// Whether a script and the engine each judge a part of the runs.
fn shares_with_a_script(manifest: &Manifest, model: &Model) -> bool {
    !model.facts.is_empty() && manifest.has(Check::Script)
}

fn sought(manifest: &Manifest, model: &Model, owner: impl Fn(&str) -> Owner) -> Vec<Sought> {
    let mut all = Vec::new();
    for own in &manifest.requirements {
        let facts = Fact::of(own).into_iter().chain(model.facts_of(own).cloned());
        let tolerance = own.tolerance();
        all.extend(facts.map(|fact| Sought { fact, tolerance, owner: owner(&own.id) }));
    }
    let scripted = model.facts.iter().filter(|_| shares_with_a_script(manifest, model));
    let drawn = model.shown_draws.iter().cartesian_product([Check::Value, Check::Outcome]);
    let drawn = drawn.map(|(draw, check)| Fact {
        check,
        line: Some(draw.line.clone()),
        outcomes: Vec::new(),
    });
    let others = scripted.map(|fact| (fact.clone(), Owner::Script));
    for (fact, owner) in others.chain(drawn.map(|fact| (fact, Owner::Nobody))) {
        if all.iter().all(|known| known.fact != fact) {
            all.push(Sought { fact, tolerance: Tolerance::default(), owner });
        }
    }
    all
}

impl<'a> Lab<'a> {
    pub fn new(assignment: &Assignment, model: &'a Model, findings: &Findings) -> Self {
        let manifest = &assignment.manifest;
        let owner = |id: &str| match findings.check_of(id) {
            Some(_) => Owner::Requirement(id.to_owned()),
            None => Owner::Nobody,
        };
        let (values, choices): (Vec<_>, Vec<_>) = sought(manifest, model, owner)
            .into_iter()
            .partition(|sought| sought.fact.check == Check::Value);
        let index = |list: &[Sought], line: &str| {
            list.iter().position(|sought| sought.fact.line.as_deref() == Some(line)).unwrap_or(0)
        };
        let shown = model.shown_draws.iter();
        let shown = shown.map(|draw| (index(&values, &draw.line), index(&choices, &draw.line)));
        let shown = shown.collect();
        let value = |Sought { fact, tolerance, owner }| {
            Some((Value::new(&fact.line?, tolerance, model)?, owner))
        };
        let choice = |Sought { fact, owner, .. }| {
            (Choice::new(fact.line.as_deref(), &fact.outcomes, model), owner)
        };
        let (values, value_owners) = values.into_iter().filter_map(value).unzip();
        let (choices, choice_owners) = choices.into_iter().map(choice).unzip();
        let finishes = findings.ids(|check| check == Check::Finishes).into_iter();
        let ending_owner = match finishes.chain(findings.ids(Check::is_learned)).next() {
            Some(id) if !shares_with_a_script(manifest, model) => Owner::Requirement(id),
            _ => Owner::Script,
        };
        let flow_owner =
            manifest.requirements.iter().find(|own| own.flow).map(|own| owner(&own.id));
        Self {
            model,
            values,
            value_owners,
            choices,
            choice_owners,
            flow_owner,
            ending_owner,
            shown,
        }
    }

    pub fn fit(&self, readings: &[Reading<'_>]) -> Fit {
        let way = |reading: &Reading| match reading.flow {
            Flow::Followed => 1.0,
            Flow::BrokeOff => 0.0,
            _ => 0.3 * share(reading.last(), reading.example.input().count()),
        };
        let flows = readings.iter().map(way).sum::<f64>() / readings.len().max(1) as f64;
        let found = self.values.iter().map(|value| value.found(readings));
        let (found, all) = found.fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        let values = share(found, all);
        let (told, straight): (Vec<_>, Vec<_>) =
            self.choices.iter().filter_map(|choice| choice.fit(readings)).unzip();
        let [told, straight] = [told, straight].map(|all| match all.len() {
            0 => 1.0,
            count => all.iter().sum::<f64>() / count as f64,
        });
        let is_perfect = flows == 1.0
            && values == 1.0
            && told == 1.0
            && (straight > 0.6 || self.model.chance == Chance::None);
        let score = 0.35 * flows + 0.35 * values + 0.15 * told + 0.15 * straight;
        Fit { score, values, is_perfect }
    }
}

fn share(part: usize, all: usize) -> f64 {
    if all == 0 { 1.0 } else { part as f64 / all as f64 }
}
