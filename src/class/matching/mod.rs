//! Joins the download to the roster. A match is certain, or it is left to the instructor.

mod guess;
pub mod matches;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use jiff::civil::{Date, DateTime};

use self::guess::{Guess, Guesser};
use self::matches::Matches;
use crate::class::lms::download::{Attempt, Download, Sender};
use crate::class::lms::roster::{Person, Roster};
use crate::class::lms::worksheet;
use crate::class::model::{Identity, Lms, Unmatched};
use crate::class::sheet::names::{self, Directory, id_key, name_key};
use crate::class::store::folder::{MATCHES, REPLACEMENTS};
use crate::text;

/// With more senders than this whom nobody fits, no close names are sought: each takes a pass over
/// the roster.
const MOST_STRANGERS: usize = 50;
/// The doubt about a student for whom a Canvas group may have sent work.
pub const IN_SOME_GROUP: &str = "Canvas's download does not say whose group they are in.";

/// One row of the results, and the work that belongs to it.
#[derive(Default)]
pub struct StudentWork {
    pub identity: Identity,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// In the folder of replacements.
    pub replacement: Option<Attempt>,
    /// A deadline that the LMS gave them alone, by its clock.
    pub own_due: Option<DateTime>,
    /// What else the roster says of their work, for the instructor.
    pub attention: Vec<String>,
    /// Why the row is unmatched.
    pub doubt: Option<String>,
    /// The same work counts for others too.
    pub is_shared: bool,
    /// As in an assessment.
    pub senders: Vec<String>,
    pub could_be: Vec<String>,
}

#[derive(Default)]
pub struct Matching {
    pub students: Vec<StudentWork>,
    pub unmatched: Vec<Unmatched>,
    pub notices: Vec<String>,
}

impl StudentWork {
    fn of_sender(Sender { id, name, attempts }: &Sender) -> Self {
        Self { senders: vec![id.clone()], ..Self::new(id, name, attempts) }
    }

    fn new(id: &str, name: &str, attempts: &[Attempt]) -> Self {
        let identity = Identity { id: id.into(), name: name.into(), ..Identity::default() };
        Self { identity, attempts: attempts.to_vec(), ..Self::default() }
    }
}

impl Matching {
    pub fn without_roster(download: &Download) -> Self {
        let students = download.senders.iter().map(StudentWork::of_sender);
        let mut students: Vec<_> = students.collect();
        students.sort_by_cached_key(|student| name_key(&student.identity.name));
        Self { students, ..Self::default() }
    }

    /// `near` is the deadline's day, to read the roster's dates by.
    pub fn new(download: &Download, roster: &Roster, told: &Matches, near: Option<Date>) -> Self {
        let students = roster.people.iter().map(|person| {
            let mut student = StudentWork::new(&person.id, &person.name, &[]);
            student.identity.other_ids = person.ids.clone();
            student
        });
        let mut matching = Self { students: students.collect(), ..Self::default() };
        let (sure, doubtful) = settle(&download.senders, download.lms, roster, told);
        for (sender, people) in &sure {
            let sender = &download.senders[*sender];
            if people.is_empty() {
                let Sender { name, id, .. } = sender;
                matching.notices.push(format!("{name} ({id}) is left out, as {MATCHES} says."));
            }
            for &person in people {
                let listed = worksheet::sent_at(roster, &roster.people[person], near);
                let listed = listed.filter(|_| download.lms == roster.lms);
                let student = &mut matching.students[person];
                student.identity.other_ids.push(sender.id.clone());
                student.senders.push(sender.id.clone());
                student.is_shared |= people.len() > 1;
                let dated = |a: &Attempt| Attempt { time: a.time.or(listed), ..a.clone() };
                student.attempts.extend(sender.attempts.iter().map(dated));
                student.attempts.sort_by_key(|attempt| attempt.time);
            }
        }
        let strangers = doubtful.values().filter(|people| people.is_empty()).count();
        if strangers > 2 && strangers * 2 > download.senders.len() {
            matching.notices.push(format!(
                "The roster looks wrong: {strangers} of the {} senders fit nobody on it. Is it \
                 this class's?",
                download.senders.len()
            ));
        }
        let ids: BTreeSet<_> = roster.people.iter().map(|person| id_key(&person.id)).collect();
        for (sender, people) in doubtful {
            let sender = &download.senders[sender];
            let is_taken = ids.contains(&id_key(&sender.id));
            matching.add_doubtful(sender, &people, roster, is_taken, strangers <= MOST_STRANGERS);
        }
        match (download.lms, roster.lms) {
            (Lms::Moodle, Lms::Moodle) => matching.heed_worksheet(roster, near),
            (Lms::Canvas, Lms::Canvas) => matching.heed_groups(download, roster, &sure, told),
            _ => {}
        }
        matching
    }

    fn heed_worksheet(&mut self, roster: &Roster, near: Option<Date>) {
        let class_due = worksheet::class_due(roster, near);
        if let Some(listed) = class_due.filter(|due| near.is_some_and(|day| day < due.date())) {
            let day = listed.date();
            self.notices.push(format!("Moodle's due date is {day}, but the earlier --due counts."));
        }
        let both = self.students.iter_mut().zip(&roster.people);
        for (student, person) in both.filter(|(student, _)| !student.attempts.is_empty()) {
            match worksheet::own_due(roster, person, class_due, near) {
                Ok(own) => student.own_due = own,
                Err(_) if near.is_none() => {}
                Err(why) => student
                    .attention
                    .push(format!("Their deadline in Moodle is not used: {why:#}.")),
            }
            if worksheet::is_draft(roster, person) {
                student
                    .attention
                    .push("Moodle has it as a draft, which they never submitted.".into());
            }
        }
    }

    /// Canvas files a group's work under the group's name and one member's id.
    fn heed_groups(
        &mut self,
        download: &Download,
        roster: &Roster,
        sure: &Matches,
        told: &Matches,
    ) {
        let groups = sure.iter().filter(|(sender, people)| {
            let is_group = |at: &usize| {
                guess::is_canvas_group(&download.senders[**sender], &roster.people[*at])
            };
            !people.is_empty() && people.iter().all(is_group)
        });
        let groups: Vec<_> = groups.map(|(sender, _)| sender).collect();
        // A few names that differ are students who changed theirs.
        if groups.len() * 2 <= sure.len() || groups.iter().all(|group| told.contains_key(group)) {
            return;
        }
        self.notices.push(format!(
            "This is group work. Canvas passes one member's score to the rest, unless it is set \
             to grade them singly; then list each group's ids in {MATCHES}."
        ));
        for student in self.students.iter_mut().filter(|student| student.attempts.is_empty()) {
            student.doubt.get_or_insert_with(|| IN_SOME_GROUP.into());
        }
    }

    /// `is_taken` says that the sender's id is also one on the roster.
    fn add_doubtful(
        &mut self,
        sender: &Sender,
        people: &BTreeSet<usize>,
        roster: &Roster,
        is_taken: bool,
        seeks_closest: bool,
    ) {
        let mut likely = people.clone();
        if people.is_empty() && seeks_closest {
            let idle =
                || (0..roster.people.len()).filter(|at| self.students[*at].attempts.is_empty());
            let name = |at: usize| roster.people[at].name.as_str();
            let closest = text::closest(&sender.name, idle().map(name));
            likely.extend(idle().find(|at| Some(name(*at)) == closest));
        }
        let likely_people = || likely.iter().map(|person| &roster.people[*person]);
        let labels = likely_people().map(|Person { name, id, .. }| format!("{name} ({id})"));
        let could_be = labels.collect::<Vec<_>>().join(" or ");
        for &person in &likely {
            let student = &mut self.students[person];
            if student.attempts.is_empty() {
                student.doubt = Some(format!("Work sent as “{}” may be theirs.", sender.name));
            }
        }
        let id = format!("{}{}", if is_taken { "sender-" } else { "" }, sender.id);
        let doubt = match (people.is_empty(), could_be.is_empty()) {
            (true, true) => "Nobody on the roster fits this sender.".to_owned(),
            (true, false) => format!("Nobody on the roster fits; the closest is {could_be}."),
            (false, _) => format!("This could be from {could_be}."),
        };
        self.students.push(StudentWork {
            doubt: Some(doubt),
            senders: vec![sender.id.clone()],
            could_be: likely_people().map(|person| person.id.clone()).collect(),
            ..StudentWork::new(&id, &sender.name, &sender.attempts)
        });
        self.unmatched.push(Unmatched {
            sender: sender.id.clone(),
            sent_as: sender.name.clone(),
            could_be,
        });
    }

    /// Each entry of `folder` is named after a student. Without a roster, a new name is a new student.
    pub fn replace(&mut self, folder: &Download, has_roster: bool) -> Result<()> {
        let identities = self.students.iter().map(|student| &student.identity);
        let directory = Directory::new(identities.map(|m| (&*m.id, &*m.name, &*m.other_ids)));
        for Sender { id, attempts, .. } in &folder.senders {
            let found = [directory.with_id(id), directory.with_name(id)];
            let found = found.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
            if found.is_empty() && !has_roster {
                self.students.push(StudentWork {
                    replacement: attempts.last().cloned(),
                    ..StudentWork::new(id, id, &[])
                });
                continue;
            }
            ensure!(
                found.len() == 1,
                "`{id}` in {REPLACEMENTS}/ is not one student's id or name; name it after their id"
            );
            let student = &mut self.students[found[0]];
            ensure!(
                student.replacement.is_none(),
                "{REPLACEMENTS}/ has two entries for {}; keep one",
                student.identity.name
            );
            student.replacement = attempts.last().cloned();
            // Whatever else this student may have sent no longer matters.
            student.doubt.take_if(|_| student.attempts.is_empty());
        }
        self.notices.extend(folder.unread.iter().map(|e| format!("Not read: {REPLACEMENTS}/{e}")));
        Ok(())
    }

    pub fn identities(&self) -> Vec<Identity> {
        let mut taken = BTreeSet::new();
        let identities = self.students.iter().map(|StudentWork { identity, .. }| {
            let plain = names::file_name(&identity.id);
            let numbered = (2..).map(|number| format!("{plain}-{number}"));
            let mut choices = std::iter::once(plain.clone()).chain(numbered);
            let file_name = choices.find(|name| taken.insert(name.to_lowercase()));
            Identity { file_name: file_name.expect("numbers do not run out"), ..identity.clone() }
        });
        identities.collect()
    }
}

/// The matches that are certain, and who the other senders could be.
pub fn settle(senders: &[Sender], lms: Lms, roster: &Roster, told: &Matches) -> (Matches, Matches) {
    let guesser = Guesser::new(senders, lms, roster);
    let taken: BTreeSet<_> = told.values().flatten().copied().collect();
    let mut guesses = BTreeMap::new();
    let mut claims = BTreeMap::<usize, u32>::new();
    for (index, sender) in senders.iter().enumerate() {
        if !told.contains_key(&index) {
            let guess = guesser.guess(sender, &taken);
            for person in guess.people.iter().filter(|_| guess.is_sound) {
                *claims.entry(*person).or_default() += 1;
            }
            guesses.insert(index, guess);
        }
    }
    let (mut sure, mut doubtful) = (told.clone(), Matches::new());
    for (index, Guess { people, is_sound }) in guesses {
        let is_sure = is_sound && people.iter().all(|p| claims[p] == 1);
        if is_sure { &mut sure } else { &mut doubtful }.insert(index, people);
    }
    (sure, doubtful)
}
