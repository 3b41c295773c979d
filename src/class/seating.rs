//! Joins the download to the roster. A match is certain, or it is left to the instructor.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use jiff::civil::Date;

use super::download::{Attempt, Download, Lms, Sender};
use super::folder::{MATCHES, REPLACEMENTS};
use super::matches::{Matches, Question};
use super::names::{self, Directory, id_key, name_key};
use super::results::Member;
use super::roster::{Person, Roster};
use crate::text;

/// One row of the results, and the work that belongs to it.
#[derive(Default)]
pub struct Seat {
    pub member: Member,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// In the folder of replacements.
    pub replacement: Option<Attempt>,
    /// Why the row is unmatched.
    pub doubt: Option<String>,
    /// The same work counts for others too.
    pub is_shared: bool,
}

#[derive(Default)]
pub struct Seating {
    pub seats: Vec<Seat>,
    pub questions: Vec<Question>,
    pub notices: Vec<String>,
}

impl Seat {
    fn new(id: &str, name: &str, attempts: &[Attempt]) -> Self {
        let member = Member { id: id.into(), name: name.into(), ..Member::default() };
        Self { member, attempts: attempts.to_vec(), ..Self::default() }
    }
}

/// Who a sender may be.
struct Guess {
    people: BTreeSet<usize>,
    /// If there is one person, and nobody else claims them, it is a match.
    is_sound: bool,
}

impl Seating {
    pub fn without_roster(download: &Download) -> Self {
        let seats = download.senders.iter().map(|s| Seat::new(&s.id, &s.name, &s.attempts));
        let mut seats: Vec<_> = seats.collect();
        seats.sort_by_cached_key(|seat| name_key(&seat.member.name));
        Self { seats, ..Self::default() }
    }

    /// `near` is the deadline's day, to read the roster's dates by.
    pub fn new(download: &Download, roster: &Roster, told: &Matches, near: Option<Date>) -> Self {
        let seats = roster.people.iter().map(|person| {
            let mut seat = Seat::new(&person.id, &person.name, &[]);
            seat.member.other_ids = person.ids.clone();
            seat
        });
        let mut seating = Self { seats: seats.collect(), ..Self::default() };
        let (sure, doubtful) = settle(&download.senders, download.lms, roster, told);
        for (sender, people) in &sure {
            let sender = &download.senders[*sender];
            if people.is_empty() {
                let Sender { name, id, .. } = sender;
                seating.notices.push(format!("{name} ({id}) is left out, as {MATCHES} says."));
            }
            for &person in people {
                let listed = roster.sent_at(&roster.people[person], near);
                let listed = listed.filter(|_| download.lms == roster.lms);
                let seat = &mut seating.seats[person];
                seat.member.other_ids.push(sender.id.clone());
                seat.is_shared |= people.len() > 1;
                let dated = |a: &Attempt| Attempt { time: a.time.or(listed), ..a.clone() };
                seat.attempts.extend(sender.attempts.iter().map(dated));
                seat.attempts.sort_by_key(|attempt| attempt.time);
            }
        }
        for (sender, people) in doubtful {
            seating.add_doubtful(&download.senders[sender], &people, roster);
        }
        seating
    }

    fn add_doubtful(&mut self, sender: &Sender, people: &BTreeSet<usize>, roster: &Roster) {
        let label = |person: &Person| format!("{} ({})", person.name, person.id);
        let labels: Vec<_> = people.iter().map(|person| label(&roster.people[*person])).collect();
        let mut could_be = labels.join(" or ");
        if people.is_empty() {
            let idle = || roster.people.iter().zip(&self.seats).filter(|p| p.1.attempts.is_empty());
            let closest = text::closest(&sender.name, idle().map(|(person, _)| &*person.name));
            let closest = idle().find(|(person, _)| Some(&*person.name) == closest);
            could_be = closest.map(|(person, _)| label(person)).unwrap_or_default();
        }
        for &person in people {
            let seat = &mut self.seats[person];
            if seat.attempts.is_empty() {
                seat.doubt = Some(format!("Work sent as “{}” may be theirs.", sender.name));
            }
        }
        let is_taken = roster.people.iter().any(|person| id_key(&person.id) == id_key(&sender.id));
        let id = format!("{}{}", if is_taken { "sender-" } else { "" }, sender.id);
        let doubt = match (people.is_empty(), could_be.is_empty()) {
            (true, true) => "Nobody on the roster fits this sender.".to_owned(),
            (true, false) => format!("Nobody on the roster fits; the closest is {could_be}."),
            (false, _) => format!("This could be from {could_be}."),
        };
        self.seats
            .push(Seat { doubt: Some(doubt), ..Seat::new(&id, &sender.name, &sender.attempts) });
        self.questions.push(Question {
            sender: sender.id.clone(),
            sent_as: sender.name.clone(),
            could_be,
        });
    }

    /// Each entry of `folder` is named after a student. Without a roster, a new name is a new student.
    pub fn replace(&mut self, folder: &Download, has_roster: bool) -> Result<()> {
        let members = self.seats.iter().map(|seat| &seat.member);
        let directory = Directory::new(members.map(|m| (&*m.id, &*m.name, &*m.other_ids)));
        for Sender { id, attempts, .. } in &folder.senders {
            let found = [directory.with_id(id), directory.with_name(id)];
            let found = found.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
            if found.is_empty() && !has_roster {
                self.seats
                    .push(Seat { replacement: attempts.last().cloned(), ..Seat::new(id, id, &[]) });
                continue;
            }
            ensure!(
                found.len() == 1,
                "`{id}` in {REPLACEMENTS}/ is not one student's id or name; name it after their id"
            );
            let seat = &mut self.seats[found[0]];
            ensure!(
                seat.replacement.is_none(),
                "{REPLACEMENTS}/ has two entries for {}; keep one",
                seat.member.name
            );
            seat.replacement = attempts.last().cloned();
            // Whatever else this student may have sent no longer matters.
            seat.doubt.take_if(|_| seat.attempts.is_empty());
        }
        self.notices.extend(folder.unread.iter().map(|e| format!("Not read: {REPLACEMENTS}/{e}")));
        Ok(())
    }

    pub fn members(&self) -> Vec<Member> {
        let mut taken = BTreeSet::new();
        let members = self.seats.iter().map(|Seat { member, .. }| {
            let plain = names::file_name(&member.id);
            let numbered = (2..).map(|number| format!("{plain}-{number}"));
            let mut choices = std::iter::once(plain.clone()).chain(numbered);
            let file_name = choices.find(|name| taken.insert(name.to_lowercase()));
            Member { file_name: file_name.expect("numbers do not run out"), ..member.clone() }
        });
        members.collect()
    }
}

/// The matches that are certain, and who the other senders could be.
pub fn settle(senders: &[Sender], lms: Lms, roster: &Roster, told: &Matches) -> (Matches, Matches) {
    let directory = roster.directory();
    let taken: BTreeSet<_> = told.values().flatten().copied().collect();
    let mut guesses = BTreeMap::new();
    let mut claims = BTreeMap::<usize, u32>::new();
    for (index, sender) in senders.iter().enumerate() {
        if !told.contains_key(&index) {
            let mut guess = guess(sender, lms, roster, &directory);
            guess.people.retain(|person| !taken.contains(person));
            for person in guess.people.iter().filter(|_| guess.is_sound && guess.people.len() == 1)
            {
                *claims.entry(*person).or_default() += 1;
            }
            guesses.insert(index, guess);
        }
    }
    let (mut sure, mut doubtful) = (told.clone(), Matches::new());
    for (index, Guess { people, is_sound }) in guesses {
        let is_sure = is_sound && people.len() == 1 && people.iter().all(|p| claims[p] == 1);
        if is_sure { &mut sure } else { &mut doubtful }.insert(index, people);
    }
    (sure, doubtful)
}

fn guess(sender: &Sender, lms: Lms, roster: &Roster, directory: &Directory) -> Guess {
    let set = |found: Vec<usize>| found.into_iter().collect::<BTreeSet<_>>();
    let mut named = set(directory.with_name(&sender.name));
    if lms == roster.lms && matches!(lms, Lms::Canvas | Lms::Moodle | Lms::Blackboard) {
        let has_id = |person: &usize| {
            let known = roster.people[*person].download_id.as_deref();
            known.is_some_and(|known| id_key(known) == id_key(&sender.id))
        };
        // A Moodle team's number, or another assignment's, can be some participant's too.
        let is_blind = sender.name.eq_ignore_ascii_case("participant");
        let fits = |person: &usize| lms != Lms::Moodle || is_blind || named.contains(person);
        let numbered = set(directory.with_any_id(&sender.id));
        return match numbered.into_iter().filter(has_id).find(fits) {
            Some(person) => Guess { people: [person].into(), is_sound: true },
            None => Guess { people: named, is_sound: false },
        };
    }

    // Some schools put a username or a student number in the name.
    let mut numbered = match lms {
        Lms::Blackboard => set(directory.with_id(&sender.id)),
        _ => set(directory.with_id(&sender.name)),
    };
    let words: Vec<_> = names::words(&sender.name).collect();
    for (at, word) in words.iter().enumerate().filter(|_| words.len() > 1) {
        let owners = set(directory.with_id(word));
        let rest = set(directory.with_name(&[&words[..at], &words[at + 1..]].concat().join(" ")));
        let is_code = word.len() >= 4 && word.contains(|c: char| c.is_ascii_digit());
        if is_code || !owners.is_disjoint(&rest) {
            numbered.extend(owners);
            named.extend(rest);
        }
    }
    if numbered.is_disjoint(&named) {
        Guess { people: &numbered | &named, is_sound: true }
    } else {
        Guess { people: &numbered & &named, is_sound: true }
    }
}
