//! A period's usage: its totals, the chart and the tables.

use leptos::prelude::*;
use skilldock_protocol::{UsageReport, UsageTotals};
use skilldock_viewmodel::{format, usage};

use super::chart::Chart;
use super::table::{Table, marked_tokens};

/// A period's totals, chart and tables.
#[component]
pub fn Report(report: Memo<UsageReport>) -> impl IntoView {
    let days = Memo::new(move |_| {
        let report = report.read();
        let used = report.by_day.iter().rev().filter(|day| day.totals.turns > 0);
        used.map(|day| (usage::day_label(&day.day, true), day.totals)).collect()
    });
    let models = Memo::new(move |_| report.read().by_model.iter().map(|row| (row.model.clone(), row.totals)).collect());
    let skills =
        Memo::new(move |_| report.read().by_skill.iter().map(|row| (row.skill_id.clone(), row.totals)).collect());
    let has_skills = move || !report.read().by_skill.is_empty();
    view! {
        <section class="usage-section" aria-label="Totals">{move || totals(report.read().total)}</section>
        <section class="usage-section">
            <Chart report />
            <details>
                <summary>"Show the days as a table"</summary>
                <Table subject="Day" rows=days />
            </details>
        </section>
        <section class="usage-section">
            <h2>"By model"</h2>
            <Table subject="Model" rows=models />
        </section>
        <section class="usage-section">
            <h2>"By skill"</h2>
            <Show
                when=has_skills
                fallback=|| view! {
                    <p class="hint">"No turn of this period read or inlined a skill. Choose skills in a chat's header."</p>
                }
            >
                <p class="hint">
                    "A whole turn counts for each skill that it read or inlined, so these rows do not add up to the total."
                </p>
                <Table subject="Skill" rows=skills />
            </Show>
        </section>
    }
}

fn totals(total: UsageTotals) -> AnyView {
    let figure = |label: &'static str, value: String| view! { <div><dt>{label}</dt><dd>{value}</dd></div> };
    let cache = (total.cached_input_tokens > 0 || total.cache_write_tokens > 0).then(|| {
        let (read, written) = (format::tokens(total.cached_input_tokens), format::tokens(total.cache_write_tokens));
        format!("Of the tokens in, {read} were read from a cache and {written} were written to one.")
    });
    let estimate =
        total.known_cost().map(|_| "Costs are estimates in US dollars, and your bill may differ.".to_owned());
    let notes: Vec<String> = [estimate, usage::unpriced_note(&total), cache].into_iter().flatten().collect();
    view! {
        <dl class="usage-totals">
            {figure("Estimated cost", usage::cost(&total).unwrap_or_else(|| "Unknown".to_owned()))}
            {figure("Turns", format::count(total.turns as usize))}
            {figure("Tokens in", marked_tokens(&total, total.input_tokens))}
            {figure("Tokens out", marked_tokens(&total, total.output_tokens))}
        </dl>
        <p class="hint">{notes.join(" ")}</p>
    }
    .into_any()
}
