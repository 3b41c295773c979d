//! Arbitrary bytes, as output and as source, always get a report.

use proptest::prelude::*;

use super::*;
use crate::testing::{for_all, noise};

#[test]
fn any_output_and_any_source_get_a_report() {
    let script = r#"function judge_source()
        lab.query("(identifier) @name"); lab.comments(); lab.variables(); lab.draws(); lab.printed("_")
        for _, defined in ipairs(lab.functions()) do lab.reach(defined.body) end
        lab.pass("code")
    end
    function judge_runs()
        local run = lab.run{case = lab.cases[1]}
        for turn, facts in ipairs(run.turns) do
            local text = facts.text:sub(2, -2)
            for _, list in ipairs{lab.words(text), lab.numbers(text), lab.figures(text, {words = {a = 1}}), lab.find([[\S+]], text)} do
                for _, item in ipairs(list) do assert(1 <= item.from and item.from <= item.to and item.to <= #text) end
            end
            local passage = lab.reader{known = {{"a", "b"}, {"ab"}}}(text)
            for i in ipairs(passage.words) do assert(passage.from[i] <= passage.to[i] and passage.to[i] <= #text) end
            lab.aside(text); lab.prompt(text, {"é"}); lab.lines(text); lab.series(lab.numbers(text), {1, 0}, 2)
            lab.vocabulary{words = {a = {"a"}}}.without(text, "a")
            lab.review("rule", {message = "Here: " .. text, run = run, turn = turn, at = #text // 2})
        end
    end"#;
    let checks = [
        ("ends", "finishes"),
        ("rule", "script"),
        ("code", "source-script"),
        ("exact", "exact"),
        ("same", "transcript"),
        ("drawn", "transcript, symbols = true"),
        ("words", "words"),
        ("phrases", "words, words = ['a 1', '']"),
        ("numbers", "numbers"),
        ("table", "table"),
    ];
    let printing = |texts: [String; 2]| {
        move |terminal: &mut Terminal| terminal.ask(&texts[0]).and_then(|_| terminal.say(&texts[1]))
    };
    let languages = prop::sample::select(vec![Language::Cpp, Language::Java, Language::Python]);
    for_all(200, (noise(), noise(), noise(), languages), |(a, b, c, language)| {
        let case = "[[case]]\nname = 'a'\ninput = ['1']";
        let lab = assignment(&checks, case, script, printing([a.clone(), b.clone()]));
        let program = built(printing([a, format!("{}{c}", &b[..b.find('\n').unwrap_or(0)])]));
        let build = build(program, Some((language, &c)));
        let report = judge(&lab, build, &Options::default(), Confinement::default()).unwrap();
        assert!((0.0..=report.max_score).contains(&(report.score + report.open_points)));
    });
}
