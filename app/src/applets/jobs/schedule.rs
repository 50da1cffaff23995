//! A job's schedule, with what it means shown as it is typed.

use leptos::prelude::*;
use skilldock_protocol::{INTERVAL_UNITS, Schedule, SchedulePreview, calls, interval_in_units};

use crate::transport::call;
use crate::ui::{SelectField, TextField, local_time, time_zone, use_query};

pub const DEFAULT_CRON: &str = "0 9 * * MON-FRI";
const DEFAULT_INTERVAL_SECONDS: u64 = 3600;
const CRON: &str = "cron";
const INTERVAL: &str = "interval";

/// The fields of a schedule, and its next runs.
#[component]
pub fn ScheduleFields(schedule: RwSignal<Schedule>) -> impl IntoView {
    let (kind, expression, zone, seconds) = match schedule.get_untracked() {
        Schedule::Cron { expression, time_zone } => (CRON, expression, time_zone, DEFAULT_INTERVAL_SECONDS),
        Schedule::Interval { seconds } => (INTERVAL, DEFAULT_CRON.to_owned(), time_zone(), seconds),
    };
    let (count, (_, unit)) = interval_in_units(seconds);
    let [kind, expression, zone, count, unit] =
        [kind.to_owned(), expression, zone, count.to_string(), unit.to_string()].map(RwSignal::new);
    // What is no number counts as 0, which the server refuses with the rule.
    let number = |text: RwSignal<String>| text.read().trim().parse::<u64>().unwrap_or(0);
    Effect::new(move || {
        schedule.set(match kind.get().as_str() {
            CRON => Schedule::Cron { expression: expression.get(), time_zone: zone.get() },
            _ => Schedule::Interval { seconds: number(count).saturating_mul(number(unit)) },
        });
    });
    let kinds = [(CRON, "At set times (cron)"), (INTERVAL, "At an interval")];
    let options = kinds.map(|(kind, label)| (kind.to_owned(), label.to_owned())).to_vec();
    let fields = move || if kind.get() == CRON { cron_fields(expression, zone) } else { interval_fields(count, unit) };
    view! {
        <SelectField id="job-kind" label="Schedule" options value=kind on_choose=Callback::new(move |new| kind.set(new)) />
        <div class="job-pair">{fields}</div>
        {preview(schedule)}
    }
    .into_any()
}

fn cron_fields(expression: RwSignal<String>, zone: RwSignal<String>) -> AnyView {
    view! {
        <TextField id="job-cron" label="Cron expression" value=expression hint="minute hour day month weekday" />
        <TextField id="job-zone" label="Time zone" value=zone />
    }
    .into_any()
}

fn interval_fields(count: RwSignal<String>, unit: RwSignal<String>) -> AnyView {
    let options = INTERVAL_UNITS.map(|(name, seconds)| (seconds.to_string(), format!("{name}s"))).to_vec();
    view! {
        <TextField id="job-count" label="Every" value=count hint="5 seconds or more" />
        <SelectField id="job-unit" label="Unit" options value=unit on_choose=Callback::new(move |new| unit.set(new)) />
    }
    .into_any()
}

fn preview(schedule: RwSignal<Schedule>) -> AnyView {
    let answer = use_query(Trigger::new(), move || call(calls::PreviewSchedule { schedule: schedule.get() }));
    let content = move || match answer.get() {
        None => "Working out the next runs…".into_any(),
        Some(Err(fault)) => view! { <p class="job-fault">{fault}</p> }.into_any(),
        Some(Ok(SchedulePreview { words, next_runs })) => view! {
            <strong>{words}</strong>
            <p class="job-detail">{format!("Next runs, in your time ({}):", time_zone())}</p>
            <ul>{next_runs.into_iter().map(|time| view! { <li>{local_time(time)}</li> }).collect_view()}</ul>
        }
        .into_any(),
    };
    view! { <div class="job-preview" role="status">{content}</div> }.into_any()
}
