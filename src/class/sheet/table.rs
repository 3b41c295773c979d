//! Tables as spreadsheets save them, and cells that a spreadsheet will not run.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use super::workbook;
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
    /// Its place in the table's `records`.
    record: usize,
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

#[derive(Clone, Debug)]
pub struct Table {
    pub header: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    keys: Vec<String>,
    /// Every row as it was saved, titles included, so that an edit changes nothing else.
    records: Vec<Vec<String>>,
    header_record: usize,
    separator: u8,
    /// `None` for a workbook, which labcheck never writes.
    encoding: Option<&'static Encoding>,
}

/// Rows of cells, each with its line.
type Grid = Vec<(u64, Vec<String>)>;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_MB * MB + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_MB * MB, "it is larger than {MOST_MB} MB");
    Ok(bytes)
}

impl Table {
    /// An empty table, to be saved as CSV.
    pub fn new(titles: &[impl AsRef<str>]) -> Self {
        let titles = titles.iter().map(|title| title.as_ref().to_owned()).collect();
        let table = Self::of_grid(vec![(1, titles)], &|_| true).expect("it has a header");
        Self { encoding: Some(UTF_8), ..table }
    }

    /// Finds the separator and the header: the first row whose `key`s `is_header` accepts.
    pub fn parse(bytes: &[u8], is_header: impl Fn(&[String]) -> bool) -> Result<Option<Self>> {
        if workbook::is_one(bytes) {
            let sheets = workbook::sheets(bytes)?.into_iter();
            let mut tables =
                sheets.filter_map(|(name, grid)| Some((name, Self::of_grid(grid, &is_header)?)));
            return match (tables.next(), tables.next()) {
                (Some((first, _)), Some((second, _))) => {
                    bail!("its sheets `{first}` and `{second}` both have these columns; keep one")
                }
                (only, _) => Ok(only.map(|(_, table)| table)),
            };
        }
        let (text, encoding) = text::decode_with_encoding(bytes);
        ensure!(!text.trim().is_empty(), "it is empty");
        let mut best: Option<(Self, Option<u64>)> = None;
        for separator in *b",;\t|" {
            if best.is_some() && !text.contains(char::from(separator)) {
                continue;
            }
            let (tidy, open_quote) = tidy_quotes(&text, separator.into());
            let widest = best.as_ref().map_or(0, |(table, _)| table.header.len());
            let found = Self::of_grid(split(&tidy, separator)?, &is_header);
            if let Some(table) = found.filter(|table| table.header.len() > widest) {
                best = Some((Self { separator, encoding: Some(encoding), ..table }, open_quote));
            }
        }
        let Some((table, open_quote)) = best else { return Ok(None) };
        if let Some(line) = open_quote {
            bail!("line {line} opens a quotation mark that is never closed");
        }
        let Self { header, rows, .. } = &table;
        let all_alike = rows.len() > 1 && rows.iter().all(|r| r.cells.len() == rows[0].cells.len());
        for row in rows.iter().filter(|row| row.cells.len() > header.len()) {
            ensure!(
                all_alike && row.cells[header.len()..].iter().all(String::is_empty),
                "line {} has {} cells and the header has {}; put quotation marks around a cell \
                 that holds `{}`",
                row.line,
                row.cells.len(),
                header.len(),
                char::from(table.separator)
            );
        }
        Ok(Some(table))
    }

    fn of_grid(grid: Grid, is_header: &dyn Fn(&[String]) -> bool) -> Option<Self> {
        let mut rows = grid.iter().enumerate().filter_map(|(record, (line, saved))| {
            let cells: Vec<_> = saved.iter().map(|cell| clean(cell)).collect();
            let has_text = cells.iter().any(|cell| !cell.is_empty());
            (has_text && !cells[0].starts_with("```")).then_some(Row { line: *line, cells, record })
        });
        let keys_of = |row: &Row| row.cells.iter().map(|cell| key(cell)).collect::<Vec<_>>();
        let header = rows.by_ref().take(MOST_TITLE_ROWS).find(|row| is_header(&keys_of(row)))?;
        Some(Self {
            rows: rows.collect(),
            keys: keys_of(&header),
            header: header.cells,
            header_record: header.record,
            records: grid.into_iter().map(|(_, saved)| saved).collect(),
            separator: b',',
            encoding: None,
        })
    }

    /// The column whose `key` comes first in `keys`.
    pub fn column(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|wanted| self.keys.iter().position(|known| known == wanted))
    }

    /// The column of this title, which is added if there is none.
    pub fn ensure_column(&mut self, title: &str) -> usize {
        self.column(&[&key(title)]).unwrap_or_else(|| {
            self.records[self.header_record].push(title.to_owned());
            self.header.push(title.to_owned());
            self.keys.push(key(title));
            self.header.len() - 1
        })
    }

    pub fn retitle(&mut self, column: usize, title: &str) {
        self.records[self.header_record][column] = title.to_owned();
        (self.header[column], self.keys[column]) = (title.to_owned(), key(title));
    }

    /// Adds a row, from cells named by the `key`s of their columns, and gives its place in `rows`.
    pub fn push(&mut self, cells: &[(&str, &str)]) -> usize {
        let line = self.rows.last().map_or(self.records.len() as u64, |row| row.line) + 1;
        self.rows.push(Row { line, cells: Vec::new(), record: self.records.len() });
        self.records.push(Vec::new());
        let row = self.rows.len() - 1;
        for (column, cell) in cells {
            if let Some(column) = self.column(&[column]) {
                self.set(row, column, cell);
            }
        }
        row
    }

    pub fn set(&mut self, row: usize, column: usize, cell: &str) {
        let Row { cells, record, .. } = &mut self.rows[row];
        for (row, cell) in [(cells, as_read_back(cell)), (&mut self.records[*record], guard(cell))]
        {
            row.resize(row.len().max(column + 1), String::new());
            row[column] = cell;
        }
    }

    /// Reorders whole rows, with whatever else was written in them.
    pub fn sort_by_key<K: Ord>(&mut self, order: impl Fn(&Row) -> K) {
        let places: Vec<_> = self.rows.iter().map(|row| row.record).collect();
        let saved = self.records.clone();
        self.rows.sort_by_cached_key(order);
        for (row, place) in self.rows.iter_mut().zip(places) {
            self.records[place] = saved[std::mem::replace(&mut row.record, place)].clone();
        }
    }

    /// The file again, with its own separator, and in its own encoding where that has the letters.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let encoding = self.encoding.context("labcheck writes no workbook; save it as CSV")?;
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(self.separator).flexible(true).terminator(csv::Terminator::CRLF);
        let mut writer = builder.from_writer(Vec::new());
        for (index, record) in self.records.iter().enumerate() {
            let width = if index < self.header_record { record.len() } else { self.header.len() };
            writer.write_record((0..width).map(|at| record.get(at).map_or("", String::as_str)))?;
        }
        Ok(text::encode(&String::from_utf8(writer.into_inner()?)?, encoding))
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

fn split(text: &str, separator: u8) -> Result<Grid> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let rows = reader.records().map(|record| {
        let record = record.context("it is not a table")?;
        // A record's position is before any blank lines that lead to it.
        let line = record.position().map_or(0, |start| {
            let rest = text.as_bytes().iter().skip(start.byte() as usize);
            start.line() + rest.take_while(|byte| **byte == b'\n').count() as u64
        });
        Ok((line, record.iter().map(str::to_owned).collect()))
    });
    rows.collect()
}

/// What a cell holds once `cell` has been written to it.
pub fn as_read_back(cell: &str) -> String {
    clean(&guard(cell))
}

/// A cell that would run as a formula gets a `'` before it.
fn guard(cell: &str) -> String {
    format!("{}{}", if is_formula(cell) { "'" } else { "" }, text::visible(cell))
}

fn clean(cell: &str) -> String {
    if cell.is_empty() {
        return String::new();
    }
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

/// Writes rows with Windows line ends.
pub fn write(rows: &[Vec<String>], separator: u8, quoting: csv::QuoteStyle) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(separator).quote_style(quoting).terminator(csv::Terminator::CRLF);
    let mut writer = builder.from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| guard(cell)))?;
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
    fn an_edit_keeps_the_files_own_form() {
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        for (saved, edited) in [
            (
                utf16("\u{feff}Name\tID\r\nZoë\t1"),
                utf16("\u{feff}Name\tID\tnote\r\nZoë\t1\t'=x\r\nInés\t2\t\r\n"),
            ),
            (
                b"Week 3\nName;ID\nZo\xeb;=0+1\n".to_vec(),
                b"Week 3\r\nName;ID;note\r\nZo\xeb;=0+1;'=x\r\nIn\xe9s;2;\r\n".to_vec(),
            ),
        ] {
            let mut table = Table::parse(&saved, |keys| keys.len() > 1).unwrap().unwrap();
            table.push(&[("id", "2"), ("name", "Inés")]);
            let note = table.ensure_column("note");
            table.set(0, note, "=x");
            assert_eq!(table.bytes().unwrap(), edited);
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
