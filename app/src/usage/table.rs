//! A table of totals, with a row for each day, model or skill.

use leptos::prelude::*;
use skilldock_protocol::UsageTotals;
use skilldock_viewmodel::{format, usage};

/// A longer table shows the rest on request.
const FIRST_ROWS: usize = 12;

/// `tokens` of `totals`, marked if any of its turns has only an estimate.
pub fn marked_tokens(totals: &UsageTotals, tokens: u64) -> String {
    format!("{}{}", if totals.estimated_turns > 0 { "~" } else { "" }, format::tokens(tokens))
}

/// A table of totals, with a row for each `subject`.
#[component]
pub fn Table(subject: &'static str, rows: Memo<Vec<(String, UsageTotals)>>) -> impl IntoView {
    let limit = RwSignal::new(FIRST_ROWS);
    let is_whole = move || rows.read().len() <= limit.get();
    let toggle = move |_| limit.set(if is_whole() { FIRST_ROWS } else { usize::MAX });
    view! {
        <div class="usage-table">
            <table aria-label=format!("Usage by {}", subject.to_lowercase())>
                <thead>
                    <tr>
                        <th scope="col">{subject}</th>
                        <th scope="col">"Turns"</th>
                        <th scope="col"><span>"Tokens "</span>"in"</th>
                        <th scope="col"><span>"Tokens "</span>"out"</th>
                        <th scope="col">"Cost"</th>
                    </tr>
                </thead>
                <tbody>{move || rows.get().into_iter().take(limit.get()).map(row).collect_view()}</tbody>
            </table>
            <button
                type="button"
                class="button ghost"
                hidden=move || { rows.read().len() <= FIRST_ROWS }
                on:click=toggle
            >
                {move || match is_whole() {
                    true => "Show fewer".to_owned(),
                    false => format!("Show all {}", format::count(rows.read().len())),
                }}
            </button>
        </div>
    }
    .into_any()
}

fn row((name, totals): (String, UsageTotals)) -> AnyView {
    let cost = usage::cost(&totals);
    let is_unknown = cost.is_none();
    view! {
        <tr>
            <th scope="row">{name}</th>
            <td>{format::count(totals.turns as usize)}</td>
            <td>{marked_tokens(&totals, totals.input_tokens)}</td>
            <td>{marked_tokens(&totals, totals.output_tokens)}</td>
            <td class:unknown=is_unknown title=usage::unpriced_note(&totals)>
                {cost.unwrap_or_else(|| "Unknown".to_owned())}
            </td>
        </tr>
    }
    .into_any()
}
