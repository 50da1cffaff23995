//! The difference between two texts, unified or side by side.

use leptos::prelude::*;
use skilldock_protocol::{DiffEnding, DiffHunk, DiffLine};
use skilldock_viewmodel::diff::side_by_side;
use skilldock_viewmodel::format::counted;

use super::markdown::span_view;
use super::text::show_more;
use crate::storage;

const LAYOUT_KEY: &str = "skilldock.diff-layout";
const PAGE_LINES: usize = 1000;

/// The switch between a unified and a split diff. The browser remembers the choice.
#[component]
pub fn LayoutSwitch(split: RwSignal<bool>) -> impl IntoView {
    Effect::new(move || split.set(storage::read(LAYOUT_KEY).is_some()));
    let choose = Callback::new(move |is_split: bool| {
        storage::write(LAYOUT_KEY, if is_split { "split" } else { "" });
        split.set(is_split);
    });
    view! { <Switch label="Layout" names=["Unified", "Side by side"] is_second=split.into() choose /> }.into_any()
}

/// A choice between two.
#[component]
pub fn Switch(
    label: &'static str,
    names: [&'static str; 2],
    is_second: Signal<bool>,
    choose: Callback<bool>,
) -> impl IntoView {
    let option = move |second: bool| {
        let pressed = move || (is_second.get() == second).to_string();
        view! {
            <button type="button" aria-pressed=pressed on:click=move |_| choose.run(second)>
                {names[usize::from(second)]}
            </button>
        }
    };
    view! { <div class="changes-switch" role="group" aria-label=label>{option(false)} {option(true)}</div> }.into_any()
}

/// The hunks of a diff, with their code coloured.
#[component]
pub fn DiffView(hunks: Vec<DiffHunk>, #[prop(into)] split: Signal<bool>) -> impl IntoView {
    let total: usize = hunks.iter().map(|hunk| hunk.lines.len()).sum();
    let last = hunks.last().into_iter().flat_map(|hunk| &hunk.lines).filter_map(|line| line.old.max(line.new)).max();
    let digits = format!("--digits: {}ch", last.unwrap_or(0).to_string().len());
    let shown = RwSignal::new(PAGE_LINES);
    view! {
        <div class="changes" style=digits>{move || rows(&hunks, split.get(), shown.get())}</div>
        {show_more("button changes-more", shown, PAGE_LINES, total, "line")}
    }
    .into_any()
}

fn rows(hunks: &[DiffHunk], split: bool, mut room: usize) -> Vec<AnyView> {
    let (mut rows, mut reached) = (Vec::new(), 0);
    for DiffHunk { lines } in hunks {
        if room == 0 {
            break;
        }
        let skipped = lines.iter().find_map(|line| line.old).map_or(0, |first| first.saturating_sub(reached + 1));
        reached = lines.iter().rev().find_map(|line| line.old).unwrap_or(reached);
        if skipped > 0 {
            rows.push(view! { <div class="changes-gap">{counted(skipped, "unchanged line")}</div> }.into_any());
        }
        if split {
            rows.extend(side_by_side(lines).into_iter().take(room).map(|[old, new]| {
                let sides =
                    [old.map(|line| line_view(line, &[line.old])), new.map(|line| line_view(line, &[line.new]))];
                let sides = sides.map(|side| side.unwrap_or_else(|| view! { <div></div> }.into_any()));
                view! { <div class="changes-pair">{Vec::from(sides)}</div> }.into_any()
            }));
        } else {
            rows.extend(lines.iter().take(room).map(|line| line_view(line, &[line.old, line.new])));
        }
        room = room.saturating_sub(lines.len());
    }
    rows
}

/// The numbers and the sign are drawn by the stylesheet, so that copied lines are plain code.
fn line_view(line: &DiffLine, numbers: &[Option<usize>]) -> AnyView {
    let class = match (line.old, line.new) {
        (None, _) => "changes-line added",
        (_, None) => "changes-line removed",
        _ => "changes-line",
    };
    let numbers: Vec<_> = numbers.iter().map(|&n| view! { <span class="changes-number" data-n=n></span> }).collect();
    let spans: Vec<_> = line.spans.iter().map(span_view).collect();
    let ending = line.ending.map(|ending| {
        let words = if ending == DiffEnding::Crlf { "CRLF" } else { "No newline at the end" };
        view! { <span class="changes-ending">{words}</span> }
    });
    view! { <div class=class>{numbers} <code>{spans} {ending}</code></div> }.into_any()
}
