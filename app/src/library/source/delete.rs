//! Deleting a skill that was not installed from a source.

use leptos::prelude::*;
use skilldock_protocol::calls;
use skilldock_viewmodel::intents::Destination;

use super::LabelledAction;
use crate::library::LibraryPage;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, Icon, IconName, follow_link};

pub(super) fn delete_section(page: LibraryPage, key: String, folder: String) -> AnyView {
    let (asking, work) = (RwSignal::new(None), LabelledAction::new());
    let confirmation = Confirmation::of(asking, move |()| {
        let request = call(calls::DeleteSkill { scope: page.scope.get_untracked(), key: key.clone().into() });
        let library = page.href("/library");
        // Not left to `then`: the page may drop this section as soon as the skill is gone.
        let request = async move { request.await.map(|()| _ = follow_link(&library, Destination::Page)) };
        work.run("Deleting…", request, drop);
    });
    let warning = format!("{folder} is deleted with all its files. It has no source to install it from again.");
    view! {
        <div class="source">
            <div class="source-actions">
                <button type="button" class="button" on:click=move |_| asking.set(Some(()))><Icon name=IconName::Trash />"Delete skill"</button>
            </div>
            {work.view()}
            <ConfirmDialog confirmation title="Delete this skill?" verb="Delete">{warning.clone()}</ConfirmDialog>
        </div>
    }
    .into_any()
}
