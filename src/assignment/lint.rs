//! Mistakes in a manifest that its types cannot rule out.

use std::sync::LazyLock;

use regex::Regex;

use super::manifest::{Case, Check, Manifest, Reference, Requirement, Wording, is_plain_name};
use super::marked::Slot;
use super::mistake::suggestion;
use crate::files::stays_inside;
use crate::language::Language;
use crate::text::pattern;

#[derive(Clone, Copy)]
pub enum Step {
    Key(&'static str),
    Item(usize),
}

pub struct Problem {
    /// The way from the top of the manifest to the value at fault.
    pub path: Vec<Step>,
    pub text: String,
    pub help: String,
}

impl Problem {
    fn within(mut self, list: &'static str, index: usize) -> Self {
        self.path.splice(..0, [Step::Key(list), Step::Item(index)]);
        self
    }
}

type Linted = Result<(), Problem>;

fn problem(key: &'static str, text: impl Into<String>, help: impl Into<String>) -> Linted {
    Err(Problem { path: vec![Step::Key(key)], text: text.into(), help: help.into() })
}

pub fn check(manifest: &Manifest, scripts: &[&str]) -> Linted {
    name("id", &manifest.id, [])?;
    if let Some(script) = manifest.script.as_deref().filter(|script| !scripts.contains(script)) {
        let help = suggestion(script, scripts.iter().copied());
        return problem("script", format!("the folder has no script `{script}`"), help);
    }
    match &manifest.reference {
        Some(Reference::Source(path)) if !stays_inside(path) => {
            let help = "copy the solution into the assignment's folder, and name it from there";
            return problem("reference", "the reference is outside the assignment", help);
        }
        Some(Reference::Builtin(id)) if !crate::reference::exists(id) => {
            let help = "take an id from `labcheck list`, or name your own file with `source`";
            return problem("reference", format!("there is no built-in reference `{id}`"), help);
        }
        _ => {}
    }
    if manifest.wording == Wording::Free && manifest.version < 2 {
        return problem("wording", "free wording needs version 2", "write `version = 2`");
    }
    limits(manifest)?;
    if !manifest.parts.is_empty() {
        return super::project::lint(manifest);
    }
    build(manifest)?;
    if manifest.requirements.is_empty() {
        let help = "add a [[requirement]] with an id, a rule, points and a check";
        return problem("requirement", "the rubric is empty", help);
    }
    for (index, item) in manifest.requirements.iter().enumerate() {
        let earlier = manifest.requirements[..index].iter().map(|other| other.id.as_str());
        name("id", &item.id, earlier)
            .and_then(|()| requirement(item, manifest))
            .map_err(|problem| problem.within("requirement", index))?;
    }
    for (index, item) in manifest.cases.iter().enumerate() {
        let earlier = manifest.cases[..index].iter().map(|other| other.name.as_str());
        name("name", &item.name, earlier)
            .and_then(|()| case(item))
            .map_err(|problem| problem.within("case", index))?;
    }
    Ok(())
}

fn name<'a>(key: &'static str, name: &str, earlier: impl IntoIterator<Item = &'a str>) -> Linted {
    if !is_plain_name(name) {
        let help = "use letters, digits, `-` and `_`, and begin with a letter or a digit";
        return problem(key, format!("`{name}` cannot be the {key}"), help);
    }
    if earlier.into_iter().any(|other| other.eq_ignore_ascii_case(name)) {
        return problem(key, format!("`{name}` is used twice"), "rename one of them");
    }
    Ok(())
}

fn build(manifest: &Manifest) -> Linted {
    static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:(?:c|gnu)(?:89|90|99|11|17|18|2x|23|\+\+(?:98|03|11|14|17|20|2a|2b|23))|java(?:[89]|[1-9][0-9]))$",
        )
    });
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^-(?:[Wf][-\w+=]+|[DU]\w.*|O[0-3sg]?|g|l\w+|pthread|pedantic(?:-errors)?|Xlint(?::[-\w,]+)?)$",
        )
    });
    if let Some(name) = manifest.build.standard.as_ref().filter(|name| !STANDARD.is_match(name)) {
        return problem(
            "build",
            format!("`{name}` is no standard"),
            "give one such as c99, c++11 or java11",
        );
    }
    let is_unfit = |flag: &&String| {
        !FLAG.is_match(flag) || flag.starts_with("-fsanitize") || flag.starts_with("-fplugin")
    };
    if let Some(flag) = manifest.build.flags.iter().find(is_unfit) {
        let help = "give each of -W, -D, -U, -O, -f, -l, -pedantic or -Xlint its own item, and -std as `standard`; sanitizers do not run in the sandbox";
        return problem("build", format!("`{flag}` cannot be passed to the compiler"), help);
    }
    if let Some(name) =
        manifest.provide.iter().chain(&manifest.driver).find(|name| !stays_inside(name))
    {
        return problem(
            "provide",
            format!("`{name}` is outside provided/"),
            "give the file's name in that folder",
        );
    }
    if manifest.driver.as_ref().is_some_and(|name| Language::of(name).is_none()) {
        return problem(
            "driver",
            "the driver is no source file",
            "name a C, C++, Java or Python file",
        );
    }
    let languages = &manifest.languages;
    let is_one =
        languages.first().is_some_and(|first| languages.iter().all(|other| first.takes(*other)));
    if !is_one
        && (manifest.driver.is_some() || manifest.cases.iter().any(|case| case.call.is_some()))
    {
        let help = "name theirs near the top of the manifest: languages = [\"python\"]";
        return problem("languages", "calls and a driver are for one language", help);
    }
    if manifest.version < 2 && manifest.requirements.iter().any(|own| own.check == Check::ExitCode)
    {
        return problem(
            "version",
            "the check `exit-code` needs version 2",
            "write `version = 2`, and accept the snapshots again",
        );
    }
    Ok(())
}

fn limits(manifest: &Manifest) -> Linted {
    let values = serde_json::to_value(&manifest.limits).unwrap_or_default();
    match values.as_object().into_iter().flatten().find(|(_, value)| **value == 0) {
        Some((key, _)) => {
            problem("limits", format!("`{key}` is 0"), "raise it, or leave it out for the default")
        }
        None => Ok(()),
    }
}

fn requirement(item: &Requirement, manifest: &Manifest) -> Linted {
    use Check::{
        Calls, Files, Numbers, Outcome, Script, Source, SourceScript, Table, Transcript, Value,
        Words,
    };
    let check = item.check;
    if !(0.0..=1e6).contains(&item.points) {
        return problem("points", "these points are out of range", "give 0 to 1000000");
    }
    for (key, tolerance) in
        [("tolerance", item.tolerance), ("relative_tolerance", item.relative_tolerance)]
    {
        if tolerance.is_some_and(|tolerance| !(0.0..f64::INFINITY).contains(&tolerance)) {
            return problem(key, "this is no tolerance", "give 0 or more, such as 0.01");
        }
    }
    let has_numbers = matches!(check, Value | Check::Learned | Numbers | Table | Calls);
    let options = [
        ("cases", !item.cases.is_empty(), check.compares()),
        ("symbols", item.symbols, matches!(check, Transcript | Files)),
        ("words", !item.words.is_empty(), check == Words),
        ("lines_with", item.lines_with.is_some(), matches!(check, Words | Numbers | Table)),
        ("tolerance", item.tolerance.is_some(), has_numbers),
        ("relative_tolerance", item.relative_tolerance.is_some(), has_numbers),
        ("strict", !item.strict.is_empty(), matches!(check, Transcript | Files | Calls)),
        ("any_order", item.any_order, matches!(check, Transcript | Files)),
        ("partial_credit", item.partial_credit, check == Transcript),
        ("function", item.function.is_some(), check == Calls),
        ("line", item.line.is_some(), matches!(check, Value | Outcome)),
        ("outcomes", !item.outcomes.is_empty(), check == Outcome && item.line.is_none()),
        ("lines", !item.lines.is_empty(), check == Check::Learned),
        ("flow", item.flow, check == Check::Learned),
        ("query", !item.query.is_empty(), check == Source),
        ("at_least", item.at_least.is_some(), check == Source),
        ("at_most", item.at_most.is_some(), check == Source),
    ];
    if let Some((key, ..)) = options.into_iter().find(|(_, given, fits)| *given && !fits) {
        return problem(
            key,
            format!("this check takes no `{key}`"),
            "remove it, or change `check`",
        );
    }
    let cases = || manifest.cases.iter().map(|case| case.name.as_str());
    if let Some(name) = item.cases.iter().find(|name| !cases().any(|case| case == *name)) {
        return problem("cases", format!("there is no case `{name}`"), suggestion(name, cases()));
    }
    if matches!(check, Script | SourceScript) && manifest.script.is_none() {
        let help = "name a Lua file near the top of the manifest: script = \"rules.lua\"";
        return problem("check", "this check needs a script", help);
    }
    if check.is_learned() && manifest.wording != Wording::Free {
        let help =
            "add `wording = \"free\"` near the top of the manifest, and accept the snapshots again";
        return problem("check", "this check needs free wording", help);
    }
    if matches!(check, Value | Outcome)
        && item.outcomes.is_empty()
        && item.line.as_deref().and_then(Slot::named).is_none()
    {
        let help = "give the solution's line with {} for what is judged: line = \"Total: {}\"";
        return problem("check", "this check needs a line", help);
    }
    if check == Source && item.query.is_empty() {
        let help = "add a line such as: query.python = \"(for_statement) @loop\"";
        return problem("check", "this check needs a query", help);
    }
    if item.at_least.zip(item.at_most).is_some_and(|(least, most)| least > most) {
        return problem("at_most", "no program can meet both bounds", "lower `at_least`");
    }
    for (language, query) in &item.query {
        if let Err(why) = super::query::compiled(*language, query) {
            return problem("query", format!("the {language} query is wrong"), why.to_string());
        }
    }
    Ok(())
}

fn case(item: &Case) -> Linted {
    if item.input.iter().any(|line| line.contains(['\n', '\r'])) {
        return problem("input", "a typed line holds a line break", "give each line its own item");
    }
    if item.call.as_ref().is_some_and(|call| call.trim().is_empty()) {
        return problem("call", "the call is empty", "write one, such as area(2, 3)");
    }
    if item.args.iter().any(|arg| arg.contains('\0')) {
        return problem("args", "an argument holds a null character", "remove it");
    }
    let laid_out = item.files.keys().map(|name| ("files", name));
    let mut names = laid_out.chain(item.output_files.iter().map(|name| ("output_files", name)));
    match names.find(|(_, name)| !stays_inside(name)) {
        Some((key, name)) => {
            let text = format!("`{name}` is outside the program's folder");
            problem(key, text, "use a plain name, such as data.txt")
        }
        None => Ok(()),
    }
}
