//! One page of rows, and the ways to move among them.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_protocol::limits::SHELF_ROWS_PER_PAGE;
use skilldock_protocol::{EvalVerdict, Severity, ShelfRow};
use skilldock_viewmodel::evals::verdict_label;
use skilldock_viewmodel::format::{self, prose};
use wasm_bindgen::JsCast;

use super::SkillList;
use super::controls::SEARCH_ID;
use crate::library::label;
use crate::ui::{focus_soon_on, is_composing, marked};

const LIST_ID: &str = "shelf-rows";

/// One page of rows, and the pager.
pub fn list(skills: SkillList) -> AnyView {
    // A row's link names the folder.
    let rows = move || {
        let loaded = skills.loaded.read();
        loaded.rows.iter().map(|row| (loaded.working_dir.clone(), row.clone())).collect::<Vec<_>>()
    };
    let empty = move || {
        let loaded = skills.loaded.read();
        let (title, hint) = match loaded.total {
            _ if loaded.matching > 0 => return None,
            0 => ("No skills yet", "Choose New skill to write one, or Install to get some from a folder or from git."),
            _ => ("No skill matches", "Try other words, or clear the filters."),
        };
        Some(view! { <div class="shelf-empty"><h2>{title}</h2><p class="hint">{hint}</p></div> }.into_any())
    };
    view! {
        <div hidden=move || skills.failure.read().is_some()>
            <ul
                id=LIST_ID
                class="shelf-rows"
                aria-label="Skills"
                tabindex="-1"
                aria-busy=move || skills.loader.is_loading().to_string()
            >
                <For each=rows key=Clone::clone children=move |(_, row)| row_view(skills, &row) />
            </ul>
            {empty}
            {pager(skills)}
        </div>
    }
    .into_any()
}

fn pieces(text: &[(String, bool)]) -> Vec<(&str, bool)> {
    text.iter().map(|(piece, matched)| (piece.as_str(), *matched)).collect()
}

fn badge(tone: &str, text: String, title: String) -> AnyView {
    view! { <span class=format!("badge {tone}") title=title>{text}</span> }.into_any()
}

fn marks(row: &ShelfRow) -> Vec<AnyView> {
    let disabled = match row.disabled_copies {
        all if all == row.copies => "Disabled".to_owned(),
        some => format!("{some} of {} disabled", row.copies),
    };
    let problem = row.problem.as_ref().map_or("", |(_, message)| message);
    let is_error = matches!(row.problem, Some((Severity::Error, _)));
    let problems = if row.copies > 0 { format::counted(row.problems, "problem") } else { "Not loaded".to_owned() };
    let (verdict, has_changed) = row.verdict.unwrap_or_default();
    let tested = verdict_label(verdict).to_owned() + if has_changed { ", before a change" } else { "" };
    let tone = match verdict {
        EvalVerdict::Helps if !has_changed => "success",
        EvalVerdict::Hurts if !has_changed => "danger",
        _ => "",
    };
    let rivals = format!("Competes with {}", row.rivals.join(", "));
    [
        (row.verdict.is_some(), tone, &*tested, "What its last eval found"),
        (!row.rivals.is_empty(), "", &rivals, "Their descriptions ask for the same job"),
        (row.disabled_copies > 0, "", &*disabled, "No tool uses a disabled copy"),
        (row.problems > 0, if is_error { "danger" } else { "warning" }, &problems, problem),
        (row.differs, "warning", "Copies differ", "Another skill has this id and other content"),
        (row.shadowed, "", "Shadowed", "Its id means another copy"),
        (row.installed, "accent", "Installed", "Installed from a source, so it can be updated"),
    ]
    .into_iter()
    .filter(|mark| mark.0)
    .map(|(_, tone, text, title)| badge(tone, text.to_owned(), title.to_owned()))
    .collect()
}

fn row_view(skills: SkillList, row: &ShelfRow) -> AnyView {
    let text = marked(pieces(&row.name));
    let name = match row.key.as_deref().map(|key| skills.page.skill_href(key)) {
        Some(href) => view! { <a class="shelf-name" href=href title=row.path.clone()>{text}</a> }.into_any(),
        None => view! { <span class="shelf-name" tabindex="-1">{text}</span> }.into_any(),
    };
    let about = match row.problem.clone().filter(|_| row.copies == 0) {
        Some((_, message)) => {
            view! { <p class="hint">{prose(&message)}<br /><code>{row.path.clone()}</code></p> }.into_any()
        }
        None => view! { <p class="shelf-description">{marked(pieces(&row.description))}</p> }.into_any(),
    };
    let is_off = row.copies > 0 && row.disabled_copies == row.copies;
    view! {
        <li class="shelf-row" class:is-off=is_off>
            <div class="shelf-text">
                <div class="shelf-title">{name}{marks(row)}</div>
                {about}
            </div>
            {locations(row)}
        </li>
    }
    .into_any()
}

fn locations(row: &ShelfRow) -> AnyView {
    let tools = row.providers.iter().map(|name| format::provider(name));
    let tools = tools.map(|tool| badge("tool", tool.clone(), format!("Found in: {tool}"))).collect_view();
    // For these two, the provider has said it.
    let places =
        row.locations.iter().map(|location| location.name()).filter(|name| !matches!(*name, "custom" | "starter"));
    let mut facts: Vec<String> = places
        .map(|name| match &row.plugin {
            Some(plugin) if name == "plugin" => format!("Plugin {plugin}"),
            _ => label(name),
        })
        .collect();
    facts.extend((row.copies > 1).then(|| format!("{} copies", format::count(row.copies))));
    facts.extend((row.copies > 0).then(|| format!("{} tokens", format::tokens(row.tokens.into()))));
    view! { <div class="shelf-where"><div>{tools}</div><p>{facts.join(" · ")}</p></div> }.into_any()
}

fn pager(skills: SkillList) -> AnyView {
    let page = move || skills.loaded.read().page;
    let pages = move || skills.loaded.read().matching.div_ceil(SHELF_ROWS_PER_PAGE);
    let turn = move |to: usize| {
        skills.navigate.run((skills.address(|query| query.page = to), false));
        document().get_element_by_id(SEARCH_ID).inspect(|top| top.scroll_into_view_with_bool(false));
        focus_soon_on(LIST_ID.to_owned());
    };
    let (is_first, is_last) = (move || page() == 0, move || page() + 1 >= pages());
    view! {
        <nav class="shelf-pager" aria-label="Pages" hidden=move || pages() < 2>
            <button type="button" class="button" disabled=is_first on:click=move |_| turn(page().saturating_sub(1))>"Previous"</button>
            <span>{move || format!("Page {} of {}", format::count(page() + 1), format::count(pages()))}</span>
            <button type="button" class="button" disabled=is_last on:click=move |_| turn(page() + 1)>"Next"</button>
        </nav>
    }
    .into_any()
}

/// Handles the arrows, which lead from the search field through the rows, and Escape, which leads back.
pub fn move_focus(event: KeyboardEvent) {
    let Ok(stops) = document().query_selector_all(&format!("#{SEARCH_ID}, .shelf-name")) else { return };
    let target = event_target::<web_sys::Element>(&event);
    let place = (0..stops.length()).find(|&at| stops.get(at).is_some_and(|stop| target.is_same_node(Some(&stop))));
    let Some(at) = place.or((target.id() == LIST_ID).then_some(0)).filter(|_| !is_composing(&event)) else { return };
    let next = match (event.key().as_str(), at) {
        ("ArrowDown", _) | ("Enter", 0) => at + 1,
        ("ArrowUp", 1..) => at - 1,
        ("Escape", 1..) => 0,
        _ => return,
    };
    event.prevent_default();
    stops.get(next).inspect(|stop| _ = stop.unchecked_ref::<web_sys::HtmlElement>().focus());
}
