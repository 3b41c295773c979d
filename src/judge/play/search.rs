//! Finds a program's habits: it changes one thing at a time, and keeps what brings the runs nearer
//! to the solution's.

use anyhow::Result;
use itertools::Itertools;

use super::habits::{Habits, Spelling, offered, prompt_keys};
use super::player::Player;
use super::side_prompt::side_prompt;
use crate::assignment::{Chance, Example};
use crate::judge::read::{Exit, Flow, Reading};

const SAMPLE: usize = 6;
const SAMPLE_WITH_DRAWS: usize = 20;
/// A change is dropped if it does harm in this many runs.
const FIRST_LOOK: usize = 4;
const MOST_CHANGES: usize = 8;
const MOST_PROMPTS: usize = 5;
const MOST_HANGS: usize = 2;
const MOST_RUNS: usize = 1500;
/// Less than this, of a fit between 0 and 1, may be luck.
const LEAST_GAIN: f64 = 0.02;
const USUAL_ANSWERS: [&str; 6] = ["", "y", "yes", "Y", "1", "Sam"];

/// How near some runs are to the solution's.
#[derive(Clone, Copy)]
pub struct Fit {
    pub score: f64,
    /// The share of the values that appear.
    pub values: f64,
    /// No change could do better.
    pub is_perfect: bool,
}

/// Returns the habits, and the runs that were made with them.
pub fn search<'a>(
    player: &mut Player<'_, 'a>,
    fit: &dyn Fn(&[Reading<'a>]) -> Fit,
) -> Result<(Habits, Vec<Reading<'a>>)> {
    let sample = sample(player);
    let mut habits = Habits::default();
    let mut readings = Vec::new();
    for example in &sample {
        if player.hangs < MOST_HANGS {
            readings.push(player.play(example, &habits)?);
        }
    }
    let mut runs = 0;
    for _ in 0..MOST_CHANGES {
        let now = fit(&readings);
        if now.is_perfect || readings.len() < sample.len() {
            break;
        }
        let first_look = FIRST_LOOK.min(sample.len());
        let least = fit(&readings[..first_look]).score - 0.05;
        let mut best: Option<(Fit, Habits, Vec<Reading<'a>>)> = None;
        let changes =
            maps(player, &habits, &readings).into_iter().chain(dialogues(&habits, &readings, now));
        'changes: for change in changes {
            let mut tried = Vec::new();
            for example in &sample {
                if player.hangs >= MOST_HANGS || runs >= MOST_RUNS {
                    break 'changes;
                }
                runs += 1;
                tried.push(player.play(example, &change)?);
                if tried.len() == first_look && fit(&tried).score < least {
                    continue 'changes;
                }
            }
            let fit = fit(&tried);
            // Words that fit better are no reason to give up values that all fit.
            if now.values == 1.0 && fit.values < 1.0 {
                continue;
            }
            if fit.score
                > best.as_ref().map_or(now.score + LEAST_GAIN, |(best, ..)| best.score + 1e-9)
            {
                best = Some((fit, change, tried));
                if fit.is_perfect {
                    break;
                }
            }
        }
        let Some((_, better, tried)) = best else { break };
        (habits, readings) = (better, tried);
    }
    Ok((habits, readings))
}

/// The typed cases, and other safe runs from all over the model.
fn sample<'a>(player: &Player<'_, 'a>) -> Vec<&'a Example> {
    let count = if player.model.chance == Chance::None { SAMPLE } else { SAMPLE_WITH_DRAWS };
    let (mut typed, others): (Vec<_>, Vec<_>) =
        player.model.examples.iter().partition(|example| example.is_typed());
    typed.truncate(count / 2 + 2);
    let others = others.into_iter().filter(|example| example.doubt.is_none()).collect_vec();
    let wanted = (count - typed.len()).min(others.len());
    typed.extend((0..wanted).map(|at| others[at * others.len() / wanted]));
    typed
}

fn maps(player: &Player<'_, '_>, habits: &Habits, readings: &[Reading<'_>]) -> Vec<Habits> {
    let calls = readings
        .iter()
        .flat_map(|reading| &reading.run.turns)
        .flat_map(|turn| turn.calls.iter().copied())
        .collect_vec();
    if calls.is_empty() || !player.model.chance.is_scripted() {
        return Vec::new();
    }
    let kinds = readings
        .iter()
        .flat_map(|reading| reading.example.draws())
        .map(|draw| draw.parts().1)
        .unique()
        .collect_vec();
    let most_draws =
        readings.iter().map(|reading| reading.example.draws().count()).max().unwrap_or(0);
    habits
        .draws
        .neighbours(&kinds, most_draws, &calls)
        .into_iter()
        .map(|draws| Habits { draws, ..habits.clone() })
        .collect()
}

/// Other ways to talk to the program.
fn dialogues(habits: &Habits, readings: &[Reading<'_>], now: Fit) -> Vec<Habits> {
    let typed = readings.iter().flat_map(|reading| reading.example.input()).unique().collect_vec();
    let spelt = |spelling: &Spelling| typed.iter().map(|line| spelling.apply(line)).collect_vec();
    // Where the cases type one word in two ways, or the user's own text, its form is part of the lab.
    let is_form_free = typed.iter().map(|line| line.to_lowercase()).all_unique()
        && typed.iter().filter(|line| line.contains(char::is_alphabetic)).count() <= 8;
    let spellings = [habits.spelling]
        .into_iter()
        .chain(Spelling::all())
        .unique_by(spelt)
        .skip(1)
        .filter(|_| is_form_free);
    let mut found = spellings.map(|spelling| Habits { spelling, ..habits.clone() }).collect_vec();
    let outputs =
        readings.iter().flat_map(|reading| &reading.run.turns).map(|turn| turn.output.as_bytes());
    if { outputs }
        .flat_map(|output| output.windows(3))
        .any(|part| matches!(part, [b'0'..=b'9', b',', b'0'..=b'9']))
    {
        found.push(Habits { has_decimal_comma: !habits.has_decimal_comma, ..habits.clone() });
    }
    if readings.iter().all(|reading| reading.flow == Flow::Followed && reading.exit == Exit::Plain)
        && now.values > 0.5
    {
        return found;
    }
    let prompts = readings.iter().flat_map(|reading| {
        let asked = reading
            .run
            .turns
            .iter()
            .take(reading.run.typed_in.last().map_or(usize::MAX, |last| last + 2));
        let asked = asked.filter(|turn| turn.typed.is_some() || reading.flow == Flow::EndedEarly);
        prompt_keys(asked.clone()).zip(asked.map(|turn| &turn.output))
    });
    for (key, text) in prompts
        .unique_by(|(key, _)| key.clone())
        .filter(|(key, _)| !habits.side_prompts.contains_key(key))
        .take(MOST_PROMPTS)
    {
        let offered =
            offered(text).into_iter().take(3).flat_map(|word| [word.to_lowercase(), word]);
        let answers = USUAL_ANSWERS.map(String::from).into_iter().chain(offered).unique().map(Some);
        for answer in answers.chain(side_prompt(text).map(|_| None)) {
            let mut changed = habits.clone();
            changed.side_prompts.insert(key.clone(), answer);
            found.push(changed);
        }
    }
    found
}
