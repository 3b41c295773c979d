//! Every run of one submission goes through here, which is how `finishes` sees them all.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;

use super::typist::Lines;
use super::{ending, screen};
use crate::assignment::{Assignment, Case};
use crate::run::{Ending, Limit, Plan, Stakes, Subject, Transcript, Turn, Typist};

/// Once this many retries have failed too, the fault is not the steering's.
const MOST_FAILED_RETRIES: u32 = 2;

/// What to run.
#[derive(Clone, Default)]
pub struct Order {
    pub name: String,
    pub plan: Plan,
    /// The case that it comes from.
    pub case: Option<String>,
    /// Its ending costs nothing.
    pub probe: bool,
}

impl Order {
    pub fn of(case: &Case) -> Self {
        let plan = Plan {
            args: case.args.clone(),
            draws: case.draws.clone(),
            files: case.files.clone(),
            collect: case.output_files.clone(),
            ..Plan::default()
        };
        Self { name: case.name.clone(), plan, case: Some(case.name.clone()), probe: false }
    }
}

/// A run that was made. Its output is plain text.
pub struct Record {
    pub order: Order,
    pub turns: Vec<Turn>,
    /// The turn in which each line of a fixed input was typed.
    pub typed_in: Vec<usize>,
    pub ending: Ending,
    pub files: BTreeMap<String, String>,
}

impl Record {
    fn new(order: Order, transcript: Transcript, typed_in: Vec<usize>) -> Self {
        let Transcript { mut turns, ending, files } = transcript;
        for turn in &mut turns {
            if let std::borrow::Cow::Owned(text) = screen::plain(&turn.output) {
                turn.output = text;
            }
            if matches!(ending, Ending::Limit(_)) && turn.typed.is_none() {
                screen::cut_flood(&mut turn.output);
                turn.output.shrink_to_fit();
            }
        }
        Self { order, turns, typed_in, ending, files }
    }

    pub fn steered(&self) -> bool {
        !self.order.plan.draws.is_empty() && self.turns.iter().any(|turn| !turn.draws.is_empty())
    }
}

/// Makes one attempt at a run, with a fresh typist.
pub type Attempt<'a> = dyn FnMut(&mut dyn Subject, &Plan) -> Result<(Transcript, Vec<usize>)> + 'a;

pub struct Session<'a> {
    assignment: &'a Assignment,
    subject: &'a mut dyn Subject,
    /// The run that `--case` names.
    wanted: Option<&'a str>,
    /// Each name given out, and how often it was asked for.
    names: HashMap<String, u32>,
    cases: BTreeMap<String, Rc<Record>>,
    failed_retries: u32,
    /// The most lines in one turn of any snapshot.
    expected_lines: usize,
    pub first: Option<Rc<Record>>,
    pub asked_for: Option<Rc<Record>>,
    /// The first run that was no probe and ended badly.
    pub fault: Option<Rc<Record>>,
    /// Whether any run was no probe.
    pub counted: bool,
    pub flooded: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        assignment: &'a Assignment,
        subject: &'a mut dyn Subject,
        wanted: Option<&'a str>,
    ) -> Self {
        let turns = assignment.snapshots.values().flat_map(|made| &made.transcript.turns);
        Self {
            expected_lines: turns.map(|turn| turn.output.lines().count()).max().unwrap_or(0),
            assignment,
            subject,
            wanted,
            names: HashMap::new(),
            cases: BTreeMap::new(),
            failed_retries: 0,
            first: None,
            asked_for: None,
            fault: None,
            counted: false,
            flooded: false,
        }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// A case as the manifest gives it, run once however often it is asked for. Its ending costs
    /// nothing until it is `count`ed.
    pub fn case(&mut self, case: &Case) -> Result<Rc<Record>> {
        if let Some(record) = self.cases.get(&case.name) {
            return Ok(record.clone());
        }
        let record = self.make(Order::of(case), &mut self.typing(&case.input, Some(&case.name)))?;
        self.cases.insert(case.name.clone(), record.clone());
        Ok(record)
    }

    /// Types `lines` in order.
    pub fn typing<'b>(
        &self,
        lines: &'b [String],
        case: Option<&str>,
    ) -> impl FnMut(&mut dyn Subject, &Plan) -> Result<(Transcript, Vec<usize>)> + use<'a, 'b> {
        let snapshot = case.and_then(|name| self.assignment.snapshots.get(name));
        let model = snapshot.map_or(&[][..], |snapshot| &snapshot.transcript.turns);
        move |subject, plan| {
            let mut typist = Lines::new(lines, model);
            let reply: &mut Typist = &mut |turns| Ok(typist.reply(turns));
            Ok((subject.run(plan, reply)?, typist.typed_in))
        }
    }

    pub fn run(&mut self, order: Order, attempt: &mut Attempt<'_>) -> Result<Rc<Record>> {
        let probe = order.probe;
        let record = self.make(order, attempt)?;
        if !probe {
            self.count(&record);
        }
        Ok(record)
    }

    /// Lets a run's ending decide `finishes`.
    pub fn count(&mut self, record: &Rc<Record>) {
        self.counted = true;
        if ending::is_fault(&record.ending) {
            self.fault.get_or_insert_with(|| record.clone());
        }
    }

    /// A run that only informs labcheck: it has no name, and is never shown.
    pub fn experiment(&mut self, case: &Case, plan: Plan) -> Result<Record> {
        let plan = Plan { stakes: self.stakes(false), expected_lines: self.expected_lines, ..plan };
        let (transcript, typed_in) =
            self.typing(&case.input, Some(&case.name))(self.subject, &plan)?;
        Ok(Record::new(Order { plan, ..Order::default() }, transcript, typed_in))
    }

    fn make(&mut self, mut order: Order, attempt: &mut Attempt<'_>) -> Result<Rc<Record>> {
        let has_retry = !order.probe
            && !order.plan.draws.is_empty()
            && self.failed_retries < MOST_FAILED_RETRIES;
        order.plan.stakes = self.stakes(!order.probe && !has_retry);
        order.plan.expected_lines = self.expected_lines;
        let mut made = attempt(self.subject, &order.plan)?;
        if has_retry && ending::is_abrupt(&made.0.ending) {
            let unsteered =
                Plan { draws: Vec::new(), stakes: self.stakes(true), ..order.plan.clone() };
            let retry = attempt(self.subject, &unsteered)?;
            self.failed_retries += u32::from(ending::is_abrupt(&retry.0.ending));
            if retry.0.ending != made.0.ending {
                (order.plan, made) = (unsteered, retry);
            }
        }
        self.flooded |= made.0.ending == Ending::Limit(Limit::Output);
        order.name = self.unique(order.name);
        let record = Rc::new(Record::new(order, made.0, made.1));
        self.first.get_or_insert_with(|| record.clone());
        if self.wanted == Some(&record.order.name) {
            self.asked_for = Some(record.clone());
        }
        Ok(record)
    }

    fn stakes(&self, counts: bool) -> Stakes {
        match (&self.fault, counts) {
            (Some(_), _) => Stakes::Lost,
            (None, true) => Stakes::Decisive,
            (None, false) => Stakes::Probe,
        }
    }

    fn unique(&mut self, name: String) -> String {
        let uses = self.names.entry(name.clone()).or_default();
        *uses += 1;
        match *uses {
            1 => name,
            uses => self.unique(format!("{name}-{uses}")),
        }
    }
}
