//! Mercenary, Level 7: a militia is hired from the names on the command line.

use std::io::Write;

use super::{Console, Dice, Stop};

/// A named constant, as the handout asks us to say.
const TRAITOR: &str = "Kalinga";
/// Keeps every product within what `fixed` can print.
const LARGEST: f64 = 1e12;

pub fn play(names: &[String], console: &mut Console<'_>, dice: &mut Dice) -> Result<(), Stop> {
    let mut militia = 0;
    let mut total_salaries = 0.0;
    for name in names {
        let salary = ask(console, &format!("the base salary for {name}"))?;
        if name == TRAITOR {
            writeln!(console, "{name} is shackled and imprisoned!\n")?;
            continue;
        }
        militia += 1;
        total_salaries += salary;
        hire(console, dice, name, salary)?;
    }
    writeln!(console, "To battle, for the empire!")?;
    writeln!(console, "Militia size: {militia}")?;
    writeln!(console, "Total salaries committed by the empire: {}", fixed(total_salaries, 2))?;
    writeln!(console, "UUKHAI!")?;
    Ok(())
}

fn hire(console: &mut Console<'_>, dice: &mut Dice, name: &str, salary: f64) -> Result<(), Stop> {
    let percent = simulate_neg_percent(calc_max_percent(salary), dice);
    let neg_salary = calc_neg_salary(salary, percent);
    writeln!(console, "Mercenary: {name}")?;
    writeln!(console, "Salary: {}", fixed(salary, 2))?;
    writeln!(console, "Negotiated salary: {}", fixed(neg_salary, 2))?;
    writeln!(console, "Percent of loot: {}%", fixed(percent, 2))?;

    let months = ask(console, "the number of months in battle")?;
    let loot = ask(console, "the Solidus loot value")?;
    let [a, b, c] = ask_triangle(console)?;

    calc_display_solidus_diff(console, neg_salary, salary, months, percent, loot)?;
    let angles = [calc_angle(a, b, c), calc_angle(b, a, c), calc_angle(c, a, b)];
    let [a, b, c] = [a, b, c].map(|side| fixed(side, 2));
    writeln!(console, "Side a: {a}, Side b: {b}, Side c: {c}")?;
    let [a, b, c] = angles.map(|angle| fixed(angle, 2));
    writeln!(console, "Angle A: {a}, Angle B: {b}, Angle C: {c}\n")?;
    Ok(())
}

fn ask(console: &mut Console<'_>, wanted: &str) -> Result<f64, Stop> {
    loop {
        write!(console, "Enter {wanted}: ")?;
        let word = console.word(wanted)?;
        match word.parse::<f64>().ok().filter(|number| number.is_finite()) {
            None => writeln!(
                console,
                "{:?} is not a number.",
                String::from_iter(word.chars().take(20))
            )?,
            Some(number) if number < 0.0 => writeln!(console, "It cannot be negative.")?,
            Some(number) if number > LARGEST => writeln!(console, "It cannot be above {LARGEST}.")?,
            // "-0" would print its sign.
            Some(number) => return Ok(number.abs()),
        }
    }
}

fn ask_triangle(console: &mut Console<'_>) -> Result<[f64; 3], Stop> {
    loop {
        let [a, b, c] = [ask(console, "side a")?, ask(console, "side b")?, ask(console, "side c")?];
        if a + b > c && a + c > b && b + c > a {
            return Ok([a, b, c]);
        }
        writeln!(
            console,
            "Sides {a}, {b} and {c} make no triangle: each must be shorter than the other two together."
        )?;
    }
}

fn calc_max_percent(salary: f64) -> f64 {
    match salary {
        ..=500.0 => 20.0,
        ..=1000.0 => 25.0,
        ..=2000.0 => 50.0,
        ..=3000.0 => 75.0,
        _ => 100.0,
    }
}

fn simulate_neg_percent(max_percent: f64, dice: &mut Dice) -> f64 {
    dice.draw().fraction() * max_percent
}

fn calc_neg_salary(salary: f64, percent: f64) -> f64 {
    salary - salary * (percent / 100.0)
}

fn calc_pay(neg_salary: f64, months: f64, percent: f64, loot: f64) -> f64 {
    neg_salary * months + loot * (percent / 100.0)
}

fn calc_display_solidus_diff(
    console: &mut Console<'_>,
    neg_salary: f64,
    salary: f64,
    months: f64,
    percent: f64,
    loot: f64,
) -> Result<(), Stop> {
    let pay = calc_pay(neg_salary, months, percent, loot);
    for (deal, instead) in [("salary", salary * months), ("loot", loot)] {
        let [pay, instead, difference] = [pay, instead, pay - instead].map(|sum| fixed(sum, 3));
        writeln!(
            console,
            "Actual pay: {pay} Solidus, if 100% {deal}: {instead}, difference: {difference}"
        )?;
    }
    Ok(())
}

/// The angle opposite side `a`, in degrees.
fn calc_angle(a: f64, b: f64, c: f64) -> f64 {
    // Rounding can push a sliver's cosine just past 1.
    ((b * b + c * c - a * a) / (2.0 * b * c)).clamp(-1.0, 1.0).acos().to_degrees()
}

/// Java's `%.Nf`, which rounds the shortest decimal form half up: 1.005 is 1.01, where Rust's
/// own formatting rounds the exact binary value and gives 1.00.
fn fixed(value: f64, places: usize) -> String {
    let shortest = value.abs().to_string();
    let (whole, fraction) = shortest.split_once('.').unwrap_or((&shortest, ""));
    let mut decimals = fraction.bytes().chain(std::iter::repeat(b'0'));
    let kept = whole.bytes().chain(decimals.by_ref().take(places));
    let units = kept.fold(0, |units, digit| units * 10 + u128::from(digit - b'0'));
    let units = units + u128::from(decimals.next() >= Some(b'5'));
    let one = 10_u128.pow(places as u32);
    let sign = if value.is_sign_negative() { "-" } else { "" };
    format!("{sign}{}.{:0places$}", units / one, units % one)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::screen;
    use super::*;

    const CAMPAIGN: &str = "7 9137 13 17 23";

    #[test]
    fn the_traitor_is_imprisoned_and_not_counted() {
        let typed = format!("900 1340 {CAMPAIGN}");
        let (shown, played) = screen(play, &["Kalinga", "Arvok"], &typed, "2/5");
        played.unwrap();
        assert_eq!(
            shown,
            "Enter the base salary for Kalinga: Kalinga is shackled and imprisoned!\n\n\
             Enter the base salary for Arvok: Mercenary: Arvok\n\
             Salary: 1340.00\nNegotiated salary: 1072.00\nPercent of loot: 20.00%\n\
             Enter the number of months in battle: Enter the Solidus loot value: \
             Enter side a: Enter side b: Enter side c: \
             Actual pay: 9331.400 Solidus, if 100% salary: 9380.000, difference: -48.600\n\
             Actual pay: 9331.400 Solidus, if 100% loot: 9137.000, difference: 194.400\n\
             Side a: 13.00, Side b: 17.00, Side c: 23.00\n\
             Angle A: 33.91, Angle B: 46.85, Angle C: 99.24\n\n\
             To battle, for the empire!\nMilitia size: 1\n\
             Total salaries committed by the empire: 1340.00\nUUKHAI!\n"
        );
    }

    #[test]
    fn no_names_make_an_empty_militia() {
        let (shown, played) = screen(play, &[], "", "0/1");
        played.unwrap();
        assert!(
            shown.ends_with("size: 0\nTotal salaries committed by the empire: 0.00\nUUKHAI!\n")
        );
    }

    #[test]
    fn a_seed_always_gives_the_same_percents() {
        let typed = format!("4000 {CAMPAIGN} 400 {CAMPAIGN}");
        let (mut input, mut output) = (typed.as_bytes(), Vec::new());
        let names = ["Arvok", "Borak"].map(String::from);
        play(&names, &mut Console::new(&mut input, &mut output), &mut Dice::seeded(7)).unwrap();
        let shown = String::from_utf8(output).unwrap();
        let percents: Vec<_> =
            shown.lines().filter_map(|line| line.strip_prefix("Percent of loot: ")).collect();
        assert_eq!(percents, ["14.00%", "3.16%"]);
    }

    #[test]
    fn decimals_are_taken_and_bad_input_is_asked_for_again() {
        for (typed, why) in [
            ("lots 500 7 100 3 4 5", "\"lots\" is not a number.\nEnter the base salary"),
            ("500 -5 7 100 3 4 5", "It cannot be negative.\nEnter the number of months"),
            ("500 7 NaN 100 3 4 5", "\"NaN\" is not a number.\nEnter the Solidus"),
            ("1e99 500 7 100 3 4 5", "It cannot be above 1000000000000.\nEnter the base"),
            ("500 7 100 1 2 3 3 4 5", "Sides 1, 2 and 3 make no triangle"),
            ("500 7 100 0 5 5 3 4 5", "other two together.\nEnter side a"),
            ("500.5 2.5 99.9 0.3 .4 0.5", "Salary: 500.50"),
        ] {
            let (shown, played) = screen(play, &["Arvok"], typed, "1/2");
            assert!(played.is_ok() && shown.contains(why), "{typed}: {shown}");
            assert!(shown.contains("Angle C: 90.00"), "{typed}: {shown}");
        }
        let ended = screen(play, &["Arvok"], "500 7 100 3 4", "1/2").1.unwrap_err();
        assert_eq!(ended.to_string(), "the input ended before side c");
    }

    #[test]
    fn figures_round_as_java_prints_them() {
        for (value, places, java) in [
            (1.005, 2, "1.01"),
            (0.125, 2, "0.13"),
            (2.0004999, 3, "2.000"),
            (999.9995, 3, "1000.000"),
            (-2.675, 2, "-2.68"),
            (-0.0001, 3, "-0.000"),
            (1e-9, 2, "0.00"),
            (1e19, 3, "10000000000000000000.000"),
        ] {
            assert_eq!(fixed(value, places), java);
        }
    }

    #[test]
    fn an_edge_belongs_to_the_band_below_it() {
        let salaries = [0, 500, 501, 1000, 1001, 2000, 2001, 3000, 3001];
        let caps = salaries.map(|salary| calc_max_percent(salary.into()));
        assert_eq!(caps, [20.0, 20.0, 25.0, 25.0, 50.0, 50.0, 75.0, 75.0, 100.0]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn the_percent_stays_within_the_salarys_band(salary in 0..4000_u32, seed: u64) {
            let band = [500, 1000, 2000, 3000].iter().filter(|edge| salary > **edge).count();
            let cap = calc_max_percent(salary.into());
            prop_assert_eq!(cap, [20.0, 25.0, 50.0, 75.0, 100.0][band]);
            let percent = simulate_neg_percent(cap, &mut Dice::seeded(seed));
            prop_assert!((0.0..cap).contains(&percent));
            prop_assert!((0.0..=salary.into()).contains(&calc_neg_salary(salary.into(), percent)));
        }

        #[test]
        fn angles_make_a_half_turn_and_obey_the_law_of_sines(
            x in 1..500_u32, y in 1..500_u32, z in 1..500_u32,
        ) {
            let [a, b, c] = [y + z, x + z, x + y].map(f64::from);
            let angles = [calc_angle(a, b, c), calc_angle(b, a, c), calc_angle(c, a, b)];
            prop_assert!((angles.iter().sum::<f64>() - 180.0).abs() < 1e-6);
            let [sin_a, sin_b, sin_c] = angles.map(|angle| angle.to_radians().sin());
            prop_assert!((sin_a / a - sin_b / b).abs() < 1e-9);
            prop_assert!((sin_a / a - sin_c / c).abs() < 1e-9);
        }

        #[test]
        fn any_input_ends_in_a_result_or_a_message(typed in "([0-9]{1,10} ){0,7}\\PC{0,20}") {
            let (shown, played) = screen(play, &["Arvok"], &typed, "1/3");
            prop_assert_eq!(played.is_ok(), shown.ends_with("UUKHAI!\n"));
            prop_assert!(!shown.contains("NaN"));
        }
    }
}
