//! `lab.series`. In any layout, the values of one list stand at even steps among the numbers.

use mlua::{FromLua, IntoLua, Lua, Table, Value};

/// Numbers between one value and the next.
const WIDEST_STEP: isize = 24;

struct Shown {
    value: f64,
    decimals: i32,
    percent: bool,
}

impl FromLua for Shown {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let table = Table::from_lua(value, lua)?;
        let decimals = table.get::<Option<_>>("decimals")?.unwrap_or(0);
        Ok(Self { value: table.get("value")?, decimals, percent: table.get("percent")? })
    }
}

struct Series {
    places: Vec<isize>,
    step: isize,
    is_even: bool,
    /// The first value that is not in its place.
    missed: Option<usize>,
}

impl IntoLua for Series {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        let table = lua.create_table()?;
        table.raw_set("places", Vec::from_iter(self.places.iter().map(|place| place + 1)))?;
        table.raw_set("step", self.step)?;
        table.raw_set("even", self.is_even)?;
        table.raw_set("missed", self.missed.map(|index| index + 1))?;
        Ok(Value::Table(table))
    }
}

struct Search {
    numbers: Vec<Shown>,
    values: Vec<f64>,
    total: Option<f64>,
}

impl Search {
    /// Whether the number at `place` is `value`, or its share of the total.
    fn shows(&self, place: isize, value: f64) -> bool {
        let shown = usize::try_from(place).ok().and_then(|place| self.numbers.get(place));
        let Some(shown) = shown else { return false };
        let is_itself = !shown.percent && shown.value == value;
        let Some(total) = self.total.filter(|_| shown.decimals > 0 || shown.percent) else {
            return is_itself;
        };
        let is_near =
            |share: f64| (shown.value - share).abs() < 0.501 * 10_f64.powi(-shown.decimals);
        is_itself || is_near(100.0 * value / total) || (!shown.percent && is_near(value / total))
    }

    /// A zero may be left out. An uneven step is one off, as when "no" or "all" stands for a digit.
    fn follow(&self, start: isize, step: isize, is_even: bool) -> Series {
        let steps = if is_even { &[step][..] } else { &[step, step + 1, step - 1] };
        let (mut places, mut at) = (vec![start], start);
        for (index, value) in self.values.iter().enumerate().skip(1) {
            match steps.iter().find(|by| **by != 0 && self.shows(at + **by, *value)) {
                Some(by) => {
                    at += by;
                    places.push(at);
                }
                None if *value == 0.0 => {}
                None => return Series { places, step, is_even, missed: Some(index) },
            }
        }
        Series { places, step, is_even, missed: None }
    }

    /// The longest whole series from each start, and the broken one that gets furthest.
    fn find(&self, is_even: bool) -> (Vec<Series>, Option<Series>) {
        let (mut whole, mut nearest) = (Vec::new(), None::<Series>);
        let is_start = |at: &isize| self.values.first().is_some_and(|it| self.shows(*at, *it));
        for start in (0..self.numbers.len() as isize).filter(is_start) {
            let mut best = None::<Series>;
            for step in (-WIDEST_STEP..=WIDEST_STEP).filter(|step| *step != 0) {
                let series = self.follow(start, step, is_even);
                if series.missed.is_some() {
                    if nearest.as_ref().is_none_or(|other| series.missed > other.missed) {
                        nearest = Some(series);
                    }
                } else if best.as_ref().is_none_or(|it| series.places.len() > it.places.len()) {
                    best = Some(series);
                }
            }
            whole.extend(best);
        }
        (whole, nearest)
    }
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let series = |_: &Lua, (numbers, values, total)| {
        let search = Search { numbers, values, total };
        let (even, nearest) = search.find(true);
        Ok((if even.is_empty() { search.find(false).0 } else { even }, nearest))
    };
    lab.set("series", lua.create_function(series)?)
}
