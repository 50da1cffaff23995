//! What stands in for an applet whose link is wrong or incomplete, or that has yet to load.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::AppletMeta;
use skilldock_viewmodel::applets::{AppletLink, href, nearest_first};
use skilldock_viewmodel::files::folder_href;

use super::menu::applet_links;
use crate::state::Chat;
use crate::ui::{Note, ignored_row};

/// The wait while an applet opens.
pub(super) fn opening() -> AnyView {
    view! { <div class="applet-note applet-opening" role="status"><span class="spinner"></span><p>"Opening…"</p></div> }
        .into_any()
}

/// Why an applet did not open, with a button to try again.
pub(super) fn failure(title: &'static str, cause: String, retry: Callback<()>) -> AnyView {
    view! {
        <Note title hint=cause>
            <button type="button" class="button" on:click=move |_| retry.run(())>"Try again"</button>
        </Note>
    }
    .into_any()
}

/// The applets that a wrong link may have meant.
#[component]
pub fn UnknownApplet(chat: Chat, slug: String) -> impl IntoView {
    let mut list = chat.dock.applets.get_untracked().and_then(Result::ok).unwrap_or_default();
    nearest_first(&mut list.applets, &slug);
    let title = format!("This chat has no applet called “{slug}”");
    // The rest of the link may well be right.
    let links = move || {
        let given = chat.dock.applet.get().unwrap_or_default().params;
        applet_links(chat, list.applets.clone(), &given)
    };
    view! {
        <Note title hint="A chat has the applets that were there when it began. The nearest comes first.">
            {links}
            {list.ignored.into_iter().map(ignored_row).collect_view()}
        </Note>
    }
    .into_any()
}

/// A form for the params that an applet's link lacks.
#[component]
pub fn MissingParams(chat: Chat, applet: AppletMeta, link: AppletLink) -> impl IntoView {
    let folder = chat.setup.attributes.read_untracked().working_dir.clone();
    let missing = link.missing(&applet);
    let title = format!("{}: choose the {}", applet.name, missing.join(" and the "));
    let picker = match link.slug.as_str() {
        "git-diff" => {
            Some(("Choose a changed file", href("git-status", &[("path", link.param("path").unwrap_or(&folder))])))
        }
        _ => link.is_viewer().then(|| ("Browse files", folder_href(&folder))),
    };
    let picker = picker.map(|(label, href)| view! { <a class="button" href=href>{label}</a> }.into_any());
    let filled = StoredValue::new(link);
    let field = |name: String| {
        let description = applet.params.get(&name).map(|param| param.description.clone());
        let value = if name == "path" { folder.clone() } else { String::new() };
        let label = name.clone();
        let set = move |value: String| _ = filled.write_value().params.insert(name.clone(), value);
        set(value.clone());
        view! {
            <label>
                {label}
                <input
                    class="input"
                    required
                    autocapitalize="off"
                    spellcheck="false"
                    value=value
                    on:input=move |event| set(event_target_value(&event))
                />
                <small>{description}</small>
            </label>
        }
        .into_any()
    };
    let fields = missing.into_iter().map(field).collect::<Vec<_>>();
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        chat.dock.replace_applet(filled.get_value());
        chat.dock.reveal.notify();
    };
    view! {
        <Note title hint=applet.description>
            <form class="applet-params" on:submit=on_submit>
                {fields}
                <div><button type="submit" class="button primary">"Open"</button>{picker}</div>
            </form>
        </Note>
    }
    .into_any()
}
