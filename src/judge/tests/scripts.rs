//! The script API, as docs/scripts.md gives it.

use super::*;

fn scripted(script: &str) -> Assignment {
    let rest = "[settings]\nsides = 6\nnames = ['a', 'b']\n[[case]]\nname = 'one'\ninput = ['Al']\ndraws = ['2/6']";
    assignment(&[("ends", "finishes"), ("rule", "script")], rest, script, greeter)
}

fn greeter(terminal: &mut Terminal) -> Ran {
    let name = terminal.ask("\x1b[1mWelcome\x1b[0m\r\nName? ")?;
    let face = terminal.roll(6) + 1;
    terminal.say(format!("Hello {name}\nYou rolled {face}\n"))
}

/// Runs `body` as `judge_runs`; its `assert`s are the test.
fn holds(body: &str) {
    let script = format!("function judge_runs()\n{body}\nlab.pass('rule') end");
    assert_eq!(verdict(&grade(&scripted(&script), greeter), "rule").status, Status::Pass);
}

fn error(script: &str) -> String {
    format!("{:#}", try_grade(&scripted(script), greeter, &Options::default()).unwrap_err())
}

#[test]
fn a_script_sees_cases_snapshots_and_runs() {
    holds(
        r#"local case = lab.cases[1]
        assert(lab.settings.sides == 6 and lab.settings.names[2] == "b" and lab.language == nil)
        assert(case.draws[1] == "2/6" and lab.wants("rule") and not lab.wants("other"))
        local run = lab.run{case = case}
        assert(run.text == "Welcome\nName? \nHello Al\nYou rolled 3\n" and run.text == case.snapshot.text)
        assert(run.turns[1].typed == "Al" and run.turns[2].typed == nil and run.turns[2].draws == 1)
        assert(run.ending == "exited" and run.steered and run.name == "one")
        local free = lab.run{case = case, draws = {}, input = {7}}
        assert(not free.steered and free.name == "one-2" and free.text:find("Hello 7"))"#,
    );
}

#[test]
fn answer_steers_the_dialogue() {
    holds(
        r#"local run = lab.run{name = "a", answer = function(run)
          assert(#run.turns == 1 and run.text == "Welcome\nName? " and not run.ending)
          run.state.asked = true
          return "Bo"
        end}
        assert(run.state.asked and run.turns[1].typed == "Bo" and run.text:find("Hello Bo"))
        assert(lab.run{name = "b", answer = function() return lab.STOP end}.ending == "stopped")
        assert(lab.run{name = "c", probe = true, answer = function() end}.ending == "waiting")"#,
    );
}

#[test]
fn the_kit_reads_text() {
    holds(
        r#"local word, number = lab.words("\nA  Crow's")[2], lab.numbers("x -1,200.50%")[1]
        assert(word.text == "crows" and word.from == 5 and word.to == 10 and word.line == 2)
        assert(number.value == -1200.5 and number.decimals == 2 and number.percent and number.from == 3)
        assert(tostring(lab.numbers("12")[1].value) == "12")
        local pairing = lab.align({"a", "b"}, {"x", "b"})
        assert(pairing[1] == false and pairing[2] == 2 and lab.similarity("abcd", "abcx") == 0.75)
        assert(lab.find([[(\d)-(\d)]], ("é1-2"):sub(2))[1][2] == "2")
        assert(select(2, lab.aside("Play again? y/n")) == "n" and lab.aside("Name?") == nil)
        assert(lab.sequential{hits = 0, trials = 60, fair = 0.5, faulty = {1/3, 2/3}} == "fail")
        assert(lab.sequential{hits = 1, trials = 2, fair = {0.4, 0.6}, faulty = 0.1} == nil)"#,
    );
}

#[test]
fn a_script_cannot_reach_out_or_vary() {
    holds(
        r#"assert(not (io or os or load or dofile or pcall or debug or package or math.random))
        local order = {}
        for key in pairs{b = 1, [2] = 1, a = 1, [1] = 1, [true] = 1} do order[#order + 1] = tostring(key) end
        assert(table.concat(order, " ") == "1 2 a b true")
        local list = {}
        for i = 1, 500 do list[i] = i * 7 % 501 end
        table.sort(list, function(a, b) return a > b end)
        for i = 1, 500 do assert(list[i] == 501 - i) end"#,
    );
}

#[test]
fn the_first_failure_stands_and_points_to_its_line() {
    let script = r#"function judge_runs()
        local run = lab.run{case = lab.cases[1]}
        lab.pass("rule"); lab.review("rule", {message = "Unsure."}); lab.fail("other", {message = "No."})
        lab.fail("rule", {message = "First.", run = run, turn = 2, at = 12, expected = 4, credit = 0.25})
        lab.fail("rule", {message = "Second."}); lab.note("rule", "Once."); lab.note("rule", "Once.")
    end"#;
    let report = grade(&scripted(script), greeter);
    let rule = verdict(&report, "rule");
    assert_eq!((&*rule.message, rule.points, rule.line), ("First.", 0.5, Some(4)));
    assert_eq!((rule.expected.as_deref(), &rule.notes[..]), (Some("4"), &["Once.".to_owned()][..]));
    assert_eq!(report.runs[0].screen[3].output, "You rolled 3");
    assert_eq!(report.runs[0].screen, report.runs[0].reference);
    assert_eq!(report.score, 2.5);
}

#[test]
fn points_are_never_lost_without_a_named_failure() {
    for body in ["", "lab.skip('rule', 'Blocked.')"] {
        let report = grade(&scripted(&format!("function judge_runs() {body} end")), greeter);
        assert_eq!(statuses(&report), [Status::Pass, Status::Review]);
        assert_eq!(report.open_points, 2.0);
    }
}

#[test]
fn mistakes_are_shown_at_their_line_with_a_suggestion() {
    for (line, advice) in [
        ("lab.fial('rule', 'x')", "did you mean `fail`?"),
        ("lab.run{name = 'a', inputs = {}}", "did you mean `input`?"),
        ("lab.run{name = 'a', draws = {'2/2'}}", "write K/N"),
        ("require('rule')", "did you mean `rules.lua`?"),
        ("local reader = {}; return raeder.x", "did you mean `reader`?"),
        (
            "lab.run{name = 'a', answer = function(run) return run.turn[1] end}",
            "did you mean `turns`?",
        ),
        ("lab.fail('rule', {})", "needs a message"),
        ("if then", "unexpected symbol"),
        ("while true do end", "limit of operations"),
    ] {
        let error = error(&format!("function judge_runs()\n  {line}\nend"));
        assert!(
            error.contains("rules.lua:2:") && error.contains(line) && error.contains(advice),
            "{error}"
        );
    }
    assert!(error("").contains("defines no function judge_runs"));
    assert!(error("local s = 'x' while true do s = s .. s end").contains("limit of 96 MB"));
}

#[test]
fn source_is_judged_even_when_it_does_not_compile() {
    let script = r#"function judge_runs() error("there is no program") end
    function judge_source()
        local loop = lab.query("(for_statement body: (_) @body) @loop")
        assert(#loop == 1 and lab.language == "cpp")
        local body = loop[1].body
        assert(body:parent() == loop[1].loop and loop[1].loop:field("body").id == body.id)
        assert(body.line == 3 and body.file == "main.cpp" and body:children()[1].text == "f(2);")
        assert(lab.query("(number_literal) @n", body)[1].n.text == "2")
        lab.pass("loop")
    end"#;
    let checks = [("builds", "builds"), ("rule", "script"), ("loop", "source-script")];
    let lab = assignment(&checks, "", script, silent);
    let code = Some((Language::Cpp, "// for (;;) {}\nint main() { f(1);\n for (;;) { f(2); } }"));
    let graded = |outcome, code| {
        judge(&lab, build(outcome, code), &Options::default(), Confinement::default()).unwrap()
    };
    let failed = graded(Outcome::Failed("no f".to_owned()), code);
    assert_eq!(statuses(&failed), [Status::Fail, Status::Skipped, Status::Pass]);
    assert_eq!(failed.open_points, 0.0);
    let doubtful = graded(Outcome::Doubtful("for Windows".to_owned()), None);
    assert_eq!(statuses(&doubtful), [Status::Review, Status::Review, Status::Skipped]);
    assert_eq!(doubtful.open_points, 6.0);
}

#[test]
fn a_source_that_did_not_parse_can_pass_and_cannot_fail() {
    let script = "function judge_source() lab.pass('there') lab.fail('gone', 'No loop.') end";
    let lab =
        assignment(&[("there", "source-script"), ("gone", "source-script")], "", script, silent);
    for (code, status) in [("int main() {}", Status::Fail), ("int main() { for (", Status::Review)]
    {
        let build = build(built(silent), Some((Language::Cpp, code)));
        let report = judge(&lab, build, &Options::default(), Confinement::default()).unwrap();
        assert_eq!(statuses(&report), [Status::Pass, status]);
    }
}

#[test]
fn output_that_exhausts_a_script_is_left_for_review() {
    let script = r#"function judge_runs()
        lab.pass("rule")
        local words = lab.words(lab.run{name = "a"}.text)
        for _ in ipairs(words) do for _ in ipairs(words) do end end
    end"#;
    let report = grade(&scripted(script), |terminal| terminal.say("word ".repeat(10_000)));
    assert_eq!(statuses(&report), [Status::Pass, Status::Review]);
}

#[test]
fn a_skip_costs_points_only_if_what_blocked_it_failed() {
    let script = r#"function judge_runs()
        lab.fail("menu", "No menu.")
        lab.review("asked", {message = "Odd words.", question = "to say so"})
        lab.skip("blocked", {message = "Not reached.", by = {"asked", "menu"}})
        lab.skip("open", {message = "Not reached.", by = "asked"})
    end"#;
    let rubric = ["menu", "asked", "blocked", "open"].map(|id| (id, "script"));
    let report = grade(&assignment(&rubric, "", script, silent), silent);
    assert_eq!(statuses(&report), [Status::Fail, Status::Review, Status::Skipped, Status::Review]);
    assert_eq!(verdict(&report, "asked").questions[0].text, "Is it right or wrong to say so?");
}
