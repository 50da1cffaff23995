//! Holds an applet back until its path may be opened.

use leptos::prelude::*;
use skilldock_protocol::{PathAccess, calls};

use super::help::{failure, opening};
use crate::state::DockState;
use crate::transport::call;
use crate::ui::{Note, Query};

/// Shows `content` once `path` may be opened, and asks for a folder outside the working one.
#[component]
pub fn PathGate(dock: DockState, path: Option<String>, content: Callback<(), AnyView>) -> impl IntoView {
    let Some(path) = path else { return content.run(()) };
    let path = StoredValue::new(path);
    let access = RwSignal::new(None::<Result<PathAccess, String>>);
    let query = Query::new();
    let check = move |folder_to_allow: Option<String>| {
        let (session_id, path) = (dock.session.id(), path.get_value());
        access.set(None);
        let request = async move {
            if let Some(folder) = folder_to_allow {
                call(calls::AllowFolder { session_id: session_id.clone(), folder: folder.into() }).await?;
            }
            call(calls::CheckPath { session_id, path: path.into() }).await
        };
        query.run(request, move |answer| access.set(Some(answer.map_err(|error| error.to_string()))));
    };
    check(None);
    let close = move |label: &'static str| {
        view! { <button type="button" class="button" on:click=move |_| dock.close_applet()>{label}</button> }.into_any()
    };
    let draw = move || match access.get() {
        None => opening(),
        Some(Ok(PathAccess::Allowed)) => untrack(|| content.run(())),
        Some(Ok(PathAccess::Ask { folder })) => {
            let title = format!("Allow applets in this chat to open {folder}?");
            let hint = "The link leads outside the project folder. You could view and edit all that this folder holds. \
                        The agent's tools do not gain access to it.";
            view! {
                <Note title hint>
                    <button type="button" class="button primary" on:click=move |_| check(Some(folder.clone()))>
                        "Allow"
                    </button>
                    {close("Cancel")}
                </Note>
            }
            .into_any()
        }
        Some(Ok(PathAccess::Refused { reason })) => {
            view! { <Note title="This cannot be opened" hint=reason>{close("Close")}</Note> }.into_any()
        }
        Some(Err(cause)) => failure("This could not be opened", cause, Callback::new(move |()| check(None))),
    };
    draw.into_any()
}
