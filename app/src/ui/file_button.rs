//! A button that asks for one file.

use leptos::html;
use leptos::prelude::*;
use web_sys::File;

/// A button that opens the file picker. `accept` lists the endings that the picker shows.
pub fn file_button(label: &'static str, class: &'static str, accept: &'static str, on_file: Callback<File>) -> AnyView {
    let picker = NodeRef::<html::Input>::new();
    let on_picked = move |_| {
        let Some(picker) = picker.get_untracked() else { return };
        picker.files().and_then(|files| files.get(0)).into_iter().for_each(|file| on_file.run(file));
        // Otherwise the same file could not be picked again.
        picker.set_value("");
    };
    view! {
        <button type="button" class=class on:click=move |_| picker.get_untracked().iter().for_each(|picker| picker.click())>{label}</button>
        <input node_ref=picker type="file" accept=accept hidden on:change=on_picked />
    }
    .into_any()
}
