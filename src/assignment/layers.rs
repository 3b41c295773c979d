//! A manifest and those that it extends, merged into one.

use std::ops::Range;

use anyhow::{Context, Result};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::folder::{Folder, MANIFEST, builtin_ids};
use super::lint::{self, Step};
use super::manifest::{Manifest, VERSION};
use super::mistake::{Document, suggestion};
use super::{flatten, released};

const MOST_LAYERS: usize = 16;
/// The lists that merge item by item: the list's key, an item's key, and the key that drops items.
const LISTS: [(&str, &str, &str); 2] =
    [("requirement", "id", "drop_requirements"), ("case", "name", "drop_cases")];

struct Layer {
    folder: Folder,
    document: Document,
    /// The text is parsed after this many spaces, so that a span tells which layer it came from.
    offset: usize,
    padded: String,
}

/// The assignment's own manifest first, then its ancestors.
pub struct Layers(Vec<Layer>);

impl Layers {
    /// `edited` stands in for the folder's own manifest.
    pub fn read(folder: Folder, mut edited: Option<String>) -> Result<Self> {
        let mut layers = Self(Vec::new());
        let mut next = Some(folder);
        while let Some(folder) = next {
            let label = folder.label(MANIFEST);
            let text = edited.take().or(folder.read(MANIFEST)?.map(Into::into));
            let text = text.with_context(|| format!("{label} is missing"))?;
            layers.push(folder, Document { label, text });
            next = layers.parent_of(&layers.0[layers.0.len() - 1])?;
            if let Some(Folder::Builtin(id)) = next
                && layers.has_version_1_script()?
            {
                next = released::builtin(id)?.or(next);
            }
        }
        Ok(layers)
    }

    fn has_version_1_script(&self) -> Result<bool> {
        for layer in self.0.iter().filter(|layer| !matches!(layer.folder, Folder::Builtin(_))) {
            let table = self.parse(layer)?;
            let version = table.get("version").and_then(|version| version.get_ref().as_integer());
            if version.is_some_and(|number| number.as_str() == "1")
                && !layer.folder.script_names()?.is_empty()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn push(&mut self, folder: Folder, document: Document) {
        let offset = self.0.last().map_or(0, |last| last.padded.len() + 1);
        let padded = " ".repeat(offset) + &document.text;
        self.0.push(Layer { folder, document, offset, padded });
    }

    /// One manifest that says what these do, with `changes` on top, and keeps their comments.
    pub fn flattened(mut self, changes: String) -> Result<String> {
        self.push(self.0[0].folder.clone(), Document { label: MANIFEST.to_owned(), text: changes });
        let (changes, layers) = self.0.split_last().context("no manifest was read")?;
        let mut table = DeTable::new();
        for layer in layers.iter().rev().chain([changes]) {
            self.extend(&mut table, self.parse(layer)?)?;
        }
        let origin = |at: usize| {
            let depth =
                layers.iter().rev().position(|layer| std::ptr::eq(layer, self.layer_at(at)));
            (depth.unwrap_or(layers.len()), self.layer_at(at).padded.as_str())
        };
        Ok(flatten::write(&table, &origin))
    }

    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &Folder> {
        self.0.iter().map(|layer| &layer.folder)
    }

    /// The manifest, and the folder that names its reference.
    pub fn merge(&self, scripts: &[&str]) -> Result<(Manifest, Option<&Folder>)> {
        let mut table = DeTable::new();
        for layer in self.0.iter().rev() {
            self.extend(&mut table, self.parse(layer)?)?;
        }
        let home = table.get("reference").map(|value| &self.layer_at(value.span().start).folder);
        let deserializer = toml::de::Deserializer::from(Spanned::new(0..0, table.clone()));
        let manifest = Manifest::deserialize(deserializer).map_err(|error| self.explain(&error))?;
        let Err(problem) = lint::check(&manifest, scripts) else { return Ok((manifest, home)) };
        let root = Spanned::new(0..0, DeValue::Table(table));
        let place = problem.path.iter().fold(&root, |value, step| {
            let inner = match step {
                Step::Key(key) => value.get_ref().get(*key),
                Step::Item(index) => value.get_ref().get(*index),
            };
            inner.unwrap_or(value)
        });
        Err(self.mistake(place.span(), &problem.text, Some(&problem.help)))
    }

    fn parse<'a>(&self, layer: &'a Layer) -> Result<DeTable<'a>> {
        Ok(DeTable::parse(&layer.padded).map_err(|error| self.explain(&error))?.into_inner())
    }

    fn parent_of(&self, layer: &Layer) -> Result<Option<Folder>> {
        let table = self.parse(layer)?;
        self.check_version(&table, layer.offset)?;
        let Some(extends) = table.get("extends") else { return Ok(None) };
        if self.0.len() >= MOST_LAYERS {
            let help = "an assignment cannot extend itself, even by way of others";
            return Err(self.mistake(extends.span(), "`extends` goes on too long", Some(help)));
        }
        let Some(name) = extends.get_ref().as_str() else {
            return Err(self.mistake(extends.span(), "`extends` is a name in quotes", None));
        };
        layer.folder.neighbour(name).map(Some).ok_or_else(|| {
            let problem = format!("`{name}` is neither a built-in nor a folder with {MANIFEST}");
            self.mistake(extends.span(), &problem, Some(&suggestion(name, builtin_ids())))
        })
    }

    fn extend<'a>(&self, base: &mut DeTable<'a>, mut own: DeTable<'a>) -> Result<()> {
        own.remove("extends");
        for (list, key, dropping) in LISTS {
            if let Some(names) = own.remove(dropping) {
                self.drop_items(base, list, key, &names)?;
            }
            if let (Some(DeValue::Array(inherited)), Some(DeValue::Array(added))) =
                (base.get_mut(list).map(Spanned::get_mut), own.get(list).map(Spanned::get_ref))
            {
                let count = inherited.len();
                for item in added.iter().cloned() {
                    let name = name_of(&item, key);
                    let mut earlier = inherited.iter_mut().take(count);
                    match earlier.find(|old| name.is_some() && name_of(old, key) == name) {
                        Some(old) => overlay(old, item),
                        None => inherited.push(item),
                    }
                }
                own.remove(list);
            }
        }
        if own.contains_key("reference") {
            base.remove("reference");
        }
        overlay_table(base, own);
        Ok(())
    }

    fn drop_items(
        &self,
        base: &mut DeTable<'_>,
        list: &str,
        key: &str,
        names: &Spanned<DeValue<'_>>,
    ) -> Result<()> {
        let dropped = Vec::<String>::deserialize(toml::de::ValueDeserializer::from(names.clone()))
            .map_err(|error| self.explain(&error))?;
        let Some(DeValue::Array(items)) = base.get_mut(list).map(Spanned::get_mut) else {
            return Ok(());
        };
        let known: Vec<_> = items.iter().filter_map(|item| name_of(item, key)).collect();
        if let Some(name) = dropped.iter().find(|n| *n != "*" && !known.contains(&n.as_str())) {
            let problem = format!("no {list} `{name}` is inherited");
            return Err(self.mistake(names.span(), &problem, Some(&suggestion(name, known))));
        }
        let goes =
            |item| dropped.iter().any(|name| name == "*" || name_of(item, key) == Some(name));
        *items = items.iter().filter(|item| !goes(*item)).cloned().collect();
        Ok(())
    }

    fn check_version(&self, table: &DeTable<'_>, offset: usize) -> Result<()> {
        let Some(version) = table.get("version") else {
            let help = format!("begin the file with `version = {VERSION}`");
            return Err(self.mistake(offset..offset, "the manifest has no version", Some(&help)));
        };
        let number = version.get_ref().as_integer().and_then(|n| n.as_str().parse::<u32>().ok());
        let (problem, help) = match number {
            Some(1..=VERSION) => return Ok(()),
            Some(newer) if newer > VERSION => (
                "this assignment was written for a newer labcheck",
                format!("this one reads up to version {VERSION}; update labcheck"),
            ),
            _ => ("this is not a version", format!("write `version = {VERSION}`")),
        };
        Err(self.mistake(version.span(), problem, Some(&help)))
    }

    /// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
    fn explain(&self, error: &toml::de::Error) -> anyhow::Error {
        let last = self.0.last().map_or(0, |layer| layer.offset);
        let (span, message) = (error.span().unwrap_or(last..last), error.message());
        let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let (problem, help) = match quoted.split_first() {
            Some((typed, known)) if message.starts_with("unknown ") => {
                let kind = if message.starts_with("unknown field") { "key" } else { "value" };
                (
                    format!("unknown {kind} `{typed}`"),
                    Some(suggestion(typed, known.iter().copied())),
                )
            }
            Some((key, _)) if message.starts_with("missing field") => {
                (format!("`{key}` is missing"), Some(format!("add a line `{key} = ...` here")))
            }
            _ if message.ends_with("expected a string") => {
                (message.to_owned(), Some("put it in quotes".to_owned()))
            }
            _ if message.ends_with("expected a sequence") => {
                let help = "a list goes in brackets, and a list of tables under [[name]]";
                (message.replace("a sequence", "a list"), Some(help.to_owned()))
            }
            _ => (message.replace("f64", "a number").replace("u32", "a whole number"), None),
        };
        self.mistake(span, &problem, help.as_deref())
    }

    fn layer_at(&self, at: usize) -> &Layer {
        self.0.iter().rfind(|layer| layer.offset <= at).unwrap_or(&self.0[0])
    }

    fn mistake(&self, span: Range<usize>, problem: &str, help: Option<&str>) -> anyhow::Error {
        let Layer { document, offset, .. } = self.layer_at(span.start);
        document.mistake(span.start - offset..span.end.saturating_sub(*offset), problem, help)
    }
}

fn name_of<'a>(item: &'a Spanned<DeValue<'_>>, key: &str) -> Option<&'a str> {
    item.get_ref().get(key)?.get_ref().as_str()
}

fn overlay<'a>(base: &mut Spanned<DeValue<'a>>, over: Spanned<DeValue<'a>>) {
    let span = over.span();
    match (base.get_mut(), over.into_inner()) {
        (DeValue::Table(base), DeValue::Table(over)) => overlay_table(base, over),
        (_, over) => *base = Spanned::new(span, over),
    }
}

fn overlay_table<'a>(base: &mut DeTable<'a>, over: DeTable<'a>) {
    for (key, value) in over {
        match base.get_mut(&key) {
            Some(old) => overlay(old, value),
            None => drop(base.insert(key, value)),
        }
    }
}
