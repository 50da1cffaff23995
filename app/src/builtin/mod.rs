//! The chooser of the built-in model's sizes.

mod folder;
mod row;

use leptos::prelude::*;

use crate::state::AppState;
use folder::LocalFolder;
use row::ModelRow;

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
