//! The times that a schedule stands for, in milliseconds since 1970.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use skilldock_protocol::limits::{MAX_CRON_BYTES, MAX_JOB_INTERVAL_DAYS, MIN_JOB_INTERVAL_SECONDS};
use skilldock_protocol::{ApiError, Schedule, SchedulePreview, interval_in_units};
use skilldock_store::find_time_zone;

use crate::{Result, now_ms};

const RUNS_PREVIEWED: usize = 3;
const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// A schedule that has been checked.
pub struct Timetable(Rule);

enum Rule {
    Cron(Box<Cron>, TimeZone),
    Interval { seconds: u64 },
}

impl Timetable {
    pub fn new(schedule: &Schedule) -> Result<Self> {
        match *schedule {
            Schedule::Cron { ref expression, ref time_zone } => {
                Ok(Self(Rule::Cron(Box::new(parse_cron(expression)?), find_time_zone(time_zone)?)))
            }
            Schedule::Interval { seconds }
                if (MIN_JOB_INTERVAL_SECONDS..=MAX_JOB_INTERVAL_DAYS * SECONDS_A_DAY).contains(&seconds) =>
            {
                Ok(Self(Rule::Interval { seconds }))
            }
            Schedule::Interval { .. } => Err(ApiError::invalid(format!(
                "An interval is a whole number, from {MIN_JOB_INTERVAL_SECONDS} seconds to {MAX_JOB_INTERVAL_DAYS} days."
            ))),
        }
    }

    /// The first time after `now`. An interval keeps the beat of `anchor`, so that late starts do not add up.
    pub fn next(&self, anchor: i64, now: i64) -> Option<i64> {
        match &self.0 {
            Rule::Cron(cron, zone) => {
                let now = Timestamp::from_millisecond(now).ok()?.to_zoned_datetime(zone.clone());
                Some(cron.find_next_occurrence(&now, false).ok()?.timestamp().as_millisecond())
            }
            Rule::Interval { seconds } => {
                let step = *seconds as i64 * 1000;
                Some(now + step - (now - anchor).rem_euclid(step))
            }
        }
    }

    /// The first time of a job that starts, or starts again, at `now`.
    pub fn first(&self, now: i64) -> Result<i64> {
        self.next(now, now).ok_or_else(|| ApiError::invalid("This schedule names a date that never comes."))
    }

    pub fn words(&self) -> String {
        match &self.0 {
            Rule::Cron(cron, zone) => {
                format!("{} ({})", cron.describe().trim_end_matches('.'), zone.iana_name().unwrap_or("UTC"))
            }
            Rule::Interval { seconds } => match interval_in_units(*seconds) {
                (1, (unit, _)) => format!("Every {unit}"),
                (count, (unit, _)) => format!("Every {count} {unit}s"),
            },
        }
    }
}

/// What a job with this schedule would do if it were saved now.
pub fn preview(schedule: &Schedule) -> Result<SchedulePreview> {
    let timetable = Timetable::new(schedule)?;
    let times = std::iter::successors(Some(timetable.first(now_ms())?), |&time| timetable.next(time, time));
    Ok(SchedulePreview { words: timetable.words(), next_runs: times.take(RUNS_PREVIEWED).collect() })
}

fn parse_cron(expression: &str) -> Result<Cron> {
    if expression.len() > MAX_CRON_BYTES {
        return Err(ApiError::invalid(format!("A cron expression has at most {MAX_CRON_BYTES} characters.")));
    }
    let fields = expression.split_whitespace().count();
    if fields != 5 && !expression.trim_start().starts_with('@') {
        return Err(ApiError::invalid(format!(
            "A cron expression has 5 fields (minute, hour, day, month, weekday); this has {fields}."
        )));
    }
    // With this rule `30 2,14 * * *` runs twice on a day when the clocks change, as on any other.
    let parser = CronParser::builder().seconds(Seconds::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard).build();
    parser.parse(expression).map_err(|error| ApiError::invalid(format!("The cron expression is not valid. {error}")))
}
