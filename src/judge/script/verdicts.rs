//! `lab.pass`, `lab.fail` and their kin.

use mlua::{Either, Lua, Scope, Table};

use super::{Stage, runs};
use crate::assignment::Check;
use crate::judge::Status;
use crate::judge::book::Finding;
use crate::judge::kit::Text;

pub fn register<'scope>(
    scope: &'scope Scope<'scope, '_>,
    lab: &Table,
    stage: &'scope Stage<'_, '_>,
) -> mlua::Result<()> {
    let verdicts = [
        ("pass", Status::Pass),
        ("fail", Status::Fail),
        ("review", Status::Review),
        ("skip", Status::Skipped),
    ];
    for (name, status) in verdicts {
        let enter = move |_: &Lua, (id, details): (Text, Option<Either<Table, Text>>)| {
            let finding = match details {
                _ if status == Status::Pass => Finding::default(),
                Some(Either::Left(details)) => finding(&details)?,
                Some(Either::Right(Text(message))) => Finding::new(message),
                None => Finding::default(),
            };
            if status != Status::Pass && finding.message.is_empty() {
                return Err(mlua::Error::runtime(format!("lab.{name} needs a message")));
            }
            let mut book = stage.book.borrow_mut();
            match book.check_of(&id) {
                Some(Check::Script | Check::SourceScript) => book.enter(&id, status, finding),
                Some(Check::Finishes) if status != Status::Pass => book.enter(&id, status, finding),
                _ => {}
            }
            Ok(())
        };
        lab.set(name, scope.create_function(enter)?)?;
    }
    let note = |_: &Lua, (id, note): (Text, Text)| {
        stage.book.borrow_mut().note(&id, &note);
        Ok(())
    };
    lab.set("note", scope.create_function(note)?)?;
    let wants = |_: &Lua, id: Text| Ok(stage.book.borrow().check_of(&id).is_some());
    lab.set("wants", scope.create_function(wants)?)
}

fn finding(details: &Table) -> mlua::Result<Finding> {
    let text = |key| Ok::<_, mlua::Error>(details.get::<Option<Text>>(key)?.map(|text| text.0));
    let number = |key| details.get::<Option<f64>>(key);
    let index = |key| number(key).map(|at| at.map(|at| (at as usize).saturating_sub(1)));
    Ok(Finding {
        message: text("message")?.unwrap_or_default(),
        expected: text("expected")?,
        appeared: text("appeared")?,
        run: details.get::<Option<Table>>("run")?.as_ref().and_then(runs::record_of),
        turn: index("turn")?,
        at: index("at")?,
        credit: number("credit")?.filter(|credit| credit.is_finite()).unwrap_or(0.0),
    })
}
