//! What people type into spreadsheets: tables, names and dates.

pub mod dates;
pub mod names;
pub mod table;
mod workbook;
