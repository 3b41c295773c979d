//! A built-in reference, played inside labcheck as if it were a program on a terminal.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Write};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::dialogue::Recorder;
use super::steer::{MOST_HELD, Steering};
use super::{Call, Ending, Plan, Program, Transcript, Typist};
use crate::limits::Limits;
use crate::reference::{self, Console, Dice, Draw, Game};

pub struct Builtin {
    game: Game,
    most_inputs: u32,
}

impl Builtin {
    pub fn new(id: &str, limits: &Limits) -> Result<Self> {
        let game = reference::game(id)
            .with_context(|| format!("no built-in reference is named `{id}`"))?;
        Ok(Self { game, most_inputs: limits.inputs })
    }
}

struct Playback<'a, 'b, 'c> {
    recorder: Recorder<'a>,
    typist: &'b mut Typist<'c>,
    drawn: Rc<RefCell<Vec<(Draw, Call)>>>,
    cut: Option<Result<Ending>>,
}

impl Playback<'_, '_, '_> {
    fn record_draws(&mut self) {
        self.drawn.borrow_mut().drain(..).for_each(|(draw, call)| self.recorder.draw(draw, call));
    }

    fn cut(&mut self, ending: Result<Ending>) -> io::Error {
        self.cut.get_or_insert(ending);
        io::ErrorKind::BrokenPipe.into()
    }
}

struct Stream<'s, 'a, 'b, 'c>(&'s RefCell<Playback<'a, 'b, 'c>>);

impl Write for Stream<'_, '_, '_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut playback = self.0.borrow_mut();
        match playback.cut.is_some() || playback.recorder.print(bytes) {
            true => Err(playback.cut(Ok(Ending::Stopped))),
            false => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stream<'_, '_, '_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let playback = &mut *self.0.borrow_mut();
        playback.record_draws();
        match playback.recorder.ask(false, playback.typist) {
            Ok(Ok(line)) if line.ends_with(super::END_OF_INPUT) => {
                Err(playback.cut(Ok(Ending::Waiting)))
            }
            Ok(Ok(line)) => (line + "\n").as_bytes().read(buffer),
            Ok(Err(ending)) => Err(playback.cut(Ok(ending))),
            Err(error) => Err(playback.cut(Err(error))),
        }
    }
}

fn steered_dice(plan: &Plan, drawn: Rc<RefCell<Vec<(Draw, Call)>>>) -> Result<Dice> {
    let mut own = Dice::seeded(Steering::of(plan)?.seed());
    let mut script = (!plan.draws.is_empty()).then(|| Dice::scripted(plan.draws.clone()));
    let (held_sites, mut held) = (plan.held_sites.clone(), 0);
    Ok(Dice::from_fn(move |site, bound| {
        if held_sites.contains(&site) {
            held += 1;
            return if held <= MOST_HELD { Draw::FIRST } else { own.draw() };
        }
        let draw = script.as_mut().unwrap_or(&mut own).draw();
        drawn.borrow_mut().push((draw, Call { site, bound }));
        draw
    }))
}

impl Program for Builtin {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let mut recorder = Recorder::new(plan, self.most_inputs);
        recorder.seed();
        let drawn = Rc::<RefCell<Vec<_>>>::default();
        let playback = RefCell::new(Playback { recorder, typist, drawn: drawn.clone(), cut: None });
        let mut dice = steered_dice(plan, drawn)?;
        let (mut input, mut output) = (BufReader::new(Stream(&playback)), Stream(&playback));
        let played = (self.game)(&plan.args, &mut Console::new(&mut input, &mut output), &mut dice);
        if let Err(stop) = played {
            let _ = writeln!(output, "\nerror: {stop}");
        }
        drop(input);
        let mut playback = playback.into_inner();
        playback.record_draws();
        Ok(playback
            .recorder
            .finish(playback.cut.unwrap_or(Ok(Ending::Exited))?, Default::default()))
    }
}
