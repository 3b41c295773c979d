//! An `.xlsx` workbook's cells, as the text that they show.

use std::io::Cursor;

use anyhow::{Context, Result};
use calamine::{Data, Reader, Xlsx};

/// Rows that hold something, each with its number.
type Rows = Vec<(u64, Vec<String>)>;

/// A zip, or the container of older Office files.
pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Each sheet, by its name.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Rows)>> {
    let read = || -> Result<_> {
        let mut workbook = Xlsx::new(Cursor::new(bytes))?;
        let names = workbook.sheet_names().into_iter();
        names.map(|name| rows(&mut workbook, &name).map(|rows| (name, rows))).collect()
    };
    read().ok().context("it is no whole .xlsx workbook; save it as .xlsx, or as CSV UTF-8")
}

fn rows(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Rows> {
    let values = workbook.worksheet_range(sheet)?;
    let (styles, formulas) = (workbook.worksheet_style(sheet)?, workbook.worksheet_formula(sheet)?);
    let ends = || values.end().into_iter().chain(formulas.end());
    let (height, width) = ends().fold((0, 0), |(h, w), (y, x)| (h.max(y + 1), w.max(x + 1)));
    let cell = |y: u32, x: u32| {
        let format = styles.get((y, x)).and_then(|style| style.number_format.as_ref());
        let is_percent = format.is_some_and(|format| format.format_code.contains('%'));
        match (values.get_value((y, x)).unwrap_or(&Data::Empty), formulas.get_value((y, x))) {
            // A formula that was never worked out is no blank.
            (Data::Empty, Some(formula)) if !formula.is_empty() => format!("={formula}"),
            (value, _) => shown(value, is_percent),
        }
    };
    let row = |y| (u64::from(y) + 1, (0..width).map(|x| cell(y, x)).collect::<Vec<_>>());
    Ok((0..height).map(row).filter(|(_, cells)| cells.iter().any(|c| !c.is_empty())).collect())
}

fn shown(value: &Data, is_percent: bool) -> String {
    match value {
        // A typed 75% is stored as 0.75, which would read as points.
        Data::Float(share) if is_percent => format!("{}%", (share * 1e6).round() / 1e4),
        Data::Int(share) if is_percent => format!("{share}00%"),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour}:{minute:02}")
            }
        },
        other => other.to_string(),
    }
}
