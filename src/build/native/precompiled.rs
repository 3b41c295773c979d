//! Precompiled standard headers, which are most of the cost of compiling a small program.
//!
//! A program only gets headers that it includes itself before its first line of code, so what
//! compiles does not change. They are made from system headers alone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::compiler::{Compiler, Standard};
use super::repair::Recipe;
use super::syntax;
use crate::build::Site;
use crate::cache;

/// Nearly every program has one of these, and the first holds the second.
const BASES: [&str; 2] = ["iostream", "string"];
/// The others that take long to parse, slowest first, each with how many programs must want it before
/// it is built. A set has one at most, so that a varied class shares a few sets.
const HEAVY: [(&str, u32); 4] =
    [("bits/stdc++.h", 2), ("random", 2), ("iomanip", 8), ("fstream", 8)];

enum State {
    Wanted(u32),
    /// Being built, or it could not be.
    Unavailable,
    Ready(PathBuf),
}

#[derive(Default)]
pub struct Precompiled(Mutex<BTreeMap<Vec<&'static str>, State>>);

impl Precompiled {
    /// Clang ties a precompiled header to the folder that it was made in.
    pub fn suits(compiler: &Compiler, recipe: &Recipe) -> bool {
        let has_usual_flags = !recipe.optimised && recipe.course == Default::default();
        !compiler.is_clang && recipe.standard == Standard::Cpp17 && has_usual_flags
    }

    pub fn for_recipe(&self, site: &Site, compiler: &Compiler, recipe: &Recipe) -> Option<PathBuf> {
        let leading: Vec<_> = recipe.units().map(syntax::leading_includes).collect();
        let everywhere = |header: &&str| leading.iter().all(|includes| includes.contains(header));
        let base = BASES.into_iter().find(everywhere);
        let heavy = HEAVY.into_iter().find(|(header, _)| everywhere(header));
        let both = heavy.and_then(|(header, build_at)| {
            self.get(site, compiler, base.into_iter().chain([header]).collect(), build_at)
        });
        both.or_else(|| self.get(site, compiler, vec![base?], 1))
    }

    fn states(&self) -> MutexGuard<'_, BTreeMap<Vec<&'static str>, State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(
        &self,
        site: &Site,
        compiler: &Compiler,
        set: Vec<&'static str>,
        build_at: u32,
    ) -> Option<PathBuf> {
        let text: String = set.iter().map(|header| format!("#include <{header}>\n")).collect();
        let mut args = compiler.flags(Standard::Cpp17);
        args.extend(["-pthread", "-x", "c++-header", "standard.h"].map(String::from));
        let key = cache::key("gch", &[&compiler.version, &text, &args.join(" ")]);

        let mut states = self.states();
        let state = states
            .entry(set.clone())
            .or_insert_with(|| site.cache.path(&key).map_or(State::Wanted(0), State::Ready));
        match state {
            State::Ready(path) if path.exists() => return Some(path.clone()),
            State::Unavailable => return None,
            State::Wanted(times) if *times + 1 < build_at => {
                *times += 1;
                return None;
            }
            _ => *state = State::Unavailable,
        }
        // Other threads go on without it meanwhile.
        drop(states);
        site.cache.put(&key, compiler.make_tool(site, "standard.h", &text, &args).ok()?);
        let path = site.cache.path(&key)?;
        self.states().insert(set, State::Ready(path.clone()));
        Some(path)
    }
}
