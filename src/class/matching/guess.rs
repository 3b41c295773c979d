//! Who on the roster a sender may be.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::class::lms::download::Sender;
use crate::class::lms::roster::{Person, Roster};
use crate::class::lms::worksheet;
use crate::class::model::Lms;
use crate::class::sheet::names::{self, Directory, id_key, name_key};

pub struct Guess {
    pub people: BTreeSet<usize>,
    /// It is a match, if nobody else claims these people.
    pub is_sound: bool,
}

pub struct Guesser<'a> {
    lms: Lms,
    roster: &'a Roster,
    directory: Directory,
    /// Moodle's, by the key of their name.
    groups: BTreeMap<String, BTreeSet<usize>>,
    /// The `lab3-` of repositories named `lab3-LOGIN`.
    prefix: Option<&'a str>,
}

impl<'a> Guesser<'a> {
    pub fn new(senders: &'a [Sender], lms: Lms, roster: &'a Roster) -> Self {
        let directory = roster.directory();
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for (at, person) in roster.people.iter().enumerate().filter(|_| lms == Lms::Moodle) {
            groups.entry(name_key(worksheet::group(roster, person))).or_default().insert(at);
        }
        groups.remove("");
        let prefix = shared_prefix(senders, &directory).filter(|_| lms == Lms::Plain);
        Self { lms, roster, directory, groups, prefix }
    }

    /// `taken` are those whose work the instructor has named.
    pub fn guess(&self, sender: &Sender, taken: &BTreeSet<usize>) -> Guess {
        let has_ids = matches!(self.lms, Lms::Canvas | Lms::Moodle | Lms::Blackboard);
        let named = set(self.directory.with_name(&sender.name));
        let one = |people: BTreeSet<usize>| {
            let people = &people - taken;
            Guess { is_sound: people.len() == 1, people }
        };
        if self.lms != self.roster.lms || !has_ids {
            return one(self.by_name(sender, named));
        }
        match (self.by_id(sender, &named), self.groups.get(&name_key(&sender.name))) {
            (Some(person), _) => one([person].into()),
            (None, Some(team)) if named.is_empty() => {
                Guess { people: team - taken, is_sound: !team.is_subset(taken) }
            }
            (None, _) => Guess { people: &named - taken, is_sound: false },
        }
    }

    fn by_id(&self, sender: &Sender, named: &BTreeSet<usize>) -> Option<usize> {
        self.directory.with_any_id(&sender.id).into_iter().find(|at| {
            let person = &self.roster.people[*at];
            // A Moodle team's number, or another assignment's, can be some participant's too.
            let group = worksheet::group(self.roster, person);
            let is_sent_as = |name: &str| {
                [name, &format!("{group}-{name}")].map(name_key).contains(&name_key(&sender.name))
            };
            let fits = named.contains(at) || is_sent_as(&person.name) || is_sent_as("participant");
            person.download_id.as_deref().is_some_and(|known| id_key(known) == id_key(&sender.id))
                && (fits || self.lms != Lms::Moodle)
        })
    }

    fn by_name(&self, sender: &Sender, mut named: BTreeSet<usize>) -> BTreeSet<usize> {
        let directory = &self.directory;
        // Some schools put a username or a student number in the name.
        let mut numbered = match self.lms {
            Lms::Blackboard => set(directory.with_id(&sender.id)),
            _ => set(directory.with_id(&sender.name)),
        };
        let words: Vec<_> = names::words(&sender.name).collect();
        for (at, word) in words.iter().enumerate().filter(|_| words.len() > 1) {
            let owners = set(directory.with_id(word));
            let rest =
                set(directory.with_name(&[&words[..at], &words[at + 1..]].concat().join(" ")));
            let is_code = word.len() >= 4 && word.contains(|c: char| c.is_ascii_digit());
            if is_code || !owners.is_disjoint(&rest) {
                numbered.extend(owners);
                named.extend(rest);
            }
        }

        if let Some(login) = self.prefix.and_then(|prefix| sender.name.strip_prefix(prefix)) {
            numbered.extend(directory.with_any_id(login));
        }
        if numbered.is_disjoint(&named) { &numbered | &named } else { &numbered & &named }
    }
}

fn set(found: Vec<usize>) -> BTreeSet<usize> {
    found.into_iter().collect()
}

/// The start that most senders have, and that leaves an id of the most. A login may hold `-` too,
/// so one name alone does not show where it begins.
fn shared_prefix<'a>(senders: &'a [Sender], directory: &Directory) -> Option<&'a str> {
    let splits = senders.iter().flat_map(|Sender { name, .. }| {
        name.match_indices('-').map(|(at, _)| name.split_at(at + 1))
    });
    let starts = splits.filter(|(_, login)| !directory.with_id(login).is_empty());
    let counts = starts.map(|(start, _)| start).counts().into_iter();
    let (start, _) = counts.max_by_key(|(start, count)| (*count, std::cmp::Reverse(*start)))?;
    let sharing = senders.iter().filter(|sender| sender.name.starts_with(start)).count();
    (sharing > 1 && sharing * 2 >= senders.len()).then_some(start)
}

/// Whether Canvas put a name that is not `person`'s on their work, as it does for a group.
pub fn is_canvas_group(sender: &Sender, person: &Person) -> bool {
    // Canvas turns a name round, and may drop the letters that have accents.
    let letters = |name: &str| name_key(name).chars().sorted().collect::<String>();
    let ascii: String = person.name.chars().filter(char::is_ascii).collect();
    ![person.name.as_str(), &ascii, "anon"].map(letters).contains(&letters(&sender.name))
}
