//! The chooser of the built-in model's sizes.

mod folder;
mod row;

use leptos::prelude::*;

use crate::state::AppState;
use folder::LocalFolder;
use row::ModelRow;

pub const BUILTIN_CAVEAT: &str = "The built-in model runs on this machine and needs no key. \
    It is tiny, calls no tools and is often wrong, so use it only to look around. ";

/// The list of the built-in model's sizes.
#[component]
pub fn BuiltinModels() -> impl IntoView {
    let models = AppState::current().builtin_models;
    view! {
        <div class="builtin" hidden=move || models.read().is_empty()>
            <ul class="builtin-models" aria-label="Sizes of the built-in model">
                <For each=move || models.get() key=|model| model.id.clone() let:model>
                    <ModelRow first=model />
                </For>
            </ul>
            <LocalFolder />
        </div>
    }
}
