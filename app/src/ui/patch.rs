//! A unified diff, coloured and numbered.

use leptos::prelude::*;
use skilldock_viewmodel::format;

use super::text::show_more;
use crate::ui::visible;

/// How many lines are drawn at first, and with each press of the button for more.
const PAGE_LINES: usize = 500;

/// From the first hunk on: the lines before it only name the file.
fn hunk_lines(diff: &str) -> impl Iterator<Item = &str> {
    let has_hunks = diff.lines().any(|line| line.starts_with("@@"));
    diff.split_terminator('\n').skip_while(move |line| has_hunks && !line.starts_with("@@"))
}

/// The number that follows `sign` in a header such as `@@ -3,4 +3,5 @@`.
fn first_number(header: &str, sign: char) -> usize {
    let number = header.split(sign).nth(1).and_then(|range| range.split([',', ' ']).next());
    number.and_then(|number| number.parse().ok()).unwrap_or(1)
}

fn line_views(diff: &str, count: usize) -> Vec<AnyView> {
    // Line endings are worth showing only where they differ.
    let is_all_crlf = hunk_lines(diff).all(|line| line.ends_with('\r') || line.starts_with(['@', '\\']));
    let (mut old, mut new) = (1, 1);
    let line_view = |line: &str| {
        let line = line.strip_suffix('\r').filter(|_| is_all_crlf).unwrap_or(line);
        let (class, number) = match line.chars().next() {
            Some('+') => ("diff-line added", Some(new)),
            Some('-') => ("diff-line removed", Some(old)),
            Some(' ') => ("diff-line", Some(new)),
            _ => ("diff-line note", None),
        };
        if line.starts_with("@@") {
            (old, new) = (first_number(line, '-'), first_number(line, '+'));
        }
        old += usize::from(line.starts_with([' ', '-']));
        new += usize::from(line.starts_with([' ', '+']));
        let (sign, text) = line.split_at(usize::from(number.is_some()));
        view! {
            <div class=class data-number=number>
                <span class="diff-sign">{sign.to_owned()}</span>
                <span>{visible(text)}</span>
            </div>
        }
        .into_any()
    };
    hunk_lines(diff).take(count).map(line_view).collect()
}

/// How many lines a unified diff adds and removes.
pub fn diff_counts(diff: &str) -> AnyView {
    let count = |sign: char| format::count(hunk_lines(diff).filter(|line| line.starts_with(sign)).count());
    let (added, removed) = (format!("+{}", count('+')), format!("−{}", count('-')));
    view! {
        <span class="diff-counts">
            <span class="added">{added}</span>
            " "
            <span class="removed">{removed}</span>
        </span>
    }
    .into_any()
}

/// A unified diff, drawn from its text.
#[component]
pub fn PatchView(diff: String) -> impl IntoView {
    let total = hunk_lines(&diff).count();
    let shown = RwSignal::new(PAGE_LINES);
    view! {
        <div class="diff" role="group" aria-label="Changes" tabindex="0" hidden=total == 0>
            {move || line_views(&diff, shown.get())}
        </div>
        {show_more("button show-more", shown, PAGE_LINES, total, "line")}
    }
    .into_any()
}
