//! The selected skills whose files are not as the chat last used them.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use skilldock_protocol::{ChangedSkill, SessionId, calls};

use crate::state::Chat;
use crate::transport::call;
use crate::ui::{Modal, changes_view, use_query};

/// The selected skills that have changed since the chat last used them.
#[derive(Clone, Copy)]
pub struct SkillChanges {
    chat: Option<Chat>,
    skills: Memo<Vec<ChangedSkill>>,
    /// Each selected id or key that cannot be used, and why.
    missing: Memo<Vec<(String, String)>>,
    /// The one whose difference is open.
    shown: RwSignal<Option<ChangedSkill>>,
}

impl SkillChanges {
    /// Keeps the list current. Bundled files are not watched, so opening the dropdown or the tab asks again.
    pub fn follow(chat: Option<Chat>, open: RwSignal<bool>) -> Self {
        let cause = Memo::new(move |_| {
            let chat = chat.filter(|chat| !chat.app.reconnecting.get() && chat.app.visible.get())?;
            let turn = chat.stream.transcript.with(|transcript| transcript.turns.last().map(|turn| turn.seq))?;
            let version = chat.skills.catalog.with(|catalog| catalog.as_ref().map(|catalog| catalog.version.clone()));
            let selected = chat.setup.attributes.with(|attributes| attributes.selected_skill_ids.clone());
            (!selected.is_empty())
                .then(|| (chat.session.id(), turn, version, selected, chat.setup.revision(), open.get()))
        });
        let answer = use_query(Trigger::new(), move || {
            let session_id = cause.with(|cause| cause.as_ref().map(|cause| cause.0.clone()));
            async move {
                let Some(session_id) = session_id else { return Ok(Vec::new()) };
                call(calls::ChangedSkills { session_id }).await
            }
        });
        let skills = Memo::new(move |_| answer.get().and_then(Result::ok).unwrap_or_default());
        let reasons = use_query(Trigger::new(), move || {
            let chat = chat.filter(|chat| open.get() && !chat.setup.attributes.read().selected_skill_ids.is_empty());
            let session_id = chat.inspect(|chat| chat.skills.catalog.track()).map(|chat| chat.session.id());
            async move {
                let Some(session_id) = session_id else { return Ok(Vec::new()) };
                call(calls::MissingSkills { session_id }).await
            }
        });
        let missing = Memo::new(move |_| reasons.get().and_then(Result::ok).unwrap_or_default());
        Self { chat, skills, missing, shown: RwSignal::new(None) }
    }

    pub fn why_missing(self, entry: &str) -> Option<String> {
        self.missing.read().iter().find(|(missing, _)| missing == entry).map(|(_, reason)| reason.clone())
    }

    pub fn any(self) -> bool {
        !self.skills.read().is_empty()
    }

    /// The badge for a skill's row. The keyboard reaches the same through [`ChangedSkills`].
    pub fn mark(self, key: Signal<String>) -> AnyView {
        let changed = Memo::new(move |_| self.skills.read().iter().find(|skill| skill.key == key.get()).cloned());
        let show = move |event: MouseEvent| {
            event.stop_propagation();
            self.shown.set(changed.get_untracked());
        };
        let mark = move || {
            view! {
                <button
                    type="button"
                    class="badge skills-changed"
                    tabindex="-1"
                    title="Show what has changed"
                    on:click=show
                >
                    "Changed"
                </button>
            }
        };
        (move || changed.read().is_some().then(mark)).into_any()
    }
}

/// The line beneath the list that names the changed skills, wherever their rows are.
#[component]
pub fn ChangedSkills(changes: SkillChanges) -> impl IntoView {
    on_cleanup(move || _ = changes.shown.try_set(None));
    let button = move |skill: ChangedSkill| {
        let (id, label) = (skill.id.clone(), format!("Show what changed in {}", skill.id));
        let show = move |_| changes.shown.set(Some(skill.clone()));
        view! { <button type="button" class="badge skills-changed" aria-label=label on:click=show>{id}</button> }
    };
    let line = move || {
        let buttons: Vec<_> = changes.skills.get().into_iter().map(button).collect();
        changes.any().then(|| view! { <p class="skills-changes">"Changed since this chat last used it:" {buttons}</p> })
    };
    view! { {line} {move || Some(dialog(changes, changes.chat?.session.id(), changes.shown.get()?))} }.into_any()
}

fn dialog(changes: SkillChanges, session_id: SessionId, ChangedSkill { key, id }: ChangedSkill) -> AnyView {
    let (again, on_close) = (Trigger::new(), Callback::new(move |()| changes.shown.set(None)));
    let files =
        use_query(again, move || call(calls::SkillChanges { session_id: session_id.clone(), key: key.clone().into() }));
    view! {
        <Modal title=format!("Changes in {id}") class="drift-dialog" on_close>
            <p>"From when this chat last used it to now. The next turn gets the new version."</p>
            <div class="drift-body">{changes_view(files, again, true)}</div>
        </Modal>
    }
    .into_any()
}
