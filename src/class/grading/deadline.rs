//! Whether an attempt was on time, and what it costs if not.

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{Date, DateTime, date};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::class::lms::download::Attempt;
use crate::class::sheet::dates;
use crate::class::sheet::table;

/// A deadline this far from all the work is a slip, or was misread.
const FAR_DAYS: i32 = 60;

/// One student's own deadline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extension {
    Unlimited,
    Minutes(i64),
    Until(ZonedDateTime),
}

impl Extension {
    /// Reads a cell of a marks file; `None` for one that grants nothing.
    pub fn parse(cell: &str, due: Option<&ZonedDateTime>) -> Result<Option<Self>> {
        const SPREADSHEET_DAY_ZERO: Date = date(1899, 12, 30);
        let text = cell.to_lowercase();
        let text = text.trim_end_matches('.');
        let amount = text.trim_end_matches(char::is_alphabetic);
        let unit = &text[amount.len()..];
        let hours = |each: f64, count: f64| {
            ensure!(
                (0.0..=366.0 * 24.0).contains(&(each * count)),
                "`{cell}` is not 0 to 366 days"
            );
            Ok(Some(Self::Minutes((each * count * 60.0).round() as i64)))
        };
        let moment = match (table::number(amount), unit) {
            (_, "yes" | "y" | "true" | "any") if amount.is_empty() => {
                return Ok(Some(Self::Unlimited));
            }
            (_, "no" | "n" | "false" | "none") if amount.is_empty() => return Ok(None),
            (Some(serial @ 36_526.0..80_000.0), "") => {
                let day = SPREADSHEET_DAY_ZERO + (serial as i64).days();
                let minutes = (serial.fract() * 1440.0).round() as i64;
                let minutes = if minutes == 0 { 1439 } else { minutes };
                dates::Moment { time: day.at(0, 0, 0, 0) + minutes.minutes(), zone: None }
            }
            (Some(count), "" | "d" | "day" | "days") => return hours(24.0, count),
            (Some(count), "h" | "hr" | "hrs" | "hour" | "hours") => return hours(1.0, count),
            (Some(count), "min" | "mins" | "minute" | "minutes") => {
                return hours(1.0 / 60.0, count);
            }
            (Some(count), "w" | "week" | "weeks") => return hours(168.0, count),
            _ => due
                .map_or_else(|| dates::parse(cell, None), |due| dates::parse_from(cell, due.date()))
                .context("an extension is a date, a number of days, or `yes`")?,
        };
        let zone = moment.zone.or(due.map(|due| due.time_zone().clone()));
        let until = moment.time.to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))?;
        if due.is_some_and(|due| until < *due) {
            bail!("`{cell}` is {}, which is before the deadline", dates::show(&until));
        }
        if due.is_some_and(|due| dates::days(until.date(), due.date()) > 366) {
            bail!("`{cell}` is {}, over a year after the deadline", dates::show(&until));
        }
        Ok(Some(Self::Until(until)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lateness {
    OnTime,
    Days(u32),
    /// The LMS says late, and not by how much.
    Flagged,
}

impl Lateness {
    /// The fewest that it can be.
    pub fn days(self) -> u32 {
        match self {
            Self::OnTime => 0,
            Self::Days(days) => days,
            Self::Flagged => 1,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Due {
    /// Its whole minute is on time.
    pub time: ZonedDateTime,
    names_zone: bool,
}

impl Due {
    /// `sent` are the days on which work came in, in order. The middle one tells the year of
    /// "Oct 5" and the month of "10/5".
    pub fn parse(typed: &str, sent: &[Date]) -> Result<Self> {
        let usual = sent.get(sent.len() / 2).copied();
        let near = usual.unwrap_or_else(|| ZonedDateTime::now().date());
        let dates::Moment { time, zone } = dates::parse(typed, Some(near))?;
        dates::ensure_half_of_day(typed)?;
        ensure!(
            usual.is_none() || sent.iter().any(|day| dates::days(*day, time.date()) <= FAR_DAYS),
            "`{typed}` is {}, over {FAR_DAYS} days from all the work, which came in around {near}; \
             write it like {near} 11:59 pm",
            time.strftime("%B %-d, %Y")
        );
        let names_zone = zone.is_some();
        Ok(Self {
            time: time.to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))?,
            names_zone,
        })
    }
}

pub struct Deadline {
    due: Option<ZonedDateTime>,
    /// The zone of the download's times, which mostly name none.
    zone: TimeZone,
    /// A deadline with no zone was copied from the LMS's screen, whatever this machine's zone is.
    heeds_receipts: bool,
}

impl Deadline {
    pub fn new(due: Option<Due>, lms_zone: Option<TimeZone>) -> Self {
        let heeds_receipts = lms_zone.is_none() && due.as_ref().is_none_or(|due| due.names_zone);
        let due = due.map(|due| due.time);
        // A deadline's zone is the course's, except that UTC is just a way to write an instant.
        let course = due.as_ref().map(|due| due.time_zone().clone());
        let course = course.filter(|zone| *zone != TimeZone::UTC);
        Self { due, zone: lms_zone.or(course).unwrap_or_else(TimeZone::system), heeds_receipts }
    }

    pub fn sent_at(&self, attempt: &Attempt) -> Option<ZonedDateTime> {
        let sent = attempt.time?.to_zoned_datetime(self.zone.clone()).ok()?;
        // CST is also China's, so a word that fits the course's zone means that zone.
        let named = attempt.zone.as_ref().filter(|_| self.heeds_receipts);
        let named = named.filter(|word| **word != sent.strftime("%Z").to_string());
        match named.and_then(|word| dates::zone(word)) {
            Some(zone) => sent.datetime().to_zoned_datetime(zone).ok(),
            None => Some(sent),
        }
    }

    /// `None` where there is no deadline.
    pub fn extended(&self, extension: &Extension) -> Option<ZonedDateTime> {
        let due = self.due.as_ref()?;
        match extension {
            Extension::Unlimited => None,
            Extension::Until(until) => Some(until.clone()),
            Extension::Minutes(minutes) => {
                let wall = due.datetime() + SignedDuration::from_mins(*minutes);
                wall.to_zoned_datetime(due.time_zone().clone()).ok()
            }
        }
    }

    /// The later of an extension in the marks and a deadline that the LMS gave this student.
    pub fn longest(&self, marked: Option<&Extension>, own: Option<DateTime>) -> Option<Extension> {
        // A date that extends an early part of a project must not shorten a later one.
        let marked = marked.filter(|marked| match (marked, &self.due) {
            (Extension::Until(until), Some(due)) => until >= due,
            _ => true,
        });
        let to_beat = marked.map_or(self.due.clone(), |marked| self.extended(marked));
        let own = own.and_then(|own| own.to_zoned_datetime(self.zone.clone()).ok());
        let own = own.filter(|own| to_beat.is_some_and(|other| *own > other));
        own.map(Extension::Until).or(marked.cloned())
    }

    pub fn lateness(&self, attempt: &Attempt, extension: Option<&Extension>) -> Lateness {
        let (Some(sent), Some(due)) = (self.sent_at(attempt), &self.due) else {
            let is_late = attempt.flagged_late == Some(true) && extension.is_none();
            return if is_late { Lateness::Flagged } else { Lateness::OnTime };
        };
        // Days are counted on the wall clock, which a change to summer time leaves alone.
        let wall = |time: &ZonedDateTime| time.with_time_zone(due.time_zone().clone()).datetime();
        let (due, granted) = match extension {
            Some(Extension::Unlimited) => return Lateness::OnTime,
            Some(Extension::Minutes(minutes)) => (due, SignedDuration::from_mins(*minutes)),
            Some(Extension::Until(until)) => (until, SignedDuration::ZERO),
            None => (due, SignedDuration::ZERO),
        };
        match (wall(&sent).duration_since(wall(due)) - granted).as_mins() {
            ..=0 => Lateness::OnTime,
            minutes => Lateness::Days(((minutes - 1) / (24 * 60) + 1) as u32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lateness(sent: &str, extension: &str) -> Lateness {
        let due = Due::parse("Oct 30 Eastern", &[date(2026, 10, 1)]).unwrap();
        let extension = Extension::parse(extension, Some(&due.time)).unwrap();
        let attempt = Attempt { time: sent.parse().ok(), ..Attempt::default() };
        Deadline::new(Some(due), None).lateness(&attempt, extension.as_ref())
    }

    #[test]
    fn the_last_minute_is_on_time_and_part_of_a_day_is_a_day() {
        assert_eq!(lateness("2026-10-30T23:59:59", "no"), Lateness::OnTime);
        assert_eq!(lateness("2026-10-31T00:00:00", "no"), Lateness::Days(1));
        assert_eq!(lateness("2026-10-31T23:59:59", "no"), Lateness::Days(1));
        // The clocks go back on this day.
        assert_eq!(lateness("2026-11-01T23:59:00", "no"), Lateness::Days(2));
    }

    #[test]
    fn an_extension_reads_the_same_after_a_spreadsheet() {
        for cell in ["2", "2,0", "2 Days", "48h", "2026-11-01", "11/1/2026", "1-Nov", "46327"] {
            assert_eq!(lateness("2026-11-01T23:59:30", cell), Lateness::OnTime, "{cell}");
            assert_eq!(lateness("2026-11-02T00:00:00", cell), Lateness::Days(1), "{cell}");
        }
        assert_eq!(lateness("2026-10-31T00:09:59", "10 minutes"), Lateness::OnTime);
        assert_eq!(lateness("2026-10-31T00:10:00", "10 minutes"), Lateness::Days(1));
        assert_eq!(lateness("2027-01-01T00:00:00", "Yes"), Lateness::OnTime);
    }

    #[test]
    fn a_deadline_that_is_likely_a_slip_is_refused() {
        let parse = |typed| Due::parse(typed, &[date(2026, 10, 4), date(2026, 10, 5)]);
        for (typed, cause) in [
            ("Oct 5 2030", "October 5, 2030, over 60 days from all the work"),
            ("Oct 5 17", "October 5, 2017"),
            ("10.5.2026", "May 10, 2026"),
            ("2025-10-05", "around 2026-10-05"),
            ("Oct 5 11:59", "add am or pm"),
        ] {
            let error = format!("{:#}", parse(typed).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
        for typed in ["Oct 5 09:00", "10/5/2026 11:59 pm", "2026-10-05 11:00", "Oct 5 midnight"] {
            assert_eq!(parse(typed).unwrap().time.date(), date(2026, 10, 5), "{typed}");
        }
        assert!(Extension::parse("Oct 8 2030", Some(&parse("Oct 5").unwrap().time)).is_err());
    }

    #[test]
    fn a_receipt_names_its_own_zone() {
        let due = Due::parse("Oct 5 Pacific", &[date(2026, 10, 1)]).unwrap();
        let mut attempt = Attempt { time: "2026-10-06T02:00".parse().ok(), ..Attempt::default() };
        let deadline = Deadline::new(Some(due), None);
        assert_eq!(deadline.lateness(&attempt, None), Lateness::Days(1));
        attempt.zone = Some("EDT".into());
        assert_eq!(deadline.lateness(&attempt, None), Lateness::OnTime);
    }
}
