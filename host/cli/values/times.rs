//! Lengths of time, and moments in the past.

use std::time::{Duration, SystemTime};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime, civil};

pub fn parse_duration(text: &str) -> Option<Duration> {
    // As it is written comes first, since `M` is a month and `m` a minute.
    let text = text.trim();
    humantime::parse_duration(text).or_else(|_| humantime::parse_duration(&text.to_lowercase())).ok()
}

/// A length of time counts back from now. A date or time without an offset is local.
pub fn parse_moment(text: &str) -> Option<SystemTime> {
    let text = text.trim();
    // It could be minutes, an hour of the day, or a date.
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    if let Some(length) = parse_duration(text.strip_suffix(" ago").unwrap_or(text)) {
        return SystemTime::now().checked_sub(length);
    }
    if let Ok(moment) = text.parse::<Timestamp>() {
        return moment.try_into().ok();
    }
    let local = parse_local(text, ZonedDateTime::now().datetime())?;
    local.to_zoned_datetime(TimeZone::system()).ok()?.try_into().ok()
}

/// Like [`parse_moment`], but a day stands for its end.
pub fn parse_end(text: &str) -> Option<SystemTime> {
    let is_day = !text.contains(':') && parse_local(text.trim(), ZonedDateTime::now().datetime()).is_some();
    let start = parse_moment(text)?;
    if is_day { ZonedDateTime::try_from(start).ok()?.end_of_day().ok()?.try_into().ok() } else { Some(start) }
}

fn parse_local(text: &str, now: civil::DateTime) -> Option<civil::DateTime> {
    match text.to_lowercase().as_str() {
        "today" => return Some(now.start_of_day()),
        "yesterday" => return now.start_of_day().yesterday().ok(),
        _ => {}
    }
    if let Ok(moment) = text.replace('/', "-").parse() {
        return Some(moment);
    }
    let formats = ["%H:%M", "%H:%M:%S"];
    let time = formats.iter().find_map(|format| civil::Time::strptime(format, text).ok())?;
    let today = now.date().to_datetime(time);
    if today <= now { Some(today) } else { today.yesterday().ok() }
}
