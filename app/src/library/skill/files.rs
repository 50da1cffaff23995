//! The files in a skill's folder.

use leptos::prelude::*;
use skilldock_protocol::SkillFile;
use skilldock_viewmodel::files::size;

use super::SkillPageState;
use crate::ui::{Icon, IconName};

/// The list of the skill's files.
pub(super) fn files(state: SkillPageState) -> AnyView {
    let files = Memo::new(move |_| state.detail.read().files.clone());
    let rows =
        move || files.get().into_iter().enumerate().map(|(index, file)| row(state, file, index > 0)).collect_view();
    view! { <section aria-label="Files"><h3>"Files"</h3><ul class="skill-files">{rows}</ul></section> }.into_any()
}

fn row(state: SkillPageState, SkillFile { path, bytes, is_script }: SkillFile, is_bundled: bool) -> AnyView {
    let file = StoredValue::new(is_bundled.then(|| path.clone()));
    let current = move || (*state.editing.read() == file.try_get_value()).then_some("true");
    view! {
        <li>
            <button type="button" aria-current=current on:click=move |_| state.edit(file.get_value(), None)>
                <Icon name=if is_script { IconName::Terminal } else { IconName::File } />
                <span class="skill-file-name">{path}</span>
                {is_script.then(|| view! { <span class="badge warning">"Script"</span> })}
                <span class="skill-quiet">{size(bytes)}</span>
            </button>
        </li>
    }
    .into_any()
}
