//! A bar for each day. Lengths are percentages, so that the chart fills any width and its text keeps its size.

use leptos::ev::PointerEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{DayUsage, UsageReport};
use skilldock_viewmodel::usage::Measure;
use skilldock_viewmodel::{format, usage};

use super::table::marked_tokens;

/// The part of a day's width that its bar fills.
const BAR_SHARE: f64 = 0.7;
/// In percent, as is the next. A period of one day would otherwise be one block.
const WIDEST_BAR: f64 = 8.0;
/// So that a quiet day can be told from an empty one.
const LOWEST_BAR: f64 = 1.5;
const DAYS_A_YEAR: usize = 365;

/// The bar chart of a period's days.
#[component]
pub fn Chart(report: Memo<UsageReport>) -> impl IntoView {
    let chosen = RwSignal::new(Measure::Cost);
    let has_cost = Memo::new(move |_| report.read().total.cost_usd > 0.0);
    let measure = Memo::new(move |_| if has_cost.get() { chosen.get() } else { Measure::Tokens });
    let title = move || if measure.get() == Measure::Cost { "Cost by day" } else { "Tokens by day" };
    let choice = move |each: Measure, label: &'static str| {
        let is_chosen = move || (measure.get() == each).to_string();
        view! { <button type="button" aria-pressed=is_chosen on:click=move |_| chosen.set(each)>{label}</button> }
    };

    let plot = NodeRef::<html::Div>::new();
    let pointed = RwSignal::new(None::<usize>);
    let point = move |event: PointerEvent| {
        let Some(area) = plot.get_untracked().map(|plot| plot.get_bounding_client_rect()) else { return };
        let share = (f64::from(event.client_x()) - area.left()) / area.width();
        pointed.set(Some((share * report.read_untracked().by_day.len() as f64) as usize));
    };
    // A finger leaves as soon as it has tapped.
    let leave = move |event: PointerEvent| {
        if event.pointer_type() != "touch" {
            pointed.set(None);
        }
    };
    // The day under the pointer, or else the last on which anything ran.
    let described = Memo::new(move |_| {
        let days = &report.read().by_day;
        pointed.get().filter(|place| *place < days.len()).or(days.iter().rposition(|day| day.totals.turns > 0))
    });
    let highlight = move || {
        let width = 100.0 / report.read().by_day.len() as f64;
        let x = percent(described.get()? as f64 * width);
        Some(view! { <rect class="usage-highlight" x=x width=percent(width) height="100%" /> })
    };
    view! {
        <div class="usage-chart-head">
            <h2>{title}</h2>
            <div class="segments" role="group" aria-label="Chart" hidden=move || !has_cost.get()>
                {choice(Measure::Cost, "Cost")}
                {choice(Measure::Tokens, "Tokens")}
            </div>
        </div>
        <div class="usage-chart">
            <p class="usage-day">{move || report.read().by_day.get(described.get()?).map(describe)}</p>
            <div class="usage-plot" node_ref=plot on:pointermove=point on:pointerdown=point on:pointerleave=leave>
                <svg role="img" aria-label=title>
                    {highlight}
                    {move || drawing(&report.read().by_day, measure.get())}
                </svg>
            </div>
        </div>
    }
}

fn percent(value: f64) -> String {
    format!("{value:.3}%")
}

fn describe(DayUsage { day, totals }: &DayUsage) -> AnyView {
    let figures = match totals.turns {
        0 => "No turns".to_owned(),
        turns => format!(
            "{} · {} tokens · {}",
            usage::cost(totals).unwrap_or_else(|| "Cost unknown".to_owned()),
            marked_tokens(totals, totals.tokens()),
            format::counted(turns as usize, "turn")
        ),
    };
    view! { <strong>{usage::day_label(day, true)}</strong>" "{figures} }.into_any()
}

fn drawing(days: &[DayUsage], measure: Measure) -> AnyView {
    let top = measure.axis_top(days.iter().map(|day| measure.of(&day.totals)).fold(0.0, f64::max));
    let day_width = 100.0 / days.len() as f64;
    let middle = |place: usize| (place as f64 + 0.5) * day_width;
    let level = |share: f64| {
        let y = percent(100.0 - share * 100.0);
        view! {
            <line x2="100%" y1=y.clone() y2=y.clone() />
            <text x="-8" y=y dy="4" text-anchor="end">{measure.label(top * share)}</text>
        }
    };
    let bar = |(place, day): (usize, &DayUsage)| {
        let width = (day_width * BAR_SHARE).min(WIDEST_BAR);
        let height = (measure.of(&day.totals) / top * 100.0).max(LOWEST_BAR);
        let is_unknown = measure == Measure::Cost && day.totals.known_cost().is_none();
        let class = if is_unknown { "usage-bar unknown" } else { "usage-bar" };
        let (x, y) = (percent(middle(place) - width / 2.0), percent(100.0 - height));
        view! { <rect class=class x=x y=y width=percent(width) height=percent(height) rx="1.5" /> }
    };
    let date = |place: usize| {
        let label = usage::day_label(&days.get(place)?.day, days.len() > DAYS_A_YEAR);
        // Where days are narrow, a centred label would run past the edge.
        let (x, anchor) = match middle(place) {
            ..5.0 => (0.0, "start"),
            95.0.. => (100.0, "end"),
            x => (x, "middle"),
        };
        Some(view! { <text x=percent(x) y="100%" dy="18" text-anchor=anchor>{label}</text> })
    };
    let mut dated = vec![0, days.len() / 2, days.len().saturating_sub(1)];
    dated.dedup();
    let levels: Vec<_> = [0.0, 0.5, 1.0].into_iter().map(level).collect();
    let bars: Vec<_> = days.iter().enumerate().filter(|(_, day)| day.totals.turns > 0).map(bar).collect();
    (levels, bars, dated.into_iter().filter_map(date).collect::<Vec<_>>()).into_any()
}
