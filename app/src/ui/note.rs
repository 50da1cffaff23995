//! What an applet shows in place of its content.

use leptos::prelude::*;
use skilldock_viewmodel::format::prose;

/// An empty, waiting or error state. `children` are the ways to go on.
#[component]
pub fn Note(
    #[prop(into)] title: String,
    #[prop(into, optional)] hint: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="applet-note">
            <h2>{title}</h2>
            <p>{prose(&hint)}</p>
            {children.map(|children| view! { <div class="applet-note-actions">{children()}</div> })}
        </div>
    }
    .into_any()
}
