//! A student's work: from the form to a submission, and back into the form's boxes.
//!
//! The server keeps nothing, so the code travels in each answer and comes back with the next check.

use minijinja::{HtmlEscape, Value, context};

use super::paste;
use super::refusal::Refusal;
use super::upload::{Form, TextFile};
use crate::assignment::Manifest;
use crate::language::Language;
use crate::submission::Submission;
use crate::text::clip;

/// More is not sent back, so that an answer stays small.
const MOST_SHOWN: usize = 256 * 1024;
/// The same, for an upload that was not let in.
const MOST_SHOWN_EARLY: usize = 64 * 1024;
const MOST_BOXES: usize = 60;
const MOST_NUMBERED: usize = 5000;
const MOST_NAMED: usize = 8;

#[derive(Default)]
pub struct Work {
    /// The name that the pasted code was built under, once it has one.
    pasted_name: String,
    pasted: String,
    boxes: Vec<TextFile>,
    /// No page can fill in a field for files, so these have to be chosen again.
    chosen: Vec<String>,
    is_too_large: bool,
}

impl Work {
    /// What can be given back of a form that was refused unopened.
    pub fn unopened(form: &Form) -> Self {
        Self::sent(form).within(MOST_SHOWN_EARLY)
    }

    /// The submission in `form`, and the work to show whether or not there is one.
    pub fn open(form: Form, manifest: &Manifest) -> (Self, Result<Submission, Refusal>) {
        let mut work = Self::sent(&form);
        let submission = match form.files.is_empty() {
            true => work.submit_boxes(manifest),
            false if !work.pasted.is_empty() && !form.files_replace => Err(Refusal::FilesAndPaste),
            false => work.submit_files(form.files, manifest),
        };
        (work.within(MOST_SHOWN), submission)
    }

    fn sent(form: &Form) -> Self {
        let chosen = form.files.iter().map(|(name, _)| name).chain(&form.cut_file);
        Self {
            pasted: if form.pasted.trim().is_empty() { String::new() } else { form.pasted.clone() },
            boxes: form.boxes.clone(),
            chosen: chosen.take(MOST_NAMED + 1).map(|name| clip(name, 100)).collect(),
            is_too_large: form.has_cut_text,
            ..Self::default()
        }
    }

    fn submit_boxes(&mut self, manifest: &Manifest) -> Result<Submission, Refusal> {
        let boxes = self.boxes.iter().filter(|file| !file.is_left_out);
        let mut files: Vec<_> = boxes.map(|f| (f.name.clone(), f.text.clone().into())).collect();
        if !self.pasted.is_empty() {
            self.pasted_name = paste::file_name(&self.pasted, &manifest.languages);
            files.push((self.pasted_name.clone(), self.pasted.clone().into()));
        }
        if files.is_empty() {
            return Err(Refusal::Empty);
        }
        let submission = gather(files, manifest)?;
        match (submission.why_unusable(&manifest.languages), Language::of(&self.pasted_name)) {
            (Some(why), Some(language)) => {
                Err(Refusal::Unusable(format!("your code looks like {language}, and {why}")))
            }
            (Some(why), None) => Err(Refusal::Unusable(why)),
            (None, _) => Ok(submission),
        }
    }

    fn submit_files(
        &mut self,
        files: Vec<(String, Vec<u8>)>,
        manifest: &Manifest,
    ) -> Result<Submission, Refusal> {
        let submission = gather(files, manifest)?;
        let unusable = submission.why_unusable(&manifest.languages);
        // Files that are refused do not push out other code.
        if unusable.is_none() || self.all().next().is_none() {
            let sources = submission.sources.iter().map(|source| (&source.name, &source.text));
            let files = sources.chain(&submission.data);
            self.boxes =
                files.map(|(name, text)| TextFile::new(name.clone(), text.clone())).collect();
            self.pasted.clear();
        }
        if unusable.is_some() || !self.boxes.is_empty() {
            self.chosen.clear();
        }
        unusable.map_or(Ok(submission), |why| Err(Refusal::Unusable(why)))
    }

    fn within(self, most: usize) -> Self {
        let size: usize = self.boxes.iter().map(|file| file.name.len() + file.text.len()).sum();
        match self.is_too_large || size + self.pasted.len() > most || self.boxes.len() > MOST_BOXES
        {
            true => Self { chosen: self.chosen, is_too_large: true, ..Self::default() },
            false => self,
        }
    }

    /// Each box's name and text, in the page's order.
    fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        let pasted = (!self.pasted.is_empty()).then_some((&*self.pasted_name, &*self.pasted));
        pasted.into_iter().chain(self.boxes.iter().map(|file| (&*file.name, &*file.text)))
    }

    pub fn names(&self) -> Vec<String> {
        self.all().map(|(name, _)| name.to_owned()).collect()
    }

    pub fn shown(&self) -> Value {
        let mut numbers_left = MOST_NUMBERED;
        let boxes = self.all().enumerate().map(|(index, (name, text))| {
            let is_pasted = index == 0 && !self.pasted.is_empty();
            let is_source = is_pasted || Language::of(name).is_some();
            let lines = text.split('\n').count();
            let numbered = if is_source { lines.min(numbers_left) } else { 0 };
            numbers_left -= numbered;
            let width = |line: &str| line.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            context! {
                // The names and the text go back as they came, control characters and all.
                value => exactly(name),
                text => exactly(text),
                name,
                is_pasted,
                is_left_out => self.boxes.iter().any(|file| file.name == name && file.is_left_out),
                numbered,
                lines,
                columns => text.lines().map(width).max().unwrap_or(0usize),
            }
        });
        context! {
            boxes => Value::from_iter(boxes),
            is_too_large => self.is_too_large,
        }
    }

    pub fn to_choose_again(&self) -> String {
        match self.chosen.len() > MOST_NAMED {
            true => format!("{} and the others", self.chosen[..MOST_NAMED].join(", ")),
            false => self.chosen.join(", "),
        }
    }
}

fn gather(files: Vec<(String, Vec<u8>)>, manifest: &Manifest) -> Result<Submission, Refusal> {
    Submission::from_files(files, &manifest.limits)
        .map_err(|why| Refusal::Unusable(format!("{why:#}")))
}

fn exactly(text: &str) -> Value {
    Value::from_safe_string(HtmlEscape(text).to_string())
}
