//! Builds a submission as its assignment asks: with the files provided, under a driver, or for calls.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::harness::{Harness, Harnessed, Main};
use super::native::syntax::is_header;
use super::outline::{defined, is_test, may_define, stem, words};
use super::{Build, Outcome, Project, Toolchains, left_out, spaces};
use crate::assignment::{Assignment, Case, Check};
use crate::language::{Language, Source};
use crate::run::{Calls, DataFiles, Program};
use crate::submission::Submission;
use crate::text::file_name;

impl Toolchains {
    /// Builds the sources that are in one of `languages` (any, if empty). An error is labcheck's own.
    pub fn build_for(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        languages: &[Language],
    ) -> Result<Build> {
        let manifest = &assignment.manifest;
        let own = submission.sources_in(languages);
        let mut build = match own.is_empty() {
            true if assignment.replaces_main() => {
                let why =
                    "This assignment calls the program's own functions, so it needs the source.";
                Build {
                    outcome: Outcome::Doubtful(why.to_owned()),
                    ..self.build(submission, languages, &manifest.limits)?
                }
            }
            true => self.build(submission, languages, &manifest.limits)?,
            false => self.build_sources(assignment, submission, own)?,
        };
        // What a case gives or expects is not the student's to bring.
        let reserved =
            manifest.cases.iter().flat_map(|case| case.files.keys().chain(&case.output_files));
        let reserved = reserved.map(|name| file_name(name).to_lowercase()).collect_vec();
        let provided = assignment.provided.iter().filter(|(name, _)| Language::of(name).is_none());
        let brought = submission.data.iter().filter(|(name, _)| {
            let name = file_name(name).to_lowercase();
            !reserved.contains(&name)
                && provided.clone().all(|(other, _)| other.to_lowercase() != name)
        });
        let files = brought
            .chain(provided.clone())
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect();
        let data = DataFiles::new(files, &build.sources);
        build.notes.extend(data.notes(manifest.cases.iter().flat_map(|case| case.files.keys())));
        if let Outcome::Built(program) = build.outcome {
            build.outcome = Outcome::Built(data.around(program));
        }
        Ok(build)
    }

    fn build_sources(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        mut own: Vec<Source>,
    ) -> Result<Build> {
        let respaced = spaces::make_plain(&mut own);
        let manifest = &assignment.manifest;
        let calls = manifest.cases.iter().filter(|case| case.call.is_some()).collect_vec();
        let driver = assignment.driver();
        let mut sources = own.iter().filter(|source| !is_test(source, &own)).cloned().collect_vec();
        if sources.is_empty() {
            sources.clone_from(&own);
        }
        let asking =
            calls.iter().map(|case| case.code()).chain(driver.iter().map(|driver| &*driver.text));
        add_provided(&mut sources, &assignment.provided, &asking.collect_vec().join("\n"));

        let judges_warnings =
            manifest.requirements.iter().any(|own| own.check == Check::NoWarnings);
        let make = |sources: &[Source], roots: &[String]| {
            self.make(
                &Project { sources, roots, options: &manifest.build, judges_warnings },
                &manifest.limits,
            )
        };
        let is_c = manifest.languages.first() == Some(&Language::C);
        let harnessed = |harness: &Harness<'_>, main: Main<'_>| {
            let Harnessed { sources, roots } = harness.around(main);
            make(&sources, &roots)
        };
        let whole = || match &driver {
            Some(driver) => {
                harnessed(&Harness::new(&sources, Main::Driver(driver), is_c), Main::Driver(driver))
            }
            None => make(&sources, &[]),
        };
        let mut build = if calls.is_empty() {
            whole()?
        } else {
            let harness = Harness::new(&sources, Main::Calls(&calls), is_c);
            let whole = (calls.len() < manifest.cases.len()).then(whole).transpose()?;
            with_calls(&calls, &sources, whole, &|cases| harnessed(&harness, Main::Calls(cases)))?
        };

        // Reports, and the rules about source, see the student's own files as they were sent.
        let (used, unused): (Vec<_>, Vec<_>) = own
            .into_iter()
            .partition(|source| build.sources.iter().any(|built| built.name == source.name));
        build
            .warnings
            .retain(|warning| used.iter().any(|source| warning.starts_with(&source.name)));
        build
            .notes
            .retain(|note| !note.starts_with("driver/") && !note.starts_with("LabcheckCalls"));
        build.notes.splice(..0, submission.notes.iter().cloned().chain(respaced));
        build.notes.extend(left_out(&unused));
        Ok(Build { sources: used, ..build })
    }
}

/// The student's own file of the same name wins, and so does a starter file that they have renamed.
fn add_provided(sources: &mut Vec<Source>, provided: &BTreeMap<String, String>, asking: &str) {
    let family = sources[0].language;
    let offered = provided.iter().filter_map(|(name, text)| {
        let texts = provided.values().chain(sources.iter().map(|source| &source.text));
        let is_included = { texts }.any(|text| text.contains(&format!("include \"{name}\"")));
        let language = Language::of(name)
            .or(is_included.then_some(Language::Cpp))
            .filter(|language| family.takes(*language))?;
        Some(Source { name: name.clone(), language, text: text.clone() })
    });
    let mut offered = offered.collect_vec();
    let own = sources.iter().flat_map(defined).map(String::from).collect_vec();
    let is_needed = |file: &Source, sources: &[Source]| {
        let texts = sources.iter().map(|source| &*source.text).chain([asking]);
        let is_named = { texts }.any(|text| words(text).contains(stem(&file.name)));
        let is_own = |name: &str| own.iter().any(|known| known == name);
        sources.iter().all(|source| !file_name(&source.name).eq_ignore_ascii_case(&file.name))
            && match family {
                Language::Java => is_named && !is_own(stem(&file.name)),
                Language::Python => {
                    sources.iter().map(|source| &*source.text).flat_map(str::lines).any(|line| {
                        line.contains("import ") && words(line).contains(stem(&file.name))
                    }) || (is_named && !defined(file).into_iter().any(is_own))
                }
                Language::C | Language::Cpp => {
                    is_header(file) || !defined(file).into_iter().any(is_own)
                }
            }
    };
    while let Some(at) = offered.iter().position(|file| is_needed(file, sources)) {
        sources.push(offered.remove(at));
    }
}

/// One program makes all the calls. If that does not compile, each function gets one of its own.
fn with_calls(
    calls: &[&Case],
    sources: &[Source],
    whole: Option<Build>,
    make: &dyn Fn(&[&Case]) -> Result<Build>,
) -> Result<Build> {
    let mut program = Calls::default();
    // Otherwise the library's `max` or `sum` would stand in for the student's.
    let is_absent = |case: &Case| {
        case.function
            .as_deref()
            .is_some_and(|name| !sources.iter().any(|source| may_define(source, name)))
    };
    let (absent, present): (Vec<&Case>, Vec<&Case>) =
        calls.iter().partition(|case| is_absent(case));
    let names = |cases: &[&Case]| cases.iter().map(|case| case.name.clone()).collect_vec();
    for case in absent {
        program.add(
            names(&[case]),
            Err(format!(
                "there is no `{}` in the program",
                case.function.as_deref().unwrap_or_default()
            )),
        );
    }
    let mut build = make(&present)?;
    let mut is_together = true;
    if !matches!(build.outcome, Outcome::Built(_)) {
        (build, is_together) = (make(&[])?, false);
    }
    let Outcome::Built(together) = build.outcome else { return Ok(build) };
    let usable = |outcome| -> Result<Box<dyn Program>, String> {
        match outcome {
            Outcome::Built(program) => Ok(program),
            Outcome::Failed(why) | Outcome::Doubtful(why) => Err(why
                .lines()
                .find_map(|line| line.strip_prefix("error: "))
                .unwrap_or(&why)
                .to_owned()),
        }
    };
    if is_together {
        program.add(names(&present), Ok(together));
    } else {
        for cases in present.into_iter().into_group_map_by(|case| &case.function).values() {
            program.add(names(cases), usable(make(cases)?.outcome));
        }
    }
    if let Some(whole) = whole {
        if matches!(whole.outcome, Outcome::Doubtful(_)) {
            return Ok(whole);
        }
        program.whole = Some(usable(whole.outcome));
        build.sources.extend(whole.sources);
        build.notes.extend(whole.notes);
        build.warnings = whole.warnings;
    }
    Ok(Build { outcome: Outcome::Built(Box::new(program)), ..build })
}
