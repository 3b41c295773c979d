//! C and C++. The student's files are included, so that the calls need no header.

use itertools::Itertools;

use super::statements::{Parsed, Statement, Variable};
use super::{Harness, Main, blank, literal};
use crate::assignment::Case;
use crate::build::native::syntax::{has_main, is_header, main_range};
use crate::language::{Language, Source};
use crate::text::file_name;

const SHOW: &str = "labcheck_show.h";
/// A call may name these containers, whether or not the student's file does.
const CONTAINERS: [&str; 6] = ["array", "deque", "list", "map", "set", "unordered_map"];

pub fn around(harness: &Harness<'_>, main: Main<'_>) -> (Vec<Source>, Source) {
    let is_chosen =
        |source: &Source| harness.chosen.iter().any(|chosen| chosen.name == source.name);
    let mut sources = harness
        .sources
        .iter()
        .filter(|source| is_chosen(source) || !has_main(source))
        .cloned()
        .collect_vec();
    let is_unit = |source: &&Source| !is_header(source) && Language::of(&source.name).is_some();
    let is_c =
        harness.is_c && sources.iter().filter(is_unit).all(|source| source.language == Language::C);
    let language = if is_c { Language::C } else { Language::Cpp };

    let mut text = if is_c { String::new() } else { "#include <iostream>\n".to_owned() };
    let containers = CONTAINERS.iter().filter(|name| !is_c && harness.wanted.contains(*name));
    text.extend(containers.map(|name| format!("#include <{name}>\n")));
    if matches!(main, Main::Calls(_)) {
        text += &format!("#include \"{SHOW}\"\n");
    }
    text += "#define main labcheck_their_main\n";
    // A file that another includes has its place there.
    let is_included = |source: &Source| {
        sources.iter().any(|other| other.text.contains(&format!("{}\"", file_name(&source.name))))
    };
    let units = sources
        .iter()
        .filter(|source| (is_unit(source) || is_chosen(source)) && !is_included(source));
    text.extend(
        units
            .sorted_by_key(|source| !is_header(source))
            .map(|source| format!("#include \"{}\"\n", source.name)),
    );
    text += "#undef main\n";
    for source in &mut sources {
        if let Some(range) = main_range(source) {
            blank(&mut source.text, range);
        }
        source.text += "\n#pragma once\n";
    }
    match main {
        Main::Driver(driver) => {
            text += &format!("#include \"driver/{}\"\n", driver.name);
            sources.push(Source { name: format!("driver/{}", driver.name), ..driver.clone() });
        }
        Main::Calls(cases) => {
            let bodies: String = cases.iter().map(|case| body(case)).collect();
            text += &format!(
                "int main(int labcheck_count, char **labcheck_case) {{\n{bodies}return !labcheck_case[labcheck_count - 1];\n}}\n"
            );
            sources.push(Source {
                name: SHOW.to_owned(),
                language,
                text: include_str!("calls.h").to_owned(),
            });
        }
    }
    (sources, Source { name: format!("labcheck_calls.{}", language.extension()), language, text })
}

fn tell(Variable { name, dimensions, .. }: &Variable, verb: &str) -> String {
    match dimensions {
        0 => format!("LABCHECK_VALUE(\"{name} {verb}\", {name})\n"),
        _ => format!(
            "LABCHECK_ARRAY(\"{name} {verb}\", {name}, {name}{})\n",
            "[0]".repeat(*dimensions)
        ),
    }
}

fn body(case: &Case) -> String {
    let parsed = Parsed::new(case.code(), Language::Cpp);
    let (mut text, mut ending) = (String::new(), String::new());
    for statement in parsed.statements() {
        let (Statement::Expression(node) | Statement::Other(node, _)) = statement;
        text += &format!("labcheck_say({});\n", literal(&(parsed.heading(node) + "\n")));
        match statement {
            Statement::Expression(_) => {
                text += &format!("LABCHECK_RESULT({})\n", parsed.text_of(node))
            }
            Statement::Other(_, variables) => {
                text += &format!("{}\n", parsed.text_of(node));
                text.extend(
                    variables
                        .iter()
                        .filter(|variable| variable.has_value)
                        .map(|variable| tell(variable, "is")),
                );
                ending.extend(variables.iter().map(|variable| tell(variable, "ends as")));
            }
        }
    }
    format!(
        "if (!strcmp(labcheck_case[1], \"{}\")) {{ LABCHECK_BEGIN\n{text}{ending}LABCHECK_END }}\n",
        case.name
    )
}
