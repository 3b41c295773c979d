//! No mark is passed over or misread, wherever and however it was saved.

use super::*;

const FULL: &[&str] = &["--manual", "full"];

/// A workbook of one sheet. A cell is its XML after `<c`; style 1 is a percent, and 2 a date.
fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let cell = |cell: &&str| match cell.contains('>') {
        true => format!("<c{cell}</c>"),
        false => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let rows =
        rows.iter().map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>()));
    let relation = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zip(&[
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Lab" r:id="r1"/></sheets></workbook>"#.into()),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into()),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{}</sheetData></worksheet>", rows.collect::<String>())),
    ])
}

#[test]
fn marks_and_rosters_are_read_from_workbooks() {
    let course = Course::usual();
    let long_id = "><v>202612345678</v>";
    let people: [&[&str]; 4] = [
        &["id", "name"],
        &[long_id, "Ada Quill"],
        &["bram", "Bram Vale"],
        &["tove", "Tove O'Marsh"],
    ];
    course.write("roster.xlsx", workbook(&people));
    let marks = |bram: &str| {
        let header = ["id", "style", "extension"];
        workbook(&[
            &header,
            &[long_id, r#" s="1"><v>0.75</v>"#],
            &["bram", bram],
            &["tove", "2", r#" s="2"><v>46301</v>"#],
        ])
    };
    course.write("out/marks.xlsx", marks("><f>1/2</f><v>0.5</v>"));
    let summary = course.grade(&["--roster", "roster.xlsx", "--due", DUE]);
    assert_eq!(course.standings(), "202612345678 9.5, bram 2.5, tove 10, 42 unmatched");
    assert_says(summary, &["marks from marks.csv, marks.xlsx"]);
    for (cell, cause) in
        [(r#" t="e"><v>#N/A</v>"#, "a formula's error"), ("><f>B2</f>", "`=B2` under style")]
    {
        course.write("out/marks.xlsx", marks(cell));
        assert_refused(course.grading(&[]), cause);
    }
}

#[test]
fn a_backup_is_not_read() {
    let course = Course::new(&Course::usual_entries()[..1]);
    course.write("out/marks.csv", "id,style,comment\nada,0,Copied?\n");
    course.grade_with_roster(FULL);
    fs::copy(course.path("out/marks.csv"), course.path("out/marks - Copy.csv")).unwrap();
    course.write("out/marks.csv", "id,style,comment\nada,,\n");
    assert_says(
        course.grade(&[]),
        &["marks from marks.csv\n", "is a backup of marks.csv", "upload"],
    );
    assert_says(course.read("out/import.csv"), &["#ada,25,"]);
    assert!(!course.read("out/feedback/ada.html").contains("Copied"));

    // Once the original is gone, it may be the marks themselves.
    fs::remove_file(course.path("out/marks.csv")).unwrap();
    for _ in 0..2 {
        assert_says(course.grade(&[]), &["marks - Copy.csv seems to hold marks"]);
    }
}

#[test]
fn the_export_waits_for_a_mark_that_is_not_read() {
    let course = Course::new(&Course::usual_entries()[..2]);
    assert_says(course.grade_with_roster(FULL), &["upload"]);
    for (file, saved, cause) in [
        ("Copy of marks.csv", "id,style\nada,1\n", "Copy of marks.csv seems to hold marks"),
        ("TA marks.csv", "id,comment\nada,Good\n", "TA marks.csv seems to hold marks"),
        ("section 2.csv", "name;style\nAda Quill;0\n", "section 2.csv seems to hold marks"),
        ("marks.ods", "PK\x03\x04", "marks.ods seems to hold marks"),
        ("marks.csv", "id,stlye\nada,1\n", "Did you mean `style`?"),
        ("marks.csv", "id,style\nadaa,1\n", "Line 2 of marks.csv (adaa) is not about one student"),
    ] {
        course.write(&format!("out/{file}"), saved);
        let summary = course.grade(&[]);
        assert_says(&summary, &["Nothing is exported yet", cause]);
        assert!(!summary.contains("upload"), "{summary}");
        assert_eq!(course.read("out/import.csv").lines().count(), 1);
        assert_eq!(course.feedback_names(), [""; 0]);
        fs::remove_file(course.path("out").join(file)).unwrap();
    }
    fs::copy(course.path("out/grades.csv"), course.path("out/grades (1).csv")).unwrap();
    course.write("out/roster.csv", ROSTER);
    assert_says(course.grade(&[]), &["upload"]);
}

#[test]
fn a_link_to_the_marks_stays_a_link() {
    let course = Course::new(&Course::usual_entries()[..1]);
    course.grade(&[]);
    course.write("drive/marks.csv", "id,style\n40,1\n");
    fs::remove_file(course.path("out/marks.csv")).unwrap();
    std::os::unix::fs::symlink("../drive/marks.csv", course.path("out/marks.csv")).unwrap();
    course.download(&Course::usual_entries()[..2]);
    course.grade(&[]);
    assert!(course.path("out/marks.csv").is_symlink());
    assert_eq!(course.read("drive/marks.csv"), "id,style\n40,1\n41,\n");
}
