//! A program's first flood of output, and how a later one is known sooner.

use super::runaways::{MARGIN, shape, tail};
use super::{Plan, Stakes};

const SPARE_LINES: usize = 100;
const BYTES_A_LINE: usize = 30;

/// How much one turn prints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub lines: usize,
    pub bytes: usize,
}

pub struct Flood {
    /// The lines printed before the kind of line that goes on for ever.
    lines_before: usize,
    shape: String,
    /// Where in `shape` that kind of line begins.
    endless_from: usize,
}

/// A turn that prints more than `size` is a flood, if its end is made of what `like` was.
pub struct FloodTest<'a> {
    pub size: Size,
    like: Option<&'a str>,
}

impl FloodTest<'_> {
    pub fn finds_flood_in(&self, printed: &[u8]) -> bool {
        self.like.is_none_or(|flood| flood.contains(&shape(tail(printed))))
    }
}

impl Flood {
    pub fn new(output: &str) -> Self {
        let lines: Vec<_> = output.lines().map(|line| shape(line.as_bytes())).collect();
        // The very last line may have been cut anywhere.
        let last = lines.iter().rev().skip(1).find(|line| !line.is_empty());
        let lines_before = lines.iter().position(|line| Some(line) == last).unwrap_or(0);
        let before: usize = output.split_inclusive('\n').take(lines_before).map(str::len).sum();
        let endless_from = shape(&output.as_bytes()[..before]).len();
        Self { lines_before, shape: shape(output.as_bytes()), endless_from }
    }

    /// `longest` is the longest turn that the program has finished.
    pub fn tests(&self, longest: Size, plan: &Plan) -> Vec<FloodTest<'_>> {
        let margin = MARGIN as usize;
        let lines = longest.lines.max(plan.expected_lines) + SPARE_LINES;
        let bytes = longest.bytes.max(lines * BYTES_A_LINE);
        let too_long = FloodTest {
            size: Size { lines: margin * lines, bytes: margin * bytes },
            like: (plan.stakes == Stakes::Decisive).then_some(&self.shape),
        };
        // Lines that first appear after a long table cannot be the rows of a longer one.
        let after_a_table = FloodTest {
            size: Size { lines: self.lines_before + margin * SPARE_LINES, bytes: usize::MAX },
            like: Some(&self.shape[self.endless_from..]),
        };
        match 2 * self.lines_before >= lines && after_a_table.size.lines < too_long.size.lines {
            true => vec![after_a_table, too_long],
            false => vec![too_long],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(count: usize, words: &str) -> String {
        (0..count).map(|n| format!("{n} {words}\n")).collect()
    }

    fn plan(stakes: Stakes) -> Plan {
        Plan { expected_lines: 900, stakes, ..Plan::default() }
    }

    #[test]
    fn a_flood_is_known_again_by_its_shape() {
        let flood = Flood::new(&numbered(500, "left"));
        let [test] = &flood.tests(Size::default(), &plan(Stakes::Decisive))[..] else { panic!() };
        assert_eq!(test.size, Size { lines: 3000, bytes: 90_000 });
        assert!(test.finds_flood_in("98765 left\n".repeat(99).as_bytes()));
        assert!(!test.finds_flood_in(numbered(99, "row").as_bytes()));
    }

    #[test]
    fn a_flood_after_a_table_is_known_where_it_begins() {
        let flood = Flood::new(&(numbered(900, "row") + &numbered(500, "left") + "12 le"));
        let tests = flood.tests(Size::default(), &plan(Stakes::Probe));
        assert_eq!(tests.iter().map(|test| test.size.lines).collect::<Vec<_>>(), [1200, 3000]);
        assert!(tests[0].finds_flood_in(numbered(99, "left").as_bytes()));
        assert!(!tests[0].finds_flood_in(numbered(1200, "row").as_bytes()));
    }
}
