//! `lab.pass`, `lab.fail` and their kin.

use mlua::{Either, Lua, Scope, Table};

use super::{Context, runs};
use crate::assignment::Check;
use crate::judge::findings::{Asked, Basis, Finding};
use crate::judge::script::kit::Text;

pub fn register<'scope>(
    scope: &'scope Scope<'scope, '_>,
    lab: &Table,
    context: &'scope Context<'_, '_>,
) -> mlua::Result<()> {
    let verdicts = [
        ("pass", Basis::Met),
        ("fail", Basis::Evidence),
        ("review", Basis::Doubt(None)),
        ("skip", Basis::Blocked(Vec::new())),
    ];
    for (name, basis) in verdicts {
        let enter = move |_: &Lua, (id, details): (Text, Option<Either<Table, Text>>)| {
            let finding = match details {
                _ if basis == Basis::Met => Finding::default(),
                Some(Either::Left(details)) => finding(&basis, &details)?,
                Some(Either::Right(Text(message))) => Finding::new(basis.clone(), message),
                None => Finding::default(),
            };
            if basis != Basis::Met && finding.message.is_empty() {
                return Err(mlua::Error::runtime(format!("lab.{name} needs a message")));
            }
            let mut findings = context.findings.borrow_mut();
            match findings.check_of(&id) {
                Some(Check::Script) => findings.add(&id, after_a_cut(finding, context)),
                Some(Check::SourceScript) => findings.add(&id, unless_garbled(finding, context)),
                Some(Check::Finishes) if basis != Basis::Met => findings.add(&id, finding),
                _ => {}
            }
            Ok(())
        };
        lab.set(name, scope.create_function(enter)?)?;
    }
    let note = |_: &Lua, (id, note): (Text, Text)| {
        context.findings.borrow_mut().note(&id, &note);
        Ok(())
    };
    lab.set("note", scope.create_function(note)?)?;
    let wants = |_: &Lua, id: Text| Ok(context.findings.borrow().check_of(&id).is_some());
    lab.set("wants", scope.create_function(wants)?)
}

/// A verdict that names neither its run nor its cause may rest on a run that labcheck cut.
fn after_a_cut(mut finding: Finding, context: &Context<'_, '_>) -> Finding {
    let costs = finding.basis == Basis::Evidence || finding.basis == Basis::Blocked(Vec::new());
    if costs
        && finding.run.is_none()
        && let Ok(runs) = context.runs.try_borrow()
    {
        finding.run = runs.as_ref().and_then(|runs| runs.cut.clone());
    }
    finding
}

/// Where the parser lost its way, the script saw another program than the student wrote.
fn unless_garbled(finding: Finding, context: &Context<'_, '_>) -> Finding {
    match &context.garbled {
        Some(file) if finding.basis == Basis::Evidence => Finding::doubt(format!(
            "Part of {file} could not be parsed, so this was not confirmed."
        )),
        _ => finding,
    }
}

fn finding(basis: &Basis, details: &Table) -> mlua::Result<Finding> {
    let text = |key| Ok::<_, mlua::Error>(details.get::<Option<Text>>(key)?.map(|text| text.0));
    let number = |key| details.get::<Option<f64>>(key);
    let index = |key| number(key).map(|at| at.map(|at| (at as usize).saturating_sub(1)));
    let ids = |by: Either<Text, Vec<Text>>| match by {
        Either::Left(id) => vec![id.0],
        Either::Right(ids) => ids.into_iter().map(|id| id.0).collect(),
    };
    Ok(Finding {
        basis: match basis {
            Basis::Doubt(_) => Basis::Doubt(text("question")?.map(|about| Asked::new(&about, ""))),
            Basis::Blocked(_) => {
                Basis::Blocked(details.get::<Option<_>>("by")?.map(ids).unwrap_or_default())
            }
            _ => basis.clone(),
        },
        message: text("message")?.unwrap_or_default(),
        expected: text("expected")?,
        appeared: text("appeared")?,
        run: details.get::<Option<Table>>("run")?.as_ref().and_then(runs::record_of),
        turn: index("turn")?,
        at: index("at")?,
        credit: number("credit")?.filter(|credit| credit.is_finite()).unwrap_or(0.0),
    })
}
