//! The roster, the deadline and the other choices that a results folder remembers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::copies;
use crate::assignment::{Assignment, suggestion};
use crate::class::grading::deadline::{Deadline, Due};
use crate::class::lms::download::Download;
use crate::class::lms::roster::{Gradebook, Roster};
use crate::class::lms::worksheet;
use crate::class::model::{Amount, Lms, Manual};
use crate::class::sheet::dates;
use crate::class::sheet::table;
use crate::class::store::folder::{IMPORT, MEMORY, ResultsFolder};
use crate::class::store::versioned;

const SETTINGS: &str = "settings.json";
const ROSTER_COPY: &str = "roster";

#[derive(clap::Args)]
#[command(next_help_heading = "Remembered for the next run in the same folder")]
pub struct Choices {
    /// The gradebook's export (Moodle: the grading worksheet), or a table of ids and names
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// The roster's grade column, when it has several
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The deadline, like "Oct 5 11:59 pm" or "2026-10-05 23:59 America/New_York". Repeat it as
    /// PART=TIME for each part of a project that has its own
    #[arg(long, value_name = "TIME")]
    due: Vec<String>,
    /// The time zone of the download's times, when it is not the deadline's
    #[arg(long, value_name = "ZONE")]
    lms_zone: Option<String>,
    /// Grade late work, and take off this much a day: points (2) or a share of the maximum (10%)
    #[arg(long, value_name = "AMOUNT")]
    late_penalty: Option<Amount>,
    /// Settle the manual requirements, such as style, for everyone who has no mark
    #[arg(long, value_enum)]
    manual: Option<Manual>,
    /// Drop a requirement from the rubric
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Look for copies in this earlier results folder too
    #[arg(long, value_name = "DIR")]
    compare: Vec<PathBuf>,
    /// Stop using a remembered option
    #[arg(long, value_enum, value_name = "OPTION", value_delimiter = ',')]
    forget: Vec<Choice>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Choice {
    Roster,
    Column,
    Due,
    LmsZone,
    LatePenalty,
    Manual,
    Skip,
    Compare,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub assignment: Option<String>,
    pub roster: Option<String>,
    column: Option<String>,
    pub due: Option<Due>,
    /// For the parts of a project that have their own, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub part_due: BTreeMap<String, Due>,
    pub lms_zone: Option<String>,
    pub late_penalty: Option<Amount>,
    pub manual: Option<Manual>,
    pub skip: Vec<String>,
    #[serde(default)]
    pub compare: Vec<String>,
    /// Of the roster's copy, by which a damaged one is known.
    #[serde(default)]
    roster_copy: Option<String>,
    #[serde(default)]
    pub origin: Option<Origin>,
}

/// Where the last run found its inputs, so that the marking page can judge a program again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// A built-in id, or a whole path.
    pub assignment: String,
    pub download: PathBuf,
}

impl Settings {
    pub fn recall(folder: &Path) -> Result<Self> {
        Ok(versioned::load(&folder.join(SETTINGS))?.unwrap_or_default())
    }

    /// Where the roster that the results folder `out` remembers was.
    pub fn roster_of(out: &Path) -> Option<PathBuf> {
        Self::recall(&out.join(MEMORY)).ok()?.roster.map(PathBuf::from)
    }
}

#[derive(Default)]
pub struct Policy {
    pub settings: Settings,
    pub gradebook: Option<Gradebook>,
}

impl Policy {
    /// What `folder` remembers, unless it was begun for another assignment.
    pub fn of_folder(folder: &ResultsFolder, assignment: &str) -> Result<Self> {
        let mut policy = Self::recall(&folder.memory())?;
        let before = policy.settings.assignment.replace(assignment.to_owned());
        if let Some(other) = before.filter(|before| before != assignment) {
            let shown = folder.path.display();
            bail!("{shown} holds the marks and results of {other}; give another --out");
        }
        Ok(policy)
    }

    /// A folder that was copied without its hidden part has results, and has lost their options.
    /// Each must be given again or dropped, or late work would pass as on time.
    pub fn ensure_none_is_lost(folder: &ResultsFolder, choices: &Choices) -> Result<()> {
        let Some(earlier) =
            folder.earlier.as_ref().filter(|_| !folder.memory().join(SETTINGS).exists())
        else {
            return Ok(());
        };
        let manual = earlier.manual.map(|manual| format!("{manual:?}").to_lowercase());
        let skip = Some(earlier.skip.join(",")).filter(|ids| !ids.is_empty());
        let of_parts = earlier.part_due.iter().map(|(part, due)| format!("{part}={due}"));
        let due = earlier.due.iter().cloned().chain(of_parts).reduce(|a, b| a + " --due " + &b);
        let options = [
            (
                Choice::Roster,
                "roster",
                folder.join(IMPORT).exists().then(|| "FILE".into()),
                choices.roster.is_some(),
            ),
            (Choice::Due, "due", due, !choices.due.is_empty()),
            (Choice::LmsZone, "lms-zone", earlier.lms_zone.clone(), choices.lms_zone.is_some()),
            (
                Choice::LatePenalty,
                "late-penalty",
                earlier.late_penalty.map(|p| p.to_string()),
                choices.late_penalty.is_some(),
            ),
            (Choice::Manual, "manual", manual, choices.manual.is_some()),
            (Choice::Skip, "skip", skip, !choices.skip.is_empty()),
        ];
        let lost = options
            .into_iter()
            .filter(|(choice, .., is_given)| !is_given && !choices.forget.contains(choice));
        let lost: String =
            lost.filter_map(|(_, name, was, _)| Some(format!(" --{name} {}", was?))).collect();
        ensure!(
            lost.is_empty(),
            "{} has lost its hidden folder {MEMORY}, which remembered its options. Copy that too, or \
             give them again:{lost} (or drop one with --forget)",
            folder.path.display()
        );
        Ok(())
    }

    /// What `save` left in `folder`, or else the defaults.
    pub fn recall(folder: &Path) -> Result<Self> {
        let settings = Settings::recall(folder)?;
        // A copy that is damaged, or that a killed run left without its settings, is no copy.
        let is_sound = |saved: &Vec<u8>| {
            settings
                .roster_copy
                .as_ref()
                .is_none_or(|known| *known == versioned::fingerprint(saved))
        };
        let saved = versioned::bytes(&folder.join(ROSTER_COPY))?.filter(is_sound);
        let gradebook = saved.zip(settings.column.as_ref()).and_then(|(saved, column)| {
            let roster = Roster::parse(&saved).ok()?;
            Some(Gradebook {
                column: roster.grade_column(Some(column), column).ok()?,
                roster,
                saved,
            })
        });
        Ok(Self { settings, gradebook })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        match &self.gradebook {
            Some(gradebook) => versioned::update(&folder.join(ROSTER_COPY), &gradebook.saved)?,
            None => versioned::remove(&folder.join(ROSTER_COPY))?,
        }
        versioned::save(&folder.join(SETTINGS), &self.settings)
    }

    pub fn update(
        &mut self,
        choices: &Choices,
        download: &Download,
        assignment: &Assignment,
    ) -> Result<()> {
        choices.forget.iter().for_each(|choice| self.forget(*choice));
        self.update_gradebook(choices, &assignment.manifest.title)?;
        self.update_deadlines(&choices.due, download, assignment).context("--due")?;
        let settings = &mut self.settings;
        if let Some(zone) = &choices.lms_zone {
            dates::zone(zone).with_context(|| {
                format!("--lms-zone: `{zone}` is no time zone; write it like America/New_York")
            })?;
            settings.lms_zone = Some(zone.clone());
        }
        settings.late_penalty = choices.late_penalty.or(settings.late_penalty);
        settings.manual = choices.manual.or(settings.manual);
        if !choices.skip.is_empty() {
            settings.skip = choices.skip.clone();
        }
        if !choices.compare.is_empty() {
            let whole = choices.compare.iter().map(|path| {
                Ok(std::path::absolute(path)?.to_string_lossy().trim_end_matches('/').to_owned())
            });
            settings.compare = whole.collect::<Result<_>>()?;
        }
        settings.compare.iter().try_for_each(|folder| copies::students_of(folder).map(drop))?;
        Ok(())
    }

    fn forget(&mut self, choice: Choice) {
        let settings = &mut self.settings;
        match choice {
            Choice::Roster => {
                (settings.roster, settings.column, self.gradebook) = (None, None, None);
            }
            Choice::Column => settings.column = None,
            Choice::Due => (settings.due, settings.part_due) = Default::default(),
            Choice::LmsZone => settings.lms_zone = None,
            Choice::LatePenalty => settings.late_penalty = None,
            Choice::Manual => settings.manual = None,
            Choice::Skip => settings.skip.clear(),
            Choice::Compare => settings.compare.clear(),
        }
    }

    fn update_deadlines(
        &mut self,
        typed: &[String],
        download: &Download,
        assignment: &Assignment,
    ) -> Result<()> {
        let of_all = typed.iter().filter(|typed| !typed.contains('='));
        ensure!(of_all.count() < 2, "it is given twice; a part's own is written PART=TIME");
        for typed in typed {
            let (part, time) = typed.split_once('=').unwrap_or(("", typed));
            let due = Due::parse(time, &self.days_sent(download))?;
            match part.trim() {
                "" => self.settings.due = Some(due),
                part => drop(self.settings.part_due.insert(part.to_owned(), due)),
            }
        }
        let (id, lms) = (&assignment.manifest.id, download.lms);
        for part in self.settings.part_due.keys() {
            ensure!(
                assignment.part_ids().any(|own| own == part),
                "{id} has no part `{part}`; {}",
                suggestion(part, assignment.part_ids())
            );
            // The last part's upload would make every earlier part late.
            ensure!(
                !matches!(lms, Lms::Moodle | Lms::Canvas),
                "a {lms} download does not say when each part came, so a part cannot have its own \
                 deadline; give each part its own assignment in {lms}"
            );
        }
        Ok(())
    }

    /// The roster is read afresh, and its copy stands in once the file is gone. `title` names the grade
    /// column, where the roster has none.
    fn update_gradebook(&mut self, choices: &Choices, title: &str) -> Result<()> {
        let remembered = self.settings.roster.as_ref().map(PathBuf::from);
        let Some(path) = choices.roster.clone().or(remembered) else {
            ensure!(choices.column.is_none(), "--column needs --roster");
            return Ok(());
        };
        let is_new = choices.roster.is_some();
        let copy = self.gradebook.take().filter(|_| !is_new && !path.is_file());
        let read = || -> Result<Gradebook> {
            let saved = copy.map_or_else(|| table::read_file(&path), |copy| Ok(copy.saved))?;
            let roster = Roster::parse(&saved)?;
            let wanted = choices.column.as_deref().or(self.settings.column.as_deref());
            let column = match roster.grade_column(wanted, title) {
                Err(_) if is_new && choices.column.is_none() => roster.grade_column(None, title),
                column => column,
            }?;
            Ok(Gradebook { roster, column, saved })
        };
        let gradebook = read().with_context(|| format!("the roster {}", path.display()))?;
        self.settings.roster = Some(std::path::absolute(&path)?.to_string_lossy().into_owned());
        self.settings.column = Some(gradebook.column.header.clone());
        self.settings.roster_copy = Some(versioned::fingerprint(&gradebook.saved));
        self.gradebook = Some(gradebook);
        Ok(())
    }

    /// The day of each attempt whose time is known, in order.
    fn days_sent(&self, download: &Download) -> Vec<Date> {
        let attempts = download.senders.iter().flat_map(|sender| &sender.attempts);
        let listed = self.roster().into_iter().flat_map(|roster| {
            roster.people.iter().filter_map(|person| worksheet::sent_at(roster, person, None))
        });
        let mut times: Vec<_> = attempts.filter_map(|attempt| attempt.time).chain(listed).collect();
        times.sort();
        times.iter().map(|time| time.date()).collect()
    }

    pub fn roster(&self) -> Option<&Roster> {
        self.gradebook.as_ref().map(|gradebook| &gradebook.roster)
    }

    pub fn due(&self) -> Option<&ZonedDateTime> {
        self.settings.due.as_ref().map(|due| &due.time)
    }

    /// The earliest of all, with those of the parts.
    pub fn first_due(&self) -> Option<&ZonedDateTime> {
        self.settings.part_due.values().map(|due| &due.time).chain(self.due()).min()
    }

    /// For the assignment, or the part of a project, that has this id.
    pub fn deadline(&self, id: &str) -> Deadline {
        let zone = self.settings.lms_zone.as_deref().and_then(dates::zone);
        Deadline::new(self.settings.part_due.get(id).or(self.settings.due.as_ref()).cloned(), zone)
    }

    /// Changes with each option that decides which programs are judged, and how.
    pub fn basis(&self) -> String {
        let Settings { due, part_due, lms_zone, late_penalty, skip, roster_copy, .. } =
            &self.settings;
        versioned::fingerprint(&(due, part_due, lms_zone, late_penalty, skip, roster_copy))
    }

    /// Equal for two policies that grade alike, wherever their rosters were kept.
    pub fn fingerprint(&self) -> String {
        let roster = self.gradebook.as_ref().map(|gradebook| &gradebook.saved);
        versioned::fingerprint(&(
            Settings { roster: None, roster_copy: None, origin: None, ..self.settings.clone() },
            roster,
        ))
    }
}
