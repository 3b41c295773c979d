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
fn a_prompt_is_answered_in_its_own_terms() {
    holds(
        r#"local asked = lab.prompt("Hi\nAge ofAda, #2?\n> ", {"Ada"})
        assert(asked.line == "Age ofAda, #2?" and asked.shape == "age of" and asked.kind == nil)
        for text, answers in pairs{
          ["Go on? (yes/no)"] = "polar yes no", ["Go on, yes or no? y/n"] = "polar y n", ["true or false"] = "polar true false",
          ["Play again (Y/N)?"] = "again Y N", ["Play again? Yes (1) or No (2)"] = "again 1 2",
        } do
          asked = lab.prompt(text)
          assert(table.concat({asked.kind, asked.yes, asked.no}, " ") == answers, text)
        end
        local line = lab.lines("a\n\nB 12 c\n")[3]
        assert(line.text == "B 12 c" and line.from == 4 and line.line == 3 and line.shape == "b c")"#,
    );
}

#[test]
fn values_are_found_with_their_labels_in_any_layout() {
    holds(
        r#"local count = {}
        for i = 1, 21 do count[i] = i end
        local all = lab.figures(table.concat(count, " ") .. "\nTwo got: 1.50 each, lost: -3, owe -4", {words = {two = 2}})
        assert(#all == 4 and all[1].value == 2 and all[2].before == " got: " and all[2].after == " each, lost: ")
        assert(all[2].unit == 0.01 and not all[3].dash and all[4].dash)
        assert(#lab.figures("2,486", {whole = true}) == 2)
        local found = lab.series(lab.numbers("9 c: 20% 9 b: 30% 9 a: 50%"), {5, 0, 3, 2}, 10)
        assert(#found == 1 and found[1].step == -2 and table.concat(found[1].places) == "642")
        local none, nearest = lab.series(lab.numbers("5 3 1"), {5, 3, 2})
        assert(#none == 0 and nearest.missed == 3 and nearest.step == 1)"#,
    );
}

#[test]
fn words_are_found_through_slips_and_stray_spaces() {
    holds(
        r#"local known = lab.vocabulary{words = {total = {"totals?", "in all"}}, often_misspelt = {"total"}}
        assert(known.has("total", "grandTotla") and known.has("total", "IN_ \tALL") and not known.has("total", "totally"))
        assert(known.without("A total!", "total") == "a      !" and known.places("total", "a totals")[1] == 3)
        local has = lab.vocabulary{beginnings = {pay = {"wage", "pay "}, none = {}}}.has
        assert(has("pay", "2Wages") and has("pay", "pay:") and not has("pay", "payer") and not has("none", "a"))

        local read = lab.reader{known = {{"you", "win"}, {"football"}}, links = "is", ignored = "debug", letters = "x"}
        local passage = read("Youwin, foot ball x. J. Doe is\nDEBUG 1\nNo\b\bAl 7")
        assert(table.concat(passage.words, " ") == "you win football x j doe is al 7" and passage.number[9] == 7)
        assert(table.concat(passage.pause) == "201020000" and passage:gap(3) == ", ")
        assert(passage:start_of(lab.SENTENCE, 8) == 5 and passage:end_of(lab.CLAUSE, 1) == 2)
        assert(passage:line_start(9) == 8 and passage:line_end(1) == 7 and passage:find{"doe", "is"}[1] == 6)"#,
    );
}

#[test]
fn a_missing_line_does_not_take_the_words_of_its_neighbour() {
    holds(
        r#"local function entries(text)
          local lines = lab.lines(text)
          return lab.list.map(lab.words(text), function(word) return {word = word.text, line = lines[word.line].text} end)
        end
        local expected = entries("Say yes or no\nYes or no\nThe end")
        local broken, lines = lab.wording(expected, entries("Say yes or no\nThe ned"))
        assert(lines == 3 and #broken == 2 and broken[1].line == "Yes or no" and broken[2].at == 6)
        assert(#lab.wording(expected, entries("Hi, say yes or no: yes or no. The end")) == 0)"#,
    );
}

#[test]
fn a_claim_fails_only_when_chance_is_no_explanation() {
    holds(
        r#"local third = {chance = 0.5, holds = function(n) return n == 3 end}
        local never = {chance = 0.5, holds = function() return false, 2 end}
        local function count(n) return n end
        assert(lab.claims{claims = {third}, sample = count} == "pass")
        local verdict, claim, samples = lab.claims{claims = {third, never}, sample = count, false_alarm = 1e-3}
        assert(verdict == "fail" and claim == never and samples == 5)
        assert(lab.claims{claims = {never}, sample = function() end} == nil)"#,
    );
}

#[test]
fn a_report_fails_only_without_a_doubt_or_a_question() {
    let script = r#"function judge_runs()
        local screen = lab.screen(lab.run{name = "a", input = {"Al"}}, 1)
        lab.report("sure", lab.point({message = "Wrong."}, screen, (screen.text:find("rolled"))))
        lab.report("sure", true)
        lab.report("doubted", {message = "Wrong.", doubt = "Unsure.", question = "to say so"})
        lab.report("asked", {message = "Wrong.", question = "to say so"})
        lab.report("gone", {message = "Wrong."})
        lab.report("fine", lab.reported("gone") == "fail" and lab.reported("asked") == "review")
    end"#;
    let rubric = ["sure", "doubted", "asked", "fine"].map(|id| (id, "script"));
    let report = grade(&assignment(&rubric, "", script, greeter), greeter);
    assert_eq!(statuses(&report), [Status::Fail, Status::Review, Status::Review, Status::Pass]);
    assert_eq!(verdict(&report, "sure").line, Some(4));
    let doubted = verdict(&report, "doubted");
    assert_eq!((&*doubted.message, doubted.questions.len()), ("Unsure. Wrong.", 0));
    assert_eq!(verdict(&report, "asked").questions.len(), 1);
}

/// Runs `body` as `judge_source` on `code`; its `assert`s are the test.
fn holds_of(language: Language, code: &str, body: &str) {
    let script = format!("function judge_source()\n{body}\nlab.pass('rule') end");
    let lab = assignment(&[("rule", "source-script")], "", &script, silent);
    let build = build(built(silent), Some((language, code)));
    let report = judge(&lab, build, &Options::default(), Confinement::default()).unwrap();
    assert_eq!(statuses(&report), [Status::Pass]);
}

#[test]
fn calls_are_followed_and_comments_joined_in_each_language() {
    let cpp = "// a\n// b\nvoid idle(); void deep() {} void used() { deep(); }\nvoid idle() { idle(); } int main() { used(); } // c";
    let java = "// a\n// b\nclass A { void deep() {} void used() { of(A::deep); }\nvoid idle() { idle(); } void main() { int idle; used(); } } // c";
    let python = "# a\n# b\ndef deep(): pass\ndef used(): deep()\ndef idle(): idle()\ndef main(): used() # c";
    for (language, code) in
        [(Language::Cpp, cpp), (Language::Java, java), (Language::Python, python)]
    {
        holds_of(
            language,
            code,
            r#"local deep, used, idle, main = table.unpack(lab.functions())
            assert(deep.reached and used.reached and not idle.reached and main.entry and not used.entry)
            assert(#lab.reach(main.body) == 3 and lab.reach(used.body)[2] == deep.body)
            assert(lab.files[1]:holds(main.body) and not main.body:holds(main.body))
            local comments = lab.comments()
            assert(#comments == 2 and comments[1].text:find("a\n.* b") and comments[1].last_line == 2)"#,
        );
    }
}

#[test]
fn declarations_draws_and_printed_text_are_read_from_cpp() {
    let code = r#"using Row = vector<char>; const int n = 1;
    int main() {
        Row n; auto copy = n;
        for (char &c : n) c = rand();
        cout << setw(2) << "a" << n[0] << endl; printf("%d-%d", 0, f());
    }"#;
    holds_of(
        Language::Cpp,
        code,
        r#"local global, main, row, copy, each = table.unpack(lab.variables())
        assert(global.constant and global.holds == "integer" and global.value.text == "1" and not global.many)
        assert(main.kind == "function" and each.kind == "parameter" and row.type == "vector<char>")
        assert(copy.holds == "text" and copy.many)
        local variable, is_element = lab.variable(lab.nodes("subscript_expression")[1])
        assert(variable.node == row.node and is_element and lab.draws()[1].variable.node == row.node)
        assert(lab.printed("_") == "a _ \n 0 - _ ")"#,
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
