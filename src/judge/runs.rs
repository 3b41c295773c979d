//! Every run of one submission goes through here, which is how `finishes` sees them all.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;

use super::play::lines::Lines;
use super::play::pauses;
use super::text::{ending, screen};
use crate::assignment::{Assignment, Case};
use crate::run::{Allowance, Ending, Limit, Plan, Program, Transcript, Turn, Typist};

/// Once this many retries have failed too, the fault is not the steering's.
const MOST_FAILED_RETRIES: u32 = 2;
/// Once pauses were looked for this often in vain, a run that goes astray has another cause.
const MOST_VAIN_SEARCHES: u32 = 3;

/// Each kind of run has an allowance of its own.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Its ending can fail `finishes`.
    Valid,
    /// It is made again without its draws if it ends badly.
    Steered,
    Probe,
}

/// What to run.
#[derive(Clone, Default)]
pub struct RunRequest {
    pub name: String,
    pub plan: Plan,
    /// The case that it comes from.
    pub case: Option<String>,
    /// The run of the solution that it follows, by its name in the model.
    pub example: Option<String>,
    /// Its ending costs nothing.
    pub probe: bool,
}

impl RunRequest {
    pub fn of(case: &Case) -> Self {
        let plan = Plan {
            args: case.args.clone(),
            call: case.call.as_ref().map(|_| case.name.clone()),
            draws: case.draws.clone(),
            files: case.files.clone(),
            collect: case.output_files.clone(),
            ..Plan::default()
        };
        Self { name: case.name.clone(), plan, case: Some(case.name.clone()), ..Self::default() }
    }
}

/// How labcheck kept a run from its end, to save time after others had met a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    /// It met a limit on time that had been lowered.
    Shortened,
    /// It was not made.
    Withheld,
}

/// A run that was made. Its output is plain text.
#[derive(Clone)]
pub struct Run {
    pub request: RunRequest,
    pub turns: Vec<Turn>,
    /// The turn in which each line of a fixed input was typed.
    pub typed_in: Vec<usize>,
    pub ending: Ending,
    pub files: BTreeMap<String, String>,
    pub exit_code: i32,
    pub cut: Option<Cut>,
    pub refusal: Option<String>,
}

impl Run {
    fn new(request: RunRequest, transcript: Transcript, typed_in: Vec<usize>) -> Self {
        let Transcript { mut turns, ending, files, exit_code, refusal } = transcript;
        for turn in &mut turns {
            if let std::borrow::Cow::Owned(text) = screen::plain(&turn.output) {
                turn.output = text;
            }
            if matches!(ending, Ending::Limit(_)) && turn.typed.is_none() {
                screen::cut_flood(&mut turn.output);
                turn.output.shrink_to_fit();
            }
        }
        Self { request, turns, typed_in, ending, files, exit_code, cut: None, refusal }
    }

    fn typed(&self) -> impl Iterator<Item = &String> {
        self.request.plan.args.iter().chain(self.turns.iter().flat_map(|turn| &turn.typed))
    }

    pub fn has_met_a_limit(&self) -> bool {
        matches!(self.ending, Ending::Limit(_) | Ending::Stopped)
    }

    pub fn steered(&self) -> bool {
        !self.request.plan.draws.is_empty() && self.turns.iter().any(|turn| !turn.draws.is_empty())
    }
}

/// The same for runs that print the same.
pub fn digest<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let mut hasher = blake3::Hasher::new();
    for run in runs {
        for text in run.turns.iter().map(|turn| &turn.output).chain(run.files.values()) {
            hasher.update(text.as_bytes()).update(b"\0");
        }
    }
    hasher.finalize().to_hex().to_string()
}

/// Makes one attempt at a run, with a fresh typist.
pub type Attempt<'a> = dyn FnMut(&mut dyn Program, &Plan) -> Result<(Transcript, Vec<usize>)> + 'a;

pub struct Runs<'a> {
    assignment: &'a Assignment,
    program: &'a mut dyn Program,
    /// The run that `--case` names.
    wanted: Option<&'a str>,
    /// Each name given out, and how often it was asked for.
    names: HashMap<String, u32>,
    cases: BTreeMap<String, Rc<Run>>,
    failed_retries: u32,
    /// The prompts at which the program only waits for Enter.
    pauses: Vec<String>,
    vain_searches: u32,
    /// By `Kind`.
    allowances: [Allowance; 3],
    pub first: Option<Rc<Run>>,
    pub asked_for: Option<Rc<Run>>,
    /// The first run that was no probe and ended badly.
    pub fault: Option<Rc<Run>>,
    /// The first run that labcheck cut.
    pub cut: Option<Rc<Run>>,
    /// What the sandbox refused the first listed run that then broke off.
    pub refusal: Option<String>,
    /// The bytes that the runs have printed.
    pub printed: usize,
    /// Whether any run was no probe.
    pub counted: bool,
    pub flooded: bool,
}

impl<'a> Runs<'a> {
    pub fn new(
        assignment: &'a Assignment,
        program: &'a mut dyn Program,
        wanted: Option<&'a str>,
    ) -> Self {
        Self {
            allowances: Default::default(),
            assignment,
            program,
            wanted,
            names: HashMap::new(),
            cases: BTreeMap::new(),
            failed_retries: 0,
            pauses: Vec::new(),
            vain_searches: 0,
            first: None,
            asked_for: None,
            fault: None,
            cut: None,
            refusal: None,
            printed: 0,
            counted: false,
            flooded: false,
        }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// A case as the manifest gives it, run once however often it is asked for. Its ending costs
    /// nothing until it is `count`ed.
    pub fn case(&mut self, case: &Case) -> Result<Rc<Run>> {
        if let Some(record) = self.cases.get(&case.name) {
            return Ok(record.clone());
        }
        let attempt = |runs: &mut Self| {
            runs.attempt(RunRequest::of(case), &mut runs.typing(&case.input, Some(&case.name)))
        };
        let mut run = attempt(self)?;
        if self.find_pauses(case, &run)? {
            run = attempt(self)?;
        }
        let record = self.keep(run);
        self.cases.insert(case.name.clone(), record.clone());
        Ok(record)
    }

    /// Whether the run went astray at a pause, which is then known for all later runs.
    fn find_pauses(&mut self, case: &Case, run: &Run) -> Result<bool> {
        let snapshot = self.assignment.snapshots.get(&case.name).filter(|_| case.call.is_none());
        let Some(snapshot) = snapshot.filter(|_| self.vain_searches < MOST_VAIN_SEARCHES) else {
            return Ok(false);
        };
        let (known, mut has_tried) = (self.pauses.clone(), false);
        let found = pauses::find(run, &snapshot.transcript.turns, case.input.len(), |more| {
            (self.pauses, has_tried) = ([&known, more].concat(), true);
            self.experiment(case, run.request.plan.clone())
        })?;
        self.vain_searches += u32::from(has_tried && found.is_none());
        self.pauses = [known, found.clone().unwrap_or_default()].concat();
        Ok(found.is_some())
    }

    /// Types `lines` in order.
    pub fn typing<'b>(
        &self,
        lines: &'b [String],
        case: Option<&str>,
    ) -> impl FnMut(&mut dyn Program, &Plan) -> Result<(Transcript, Vec<usize>)> + use<'a, 'b> {
        let snapshot = case.and_then(|name| self.assignment.snapshots.get(name));
        let model = snapshot.map_or(&[][..], |snapshot| &snapshot.transcript.turns);
        let pauses = self.pauses.clone();
        move |program, plan| {
            let mut typist = Lines::new(lines, model);
            typist.pauses.clone_from(&pauses);
            let reply: &mut Typist = &mut |turns| Ok(typist.reply(turns));
            Ok((program.run(plan, reply)?, typist.typed_in))
        }
    }

    pub fn run(&mut self, request: RunRequest, attempt: &mut Attempt<'_>) -> Result<Rc<Run>> {
        let probe = request.probe;
        let run = self.attempt(request, attempt)?;
        let record = self.keep(run);
        if !probe {
            self.count(&record);
        }
        Ok(record)
    }

    /// Lets a run's ending decide `finishes`.
    pub fn count(&mut self, record: &Rc<Run>) {
        self.counted = true;
        if ending::is_fault(&record.ending) {
            self.fault.get_or_insert_with(|| record.clone());
        }
    }

    /// A run that only informs labcheck: it has no name, and is never shown.
    pub fn experiment(&mut self, case: &Case, plan: Plan) -> Result<Run> {
        let mut typing = self.typing(&case.input, Some(&case.name));
        self.within_allowance(
            Kind::Probe,
            RunRequest { plan, ..RunRequest::default() },
            &mut typing,
        )
    }

    /// A run that stays out of the report, and costs nothing, unless it is `list`ed.
    pub fn unlisted(&mut self, request: RunRequest, typist: &mut Typist<'_>) -> Result<Run> {
        let transcript = self.program.run(&request.plan, typist)?;
        Ok(Run::new(request, transcript, Vec::new()))
    }

    /// Gives a run a name of its own, by which a report or `--case` can show it.
    pub fn list(&mut self, run: &mut Rc<Run>) {
        let name = self.unique(run.request.name.clone());
        if name != run.request.name {
            Rc::make_mut(run).request.name = name;
        }
        self.refusal = self.refusal.take().or(run.refusal.clone());
        self.first.get_or_insert_with(|| run.clone());
        if self.wanted == Some(&run.request.name) {
            self.asked_for = Some(run.clone());
        }
    }

    /// A steered run that ends badly is made again without its draws.
    fn attempt(&mut self, mut request: RunRequest, attempt: &mut Attempt<'_>) -> Result<Run> {
        let has_retry = !request.probe
            && !request.plan.draws.is_empty()
            && self.failed_retries < MOST_FAILED_RETRIES;
        let kind = match (request.probe, has_retry) {
            (true, _) => Kind::Probe,
            (false, true) => Kind::Steered,
            (false, false) => Kind::Valid,
        };
        let mut run = self.within_allowance(kind, request.clone(), attempt)?;
        if has_retry && ending::is_abrupt(&run.ending) {
            request.plan.draws.clear();
            let retry = self.within_allowance(Kind::Valid, request, attempt)?;
            self.failed_retries += u32::from(ending::is_abrupt(&retry.ending));
            let tells_more =
                run.cut == Some(Cut::Withheld) || run.cut.is_some() && retry.cut.is_none();
            if retry.ending != run.ending || tells_more {
                run = retry;
            }
        }
        Ok(run)
    }

    fn keep(&mut self, run: Run) -> Rc<Run> {
        self.flooded |= run.ending == Ending::Limit(Limit::Output);
        self.printed += run.turns.iter().map(|turn| turn.output.len()).sum::<usize>();
        let mut run = Rc::new(run);
        self.list(&mut run);
        if run.cut.is_some() {
            self.cut.get_or_insert_with(|| run.clone());
        }
        run
    }

    /// A run that could still fail `finishes` is always made, and in full.
    fn within_allowance(
        &mut self,
        kind: Kind,
        mut request: RunRequest,
        attempt: &mut Attempt<'_>,
    ) -> Result<Run> {
        let allowance = &mut self.allowances[kind as usize];
        let shortened = self.fault.is_some() || kind != Kind::Valid && !allowance.is_untouched();
        request.plan.shortened = shortened;
        if let Some(withheld) = allowance.refusal().filter(|_| shortened) {
            return Ok(Run { cut: Some(Cut::Withheld), ..Run::new(request, withheld, Vec::new()) });
        }
        let (transcript, typed_in) = attempt(self.program, &request.plan)?;
        allowance.charge(&request.plan, &transcript.ending);
        let run = Run::new(request, transcript, typed_in);
        // On the input that failed `finishes`, the full limit is known to be no help.
        let is_the_fault =
            |fault: &Rc<Run>| fault.ending == run.ending && fault.typed().eq(run.typed());
        let is_cut = shortened
            && matches!(run.ending, Ending::Limit(Limit::Cpu | Limit::Wall))
            && !self.fault.as_ref().is_some_and(is_the_fault);
        Ok(Run { cut: is_cut.then_some(Cut::Shortened), ..run })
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
