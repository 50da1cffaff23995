//! Adding the rows of usage up by day, model and skill.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use skilldock_protocol::limits::MAX_USAGE_DAYS;
use skilldock_protocol::{ApiError, DayUsage, ModelUsage, SkillUsage, UsageQuery, UsageReport, UsageTotals};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::{Result, Store};

/// The totals for each value of `$key`, over the turns since a time. Unlike `sum`, `total` cannot overflow.
macro_rules! totals_by {
    ($key:literal, $tables:literal) => {
        concat!(
            "SELECT ",
            $key,
            ", count(*), count(*) - count(cost_usd), sum(estimated), total(input_tokens), total(output_tokens),
                 total(cached_input_tokens), total(cache_write_tokens), total(cost_usd) FROM ",
            $tables,
            " WHERE at >= ? GROUP BY 1"
        )
    };
}

/// SQLite knows no time zones. Days begin on a quarter of an hour in all of them, so it adds up those.
const BY_QUARTER_HOUR: &str = totals_by!("at / 900000 * 900000", "turn_usage");
const BY_MODEL: &str = totals_by!("model", "turn_usage");
const BY_SKILL: &str = totals_by!("skill_id", "turn_usage JOIN turn_usage_skills ON turn_id = id");

/// Looks up a time zone by the name that a person gave.
pub fn find_time_zone(name: &str) -> std::result::Result<TimeZone, ApiError> {
    TimeZone::get(name.trim()).map_err(|_| {
        ApiError::invalid(format!("There is no time zone “{name}”. Give one such as Europe/Paris or UTC."))
    })
}

/// A [`UsageQuery`] that has been checked.
pub struct UsagePeriod {
    zone: TimeZone,
    /// None for all time.
    first_day: Option<Date>,
    today: Date,
}

impl UsagePeriod {
    /// `now` is in milliseconds since 1970.
    pub fn new(query: &UsageQuery, now: i64) -> std::result::Result<Self, ApiError> {
        let zone = match query.time_zone.as_deref().map(str::trim) {
            None | Some("") => TimeZone::UTC,
            Some(name) => find_time_zone(name)?,
        };
        if query.days.is_some_and(|days| !(1..=MAX_USAGE_DAYS).contains(&days)) {
            return Err(ApiError::invalid(format!("`days` is from 1 to {MAX_USAGE_DAYS}. Leave it out for all time.")));
        }
        let today = day_of(now, &zone);
        let first_day = query.days.map(|days| today.saturating_sub(Span::new().days(days - 1)));
        Ok(Self { zone, first_day, today })
    }

    /// Its first moment, in milliseconds since 1970.
    fn start(&self) -> i64 {
        let start = self.first_day.and_then(|day| day.to_zoned_datetime(self.zone.clone()).ok());
        start.map_or(i64::MIN, |start| start.timestamp().as_millisecond())
    }

    /// Each of its days, with those on which nothing ran.
    fn by_day(&self, quarter_hours: &[(i64, UsageTotals)]) -> Vec<DayUsage> {
        let mut used = BTreeMap::<Date, UsageTotals>::new();
        for &(at, totals) in quarter_hours {
            *used.entry(day_of(at, &self.zone)).or_default() += totals;
        }
        let Some(first) = self.first_day.or(used.keys().next().copied()) else { return Vec::new() };
        // A clock that was set back leaves turns after today.
        let last = used.keys().next_back().map_or(self.today, |&day| day.max(self.today));
        let days = first.series(Span::new().days(1)).take_while(|day| *day <= last);
        days.map(|day| DayUsage { day: day.to_string(), totals: used.get(&day).copied().unwrap_or_default() }).collect()
    }
}

fn day_of(at: i64, zone: &TimeZone) -> Date {
    zone.to_datetime(Timestamp::from_millisecond(at).unwrap_or_default()).date()
}

impl Store {
    pub async fn usage(&self, period: &UsagePeriod) -> Result<UsageReport> {
        let start = period.start();
        // One transaction, so that the parts agree though a turn ends meanwhile.
        let mut transaction = self.readers.begin().await?;
        let rows = sqlx::query(BY_QUARTER_HOUR).bind(start).fetch_all(&mut *transaction).await?;
        let by_model = ranked(&mut transaction, BY_MODEL, start).await?;
        let by_skill = ranked(&mut transaction, BY_SKILL, start).await?;
        transaction.commit().await?;

        let quarter_hours = rows.iter().map(|row| Ok((row.try_get(0)?, totals(row)?))).collect::<Result<Vec<_>>>()?;
        let mut total = UsageTotals::default();
        by_model.iter().for_each(|&(_, totals)| total += totals);
        Ok(UsageReport {
            total,
            by_day: period.by_day(&quarter_hours),
            by_model: by_model.into_iter().map(|(model, totals)| ModelUsage { model, totals }).collect(),
            by_skill: by_skill.into_iter().map(|(skill_id, totals)| SkillUsage { skill_id, totals }).collect(),
        })
    }
}

/// The totals for each name: the highest cost first, and then the most tokens.
async fn ranked(
    connection: &mut SqliteConnection,
    sql: &'static str,
    start: i64,
) -> Result<Vec<(String, UsageTotals)>> {
    let rows = sqlx::query(sql).bind(start).fetch_all(connection).await?;
    let mut named = rows.iter().map(|row| Ok((row.try_get(0)?, totals(row)?))).collect::<Result<Vec<_>>>()?;
    named.sort_by(|(_, a), (_, b)| b.cost_usd.total_cmp(&a.cost_usd).then(b.tokens().cmp(&a.tokens())));
    Ok(named)
}

fn totals(row: &SqliteRow) -> Result<UsageTotals> {
    let tokens = |column: usize| row.try_get::<f64, _>(column).map(|sum| sum as u64);
    Ok(UsageTotals {
        turns: row.try_get(1)?,
        unpriced_turns: row.try_get(2)?,
        estimated_turns: row.try_get(3)?,
        input_tokens: tokens(4)?,
        output_tokens: tokens(5)?,
        cached_input_tokens: tokens(6)?,
        cache_write_tokens: tokens(7)?,
        cost_usd: row.try_get(8)?,
    })
}
