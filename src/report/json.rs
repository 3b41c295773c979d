//! JSON that is safe to print.

use anyhow::Result;
use serde::Serialize;

pub fn document(value: &impl Serialize) -> Result<String> {
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        // JSON allows these bare, but a terminal may obey them.
        match c {
            '\u{7f}'..='\u{9f}' => json.push_str(&format!("\\u{:04x}", c as u32)),
            _ => json.push(c),
        }
    }
    Ok(json + "\n")
}
