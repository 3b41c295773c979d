use super::*;
use crate::testing::{for_all, noise};

const ROWS: i64 = 1200;

fn printed(row: impl Fn(i64, i64, i64) -> String) -> String {
    (0..ROWS).map(|key| row(key, key % 3, key % 2) + "\n").collect()
}

fn apart(key: i64, between: &str) -> String {
    format!("{key:04}").chars().map(String::from).collect::<Vec<_>>().join(between)
}

#[track_caller]
fn read_whole(text: &str) -> Table {
    let mut tables = find(text, 4);
    assert_eq!(tables.len(), 1, "{}", &text[..80]);
    let table = tables.remove(0);
    assert!(table.keys.iter().copied().eq(0..ROWS), "{}", &text[..80]);
    let expected: [Vec<i64>; 2] = [3, 2].map(|by| (0..ROWS).map(|key| key % by).collect());
    assert!(table.columns == expected, "{}", &text[..80]);
    table
}

#[test]
fn separators_row_numbers_and_spaced_keys_do_not_matter() {
    let layouts: [fn(i64, i64, i64) -> String; 8] = [
        |key, a, b| format!("{key:04}\t{a}\t{b}\n"),
        |key, a, b| format!("{key},0120,{key:04},{a},{b}"),
        |key, a, b| format!("{:05} | {key:04} | {a} | {b} |\n-----+---", key + 1),
        |key, a, b| format!("#{} [{}] {a} + {b}", key + 1, apart(key, "][")),
        |key, a, b| format!("0 1 2 0   {}  X O - -  {a} {b}", apart(key, " ")),
        |key, a, b| format!("{}-{a}-{b}", apart(key, "-")),
        |key, a, b| format!("Key: {key:04} for 0120 gives a={a}, b={b}"),
        |key, a, b| match key {
            0..1000 => format!("{key} {key:04} {a} {b}"),
            _ => format!("1,{:03} {key:04} {a} {b}", key - 1000),
        },
    ];
    for layout in layouts {
        assert_eq!(read_whole(&printed(layout)).misshapen, None);
    }
}

#[test]
fn a_repeated_value_is_set_apart_from_the_columns() {
    for constant in ["0120", "[0 1 2 0]"] {
        let table = read_whole(&printed(|key, a, b| format!("{constant} {key:04} {a} {b}")));
        assert_eq!(table.constants, ["0120"]);
    }
}

#[test]
fn a_flood_of_numbers_after_a_table_does_not_hide_it() {
    let rows = (0..10_000).map(|key| format!("0120 {key:04} {} {}\n", key % 3, key % 2));
    for zeros in ["0 0", "0 0 0"] {
        let flood = (0..50_000).map(|less| format!("{} {zeros}\n", u32::MAX - less));
        let text: String = rows.clone().chain(["Totals\n".into()]).chain(flood).collect();
        let tables = find(&text, 4);
        assert!(tables.len() == 1 && tables[0].keys.iter().copied().eq(0..10_000), "{zeros}");
    }
}

#[test]
fn headings_remarks_and_totals_are_no_rows() {
    let rows = printed(|key, a, b| match key {
        500 => format!("Page 2: rows 500 to 999\n{key} {a} {b}"),
        700 => format!("{key} {a} {b}\nFound 0700 after 701 tries of 9"),
        _ => format!("{key} {a} {b}"),
    });
    let text = format!("Version 1.0.2\n{rows}0 400 600\n1 400 600\n2 400 0\n");
    let table = read_whole(&text);
    assert_eq!(table.misshapen, Some(0));
    assert_eq!(&text[table.places[1].clone()], "1 1 1");
    read_whole(&printed(|key, a, b| match key {
        120 => format!("{key:04} {a} {b} <-- found on try 121"),
        _ => format!("{key:04} {a} {b}"),
    }));
}

#[test]
fn rows_that_break_the_count_are_kept() {
    let rows = printed(|key, a, b| format!("{:04} {a} {b}", if key == 9 { 77 } else { key }));
    let table = &find(&format!("{rows}0000 0 0\n"), 4)[0];
    assert_eq!((table.keys.len(), table.keys[9], table.keys[1200]), (1201, 77, 0));
}

#[test]
fn a_total_that_happens_to_follow_the_last_key_is_no_row() {
    let rows: String = (0..100).map(|key| format!("7 {key:02} 1 0\n")).collect();
    assert_eq!(find(&format!("{rows}Totals\n0 100 81 100\n"), 2)[0].keys.len(), 100);
    assert_eq!(find(&format!("{rows}7 100 1 0\n"), 2)[0].keys.len(), 101);
}

#[test]
fn a_running_total_is_not_taken_for_the_key() {
    let table = &find(&printed(|key, a, _| format!("{key:04} {} -{a}", key * 2)), 4)[0];
    assert_eq!((table.keys[5], table.columns[0][5], table.columns[1][5]), (5, 10, -2));
}

#[test]
fn two_tables_are_told_apart() {
    let table = |constant| printed(|key, a, b| format!("{constant} {key:04} {a} {b}"));
    let tables = find(&format!("{}Again\n{}", table("1111"), table("2222")), 4);
    let found: Vec<_> = tables.iter().map(|it| (it.keys.len(), &*it.constants[0])).collect();
    assert_eq!(found, [(1200, "1111"), (1200, "2222")]);
}

#[test]
fn a_short_key_does_not_begin_another_table() {
    let rows = printed(|key, a, b| match key {
        500 => format!("Odd\n000: {a} {b}"),
        _ => format!("{key:04} {a} {b}"),
    });
    let tables = find(&rows, 4);
    assert_eq!((tables.len(), tables[0].misshapen), (1, Some(500)));
}

#[test]
fn a_menu_or_a_summary_is_no_table() {
    assert!(find("1. Play 10 rounds\n2. Test 10000\n0 6561 3089\n1 2916 4404\n", 4).is_empty());
    assert!(find(&"Choose 1 or 2\n".repeat(50), 4).is_empty());
}

#[test]
fn any_bytes_give_whole_columns() {
    let rows = "((( -?[0-9]){3}|[0-9]{1,22} [0-9] [0-9]é?)\n){0,60}";
    for_all(256, (noise(), rows, noise(), 1..5_usize), |(before, rows, after, digits)| {
        let counted: String = (0..10).map(|key| format!("{key} 1 {after}\n")).collect();
        let text = [before, counted, rows].concat();
        for table in find(&text, digits) {
            assert!(table.columns.iter().all(|column| column.len() == table.keys.len()));
            assert!(table.places.iter().all(|place| text.get(place.clone()).is_some()));
        }
    });
}
