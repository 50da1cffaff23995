//! What the editor has to say above the text.

use leptos::html;
use leptos::prelude::*;
use skilldock_viewmodel::format;

use super::buffer::{Buffer, Resolution};
use crate::ui::{PatchView, focus};

fn banner(kind: &'static str, text: String, actions: Vec<AnyView>) -> AnyView {
    view! {
        <div class=format!("editor-banner {kind}") role=if kind == "danger" { "alert" } else { "status" }>
            <p>{text}</p>
            {actions}
        </div>
    }
    .into_any()
}

/// The button goes when pressed, so it hands the focus to the text.
fn action(label: &'static str, area: NodeRef<html::Textarea>, act: Callback<()>) -> AnyView {
    let on_click = move |_| {
        focus(area);
        act.run(());
    };
    view! { <button type="button" class="button" on:click=on_click>{label}</button> }.into_any()
}

/// The editor's notices, errors and conflict.
#[component]
pub fn Banners(buffer: Buffer, area: NodeRef<html::Textarea>, is_deleted: Memo<bool>) -> impl IntoView {
    let dismissible = move |kind, message: RwSignal<Option<String>>| {
        let dismiss = Callback::new(move |()| message.set(None));
        move || message.get().map(|text| banner(kind, text, vec![action("Dismiss", area, dismiss)]))
    };
    let problem = move || {
        let text = format!("{} The text below is kept.", buffer.problem.get()?);
        Some(banner("danger", text, Vec::new()))
    };
    let deleted = move || {
        let text = "This file was deleted on disk. Its text is kept here, and saving makes it again.";
        is_deleted.get().then(|| banner("warning", text.to_owned(), Vec::new()))
    };
    let (restore, forget) =
        (Callback::new(move |()| buffer.restore()), Callback::new(move |()| buffer.set_aside.set(None)));
    let set_aside = move || {
        let text = format!("{} is set aside.", buffer.set_aside.read().as_ref()?.name);
        Some(banner("", text, vec![action("Restore", area, restore), action("Forget", area, forget)]))
    };
    let has_conflict = Memo::new(move |_| buffer.conflict.read().is_some());
    view! {
        {problem}
        {dismissible("danger", buffer.save_error)}
        {deleted}
        {dismissible("", buffer.notice)}
        {set_aside}
        {move || has_conflict.get().then(|| conflict(buffer, area))}
    }
    .into_any()
}

fn conflict(buffer: Buffer, area: NodeRef<html::Textarea>) -> AnyView {
    let choice = |label, choice| action(label, area, Callback::new(move |()| buffer.resolve(choice)));
    let actions = vec![
        choice("Merge", Resolution::Merge),
        choice("Keep mine", Resolution::KeepMine),
        choice("Use the disk's", Resolution::UseDisk),
    ];
    let overlaps = move || match buffer.conflict.read().as_ref().map_or(0, |conflict| conflict.comparison.overlaps) {
        0 => "The changes do not overlap.".to_owned(),
        count => format!("The changes overlap in {}.", format::counted(count, "place")),
    };
    let diff = Memo::new(move |_| buffer.conflict.read().as_ref().map(|conflict| conflict.comparison.diff.clone()));
    view! {
        <div class="editor-conflict" role="group" aria-label="Conflict">
            {banner("warning", "This file changed on disk while you were editing it.".to_owned(), actions)}
            <p class="editor-legend">
                <span class="removed">"− yours"</span>
                <span class="added">"+ on disk"</span>
                <span>{overlaps}</span>
            </p>
            {move || diff.get().map(|diff| view! { <PatchView diff /> }.into_any())}
        </div>
    }
    .into_any()
}
