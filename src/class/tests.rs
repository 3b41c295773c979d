//! Matching and marks, without running a program.

use proptest::prelude::*;

use super::deadline::Extension;
use super::download::{Lms, Sender};
use super::marks::{Marks, Reader};
use super::matches::{self, Matches};
use super::results::{Class, Item, Member, Rubric};
use super::roster::Roster;
use super::{dates, seating};

const ROSTER: &str = "OrgDefinedId,Username,Last Name,First Name\n\
    #2401,#aq1,Quill,Ada\n#2402,#aq2,Quill,Ada\n#2403,#li,Vale,Bram\n#2404,#mli,Li,Mei\n";

fn senders(all: &[(&str, &str)]) -> Vec<Sender> {
    let sender = |(id, name): &(&str, &str)| Sender {
        id: (*id).into(),
        name: (*name).into(),
        attempts: Vec::new(),
    };
    all.iter().map(sender).collect()
}

/// For each sender, the ids that their work counts for, or `?`.
fn matched(roster: &str, lms: Lms, sent: &[(&str, &str)], answers: &str) -> Vec<String> {
    let (roster, senders) = (Roster::parse(roster.as_bytes()).unwrap(), senders(sent));
    let answers = format!("sender,student\n{answers}");
    let told: Matches = matches::interpret(answers.as_bytes(), &senders, &roster).unwrap();
    let (sure, _) = seating::settle(&senders, lms, &roster, &told);
    let ids = |index| match sure.get(&index) {
        Some(people) => people.iter().map(|p| &*roster.people[*p].id).collect::<Vec<_>>().join(" "),
        None => "?".into(),
    };
    (0..senders.len()).map(ids).collect()
}

#[test]
fn a_name_is_matched_only_when_it_is_certain() {
    for (name, expected) in [
        ("Bram Vale", "li"),
        ("VALE, bram", "li"),
        // `li` is also Bram's username.
        ("Mei Li", "mli"),
        ("Xu Li", "?"),
        ("Ada Quill", "?"),
        ("aq2 Ada Quill", "aq2"),
        ("Quill Ada 2401", "aq1"),
        ("2403 Abe Vale", "li"),
        ("2403 Mei Li", "?"),
        ("Bram Vail", "?"),
    ] {
        assert_eq!(matched(ROSTER, Lms::Brightspace, &[("7", name)], ""), [expected], "{name}");
    }
}

#[test]
fn two_senders_never_share_a_student_unless_told_to() {
    let twins = [("7", "Bram Vale"), ("8", "Bram Vale")];
    assert_eq!(matched(ROSTER, Lms::Brightspace, &twins, ""), ["?", "?"]);
    assert_eq!(matched(ROSTER, Lms::Brightspace, &twins, "7,li"), ["li", "?"]);
    assert_eq!(matched(ROSTER, Lms::Brightspace, &twins, "7,None"), ["", "li"]);
    assert_eq!(
        matched(ROSTER, Lms::Brightspace, &twins, "7,aq1 2402\n8,Mei Li"),
        ["aq1 aq2", "mli"]
    );
}

#[test]
fn a_moodle_teams_number_is_not_a_participants() {
    let roster = "Identifier,Full name,Grade\nParticipant 7,Ada Quill,\nParticipant 8,Ada Quill,\n\
                  Participant 9,Mei Li,\n";
    let sent = [("8", "Ada Quill"), ("9", "Team Oak"), ("7", "Participant")];
    assert_eq!(matched(roster, Lms::Moodle, &sent, ""), ["8", "?", "7"]);
}

fn marks(files: &[(&str, &[u8])]) -> anyhow::Result<Marks> {
    let item =
        |id: &str| Item { id: id.into(), rule: String::new(), max_points: 2.0, manual: true };
    let member =
        |id: &str, name: &str| Member { id: id.into(), name: name.into(), ..Member::default() };
    let class = Class {
        assignment: "sums".into(),
        title: "Sums".into(),
        rubric: Rubric {
            fingerprint: String::new(),
            requirements: vec![item("style"), item("name")],
        },
        lms: Lms::Plain,
        sandbox: Default::default(),
        members: vec![member("007", "Ada Quill"), member("Łuk", "Łuk Vale")],
        notices: Vec::new(),
    };
    let mut reader = Reader::new(&class, None);
    files.iter().try_for_each(|(name, bytes)| reader.add(name, bytes))?;
    reader.finish()
}

#[test]
fn a_mark_reads_the_same_however_it_was_saved() {
    for saved in [
        &b"id,name,style\n007,Ada Quill,1.5\n"[..],
        b"Marks, week 3\r\n;;\r\nID;Name;STYLE\r\n7;Quill, Ada;1,5\r\n;;\r\nTotal;;1,5\r\n",
        b"style\tid\n75%\t7.0",
        b"name,Style points\nada quill,1.5/2\n",
        b"id,style,name points\n'007,1.5 pts,-\n",
    ] {
        let Marks { students, notices } = marks(&[("marks.csv", saved)]).unwrap();
        assert_eq!(students[0].points, [("style".into(), (1.5, "marks.csv".into()))].into());
        assert_eq!(notices, [""; 0]);
    }
    let windows = marks(&[("marks.csv", b"id,name,name points\n?uk,?uk Vale,pass\n")]).unwrap();
    assert_eq!(windows.students[1].points["name"].0, 2.0);
}

#[test]
fn a_mark_that_cannot_be_used_is_named() {
    for (saved, cause) in [
        ("id,style\n7,20\n", "line 2: `20` under style is not points from 0 to 2"),
        ("id,style\n\n7,good\n", "line 3: `good` under style"),
        ("id,name,style\n7,Łuk Vale,1\n", "was one column sorted without the others?"),
        ("id,style,Style\n7,1,2\n", "two columns named `Style`"),
        ("id,extension\n7,soon\n", "an extension is a date, a number of days, or `yes`"),
        ("who,style\n7,1\n", "no row names its columns"),
        ("id,stlye\n7,1\n", "Did you mean `style`?"),
        ("id,style\n8,1\n", "Line 2 of marks.csv (8) is not about one student"),
    ] {
        let said = match marks(&[("marks.csv", saved.as_bytes())]) {
            Ok(marks) => marks.notices.concat(),
            Err(error) => format!("{error:#}"),
        };
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn only_the_instructor_settles_a_conflict() {
    let mut files =
        vec![("marks-a.csv", &b"id,style\n7,1\n"[..]), ("marks-b.csv", b"id,style\n7,2\n")];
    let open = &marks(&files).unwrap().students[0];
    assert!(open.points.is_empty() && open.disputed.contains("style"));
    assert!(open.conflicts[0].contains("1 in marks-a.csv (line 2), 2 in marks-b.csv (line 2)"));
    files.push(("marks.csv", b"id,style\n7,0\n"));
    let settled = &marks(&files).unwrap().students[0];
    assert_eq!(settled.points["style"].0, 0.0);
    assert!(settled.conflicts[0].ends_with("marks.csv counts."));
}

/// Arbitrary bytes, mixed with the pieces that take a parser past its first check.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let pieces = "id,name,style,extension\n|sender,student\n|Identifier,Full name,Grade\n|Username,\
        a Points Grade <MaxPoints:\n|7|99999|12|,|\n|\"|:|/|-|.| |pm|Oct|+|days|1e9|é|7-8 - |_1_2_|\
        _attempt_|_assignsubmission_file|Name: (|\nFiles:";
    let piece = prop::sample::select(pieces.split('|').map(Vec::from).collect::<Vec<_>>());
    let piece = prop_oneof![4 => piece, 1 => prop::collection::vec(any::<u8>(), 0..6)];
    prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::testing::seeded(1500))]

    #[test]
    fn no_parser_panics_on_noise(bytes in noise()) {
        let text = crate::text::decode(&bytes);
        let _ = Roster::parse(&bytes).map(|roster| roster.grade_column(None, "Sums"));
        let _ = marks(&[("marks.csv", &bytes)]);
        let roster = Roster::parse(b"id,name\n7,Ada\n").unwrap();
        let _ = matches::interpret(&bytes, &senders(&[("7", "Ada")]), &roster);
        let _ = Extension::parse(&text, None);
        let _ = dates::parse(&text, Some(jiff::civil::date(2026, 10, 5)));
        let _ = (text.parse::<super::Shard>(), text.parse::<super::deadline::Penalty>());
        let _ = super::download::Receipt::parse(&text);
        for label in Lms::DETECTED.into_iter().chain([Lms::Plain]).filter_map(|l| l.label(&text)) {
            prop_assert!(text.ends_with(&label.file));
        }
    }
}
