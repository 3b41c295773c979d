//! Tables as spreadsheets save them, and cells that a spreadsheet will not run.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use super::names::as_windows_saves;
use crate::limits::MB;
use crate::text;

const MOST_MB: u64 = 32;
/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 30;
/// Tells Excel that a file is UTF-8.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Debug)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty where the column or the cell is absent.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// A spreadsheet's own sum under the data.
    pub fn is_total(&self) -> bool {
        let mut cells = self.cells.iter().filter(|cell| !cell.is_empty());
        let is_label = |cell: &String| ["total", "totals", "sum", "average"].contains(&&*key(cell));
        // `sum` may be a username, but then a name stands beside it.
        cells.next().is_some_and(is_label) && cells.all(|c| is_formula(c) || number(c).is_some())
    }
}

#[derive(Debug)]
pub struct Table {
    pub header: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    pub separator: u8,
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_MB * MB + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_MB * MB, "it is larger than {MOST_MB} MB");
    Ok(bytes)
}

impl Table {
    /// Finds the separator and the header: the first row whose `key`s `is_header` accepts.
    pub fn parse(bytes: &[u8], is_header: impl Fn(&[String]) -> bool) -> Result<Option<Self>> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            bail!("it is a workbook or a zip; in the spreadsheet, save it as CSV UTF-8");
        }
        let text = text::decode(bytes);
        ensure!(!text.trim().is_empty(), "it is empty");
        let mut best: Option<(usize, Vec<Row>, u8, Option<u64>)> = None;
        for separator in *b",;\t|" {
            let (tidy, open_quote) = tidy_quotes(&text, separator.into());
            let rows = split(&tidy, separator)?;
            let keys = |row: &Row| row.cells.iter().map(|cell| key(cell)).collect::<Vec<_>>();
            let found = rows.iter().take(MOST_TITLE_ROWS).position(|row| is_header(&keys(row)));
            let widest = best.as_ref().map_or(0, |(at, rows, ..)| rows[*at].cells.len());
            if let Some(at) = found.filter(|at| rows[*at].cells.len() > widest) {
                best = Some((at, rows, separator, open_quote));
            }
        }
        let Some((at, mut rows, separator, open_quote)) = best else { return Ok(None) };
        if let Some(line) = open_quote {
            bail!("line {line} opens a quotation mark that is never closed");
        }
        let header = rows.drain(..=at).next_back().map(|row| row.cells).unwrap_or_default();
        let all_alike = rows.len() > 1 && rows.iter().all(|r| r.cells.len() == rows[0].cells.len());
        for row in rows.iter().filter(|row| row.cells.len() > header.len()) {
            ensure!(
                all_alike && row.cells[header.len()..].iter().all(String::is_empty),
                "line {} has {} cells and the header has {}; put quotation marks around a cell \
                 that holds `{}`",
                row.line,
                row.cells.len(),
                header.len(),
                char::from(separator)
            );
        }
        Ok(Some(Self { header, rows, separator }))
    }

    /// The column whose `key` comes first in `keys`.
    pub fn column(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|wanted| self.header.iter().position(|title| key(title) == *wanted))
    }

    /// A new row, from cells named by the `key`s of their columns.
    pub fn row_of(&self, cells: &[(&str, &str)]) -> Vec<String> {
        let width = self.rows.first().map_or(0, |row| row.cells.len()).max(self.header.len());
        let mut row = vec![String::new(); width];
        for (column, cell) in cells {
            if let Some(column) = self.column(&[column]) {
                row[column] = (*cell).to_owned();
            }
        }
        row
    }

    /// `saved`, which this table was read from, and then `rows` in the same encoding and separator.
    pub fn append(&self, saved: &[u8], rows: &[Vec<String>]) -> Result<Vec<u8>> {
        let line_end = if text::decode(saved).ends_with('\n') { "" } else { "\r\n" };
        let rows = String::from_utf8(write(rows, self.separator, csv::QuoteStyle::Necessary)?)?;
        let more = format!("{line_end}{rows}");
        let more = match saved {
            [0xff, 0xfe, ..] | [_, 0, ..] => {
                more.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            [0xfe, 0xff, ..] | [0, ..] => more.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ if str::from_utf8(saved).is_ok() => more.into_bytes(),
            _ => WINDOWS_1252.encode(&as_windows_saves(&more)).0.into_owned(),
        };
        Ok([saved, &more].concat())
    }
}

/// Drops spaces before an opening quote, and finds the line of one that is never closed.
fn tidy_quotes(text: &str, separator: char) -> (String, Option<u64>) {
    let mut tidy = String::with_capacity(text.len());
    let (mut line, mut opened, mut at_start, mut just_closed) = (1, None, true, false);
    for c in text.chars() {
        let was_closed = std::mem::take(&mut just_closed);
        match (c, opened) {
            ('"', Some(_)) => (opened, just_closed) = (None, true),
            ('"', None) if at_start || was_closed => (opened, at_start) = (Some(line), false),
            (' ', None) if at_start => continue,
            (_, None) => at_start = c == separator || c == '\n',
            _ => {}
        }
        line += u64::from(c == '\n');
        tidy.push(c);
    }
    (tidy, opened)
}

fn split(text: &str, separator: u8) -> Result<Vec<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record.context("it is not a table")?;
        let cells: Vec<_> = record.iter().map(clean).collect();
        // A record's position is before any blank lines that lead to it.
        let line = record.position().map_or(0, |start| {
            let rest = text.as_bytes().iter().skip(start.byte() as usize);
            start.line() + rest.take_while(|byte| **byte == b'\n').count() as u64
        });
        if cells.iter().any(|cell| !cell.is_empty()) && !cells[0].starts_with("```") {
            rows.push(Row { line, cells });
        }
    }
    Ok(rows)
}

fn clean(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\0\u{feff}\u{200b}".contains(c));
    let cell = cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell);
    cell.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}

/// A title without its case, spacing and punctuation.
pub fn key(title: &str) -> String {
    title.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// A number with a decimal point or comma.
pub fn number(cell: &str) -> Option<f64> {
    let text = cell.nfkc().collect::<String>().replace(',', ".").replace('−', "-");
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    cell.starts_with(['=', '+', '-', '@']) && cell != "-" && number(cell).is_none()
}

/// Writes rows with Windows line ends. A cell that would run as a formula gets a `'` before it.
pub fn write(rows: &[Vec<String>], separator: u8, quoting: csv::QuoteStyle) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(separator).quote_style(quoting).terminator(csv::Terminator::CRLF);
    let mut writer = builder.from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| {
            format!("{}{}", if is_formula(cell) { "'" } else { "" }, text::visible(cell))
        }))?;
    }
    Ok(writer.into_inner()?)
}

/// A file for people to open in a spreadsheet.
pub fn sheet(rows: &[Vec<String>]) -> Result<Vec<u8>> {
    Ok([BOM, &write(rows, b',', csv::QuoteStyle::Necessary)?].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Table> {
        Table::parse(text.as_bytes(), |keys| keys.iter().any(|key| key == "id"))?.context("none")
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for saved in [
            "id,name\n7,\"Quill, Ada\"\n",
            "\u{feff}sep=;\r\nID ;Name\r\n;\r\n7;Quill, Ada\r\n;\r\n",
            "Lab 3, section 1\n\nid\tname\n 7 \tQuill,\u{a0}Ada",
            "```csv\nid, name, \n7, \"Quill, Ada\" ,\n```\n",
        ] {
            let table = parse(saved).unwrap();
            assert_eq!(table.rows.len(), 1, "{saved}");
            let cell = |key| table.rows[0].get(table.column(&[key]));
            assert_eq!((cell("id"), cell("name")), ("7", "Quill, Ada"), "{saved}");
        }
    }

    #[test]
    fn rows_are_added_in_the_files_own_form() {
        let utf16 =
            "\u{feff}Name\tID\r\nZoë\t1".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [utf16, b"Name;ID\nZo\xeb;1\n".to_vec(), "Name,ID\nZoë,1".into()] {
            let table = parse(&text::decode(&saved)).unwrap();
            let longer = table.append(&saved, &[table.row_of(&[("id", "2"), ("name", "Inés")])]);
            let longer = longer.unwrap();
            assert!(longer.starts_with(&saved));
            let rows = parse(&text::decode(&longer)).unwrap().rows;
            assert_eq!(
                rows.iter().map(|r| r.cells.join(" ")).collect::<Vec<_>>(),
                ["Zoë 1", "Inés 2"]
            );
        }
    }

    #[test]
    fn a_broken_row_is_named() {
        let error = |text| parse(text).unwrap_err().to_string();
        assert!(error("id,a,b\n1,,\n\n2,1,5,\n").starts_with("line 4 has 4 cells"));
        assert!(error("id,a\n1,\"good \"\"work\n2,3\n").starts_with("line 2 opens a quotation"));
    }

    #[test]
    fn a_formula_is_written_as_text_and_read_back() {
        let cells = ["=1+1", "@a", "-2.5", "-"].map(String::from).to_vec();
        let written = sheet(&[["id", "a", "b", "c"].map(String::from).to_vec(), cells.clone()]);
        let written = String::from_utf8(written.unwrap()).unwrap();
        assert!(written.ends_with("'=1+1,'@a,-2.5,-\r\n"));
        assert_eq!(parse(&written).unwrap().rows[0].cells, cells);
    }
}
