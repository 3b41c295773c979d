//! A built-in reference, played inside labcheck as if it were a program on a terminal.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Write};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::dialogue::Record;
use super::steer::Steering;
use super::{Ending, Plan, Subject, Transcript, Typist};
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

struct Stage<'a, 'b, 'c> {
    record: Record<'a>,
    typist: &'b mut Typist<'c>,
    drawn: Rc<RefCell<Vec<Draw>>>,
    cut: Option<Result<Ending>>,
}

impl Stage<'_, '_, '_> {
    fn record_draws(&mut self) {
        self.drawn.borrow_mut().drain(..).for_each(|draw| self.record.draw(draw));
    }

    fn cut(&mut self, ending: Result<Ending>) -> io::Error {
        self.cut.get_or_insert(ending);
        io::ErrorKind::BrokenPipe.into()
    }
}

struct Stream<'s, 'a, 'b, 'c>(&'s RefCell<Stage<'a, 'b, 'c>>);

impl Write for Stream<'_, '_, '_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stage = self.0.borrow_mut();
        match stage.cut.is_some() || stage.record.print(bytes) {
            true => Err(stage.cut(Ok(Ending::Stopped))),
            false => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stream<'_, '_, '_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stage = &mut *self.0.borrow_mut();
        stage.record_draws();
        match stage.record.ask(false, stage.typist) {
            Ok(Ok(line)) => (line + "\n").as_bytes().read(buffer),
            Ok(Err(ending)) => Err(stage.cut(Ok(ending))),
            Err(error) => Err(stage.cut(Err(error))),
        }
    }
}

impl Subject for Builtin {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let mut record = Record::new(plan, self.most_inputs);
        record.seed();
        let drawn = Rc::<RefCell<Vec<Draw>>>::default();
        let stage = RefCell::new(Stage { record, typist, drawn: drawn.clone(), cut: None });
        let dice = match plan.draws.is_empty() {
            true => Dice::seeded(Steering::of(plan)?.entropy),
            false => Dice::scripted(plan.draws.clone()),
        };
        let mut dice = dice.watched(move |draw| drawn.borrow_mut().push(*draw));
        let (mut input, mut output) = (BufReader::new(Stream(&stage)), Stream(&stage));
        let played = (self.game)(&plan.args, &mut Console::new(&mut input, &mut output), &mut dice);
        if let Err(stop) = played {
            let _ = writeln!(output, "\nerror: {stop}");
        }
        drop(input);
        let mut stage = stage.into_inner();
        stage.record_draws();
        Ok(stage.record.finish(stage.cut.unwrap_or(Ok(Ending::Exited))?, Default::default()))
    }
}
