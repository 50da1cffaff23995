//! A titled part of a settings page.

use leptos::prelude::*;

/// A heading and a line about it, above `children`.
#[component]
pub fn Section(title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="settings-section" id=title.to_lowercase().replace(' ', "-")>
            <h2>{title}</h2>
            <p class="hint">{about}</p>
            {children()}
        </section>
    }
}
