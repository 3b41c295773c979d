//! A line of the solution's output, with what varies in it marked: `You drew the ⟨King⟩, worth ‹10›`.

use super::snapshot::{escape, unescape};

/// Stands for a slot in a pattern, and for the one slot that a requirement is about.
pub const SLOT: &str = "_";
pub const JUDGED_SLOT: &str = "{}";
/// The pattern of a line that is one row of a drawing.
const DRAWING: &str = "(drawing)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The solution's own wording.
    Label,
    /// A number, a list of numbers, or text that is nowhere in the solution's source.
    Value,
    /// One of several words that the solution holds as data.
    Word,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pieces: Vec<Piece>,
    /// The output file that it is in.
    file: Option<String>,
    template: String,
}

impl Line {
    pub fn new(pieces: impl IntoIterator<Item = Piece>, file: Option<&str>) -> Self {
        let mut joined: Vec<Piece> = Vec::new();
        for piece in pieces.into_iter().filter(|piece| !piece.text.is_empty()) {
            match joined.last_mut() {
                Some(last) if last.kind == Kind::Label && piece.kind == Kind::Label => {
                    last.text += &piece.text;
                }
                _ => joined.push(piece),
            }
        }
        let mut line = Self { pieces: joined, file: file.map(Into::into), template: String::new() };
        line.template = template(&line.pattern(None));
        line
    }

    pub fn with_pieces(&self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        Self::new(pieces, self.file.as_deref())
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub fn slots(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.kind != Kind::Label)
    }

    /// The same for lines that one statement printed.
    pub fn template(&self) -> &str {
        &self.template
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.pieces.iter().all(|piece| piece.text.trim().is_empty())
    }

    pub fn is_drawing(&self) -> bool {
        matches!(&self.pieces[..], [Piece { kind: Kind::Value, text }] if is_drawn(text))
    }

    /// How a manifest names this line, or one slot of it.
    pub fn pattern(&self, judged: Option<usize>) -> String {
        let mut pattern = self.file.as_ref().map_or_else(String::new, |file| label(file) + ": ");
        if self.is_drawing() {
            pattern += DRAWING;
        }
        let mut slots = 0..;
        for piece in &self.pieces {
            match piece.kind {
                Kind::Label => pattern += &label(&piece.text),
                _ if slots.next() == judged => pattern += JUDGED_SLOT,
                _ => pattern += SLOT,
            }
        }
        pattern.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn render(&self) -> String {
        let piece = |piece: &Piece| {
            let text = MARKS.iter().fold(escape(&piece.text), |text, mark| {
                text.replace(*mark, &format!("⟦U+{:04X}⟧", u32::from(*mark)))
            });
            match piece.kind {
                Kind::Label => text,
                Kind::Value => format!("‹{text}›"),
                Kind::Word => format!("⟨{text}⟩"),
            }
        };
        self.pieces.iter().map(piece).collect()
    }

    pub fn parse(marked: &str, file: Option<&str>) -> Self {
        let piece = |part: &str| {
            let kind = match part.chars().next_back() {
                Some('›') => Kind::Value,
                Some('⟩') => Kind::Word,
                _ => Kind::Label,
            };
            Piece { kind, text: unescape(part.trim_end_matches(MARKS)) }
        };
        Self::new(marked.split_inclusive(MARKS).map(piece), file)
    }
}

const MARKS: [char; 4] = ['‹', '›', '⟨', '⟩'];

/// Whether `text` is made of symbols, or of one letter used as a symbol.
pub fn is_drawn(text: &str) -> bool {
    let only = |letter: char| text.chars().all(|c| c == letter || !c.is_alphanumeric());
    !text.trim().is_empty() && "xXoO".chars().any(only)
}

fn label(text: &str) -> String {
    let mut chars: Vec<char> = text.replace(SLOT, "-").replace(JUDGED_SLOT, "()").chars().collect();
    // Padding changes with the length of what it pads.
    chars.dedup_by(|a, b| a == b && !a.is_alphanumeric());
    chars.into_iter().collect()
}

/// A pattern as people read it.
pub fn with_blanks(pattern: &str) -> String {
    pattern.replace(SLOT, "…").replace(JUDGED_SLOT, "___")
}

/// A pattern without its spacing, letter case and plurals.
pub fn template(pattern: &str) -> String {
    let pattern = pattern.replace(JUDGED_SLOT, SLOT).to_lowercase();
    let mut template = String::new();
    for part in pattern.split_inclusive(|c: char| !c.is_alphabetic()) {
        let word = part.trim_end_matches(|c: char| !c.is_alphabetic());
        match word.strip_suffix("ies") {
            Some(stem) => template.extend([stem, "y"]),
            None if word.len() > 3 => template += word.trim_end_matches(['s', 'e']),
            None => template += word,
        }
        template += part[word.len()..].trim();
    }
    template
}

/// One slot of one template, as a requirement's `line` names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub template: String,
    pub index: usize,
}

impl Slot {
    pub fn named(pattern: &str) -> Option<Self> {
        let (before, _) = pattern.split_once(JUDGED_SLOT)?;
        Some(Self { template: template(pattern), index: before.matches(SLOT).count() })
    }

    pub fn in_line<'a>(&self, line: &'a Line) -> Option<&'a Piece> {
        (line.template == self.template).then(|| line.slots().nth(self.index))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_line_reads_back_and_names_its_slots() {
        let marked = "my_card....⟨King⟩ ⟦U+2039⟧ worth   ‹10› points";
        let line = Line::parse(marked, None);
        assert_eq!(line.render(), marked);
        assert_eq!(line.text(), "my_card....King ‹ worth   10 points");
        assert_eq!(line.pattern(Some(1)), "my-card._ ‹ worth {} points");
        let slot = Slot::named("My-card._ ‹ worth {} point").unwrap();
        assert_eq!(slot.in_line(&line).unwrap().text, "10");
    }
}
