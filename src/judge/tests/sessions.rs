//! Endings, retries, side prompts and options.

use super::*;
use crate::run::Limit;

const CASE: &str = "[[case]]\nname = 'one'\ninput = ['3', '4']\ndraws = ['1/2']";

fn adder(terminal: &mut Terminal) -> Ran {
    let sum: i32 =
        [terminal.ask("A? ")?, terminal.ask("B? ")?].iter().flat_map(|n| n.parse::<i32>()).sum();
    terminal.say(format!("Sum: {sum}\n"))
}

fn lab() -> Assignment {
    assignment(&[("ends", "finishes"), ("transcript", "transcript")], CASE, "", adder)
}

#[test]
fn each_bad_ending_has_its_own_words() {
    let lab = lab();
    for (ending, words) in [
        (Ending::Crashed("it divided by zero.".to_owned()), "crashed: it divided by zero"),
        (Ending::Limit(Limit::Cpu), "endless loop"),
        (Ending::Limit(Limit::Output), "flooded"),
        (Ending::Limit(Limit::Memory), "out of memory"),
        (Ending::Limit(Limit::Processes), "too many processes"),
        (Ending::Limit(Limit::Wall), "blocked"),
        (Ending::Waiting, "waiting for input"),
    ] {
        let report = grade(&lab, move |terminal| adder(terminal).and(Err(ending.clone())));
        assert!(verdict(&report, "ends").message.contains(words), "{report:?}");
        assert_eq!(statuses(&report), [Status::Fail, Status::Pass]);
    }
}

#[test]
fn what_a_crash_prevented_is_skipped() {
    let report = grade(&lab(), |terminal| terminal.ask("A? ").and(Err(Ending::Limit(Limit::Cpu))));
    assert_eq!(statuses(&report), [Status::Fail, Status::Skipped]);
}

#[test]
fn a_hang_that_only_steering_causes_costs_nothing() {
    let script = r#"function judge_runs()
        local run = lab.run{name = "a", draws = {"0/2"}, answer = function(run)
            run.state.reads = (run.state.reads or 0) + 1
            return "1"
        end}
        assert(run.ending == "exited" and not run.steered and run.state.reads == 2 and #run.turns == 3)
        lab.pass("rule")
    end"#;
    let lab = assignment(&[("ends", "finishes"), ("rule", "script")], "", script, silent);
    let report = grade(&lab, |terminal| match terminal.plan.draws.is_empty() {
        true => adder(terminal),
        false => terminal.ask("A? ").and(Err(Ending::Limit(Limit::Cpu))),
    });
    assert_eq!(statuses(&report), [Status::Pass, Status::Pass]);
}

#[test]
fn each_kind_of_run_gets_one_full_limit_and_thirty_short_ones() {
    let script = r#"function judge_runs()
        for _ = 1, 50 do lab.run{name = "probe", probe = true} end
        lab.run{name = "steered", draws = {"0/2"}}
        for _ = 1, 50 do assert(lab.run{name = "later"}.ending == "limit") end
    end"#;
    let lab = assignment(&[("ends", "finishes")], "", script, silent);
    let seen = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
    let shortened = seen.clone();
    grade(&lab, move |terminal| {
        shortened.borrow_mut().push(terminal.plan.shortened);
        Err(Ending::Limit(Limit::Cpu))
    });
    // The steered run and its retry are both made in full.
    assert_eq!(*seen.borrow(), [&[false][..], &[true; 30], &[false; 2], &[true; 30]].concat());
}

#[test]
fn a_case_is_not_forced_on_a_program_that_a_script_only_probed() {
    let script = "function judge_runs() lab.run{name = 'a', probe = true} lab.pass('rule') end";
    let lab = assignment(&[("ends", "finishes"), ("rule", "script")], CASE, script, adder);
    let report = grade(&lab, |terminal| terminal.ask("Menu? ").and_then(|_| adder(terminal)));
    assert_eq!(statuses(&report), [Status::Review, Status::Pass]);
}

#[test]
fn pauses_and_another_go_use_up_no_line() {
    let report = grade(&lab(), |terminal| {
        terminal.ask("Press any key to continue . . . ")?;
        while terminal.ask("")?.is_empty() {}
        adder(terminal)?;
        assert_eq!(terminal.ask("Play again? (Y/N) ")?, "N");
        terminal.ask("Bye!\n").map(drop)
    });
    assert_eq!(statuses(&report), [Status::Pass, Status::Pass]);
}

#[test]
fn a_case_may_answer_the_reference_s_own_offer() {
    fn twice(terminal: &mut Terminal) -> Ran {
        while terminal.ask("Play again? (y/n) ")? == "y" {}
        terminal.say("Bye")
    }
    let lab = assignment(
        &[("same", "transcript")],
        "[[case]]\nname = 'a'\ninput = ['y', 'n']",
        "",
        twice,
    );
    assert_eq!(grade(&lab, twice).runs[0].typed, ["y", "n"]);
}

#[test]
fn a_flood_is_cut_before_a_script_or_a_report_sees_it() {
    let script = r#"function judge_runs()
        local kept = {}
        for i = 1, 30 do kept[i] = lab.words(lab.run{name = "run" .. i}.text) end
        assert(kept[30][1].text == "start")
        lab.pass("rule")
    end"#;
    let lab = assignment(&[("ends", "finishes"), ("rule", "script")], "", script, silent);
    let report = grade(&lab, |terminal| {
        terminal.say("Start\n".to_owned() + &"more and more\n".repeat(600_000))?;
        Err(Ending::Limit(Limit::Output))
    });
    assert_eq!(statuses(&report), [Status::Fail, Status::Pass]);
    assert!(report.runs[0].screen.len() < 400);
}

#[test]
fn runs_that_a_script_lets_go_of_are_not_kept() {
    // Together they print more than a script may hold.
    let script =
        "function judge_runs() for i = 1, 150 do lab.run{name = 'r' .. i} end lab.pass('rule') end";
    let lab = assignment(&[("rule", "script")], "", script, silent);
    let page = "x".repeat(1 << 20);
    assert_eq!(grade(&lab, move |terminal| terminal.say(&page)).score, 2.0);
}

#[test]
fn a_long_screen_keeps_the_place_at_fault() {
    let counting = |wrong| {
        move |terminal: &mut Terminal| {
            (1..=3000).try_for_each(|n| terminal.say(format!("{}\n", n + i32::from(n == wrong))))
        }
    };
    let lab = assignment(&[("same", "transcript")], "[[case]]\nname = 'a'", "", counting(0));
    let report = grade(&lab, counting(1500));
    let screen = &report.runs[0].screen;
    assert_eq!(report.requirements[0].line, Some(1500));
    assert!(
        screen.len() < 200
            && screen.iter().any(|line| (line.number, &*line.output) == (1500, "1501"))
    );
}

#[test]
fn options_change_the_rubric() {
    let lab = lab();
    let spaced = |terminal: &mut Terminal| adder(terminal).and(terminal.say("\n"));
    assert!(!grade(&lab, spaced).has_failure());
    let exact = Options { exact: true, skip: vec!["ends".to_owned()], case: None };
    let report = try_grade(&lab, spaced, &exact).unwrap();
    assert_eq!((statuses(&report), report.max_score), (vec![Status::Fail], 2.0));

    let slip = Options { skip: vec!["end".to_owned()], ..Options::default() };
    assert!(slip.check(&lab).unwrap_err().to_string().contains("did you mean `ends`?"));
    let slip = Options { case: Some("onee".to_owned()), ..Options::default() };
    assert!(try_grade(&lab, adder, &slip).unwrap_err().to_string().contains("did you mean `one`?"));
}

#[test]
fn labcheck_s_own_failure_is_never_a_grade() {
    let lab = assignment(
        &[("rule", "script")],
        "",
        "function judge_runs() lab.run{name = 'a'} end",
        silent,
    );
    let broken = |terminal: &mut Terminal| {
        terminal.failure = Some(anyhow::anyhow!("the disk is full"));
        Ok(())
    };
    assert_eq!(
        try_grade(&lab, broken, &Options::default()).unwrap_err().to_string(),
        "the disk is full"
    );
}

/// It spins on 0, and on anything else needs more time than a shortened run has.
fn slow(terminal: &mut Terminal) -> Ran {
    let typed = terminal.ask("N? ")?;
    terminal.say("Working...\n")?;
    if typed == "0" || terminal.plan.shortened {
        return Err(Ending::Limit(Limit::Cpu));
    }
    terminal.say("Done\n")
}

#[test]
fn what_only_a_shortened_or_withheld_run_missed_is_left_for_review() {
    let script = r#"function judge_runs()
        local function typing(line) return lab.run{name = "run", input = {line}} end
        local full, same, short = typing("0"), typing("0"), typing("5")
        assert(not full.cut and not same.cut and short.cut == "shortened")
        lab.skip("blocked", {message = "Not reached.", run = short})
        lab.skip("blocked", {message = "Not reached.", run = full})
        lab.fail("before", {message = "Wrong question.", run = short, turn = 1})
        lab.fail("short", {message = "No result.", run = short, turn = 2})
        lab.skip("unplaced", "Not reached.")
        for _ = 1, 30 do short = typing("5") end
        assert(short.cut == "withheld" and short.text == "")
        lab.fail("withheld", {message = "No question.", run = short, turn = 1})
    end"#;
    let ids = ["blocked", "before", "short", "unplaced", "withheld", "unjudged"];
    let rubric = [&[("ends", "finishes")][..], &ids.map(|id| (id, "script"))].concat();
    let report = grade(&assignment(&rubric, "", script, silent), slow);
    let decided = [Status::Fail, Status::Skipped, Status::Fail];
    assert_eq!(statuses(&report), [&decided[..], &[Status::Review; 4]].concat());
}
