//! The dialog that chooses a chat's project.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, FolderChoices, SessionId, calls};
use skilldock_viewmodel::format::prose;
use skilldock_viewmodel::sidebar::project_name;

use crate::server_fns::update_attributes;
use crate::state::SetupState;
use crate::transport::call;
use crate::ui::{Icon, IconName, Modal, callout, focus, is_touch, spawn_action, use_query};

/// Waits for the server's word, so that a mistyped path stays in the field to be put right.
#[component]
pub(super) fn FolderDialog(setup: SetupState, on_close: Callback<()>) -> impl IntoView {
    let current = setup.attributes.read_untracked().working_dir.clone();
    let path =
        RwSignal::new(if current.ends_with(setup.session.id().as_str()) { String::new() } else { current.clone() });
    let (error, is_warned) = (RwSignal::new(None::<String>), RwSignal::new(false));
    let field = NodeRef::<html::Input>::new();
    let set_path = Callback::new(move |folder: String| {
        path.set(folder);
        error.set(None);
        is_warned.set(false);
    });
    let save = move || {
        let (id, folder) = (setup.session.id(), path.read_untracked().trim().to_owned());
        let was_warned = is_warned.get_untracked();
        let request = async move {
            if !was_warned && call(calls::IsBroadFolder { folder: folder.clone().into() }).await? {
                return Ok(false);
            }
            let patch = AttributesPatch { working_dir: Some(folder.into()), ..Default::default() };
            update_attributes(id, patch).await.map(|_| true).map_err(skilldock_protocol::ApiError::from)
        };
        spawn_action(error, "", request, move |is_saved| match is_saved {
            true => _ = on_close.try_run(()),
            false => _ = is_warned.try_set(true),
        });
    };
    let choose = Callback::new(move |folder| {
        set_path.run(folder);
        save();
    });
    // The row that was pressed is about to go, and the focus with it.
    let browse = Callback::new(move |folder| {
        set_path.run(folder);
        if !is_touch() {
            focus(field);
        }
    });
    let warning = "This is your home folder, or holds it. The model could read nearly all your files without asking, \
                   commands would have no sandbox, and nothing could be undone.";
    view! {
        <Modal title="Choose a project" class="folder-dialog" on_close>
            <form on:submit=move |event: SubmitEvent| {
                event.prevent_default();
                save();
            }>
                <p>"Tools read, change and run things in this folder, on the machine that runs Skilldock."</p>
                {recent_projects(current, choose)}
                <input
                    node_ref=field
                    class="input"
                    aria-label="Path"
                    placeholder="~/code/my-project"
                    autofocus
                    autocapitalize="off"
                    spellcheck="false"
                    aria-invalid=move || error.read().is_some().then_some("true")
                    prop:value=move || path.get()
                    on:input=move |event| set_path.run(event_target_value(&event))
                />
                {subfolders(path, browse)}
                <p class="dialog-error" role="alert">{move || error.get().as_deref().map(prose)}</p>
                <div role="status">{move || is_warned.get().then(|| callout("warning", IconName::Warning, warning.to_owned()))}</div>
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class="button primary" disabled=move || path.read().trim().is_empty()>
                        {move || if is_warned.get() { "Use it anyway" } else { "Use this folder" }}
                    </button>
                </div>
            </form>
        </Modal>
    }
    .into_any()
}

fn row(icon: IconName, name: String, detail: String, folder: String, on_press: Callback<String>) -> AnyView {
    view! {
        <li>
            <button type="button" on:click=move |_| on_press.run(folder.clone())>
                <Icon name=icon />
                <span>{name}</span>
                " "
                <small>{detail}</small>
            </button>
        </li>
    }
    .into_any()
}

fn recent_projects(current: String, choose: Callback<String>) -> AnyView {
    let answer = use_query(Trigger::new(), || call(calls::RecentProjects {}));
    let list = move || {
        let name = |folder: &str| project_name(folder, &SessionId::default()).unwrap_or_default().to_owned();
        let others = answer.get()?.ok()?.into_iter().filter(|folder| *folder != current);
        let rows: Vec<_> = others.map(|it| row(IconName::Folder, name(&it), it.clone(), it, choose)).collect();
        (!rows.is_empty())
            .then(|| view! { <h3>"Recent"</h3> <ul class="folder-list" aria-label="Recent projects">{rows}</ul> })
    };
    list.into_any()
}

fn subfolders(path: RwSignal<String>, browse: Callback<String>) -> AnyView {
    let answer = use_query(Trigger::new(), move || call(calls::BrowseFolders { path: path.get().into() }));
    let note = |text: String| view! { <li class="hint">{text}</li> }.into_any();
    let rows = move || match answer.get() {
        None => vec![note("Looking…".to_owned())],
        Some(Err(cause)) => vec![note(cause)],
        Some(Ok(FolderChoices { folder, parent, names, has_more })) => {
            let inner = |name: &String| format!("{}/{name}", folder.trim_end_matches('/'));
            let up = parent.map(|parent| row(IconName::Send, "Up to".to_owned(), parent.clone(), parent, browse));
            let down = names.iter().map(|name| row(IconName::Folder, name.clone(), String::new(), inner(name), browse));
            let empty = names.is_empty().then(|| note("There are no folders to show here.".to_owned()));
            let more = has_more.then(|| note("Type a part of a name to find the others.".to_owned()));
            up.into_iter().chain(down).chain(empty).chain(more).collect()
        }
    };
    view! { <ul class="folder-list folder-browser" aria-label="Folders">{rows}</ul> }.into_any()
}
