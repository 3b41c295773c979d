//! What each column of a marks file is for.

use crate::class::model::{Item, Rubric};
use crate::class::sheet::table::{Table, key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Id,
    Name,
    /// Of the requirement at this place in the rubric.
    Points(usize),
    Extension,
    Comment,
    Adjustment,
    FinalScore,
    Hold,
    PrivateNote,
    Deductions,
    LineComments,
    Mended,
    Marker,
}

/// A requirement with one of these ids has ` points` after it in its title.
const RESERVED: [&str; 4] = ["id", "name", "extension", "comment"];

impl Field {
    /// In the order of a blank sheet, which ends with `PrivateNote`.
    pub fn all(rubric: &Rubric) -> impl Iterator<Item = Self> {
        use Field::*;
        let points = (0..rubric.requirements.len()).map(Points);
        let rest = [Extension, Comment, Adjustment, FinalScore, Hold, PrivateNote];
        let of_the_page = [Deductions, LineComments, Mended, Marker];
        [Id, Name].into_iter().chain(points).chain(rest).chain(of_the_page)
    }

    /// What the marking page calls it, whatever its title.
    pub fn name(self, rubric: &Rubric) -> String {
        match self {
            Self::Points(at) => return format!("points:{}", rubric.requirements[at].id),
            Self::Id => "id",
            Self::Name => "name",
            Self::Extension => "extension",
            Self::Comment => "comment",
            Self::Adjustment => "adjustment",
            Self::FinalScore => "final score",
            Self::Hold => "hold",
            Self::PrivateNote => "private note",
            Self::Deductions => "deductions",
            Self::LineComments => "line comments",
            Self::Mended => "mended",
            Self::Marker => "marker",
        }
        .to_owned()
    }

    pub fn title(self, rubric: &Rubric) -> String {
        if let Self::Points(at) = self {
            return rubric.requirements[at].title(&RESERVED);
        }
        // A dice game may well have a requirement `hold`.
        let name = self.name(rubric);
        let is_taken = |item: &Item| key(&item.title(&RESERVED)) == key(&name);
        if rubric.requirements.iter().any(is_taken) { format!("labcheck {name}") } else { name }
    }
}

/// Where `table` has each field. A title as labcheck writes it goes before another spelling.
pub fn find(table: &Table, rubric: &Rubric) -> Vec<(Field, usize)> {
    let mut found: Vec<(Field, usize)> = Vec::new();
    let titles: Vec<_> = Field::all(rubric).map(|field| (field, field.title(rubric))).collect();
    for is_exact in [true, false] {
        for (field, title) in &titles {
            let others = match field {
                Field::Points(_) => [key(title), key(title) + "points"],
                _ => [key(title), key(title) + "s"],
            };
            let fits = |header: &String| match is_exact {
                true => header == title,
                false => others.contains(&key(header)) && !header.starts_with('#'),
            };
            let is_free = |at: &usize| found.iter().all(|(f, taken)| f != field && taken != at);
            let column = (0..table.header.len()).find(|at| is_free(at) && fits(&table.header[*at]));
            found.extend(column.map(|column| (*field, column)));
        }
    }
    found.sort();
    found
}
