//! Dates as people type them and spreadsheets rewrite them.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time, time};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::pattern;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 12] =
    ["at", "on", "of", "by", "the", "until", "time", "t", "st", "nd", "rd", "th"];

/// People write EST in summer too, so each word stands for its region.
const ZONES: [(&str, &str); 9] = [
    ("utc gmt z", "UTC"),
    ("et est edt eastern", "America/New_York"),
    ("ct cst cdt central", "America/Chicago"),
    ("mt mst mdt mountain", "America/Denver"),
    ("pt pst pdt pacific", "America/Los_Angeles"),
    ("akst akdt", "America/Anchorage"),
    ("hst", "Pacific/Honolulu"),
    ("bst", "Europe/London"),
    ("cet cest", "Europe/Paris"),
];

/// How far from the known date one reading of `10/5/2026` may be, if the other is farther.
const NEAR_DAYS: i32 = 45;

#[derive(Clone, Debug)]
pub struct Moment {
    /// To the minute. A date alone is its last minute.
    pub time: DateTime,
    pub zone: Option<TimeZone>,
}

pub fn zone(name: &str) -> Option<TimeZone> {
    let name = name.trim().to_lowercase();
    let region = ZONES.iter().find(|(words, _)| words.split(' ').any(|word| word == name));
    match region {
        Some((_, "UTC")) => Some(TimeZone::UTC),
        Some((_, region)) => TimeZone::get(region).ok(),
        None if name.contains('/') => TimeZone::get(&name).ok(),
        None => offset(&name),
    }
}

fn offset(text: &str) -> Option<TimeZone> {
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    let number = i32::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds(sign * minutes * 60).ok().map(TimeZone::fixed)
}

/// A time for people.
pub fn show(time: &ZonedDateTime) -> String {
    time.strftime("%a %b %-d, %Y, %-I:%M %p %Z").to_string()
}

/// A time for programs.
pub fn stamp(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// `near` supplies a missing year, and settles the order of day and month where only one fits.
pub fn parse(typed: &str, near: Option<Date>) -> Result<Moment> {
    read(typed, near, Date::MIN).with_context(|| format!("cannot read the date `{typed}`"))
}

/// For a date that should not be before `first`, which may settle the order of day and month.
pub fn parse_from(typed: &str, first: Date) -> Result<Moment> {
    read(typed, Some(first), first).with_context(|| format!("cannot read the date `{typed}`"))
}

/// People who type `Oct 5 11:59` often mean the evening. A leading zero, or the year first, shows
/// a 24-hour clock.
pub fn ensure_half_of_day(typed: &str) -> Result<()> {
    static BARE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)(?:^|[\s,])((?:[1-9]|1[01]):[0-9]{2})(?::[0-9]{2})?\s*([ap]\.?m)?")
    });
    static YEAR_FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]{4}[-/][0-9]"));
    match BARE.captures(typed).filter(|found| found.get(2).is_none()) {
        Some(found) if !YEAR_FIRST.is_match(typed) => {
            bail!("`{}` could be morning or evening; add am or pm", &found[1])
        }
        _ => Ok(()),
    }
}

fn read(typed: &str, near: Option<Date>, first: Date) -> Result<Moment> {
    static REGION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z]{2,}/[a-z][a-z0-9_/+-]+"));
    let mut text = typed.nfkc().collect::<String>().to_lowercase().replace(['−', '–'], "-");
    let mut named_zone = None;
    if let Some(found) = REGION.find(&text) {
        let name = found.as_str();
        named_zone = Some(zone(name).with_context(|| format!("no time zone is named {name}"))?);
        text.replace_range(found.range(), " ");
    }
    let (clock, offset_zone) = take_time(&mut text)?;

    let (mut month, mut weekday) = (None, None);
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let among = |names: &str| {
            names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
        };
        if let (Some(index), None) = (among(MONTHS), month) {
            month = Some(index as i16 + 1);
        } else if let Some(found) = zone(word) {
            named_zone = Some(found);
        } else if let (Some(index), None) = (among(WEEKDAYS), weekday) {
            weekday = Some((index as i8, word));
        } else if !FILLERS.contains(&word) {
            bail!("`{word}` is no month or time zone; write it like 2026-10-05 11:59 pm");
        }
    }
    let mut dates = readings(&text, month, near);
    if dates
        .iter()
        .any(|date| *date >= first && near.is_some_and(|near| days(*date, near) <= NEAR_DAYS))
    {
        dates.retain(|date| *date >= first);
    }
    let fits = |date: &Date| {
        weekday.is_none_or(|(index, _)| date.weekday().to_monday_zero_offset() == index)
    };
    // The weekday may be the slip, so it picks a reading only where nothing else does.
    let fitting = dates.iter().copied().filter(fits).collect();
    let date = settle(dates, near).or_else(|doubt| settle(fitting, near).map_err(|_| doubt))?;
    if let Some((_, word)) = weekday.filter(|_| !fits(&date)) {
        bail!("{date} is a {}, not `{word}`", date.strftime("%A"));
    }
    Ok(Moment { time: date.to_datetime(clock), zone: named_zone.or(offset_zone) })
}

/// Removes the time of day, and any offset after it, from `text`.
fn take_time(text: &mut String) -> Result<(Time, Option<TimeZone>)> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x)(?:^|[^0-9])(?<all>
              (?: (?<h>[0-9]{1,2}):(?<m>[0-9]{2})(?::[0-9]{2}(?:\.[0-9]+)?)?
                  (?:\ *(?<half>[ap])\.?m\.?)?
                | (?<h2>[0-9]{1,2})(?:\.?(?<m2>[0-9]{2}))?\ *(?<half2>[ap])\.?m\.?
                | (?:12\ *)?(?<word>noon|midnight) )
              (?:\ *(?:utc|gmt)?(?<offset>[+-][0-9]{1,2}(?::?[0-9]{2})?))? )",
        )
    });
    let end_of_day = time(23, 59, 0, 0);
    let Some(found) = CLOCK.captures(text) else { return Ok((end_of_day, None)) };
    let part = |a, b| found.name(a).or(found.name(b)).map(|part| part.as_str());
    let number = |a, b| part(a, b).and_then(|digits| digits.parse::<i8>().ok()).unwrap_or(0);
    let (hour, minute) = (number("h", "h2"), number("m", "m2"));
    let clock = match (found.name("word").map(|word| word.as_str()), part("half", "half2")) {
        (Some("noon"), _) => Ok(time(12, 0, 0, 0)),
        (Some(_), _) => Ok(end_of_day),
        (_, None) if (hour, minute) == (24, 0) => Ok(end_of_day),
        (_, Some("a")) if hour == 12 => Time::new(0, minute, 0, 0),
        (_, Some("p")) if hour < 12 => Time::new(hour + 12, minute, 0, 0),
        _ => Time::new(hour, minute, 0, 0),
    };
    let clock = clock.ok().context("there is no such time of day")?;
    let zone = found.name("offset").map(|text| offset(text.as_str()).context("no such offset"));
    let (zone, range) = (zone.transpose()?, found.name("all").expect("not optional").range());
    text.replace_range(range, " ");
    Ok((clock, zone))
}

/// Every date that the numbers in `text` could mean.
fn readings(text: &str, month: Option<i16>, near: Option<Date>) -> Vec<Date> {
    static DOTTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]\. ?[0-9]+\. ?[0-9]"));
    let digits = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let Ok(numbers) = digits.map(str::parse).collect::<Result<Vec<i16>, _>>() else {
        return Vec::new();
    };
    let orders = match (month, numbers.as_slice()) {
        (Some(month), &[day]) => vec![(None, month, day)],
        (Some(month), &[year @ (1000..), day] | &[day, year]) => vec![(Some(year), month, day)],
        (None, &[year @ (1000..), month, day]) => vec![(Some(year), month, day)],
        (None, &[a, b, year]) if DOTTED.is_match(text) => vec![(Some(year), b, a)],
        (None, &[a, b, year]) => vec![(Some(year), a, b), (Some(year), b, a)],
        (None, &[a, b]) => vec![(None, a, b), (None, b, a)],
        _ => Vec::new(),
    };
    let date = |year: i16, month: i16, day: i16| {
        let year = if year < 100 { year + 2000 } else { year };
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
        date.filter(|_| (1970..2100).contains(&year))
    };
    let mut dates: Vec<_> = orders
        .into_iter()
        .filter_map(|(year, month, day)| match year {
            Some(year) => date(year, month, day),
            None => {
                let near = near.unwrap_or_else(|| ZonedDateTime::now().date());
                let years = near.year() - 1..=near.year() + 1;
                years.filter_map(|year| date(year, month, day)).min_by_key(|d| days(*d, near))
            }
        })
        .collect();
    dates.dedup();
    dates
}

pub fn days(a: Date, b: Date) -> i32 {
    (a - b).get_days().abs()
}

fn settle(dates: Vec<Date>, near: Option<Date>) -> Result<Date> {
    ensure!(!dates.is_empty(), "it names no day; write it like 2026-10-05 11:59 pm");
    let [a, b] = dates[..] else { return Ok(dates[0]) };
    match [a, b].map(|date| near.is_some_and(|near| days(date, near) <= NEAR_DAYS)) {
        [true, false] => Ok(a),
        [false, true] => Ok(b),
        _ => bail!("the day and the month could be either way round; write {a} or {b}"),
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_deadline_reads_the_same_however_it_is_typed() {
        for typed in [
            "2026-10-05",
            "2026-10-05 23:59",
            "2026-10-05T23:59:59",
            "2026/10/05 11:59PM",
            "Oct 5",
            "Oct. 5th, 2026 at 11:59 p.m.",
            "11:59pm on Monday 5 October",
            "Monday, 5 October 2026, 11:59\u{202f}PM",
            "October 5 2026 midnight",
            "10/5/2026 1159 pm",
            "5/10/26 23:59",
            "05.10.2026 24:00",
            "5-Oct-26",
            "Mon. 10/5/2026",
            "Mon. 5/10/2026.",
        ] {
            let moment = parse(typed, Some(date(2026, 10, 3))).unwrap();
            assert_eq!(moment.time, date(2026, 10, 5).at(23, 59, 0, 0), "{typed}");
            assert!(moment.zone.is_none(), "{typed}");
        }
    }

    #[test]
    fn a_zone_is_kept() {
        for typed in [
            "2026-10-05 23:59 America/New_York",
            "Oct 5 2026 11:59 pm EST",
            "2026-10-05T23:59:00-04:00",
            "2026-10-05 23:59 UTC-4",
            "2026-10-06T03:59Z",
            "2026-10-06 09:29 +0530",
        ] {
            let Moment { time, zone } = parse(typed, None).unwrap();
            let instant = time.to_zoned_datetime(zone.unwrap()).unwrap().timestamp();
            assert_eq!(instant.to_string(), "2026-10-06T03:59:00Z", "{typed}");
        }
    }

    #[test]
    fn a_doubtful_date_is_refused_with_its_cause() {
        for (typed, cause) in [
            ("10/11/2026", "write 2026-10-11 or 2026-11-10"),
            ("Friday 5pm", "names no day"),
            ("Feb 30 2026", "names no day"),
            ("Oct 5 2359", "names no day"),
            ("Tue Oct 5", "2026-10-05 is a Monday, not `tue`"),
            // May 10 is a Sunday.
            ("Sun 10/5/2026", "2026-10-05 is a Monday"),
            ("Oct 5 25:00", "no such time"),
            ("Oct 5 5pm Mars/Olympus", "no time zone is named"),
            ("tomorrow", "`tomorrow` is no month"),
        ] {
            let error = format!("{:#}", parse(typed, Some(date(2026, 10, 5))).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
