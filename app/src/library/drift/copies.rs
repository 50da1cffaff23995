//! The section of a skill's page that lists every copy with its id.

use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{CopyFolder, CopyGroup, calls};

use super::overwrite::{Overwrite, OverwriteDialog};
use crate::library::LibraryPage;
use crate::transport::call;
use crate::ui::{changes_view, retry_callout, use_query};

/// The section that lists a skill's copies, if it has several. It tells `others` how many other ones are enabled.
#[component]
pub fn Copies(page: LibraryPage, key: String, others: RwSignal<usize>) -> impl IntoView {
    let groups =
        use_query(page.changed, move || call(calls::SkillCopies { scope: page.scope.get(), key: key.clone().into() }));
    let (asked, done) = (RwSignal::new(None::<Overwrite>), RwSignal::new(String::new()));
    Effect::new(move || {
        let groups = groups.get().and_then(Result::ok).unwrap_or_default();
        others.set(groups.iter().flat_map(|group| &group.copies).filter(|it| !it.is_this && !it.disabled).count());
    });
    let status = NodeRef::<html::P>::new();
    // The button that had the focus goes with the difference.
    Effect::new(move || _ = status.get().filter(|_| !done.read().is_empty()).map(|status| status.focus()));
    let list = move || match groups.get()? {
        Ok(groups) => groups_view(page, &groups, asked),
        Err(error) => Some(retry_callout(error, page.changed)),
    };
    let is_shown = Memo::new(move |_| match &*groups.read() {
        Some(Ok(groups)) => groups.iter().flat_map(|group| &group.copies).flat_map(|copy| &copy.paths).count() > 1,
        answer => answer.is_some(),
    });
    let section = move || {
        view! {
            <section class="copies" aria-labelledby="copies-title">
                <h2 id="copies-title">"Copies"</h2>
                <p class="copies-done" role="status" tabindex="-1" node_ref=status>{move || done.get()}</p>
                {list}
                <p class="copies-hint">
                    "An agent with its own folders or filter chooses among those alone. "
                    "Other tools are named only where they are known to look, and choose by their own rules."
                </p>
            </section>
        }
        .into_any()
    };
    view! {
        {move || is_shown.get().then(section)}
        {move || asked.get().map(|overwrite| view! { <OverwriteDialog page overwrite asked done /> })}
    }
    .into_any()
}

fn groups_view(page: LibraryPage, groups: &[CopyGroup], asked: RwSignal<Option<Overwrite>>) -> Option<AnyView> {
    let this = groups.first()?.copies.first()?;
    let group_view = |(at, CopyGroup { copies }): (usize, &CopyGroup)| {
        let title = match (at, copies.len()) {
            (0, 1) => "This copy".to_owned(),
            (0, count) => format!("{count} identical copies"),
            (_, 1) => "A copy that differs".to_owned(),
            (_, count) => format!("{count} copies that differ in the same way"),
        };
        let row = |copy: &CopyFolder| copy_view(page, copy, (at > 0).then(|| actions(this, copy, asked)));
        let rows: Vec<_> = copies.iter().map(row).collect();
        let diff = copies.first().filter(|_| at > 0).map(|that| difference(page, this, that, at == 1));
        view! { <div class="copies-group" class:differs={at > 0}><h3>{title}</h3> <ul>{rows}</ul> {diff}</div> }
            .into_any()
    };
    Some(groups.iter().enumerate().map(group_view).collect::<Vec<_>>().into_any())
}

fn copy_view(page: LibraryPage, copy: &CopyFolder, actions: Option<AnyView>) -> AnyView {
    let path = copy.paths.first().cloned().unwrap_or_default();
    let place = match copy.is_this {
        true => view! { <code>{path}</code> }.into_any(),
        false => view! { <a href=page.skill_href(&copy.key)><code>{path}</code></a> }.into_any(),
    };
    let badges = [
        (copy.is_this, "badge accent", "This page"),
        (copy.wins, "badge success", "Wins"),
        (copy.disabled, "badge", "Disabled"),
    ];
    let badges = badges.map(|(applies, class, text)| applies.then(|| view! { <span class=class>{text}</span> }));
    let links = copy.paths.iter().skip(1).map(|link| format!("Also reached through a link, as {link}"));
    let readers = (!copy.seen_by.is_empty()).then(|| format!("Seen by {}.", copy.seen_by.join(", ")));
    let facts = links.chain([copy.reason.clone()]).chain(readers).chain(copy.locked.clone());
    let facts: Vec<_> = facts.map(|fact| view! { <p>{fact}</p> }).collect();
    view! { <li><div class="copies-place">{place} {Vec::from(badges)}</div> {facts} {actions}</li> }.into_any()
}

fn actions(this: &CopyFolder, that: &CopyFolder, asked: RwSignal<Option<Overwrite>>) -> AnyView {
    let ways = [("Copy this page’s over it…", this, that), ("Copy it over this page’s…", that, this)];
    let button = |(label, from, to): (&'static str, &CopyFolder, &CopyFolder)| {
        let overwrite = Overwrite { from: from.clone(), to: to.clone() };
        view! { <button type="button" class="button" on:click=move |_| asked.set(Some(overwrite.clone()))>{label}</button> }
    };
    let buttons: Vec<_> = ways.into_iter().filter(|(_, _, to)| to.locked.is_none()).map(button).collect();
    view! { <div class="copies-actions">{buttons}</div> }.into_any()
}

/// Loads only while it is open.
fn difference(page: LibraryPage, this: &CopyFolder, that: &CopyFolder, starts_open: bool) -> AnyView {
    let (open, keys) = (RwSignal::new(starts_open), StoredValue::new((that.key.clone(), this.key.clone())));
    let files = move || {
        let (from, to) = keys.get_value();
        let changes = use_query(page.changed, move || {
            call(calls::PreviewCopy { scope: page.scope.get(), from: from.clone().into(), to: to.clone().into() })
        });
        changes_view(changes, page.changed, false)
    };
    view! {
        <div class="copies-diff">
            <button
                type="button"
                class="button ghost"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {move || if open.get() { "Hide the difference" } else { "Show the difference" }}
            </button>
            <small hidden=move || !open.get()>"− only in this page’s copy, + only in the other"</small>
            {move || open.get().then(files)}
        </div>
    }
    .into_any()
}
