//! The roster, the deadline and the other choices that a results folder remembers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::deadline::{Deadline, Due, Penalty};
use super::download::Download;
use super::roster::{GradeColumn, Roster};
use super::{dates, stored, table};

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
    /// The deadline, like "Oct 5 11:59 pm" or "2026-10-05 23:59 America/New_York"
    #[arg(long, value_name = "TIME")]
    due: Option<String>,
    /// The time zone of the download's times, when it is not the deadline's
    #[arg(long, value_name = "ZONE")]
    lms_zone: Option<String>,
    /// Grade late work, and take off this much a day: points (2) or a share of the maximum (10%)
    #[arg(long, value_name = "AMOUNT")]
    late_penalty: Option<Penalty>,
    /// Settle the manual requirements, such as style, for everyone who has no mark
    #[arg(long, value_enum)]
    manual: Option<Manual>,
    /// Drop a requirement from the rubric
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Stop using a remembered option
    #[arg(long, value_enum, value_name = "OPTION", value_delimiter = ',')]
    forget: Vec<Choice>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Roster,
    Column,
    Due,
    LmsZone,
    LatePenalty,
    Manual,
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Manual {
    /// Give full marks
    Full,
    /// Leave them out of the maximum
    Omit,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub assignment: Option<String>,
    pub roster: Option<String>,
    column: Option<String>,
    pub due: Option<Due>,
    pub lms_zone: Option<String>,
    pub late_penalty: Option<Penalty>,
    pub manual: Option<Manual>,
    pub skip: Vec<String>,
}

impl Settings {
    pub fn recall(folder: &Path) -> Result<Self> {
        Ok(stored::load(&folder.join(SETTINGS))?.unwrap_or_default())
    }
}

pub struct Gradebook {
    pub roster: Roster,
    pub column: GradeColumn,
    saved: Vec<u8>,
}

#[derive(Default)]
pub struct Policy {
    pub settings: Settings,
    pub gradebook: Option<Gradebook>,
}

impl Policy {
    /// What `save` left in `folder`, or else the defaults.
    pub fn recall(folder: &Path) -> Result<Self> {
        let settings = Settings::recall(folder)?;
        let mut gradebook = None;
        if let Some(column) = &settings.column
            && let Some(saved) = stored::bytes(&folder.join(ROSTER_COPY))?
        {
            let roster = Roster::parse(&saved).context("the remembered roster is damaged")?;
            // A run that was killed may have saved a new roster and not yet its column.
            let column = roster.grade_column(Some(column), column).ok();
            gradebook = column.map(|column| Gradebook { roster, column, saved });
        }
        Ok(Self { settings, gradebook })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        match &self.gradebook {
            Some(gradebook) => stored::update(&folder.join(ROSTER_COPY), &gradebook.saved)?,
            None => stored::remove(&folder.join(ROSTER_COPY))?,
        }
        stored::save(&folder.join(SETTINGS), &self.settings)
    }

    /// `title` names the grade column, where the roster has none.
    pub fn update(&mut self, choices: &Choices, download: &Download, title: &str) -> Result<()> {
        choices.forget.iter().for_each(|choice| self.forget(*choice));
        self.update_gradebook(choices, title)?;
        if let Some(typed) = &choices.due {
            self.settings.due = Some(Due::parse(typed, self.usual_day(download)).context("--due")?);
        }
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
        Ok(())
    }

    fn forget(&mut self, choice: Choice) {
        let settings = &mut self.settings;
        match choice {
            Choice::Roster => {
                (settings.roster, settings.column, self.gradebook) = (None, None, None);
            }
            Choice::Column => settings.column = None,
            Choice::Due => settings.due = None,
            Choice::LmsZone => settings.lms_zone = None,
            Choice::LatePenalty => settings.late_penalty = None,
            Choice::Manual => settings.manual = None,
            Choice::Skip => settings.skip.clear(),
        }
    }

    /// The roster is read afresh, and its copy stands in once the file is gone.
    fn update_gradebook(&mut self, choices: &Choices, title: &str) -> Result<()> {
        let remembered = self.settings.roster.as_ref().map(PathBuf::from);
        let Some(path) = choices.roster.clone().or(remembered) else {
            anyhow::ensure!(choices.column.is_none(), "--column needs --roster");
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
        self.gradebook = Some(gradebook);
        Ok(())
    }

    /// When most of the work came in, which tells the year of "Oct 5" and the month of "10/5".
    fn usual_day(&self, download: &Download) -> Date {
        let attempts = download.senders.iter().flat_map(|sender| &sender.attempts);
        let listed = self.roster().into_iter().flat_map(|roster| {
            roster.people.iter().filter_map(|person| roster.sent_at(person, None))
        });
        let mut times: Vec<_> = attempts.filter_map(|attempt| attempt.time).chain(listed).collect();
        times.sort();
        times.get(times.len() / 2).map_or_else(|| ZonedDateTime::now().date(), |time| time.date())
    }

    pub fn roster(&self) -> Option<&Roster> {
        self.gradebook.as_ref().map(|gradebook| &gradebook.roster)
    }

    pub fn due(&self) -> Option<&ZonedDateTime> {
        self.settings.due.as_ref().map(|due| &due.time)
    }

    pub fn deadline(&self) -> Deadline {
        let zone = self.settings.lms_zone.as_deref().and_then(dates::zone);
        Deadline::new(self.settings.due.clone(), zone)
    }

    /// Equal for two policies that grade alike, wherever their rosters were kept.
    pub fn fingerprint(&self) -> String {
        let roster = self.gradebook.as_ref().map(|gradebook| &gradebook.saved);
        stored::fingerprint(&(Settings { roster: None, ..self.settings.clone() }, roster))
    }
}
