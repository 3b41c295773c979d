//! `lab.sequential`.

use mlua::{Either, Lua, Table};

use crate::judge::chance::sequential::{FALSE_ALARM, MISS, Test};

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let sequential = |_: &Lua, spec: Table| match (spec.get("hits")?, spec.get("trials")?) {
        (Some(hits), Some(trials)) if hits <= trials => {
            let passes = test(&spec)?.decide(hits, trials);
            Ok(passes.map(|passes| if passes { "pass" } else { "fail" }))
        }
        _ => Err(mlua::Error::runtime("`hits` is a count from 0 to `trials`")),
    };
    lab.set("sequential", lua.create_function(sequential)?)
}

fn test(spec: &Table) -> mlua::Result<Test> {
    let chances = |key| -> mlua::Result<Vec<f64>> {
        Ok(match spec.get::<Option<Either<f64, Vec<f64>>>>(key)? {
            Some(Either::Left(one)) => vec![one],
            Some(Either::Right(several)) => several,
            None => Vec::new(),
        })
    };
    let fair = match chances("fair")?[..] {
        [one] => (one, one),
        [low, high] => (low, high),
        _ => (f64::NAN, f64::NAN),
    };
    let test = Test {
        fair,
        faulty: chances("faulty")?,
        false_alarm: spec.get::<Option<f64>>("false_alarm")?.unwrap_or(FALSE_ALARM),
        miss: spec.get::<Option<f64>>("miss")?.unwrap_or(MISS),
    };
    let inside = |chance: f64| chance > 0.0 && chance < 1.0;
    let is_faulty = |c: &f64| (0.0..=1.0).contains(c) && !(fair.0..=fair.1).contains(c);
    let problem = if !(inside(fair.0) && inside(fair.1) && fair.0 <= fair.1) {
        "`fair` is a chance above 0 and below 1, or {low, high}"
    } else if test.faulty.is_empty() || !test.faulty.iter().all(is_faulty) {
        "`faulty` is one or more chances from 0 to 1 that are not fair"
    } else if !(inside(test.false_alarm) && inside(test.miss)) {
        "`false_alarm` and `miss` are above 0 and below 1"
    } else {
        return Ok(test);
    };
    Err(mlua::Error::runtime(problem))
}
