//! The three kinds of row: a group, a skill, and a selected skill that has vanished.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use skilldock_protocol::{Skill, SkillLocation, skill_label};
use skilldock_viewmodel::format;
use skilldock_viewmodel::picker::{Checked, Marked, Marks, Row, display_name, reference_tokens};

use super::list::RowLayout;
use super::state::SkillsMenuState;
use crate::ui::{Icon, IconName, marked};

/// One row of the list.
pub fn row_view(menu: SkillsMenuState, layout: Memo<RowLayout>) -> Option<AnyView> {
    let position = Memo::new(move |_| layout.read().position);
    let listing = menu.listing.get_untracked();
    let row = listing.row(position.get_untracked())?;
    let state = Memo::new(move |_| match menu.listing.get().row(position.get()) {
        Some(Row::Group(group)) => (group.checked(), Some(!group.folded)),
        Some(Row::Skill { skill, .. }) if !menu.choices.selection.read().is_selected(skill) => (Checked::None, None),
        _ => (Checked::All, None),
    });
    let checked = Signal::derive(move || state.get().0);
    // A click changes the box itself, so it is set anew when the row passes to another skill in the same state.
    let shows = move |wanted: Checked| {
        layout.track();
        checked.get() == wanted
    };
    let (class, level, cells) = match row {
        Row::Missing(_) => ("skills-row is-missing", "1", missing_cells(menu, layout)),
        Row::Group(_) => ("skills-row is-group", "1", group_cells(menu, layout, position)),
        Row::Skill { .. } => ("skills-row is-skill", "2", skill_cells(menu, layout)),
    };
    // It holds the search's number too, so it follows the whole layout.
    let id = move || menu.row_element_id(layout.with(|layout| layout.position));
    let is_group = matches!(row, Row::Group(_));
    let label = move || match name(menu, layout) {
        name if is_group => format!("Select all in {name}"),
        name => name,
    };
    let on_click = move |_| match menu.listing.get_untracked().row(position.get_untracked()) {
        Some(Row::Group(group)) => menu.set_folded(&group.folder, !group.folded),
        _ => menu.toggle(position.get_untracked()),
    };
    let on_check = move |event: MouseEvent| {
        event.stop_propagation();
        menu.toggle(position.get_untracked());
    };
    let view = view! {
        <div
            id=id
            class=class
            class:is-active=move || menu.active.get() == Some(position.get())
            role="row"
            style:top=move || format!("{}px", layout.read().top)
            style:height=format!("{}px", layout.read_untracked().height)
            aria-rowindex=move || (position.get() + 1).to_string()
            aria-selected=move || (checked.get() == Checked::All).to_string()
            aria-expanded=move || state.get().1.map(|expanded| expanded.to_string())
            on:click=on_click
        >
            <div class="skills-check" role="gridcell" on:click=on_check>
                <input
                    type="checkbox"
                    tabindex="-1"
                    aria-label=label
                    prop:checked=move || shows(Checked::All)
                    prop:indeterminate=move || shows(Checked::Some)
                />
            </div>
            {cells}
        </div>
    };
    // Leptos has no typed attribute for this one.
    Some(view.attr("aria-level", level).into_any())
}

/// Reads the row at `layout`, and follows nothing but `layout`.
fn with_row<T>(menu: SkillsMenuState, layout: Memo<RowLayout>, read: impl FnOnce(Row) -> Option<T>) -> Option<T> {
    let position = layout.read().position;
    read(menu.listing.get_untracked().row(position)?)
}

fn with_skill<T>(menu: SkillsMenuState, layout: Memo<RowLayout>, read: impl FnOnce(&Skill, bool) -> T) -> Option<T> {
    with_row(menu, layout, |row| match row {
        Row::Skill { skill, shadowed, .. } => Some(read(skill, shadowed)),
        _ => None,
    })
}

fn name(menu: SkillsMenuState, layout: Memo<RowLayout>) -> String {
    let name = with_row(menu, layout, |row| {
        Some(match row {
            Row::Missing(entry) => skill_label(entry).to_owned(),
            Row::Group(group) if group.folder.is_empty() => "Top level".to_owned(),
            Row::Group(group) => group.folder.clone(),
            Row::Skill { skill, .. } => display_name(skill).to_owned(),
        })
    });
    name.unwrap_or_default()
}

fn group_cells(menu: SkillsMenuState, layout: Memo<RowLayout>, position: Memo<usize>) -> AnyView {
    let count = move || match menu.listing.get().row(position.get()) {
        Some(Row::Group(group)) if group.selected > 0 => {
            format!("{} of {}", format::count(group.selected), format::count(group.count()))
        }
        Some(Row::Group(group)) => format::count(group.count()),
        _ => String::new(),
    };
    view! {
        <div class="skills-folder" role="gridcell">
            <span class="skills-path">
                <bdi>{move || name(menu, layout)}</bdi>
            </span>
            <Icon name=IconName::ChevronDown />
        </div>
        <div class="skills-figure" role="gridcell">
            {count}
        </div>
    }
    .into_any()
}

fn missing_cells(menu: SkillsMenuState, layout: Memo<RowLayout>) -> AnyView {
    let reason = move || {
        let known = with_row(menu, layout, |row| match row {
            Row::Missing(entry) => menu.choices.changes.why_missing(entry),
            _ => None,
        });
        format::prose(known.as_deref().unwrap_or("Turns run without it. Untick to remove."))
    };
    view! {
        <div class="skills-text" role="gridcell">
            <div class="skills-title">
                <span class="skills-name">{move || name(menu, layout)}</span>
                <span class="badge warning">"Missing"</span>
            </div>
            <div class="skills-description" title=reason>{reason}</div>
        </div>
    }
    .into_any()
}

/// Each text follows the row by itself, since Leptos sets every attribute of a view that is drawn again.
fn skill_texts(menu: SkillsMenuState, layout: Memo<RowLayout>) -> AnyView {
    let text = move |read: fn(&Skill) -> String| with_skill(menu, layout, |skill, _| read(skill)).unwrap_or_default();
    let marks = Memo::new(move |_| with_skill(menu, layout, |skill, _| menu.search.get_untracked().1.marks(skill)));
    let marked_text = move |part: fn(&Marks) -> &Marked| {
        (move || marks.read().as_ref().map(|marks| marked(part(marks).pieces()))).into_any()
    };
    let badges = Memo::new(move |_| with_skill(menu, layout, badges).unwrap_or_default());
    let badge = |(class, text, title): Badge| view! { <span class=class title=title>{text}</span> }.into_any();
    let is_path_plain = move || with_skill(menu, layout, |skill, _| skill.relative_path == display_name(skill));
    view! {
        <div class="skills-text" role="gridcell">
            <div class="skills-title">
                <span class="skills-name" title=move || text(|skill| skill.skill_path.clone())>
                    {marked_text(|marks| &marks.name)}
                </span>
                {move || badges.get().into_iter().map(badge).collect_view()}
                {menu.choices.changes.mark(Signal::derive(move || text(|skill| skill.key.clone())))}
                <span class="skills-path" hidden=move || is_path_plain() == Some(true)>
                    <bdi>{marked_text(|marks| &marks.path)}</bdi>
                </span>
            </div>
            <div class="skills-description" title=move || text(|skill| skill.description.clone())>
                {marked_text(|marks| &marks.description)}
            </div>
        </div>
        <div class="skills-figure" role="gridcell" title=move || text(cost)>
            {move || text(|skill| format::tokens(skill.tokens.into()))}
            <span class="visually-hidden">" tokens"</span>
        </div>
    }
    .into_any()
}

fn cost(skill: &Skill) -> String {
    let (read, listed) = (format::tokens(skill.tokens.into()), format::tokens(reference_tokens(skill).into()));
    format!("About {read} tokens when inlined or read, {listed} while only listed")
}

fn skill_cells(menu: SkillsMenuState, layout: Memo<RowLayout>) -> AnyView {
    let pinned = Memo::new(move |_| {
        with_skill(menu, layout, |skill, _| menu.choices.selection.read().is_pinned(skill)) == Some(true)
    });
    let on_pin = move |event: MouseEvent| {
        event.stop_propagation();
        menu.toggle_pin(layout.get_untracked().position);
    };
    view! {
        {skill_texts(menu, layout)}
        <div role="gridcell">
            <button
                type="button"
                class="icon-button skills-pin"
                tabindex="-1"
                title=move || if pinned.get() { "Pinned: always inlined" } else { "Pin to inline this skill alone" }
                aria-label=move || format!("Pin {}", name(menu, layout))
                aria-pressed=move || pinned.get().to_string()
                on:click=on_pin
            >
                <Icon name=IconName::Pin />
            </button>
        </div>
    }
    .into_any()
}

/// A badge's class, text and title.
type Badge = (&'static str, String, String);

fn badges(skill: &Skill, shadowed: bool) -> Vec<Badge> {
    let tool = format::provider(&skill.provider);
    let provider = (skill.provider != "custom").then(|| match &skill.plugin {
        Some(plugin) => ("badge tool", format!("{tool} · {plugin}"), format!("From the plugin {plugin}")),
        None if skill.location == SkillLocation::Starter => ("badge tool", tool, "Comes with Skilldock".to_owned()),
        None => ("badge tool", tool.clone(), format!("Found in: {tool}")),
    });
    let shadows = skill.shadows.as_ref().map(|path| {
        ("badge warning", "Shadows yours".to_owned(), format!("This project's skill hides your own at {path}"))
    });
    let untrusted = skill.untrusted.then(|| {
        (
            "badge",
            "Not trusted".to_owned(),
            "Its folder is not trusted, so it is used only when you select it".to_owned(),
        )
    });
    let explicit = skill.disable_model_invocation.then(|| {
        let label = if skill.command { "Command" } else { "By name only" };
        ("badge", label.to_owned(), format!("The model cannot take it up. Type /{} to use it.", skill.id))
    });
    let copy = shadowed.then(|| ("badge", "Other copy".to_owned(), format!("The copy at {}", skill.skill_path)));
    [provider, shadows, untrusted, explicit, copy].into_iter().flatten().collect()
}
