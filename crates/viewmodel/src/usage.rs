//! Usage as words, and as the scale of a chart.

use skilldock_protocol::{Receipt, UsageTotals};

use crate::format;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A turn's tokens in full: `1,200 in (900 read from cache, 100 written to cache) · 30 out`.
pub fn token_details(receipt: &Receipt) -> Option<String> {
    let usage = receipt.usage.as_ref()?;
    let count = |tokens: u64| format::count(usize::try_from(tokens).unwrap_or(usize::MAX));
    let parts = [(usage.cached_input_tokens, "read from cache"), (usage.cache_write_tokens, "written to cache")];
    let parts: Vec<String> =
        parts.into_iter().filter(|part| part.0 > 0).map(|(tokens, what)| format!("{} {what}", count(tokens))).collect();
    let cache = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
    let mark = if usage.estimated { "~" } else { "" };
    Some(format!("{mark}{} in{cache} · {mark}{} out", count(usage.input_tokens), count(usage.output_tokens)))
}

/// The cost of some turns: `~$0.42`, or `~$0.42+` if some have no known price, or None if none has one.
pub fn cost(totals: &UsageTotals) -> Option<String> {
    let more = if totals.unpriced_turns > 0 { "+" } else { "" };
    Some(format::estimated_cost(totals.known_cost()?) + more)
}

/// A sentence on the turns that a cost leaves out, if there are any.
pub fn unpriced_note(totals: &UsageTotals) -> Option<String> {
    let count = |turns: u64| format::count(turns as usize);
    match (totals.unpriced_turns, totals.turns) {
        (0, _) => None,
        (unpriced, turns) if unpriced == turns => Some("No turn has a known price.".to_owned()),
        (1, turns) => Some(format!("The cost leaves out 1 of {} turns, which has no known price.", count(turns))),
        (unpriced, turns) => Some(format!(
            "The cost leaves out {} of {} turns, which have no known price.",
            count(unpriced),
            count(turns)
        )),
    }
}

/// `2026-03-09` as `Mar 9`, or as `Mar 9, 2026`. Any other text stays as it is.
pub fn day_label(day: &str, with_year: bool) -> String {
    let label = || {
        let mut numbers = day.split('-').map(|part| part.parse::<usize>().ok());
        let (year, month, day) = (numbers.next()??, numbers.next()??, numbers.next()??);
        let month = MONTHS.get(month.checked_sub(1)?)?;
        Some(if with_year { format!("{month} {day}, {year}") } else { format!("{month} {day}") })
    };
    label().unwrap_or_else(|| day.to_owned())
}

/// What the height of a chart's bar stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Cost,
    Tokens,
}

impl Measure {
    pub fn of(self, totals: &UsageTotals) -> f64 {
        match self {
            Self::Cost => totals.cost_usd,
            Self::Tokens => totals.tokens() as f64,
        }
    }

    /// A mark on the axis.
    pub fn label(self, value: f64) -> String {
        match self {
            Self::Cost => format::price(value),
            Self::Tokens => format::tokens(value.round() as u64),
        }
    }

    /// The top of an axis that holds `highest`: a round number, whose half is round too.
    pub fn axis_top(self, highest: f64) -> f64 {
        let mut unit = match self {
            Self::Cost => 0.001,
            Self::Tokens => 1.0,
        };
        while unit * 10.0 < highest {
            unit *= 10.0;
        }
        let mut tops = [2.0, 4.0, 6.0, 8.0].into_iter().map(|factor| factor * unit);
        tops.find(|top| *top >= highest).unwrap_or(unit * 10.0)
    }
}
