//! Matching and marks, without running a program.

use proptest::prelude::*;

use super::grading::Decisions;
use super::grading::deadline::Extension;
use super::grading::marks::Marks;
use super::grading::policy::Policy;
use super::lms::download::Sender;
use super::lms::roster::Roster;
use super::matching;
use super::matching::matches::{self, Matches};
use super::model::{Amount, Class, Identity, Item, Lms, Rubric};
use super::sheet::dates;
use super::store::sheets::{Kind, Sheets};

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
    let table = Kind::Matches.parse(format!("sender,student,same person\n{answers}").as_bytes());
    let (unaided, _) = matching::settle(&senders, lms, &roster, &Matches::new());
    let Ok(told) = matches::interpret(&table.unwrap(), &senders, &roster, &unaided) else {
        return vec!["refused".into()];
    };
    let (sure, _) = matching::settle(&senders, lms, &roster, &told);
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
fn a_match_never_takes_the_place_of_a_students_own_work() {
    let sent = [("7", "Bram Vale"), ("8", "Xu Li")];
    assert_eq!(matched(ROSTER, Lms::Brightspace, &sent, "8,li"), ["refused"]);
    assert_eq!(matched(ROSTER, Lms::Brightspace, &sent, "8,li,yes"), ["li", "li"]);
    assert_eq!(matched(ROSTER, Lms::Brightspace, &sent, "8,li\n7,none"), ["", "li"]);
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
    let identity =
        |id: &str, name: &str| Identity { id: id.into(), name: name.into(), ..Identity::default() };
    let class = Class {
        assignment: "sums".into(),
        title: "Sums".into(),
        rubric: Rubric {
            fingerprint: String::new(),
            requirements: vec![item("style"), item("name"), item("hold")],
        },
        lms: Lms::Plain,
        sandbox: Default::default(),
        identities: vec![
            identity("007", "Ada Quill"),
            identity("Łuk", "Łuk Vale"),
            identity("202612345678", "Mei Li"),
        ],
        notices: Vec::new(),
    };
    let folder = tempfile::tempdir()?;
    files.iter().try_for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes))?;
    Ok(Decisions::read(&Sheets::read(folder.path())?, &class, &Policy::default())?.marks)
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
        let Marks { students, notices, .. } = marks(&[("marks.csv", saved)]).unwrap();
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
        ("id,style\n7,1.50%\n", "made a percent; write 1.5 or 0.03 (Ada Quill)"),
        ("id,style\n7,#N/A\n", "is a formula's error; mend the formula (Ada Quill)"),
        ("id,name,style\n2.02612E+11,Xu Li,1\n", "`Xu Li` is not one student's name"),
        ("id,final score\n7,95\n", "is not points from 0 to 6"),
        ("id,adjustment\n7,-50\n", "is not up to 6 points or a percent"),
        ("id,deductions\n7,d9\n", "`d9` is no deduction's id"),
        ("id,line comments\n7,Why?\n", "does not start like `12: `"),
        ("id,neatness\n7,1\n", "start its title with `#`"),
        ("id,stlye\n7,1\n", "Did you mean `style`?"),
        ("id,style\n8,1\n", "Line 2 of marks.csv (8) is not about one student"),
    ] {
        let said = match marks(&[("marks.csv", saved.as_bytes())]) {
            Ok(marks) => marks.unread.concat(),
            Err(error) => format!("{error:#}"),
        };
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_rounded_id_is_known_by_its_name() {
    let read = marks(&[("marks.csv", b"id,name,style\n2.02612E+11,Mei Li,1\n")]).unwrap();
    assert_eq!(read.students[2].points["style"].0, 1.0);
}

#[test]
fn the_further_columns_are_read() {
    let saved = "id,hold,labcheck hold,Adjustment,line comments,#tally,section\n\
                 7,1,,-10%,\"3: At 4: 5.\na b.c:12: Why?\",9,2\n8,,left,1,,,\n";
    let read = marks(&[("marks.csv", saved.as_bytes())]).unwrap();
    let ada = &read.students[0];
    assert_eq!((ada.points["hold"].0, ada.is_held), (1.0, false));
    assert_eq!(ada.adjustment, Some(Amount::Percent(-10.0)));
    let comments: Vec<_> = ada.line_comments.iter().map(|c| (&*c.file, c.line, &*c.text)).collect();
    assert_eq!(comments, [("", 3, "At 4: 5."), ("a b.c", 12, "Why?")]);
    assert_eq!(read.unread, [""; 0]);
}

#[test]
fn an_extension_is_read_as_the_day_after_the_deadline() {
    let due = "2026-10-05T23:59[UTC]".parse().unwrap();
    let until = Extension::Until("2026-10-09T23:59[UTC]".parse().unwrap());
    assert_eq!(Extension::parse("10/9/2026", Some(&due)).unwrap(), Some(until));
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
        let table = Kind::Matches.parse(&bytes);
        let _ = table.map(|table| matches::interpret(&table, &senders(&[("7", "Ada")]), &roster, &Matches::new()));
        let _ = Extension::parse(&text, None);
        let _ = dates::parse(&text, Some(jiff::civil::date(2026, 10, 5)));
        let _ = (text.parse::<super::Shard>(), text.parse::<super::model::Amount>());
        let _ = super::lms::download::Receipt::parse(&text);
        for label in Lms::DETECTED.into_iter().chain([Lms::Plain]).filter_map(|l| l.label(&text)) {
            prop_assert!(text.ends_with(&label.file));
        }
    }
}
