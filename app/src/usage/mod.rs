//! The page at `/usage`. The address holds the period.

mod chart;
mod report;
mod table;

use leptos::prelude::*;
use skilldock_protocol::{UsageQuery, UsageReport, calls};

use crate::parts::part;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{
    Icon, IconName, PageTitle, Query, SidebarToggle, new_chat, retry_callout, time_zone, use_address_params,
};
use report::Report;

#[derive(Clone, Copy, PartialEq)]
struct Period {
    /// Its `days` in the address.
    param: &'static str,
    label: &'static str,
}

const USUAL_PERIOD: Period = Period { param: "30", label: "30 days" };
const ALL_TIME: Period = Period { param: "all", label: "All time" };
const PERIODS: [Period; 4] =
    [Period { param: "7", label: "7 days" }, USUAL_PERIOD, Period { param: "90", label: "90 days" }, ALL_TIME];

impl Period {
    fn href(self) -> String {
        format!("/usage?days={}", self.param)
    }
}

part!(pub static USAGE: Part<()> = page, in pages);

fn page((): ()) -> AnyView {
    let param = use_address_params();
    let period = Memo::new(move |_| {
        let days = param("days");
        PERIODS.into_iter().find(|period| days == period.param).unwrap_or(USUAL_PERIOD)
    });
    let (loader, retry) = (Query::pending(), Trigger::new());
    let answer = follow_usage(period, loader, retry);
    // A report that is drawn stays in place as its figures change, and keeps what was chosen in it.
    let report = Memo::new(move |_| answer.get().and_then(Result::ok).unwrap_or_default());
    let has_turns = Memo::new(move |_| answer.get().map(|answer| answer.map(|report| report.total.turns > 0)));
    let content = move || match has_turns.get() {
        None => ().into_any(),
        Some(Ok(true)) => view! { <Report report /> }.into_any(),
        Some(Ok(false)) => view! { <NoUsage period /> }.into_any(),
        Some(Err(cause)) => retry_callout(format!("The usage could not be loaded. {cause}"), retry),
    };
    let link = move |each: Period| {
        view! { <a href=each.href() aria-current=move || (period.get() == each).then_some("true")>{each.label}</a> }
    };
    view! {
        <PageTitle text="Usage" />
        <header class="settings-header usage-header">
            <SidebarToggle />
            <h1>"Usage"</h1>
            <nav class="segments" aria-label="Period">{PERIODS.into_iter().map(link).collect_view()}</nav>
        </header>
        <div class="settings usage">
            <div class="loading-bar" hidden=move || !loader.is_loading()></div>
            <div class="column">{content}</div>
        </div>
    }
    .into_any()
}

/// The period's report, fetched again as turns end. Only the browser asks, since only it knows the time zone.
fn follow_usage(period: Memo<Period>, loader: Query, retry: Trigger) -> RwSignal<Option<Result<UsageReport, String>>> {
    let AppState { sessions, reconnecting, .. } = AppState::current();
    let running = Memo::new(move |_| sessions.read().iter().filter(|session| session.running).count());
    let is_connected = Memo::new(move |_| !reconnecting.get());
    let answer = RwSignal::new(None);
    Effect::new(move || {
        retry.track();
        _ = (running.get(), is_connected.get());
        let query = UsageQuery { days: period.get().param.parse().ok(), time_zone: Some(time_zone()) };
        loader.run(call(calls::LoadUsage { query }), move |loaded| {
            answer.set(Some(loaded.map_err(|error| error.to_string())))
        });
    });
    answer
}

#[component]
fn NoUsage(period: Memo<Period>) -> impl IntoView {
    let app = AppState::current();
    let is_all_time = move || period.get() == ALL_TIME;
    let title = move || match is_all_time() {
        true => "No usage yet".to_owned(),
        false => format!("No usage in the last {}", period.get().label),
    };
    view! {
        <div class="empty-state">
            <span class="empty-state-mark">
                <Icon name=IconName::Chart />
            </span>
            <h2>{title}</h2>
            <p>"Once a model has answered, its tokens and their cost show here by day, by model and by skill."</p>
            <div class="part-actions">
                <button type="button" class="button primary" on:click=move |_| new_chat(app, None)>"Start a chat"</button>
                <a class="button" href=ALL_TIME.href() hidden=is_all_time>"Show all time"</a>
            </div>
        </div>
    }
}
