use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::files;
use crate::run::{Ending, Transcript, Turn};
use crate::testing::{for_all, noise, noise_of};

const BASE: &str = r#"version = 1
id = "base"
title = "Base"
script = "rules.lua"
[settings]
names = { first = "a", second = "b" }
[[requirement]]
id = "builds"
rule = "It compiles."
points = 1
check = "builds"
[[case]]
name = "one"
input = ["1"]
[[case]]
name = "two"
hidden = true
"#;

fn load(root: &Path, name: &str, manifest: &str) -> Result<Assignment> {
    files::write(&root.join(name).join(MANIFEST), manifest)?;
    files::write(&root.join(name).join("rules.lua"), format!("-- {name}"))?;
    Assignment::load(root.join(name).to_str().unwrap())
}

fn said(text: &str) -> Transcript {
    let turns = vec![Turn { output: text.to_owned(), ..Turn::default() }];
    Transcript {
        turns,
        ending: Ending::Exited,
        files: BTreeMap::new(),
        exit_code: 0,
        refusal: None,
    }
}

fn with_snapshots(assignment: &Assignment) -> Assignment {
    let snapshot = |case: &Case| (case.name.clone(), Snapshot::new(case, said("Hi\n"), None));
    assignment.with_snapshots(assignment.manifest.cases.iter().map(snapshot).collect()).unwrap()
}

#[test]
fn extends_merges_by_id_name_and_key() {
    let root = tempfile::tempdir().unwrap();
    load(root.path(), "base", BASE).unwrap();
    files::write(&root.path().join("base/shared.lua"), "").unwrap();
    let child = "version = 1\nextends = '../base'\nid = 'child'\ndrop_cases = ['one']\n\
                 settings.names.second = 'c'\n[[requirement]]\nid = 'builds'\npoints = 5\n\
                 [[case]]\nname = 'three'";
    let Assignment { manifest, scripts, .. } = load(root.path(), "child", child).unwrap();
    assert_eq!((&*manifest.id, &*manifest.title), ("child", "Base"));
    assert_eq!(
        (manifest.requirements[0].points, &*manifest.requirements[0].rule),
        (5.0, "It compiles.")
    );
    assert_eq!(manifest.cases.iter().map(|case| &case.name).collect::<Vec<_>>(), ["two", "three"]);
    assert_eq!(manifest.settings["names"], serde_json::json!({"first": "a", "second": "c"}));
    assert_eq!((scripts.len(), &*scripts["rules.lua"].text), (2, "-- child"));
}

#[test]
fn mistakes_are_shown_at_their_line_in_their_own_file() {
    let root = tempfile::tempdir().unwrap();
    for (right, wrong, line, advice) in [
        ("points = 1", "point = 1", 10, "did you mean `points`?"),
        ("points = 1", "points = -1", 10, "give 0 to"),
        ("points = 1", "points = ", 10, "quoted"),
        ("check = \"builds\"", "check = 'build'", 11, "did you mean `builds`?"),
        ("check = \"builds\"", "check = 'words'\ncases = ['onee']", 12, "did you mean `one`?"),
        (
            "check = \"builds\"",
            "check = 'source'\nquery.python = '(for_statment)'",
            12,
            "`for_statement`?",
        ),
        ("[\"1\"]", "[1]", 14, "put it in quotes"),
        ("input = [\"1\"]", "draws = ['6/6']", 14, "write K/N"),
        ("input = [\"1\"]", "output_files = ['../x']", 14, "outside the program's folder"),
        ("\"two\"", "'ONE'", 16, "used twice"),
        ("\"two\"", "'../two'", 16, "use letters"),
        ("\"rules.lua\"", "'rule.lua'", 4, "did you mean `rules.lua`?"),
        ("version = 1", "version = 3\nfuture = 1", 1, "newer labcheck"),
        ("id = \"base\"", "extends = '.'", 2, "cannot extend itself"),
    ] {
        files::write(&root.path().join("base").join(MANIFEST), BASE.replace(right, wrong)).unwrap();
        let child = "version = 1\nextends = '../base'\n".to_owned();
        let error = format!("{:#}", load(root.path(), "child", &child).unwrap_err());
        assert!(
            error.contains(&format!("{MANIFEST}:{line}:")) && error.contains(advice),
            "{error}"
        );
        assert!(error.contains("base/"), "{error}");
    }
}

#[test]
fn a_changed_case_or_reference_makes_the_snapshots_stale() {
    let root = tempfile::tempdir().unwrap();
    let manifest = BASE.replace("[settings]", "reference.source = 'a.py'\n[settings]");
    let solution = |text: &str| files::write(&root.path().join("lab/a.py"), text).unwrap();
    let staleness =
        |manifest: &str| load(root.path(), "lab", manifest).unwrap().staleness().unwrap();
    solution("print(1)\n");
    assert!(staleness(&manifest).unwrap().contains("missing"));
    for (name, text) in
        with_snapshots(&load(root.path(), "lab", &manifest).unwrap()).snapshot_files()
    {
        files::write(&root.path().join("lab").join(name), text.replace('\n', "\r\n")).unwrap();
    }
    assert_eq!(staleness(&manifest.replace("points = 1", "points = 2")), None);
    assert_eq!(
        staleness(&manifest.replace("[\"1\"]", "['2']")).unwrap(),
        "the case `one` has changed"
    );
    solution("print(2)\n");
    assert_eq!(staleness(&manifest).unwrap(), "the reference has changed");
}

#[test]
fn standalone_files_load_as_the_same_assignment() {
    let root = tempfile::tempdir().unwrap();
    let whole = with_snapshots(&load(root.path(), "base", BASE).unwrap());
    let shown = whole.clone().without_hidden_cases();
    assert_ne!(whole.fingerprint(), shown.fingerprint());
    for original in Assignment::builtins().unwrap().into_iter().chain([shown]) {
        let copy = root.path().join(format!("{}-copy", original.manifest.id));
        for (name, bytes) in original.standalone_files().unwrap() {
            files::write(&copy.join(name), bytes).unwrap();
        }
        assert_eq!(
            Assignment::load(copy.to_str().unwrap()).unwrap().fingerprint(),
            original.fingerprint()
        );
    }
    assert!(!root.path().join("base-copy/snapshots/two.txt").exists());
}

#[test]
fn an_editable_manifest_says_the_same_and_keeps_comments() {
    let root = tempfile::tempdir().unwrap();
    load(
        root.path(),
        "base",
        &BASE.replace("[[case]]\nname = \"two", "# Kept.\n[[case]]\nname = \"two"),
    )
    .unwrap();
    let child = "version = 1\nextends = '../base'\n# Also kept.\nsettings.'a b' = [{ c = 1 }]";
    let child = load(root.path(), "child", child).unwrap();
    let text = child.editable_manifest(String::new()).unwrap();
    assert!(
        text.contains("# Kept.\n[[case]]\nname = \"two") && text.contains("# Also kept.\n"),
        "{text}"
    );
    for original in Assignment::builtins().unwrap().into_iter().chain([child]) {
        let text = original.editable_manifest("id = 'copy'".to_owned()).unwrap();
        let expected = Manifest { id: "copy".to_owned(), ..original.manifest };
        assert_eq!(
            serde_json::json!(toml::from_str::<Manifest>(&text).unwrap()),
            serde_json::json!(expected)
        );
    }
}

#[test]
fn any_transcript_survives_being_a_snapshot() {
    let turn = (noise(), noise(), any::<bool>(), 0..3u32);
    let parts =
        (prop::collection::vec(turn, 1..4), prop::collection::btree_map(noise(), noise(), 0..3));
    for_all(300, parts, |(turns, files)| {
        let turn = |(output, typed, keys, seeds): (String, String, bool, u32)| {
            let draws = vec!["1/3".parse().unwrap(); seeds as usize];
            Turn { output, typed: Some(typed), keys, draws, seeds, calls: Vec::new() }
        };
        let mut turns: Vec<_> = turns.into_iter().map(turn).collect();
        let case =
            Case { args: vec![turns.last_mut().unwrap().typed.take().unwrap()], ..Case::default() };
        let snapshot = Snapshot::new(
            &case,
            Transcript { turns, ending: Ending::Exited, files, exit_code: 0, refusal: None },
            Some(0),
        );
        let saved = crate::text::decode(snapshot.render(&case).as_bytes());
        assert_eq!(Snapshot::parse(&saved), Ok(snapshot));
    });
}

#[test]
fn a_newer_or_cut_snapshot_is_refused() {
    let text = Snapshot::new(&Case::default(), said("Hi\n"), None).render(&Case::default());
    assert_eq!(Snapshot::parse(&text.replace("snapshot 1", "snapshot 2")), Err(Unreadable::Newer));
    assert_eq!(Snapshot::parse(&text.replace("⟦end⟧", "")), Err(Unreadable::Damaged));
}

#[test]
fn arbitrary_bytes_in_a_folder_never_panic() {
    let pieces = [
        "\n",
        "é",
        " = ",
        "[",
        "]",
        "'",
        "1",
        "[[case]]\n",
        "[[requirement]]\n",
        "name = 'one'\n",
        "id = 1\n",
        "case = 1\n",
        "drop_cases = ['*']\n",
        "drop_cases = 1\n",
        "turn 0 draws: ",
        "turn 1 seeds: 1\n",
    ];
    let root = tempfile::tempdir().unwrap();
    load(root.path(), "base", BASE).unwrap();
    for_all(400, (noise_of(&pieces), noise(), 0..30usize), |(text, screen, kept)| {
        let text: String = text.chars().take(kept * kept).collect();
        let snapshot = format!("labcheck snapshot 1\ncase: 1{text}\n⟦screen⟧\n{screen}\n⟦end⟧");
        assert_ne!(Snapshot::parse(&snapshot), Err(Unreadable::Newer));
        if let Err(error) =
            load(root.path(), "child", &format!("version = 1\nextends = '../base'\n{text}"))
        {
            assert!(error.to_string().contains(MANIFEST), "{error}");
        }
    });
}

/// Editors read the published schema, and the manifest's types are where it comes from.
#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/assignment.schema.json");
    let schema = schema();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        files::write(&path, &schema).unwrap();
    }
    let published = crate::text::decode(&std::fs::read(path).unwrap());
    assert!(published == schema, "run `UPDATE_SCHEMA=1 cargo test --lib schema`");
}
