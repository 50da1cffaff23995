//! Where a skill came from, its updates, and removing it.

use leptos::html::Button;
use leptos::prelude::*;
use skilldock_protocol::{LocalEdit, SkillOrigin, UpdateCheck, UpdateStatus, calls};
use skilldock_viewmodel::format::counted;
use skilldock_viewmodel::intents::Destination;

use super::delete::delete_section;
use super::{LabelledAction, facts_notice, notice, version_view};
use crate::library::LibraryPage;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, FolderDiff, Icon, IconName, focus_soon, follow_link, use_query};

#[derive(Clone, Copy)]
struct SourceState {
    page: LibraryPage,
    key: StoredValue<String>,
    origin: Memo<Option<Result<SkillOrigin, String>>>,
    check: RwSignal<Option<UpdateCheck>>,
    is_updated: RwSignal<bool>,
    work: LabelledAction,
    edit: Callback<String>,
    check_button: NodeRef<Button>,
}

/// The section on where a skill came from, if it was installed. `own_folder` is set if it may be changed, and `edit` opens a file.
#[component]
pub fn SkillSource(
    page: LibraryPage,
    key: String,
    own_folder: Option<String>,
    edit: Callback<String>,
) -> impl IntoView {
    let (key, check, is_updated) = (StoredValue::new(key), RwSignal::new(None), RwSignal::new(false));
    let request = move || call(calls::LoadOrigin { scope: page.scope.get(), key: key.get_value().into() });
    let answer = use_query(page.changed, request);
    let origin = Memo::new(move |_| answer.get()?.transpose());
    let has_record = Memo::new(move |_| Some(answer.get()?.transpose().is_some()));
    let (work, check_button) = (LabelledAction::new(), NodeRef::new());
    let section = SourceState { page, key, origin, check, is_updated, work, edit, check_button };
    let shown = move || match has_record.get()? {
        true => Some(section.view()),
        false => own_folder.clone().map(|folder| delete_section(page, key.get_value(), folder)),
    };
    shown.into_any()
}

impl SourceState {
    fn view(self) -> AnyView {
        let Self { page, key, origin, check, is_updated, work, .. } = self;
        let check_for_update = move |_| {
            check.set(None);
            is_updated.set(false);
            let call = call(calls::CheckUpdate { scope: page.scope.get_untracked(), key: key.get_value().into() });
            work.run("Fetching the source…", call, move |found| check.set(Some(found)));
        };
        let facts = move || origin.get().map(|origin| origin.map_or_else(|cause| notice("warning", cause), facts));
        view! {
            <section class="source" aria-label="Source">
                <h2>"Source"</h2>
                {facts}
                <div class="source-actions" hidden=move || !matches!(*origin.read(), Some(Ok(_)))>
                    <button type="button" class="button" node_ref=self.check_button on:click=check_for_update>
                        <Icon name=IconName::Refresh />
                        "Check for updates"
                    </button>
                    {self.remove_button()}
                </div>
                {work.view()}
                <div role="status" class="source-status">
                    {move || is_updated.get().then(|| notice("success", "Updated.".to_owned()))}
                    {move || check.read().as_ref().map(verdict)}
                </div>
                {move || check.get().and_then(|check| self.update(check))}
            </section>
        }
        .into_any()
    }

    fn update(
        self,
        UpdateCheck { ticket, files, overwritten, can_mark, facts, breaks, .. }: UpdateCheck,
    ) -> Option<AnyView> {
        let (ticket, loses_edits, agreed) = (StoredValue::new(ticket?), !overwritten.is_empty(), RwSignal::new(false));
        let close = move || {
            self.check.set(None);
            focus_soon(self.check_button);
        };
        let done = move || {
            close();
            self.is_updated.set(true);
            self.page.changed.notify();
        };
        let apply = move |_| {
            let (scope, overwrite) = (self.page.scope.get_untracked(), agreed.get_untracked());
            let call = call(calls::ApplyUpdate { scope, ticket: ticket.get_value(), overwrite });
            self.work.run("Updating…", call, move |()| done());
        };
        let mark = overwritten.first().filter(|_| can_mark).cloned().map(|first| {
            let mark = move |_| {
                let (scope, first) = (self.page.scope.get_untracked(), first.clone());
                let call = call(calls::MarkUpdate { scope, ticket: ticket.get_value() });
                self.work.run("Updating…", call, move |()| {
                    done();
                    self.edit.run(first);
                });
            };
            view! { <button type="button" class="button" on:click=mark>"Keep both, and open the editor"</button> }
        });
        let breaks =
            breaks.map(|cause| notice("danger", format!("After this update the skill would not load. {cause}")));
        let verb = if breaks.is_some() { "Apply anyway" } else { "Apply update" };
        let consent = loses_edits.then(|| {
            view! {
                <label class="choice">
                    <input type="checkbox" on:change=move |event| agreed.set(event_target_checked(&event)) />
                    {format!("Overwrite my edits to {}", overwritten.join(", "))}
                </label>
            }
        });
        let view = view! {
            {breaks}
            {facts_notice(&facts)}
            <FolderDiff files />
            {consent}
            <div class="source-actions">
                <button
                    type="button"
                    class="button primary"
                    disabled=move || loses_edits && !agreed.get()
                    on:click=apply
                >
                    {verb}
                </button>
                {mark}
                <button type="button" class="button" on:click=move |_| close()>"Not now"</button>
            </div>
        };
        Some(view.into_any())
    }

    fn remove_button(self) -> AnyView {
        let asking = RwSignal::new(None);
        let shown = move || self.origin.get().and_then(Result::ok);
        let confirmation = Confirmation::of(asking, move |()| {
            let (seen, library) = untrack(|| (shown().map(|origin| origin.edits), self.page.href("/library")));
            let call = call(calls::RemoveSkill {
                scope: self.page.scope.get_untracked(),
                key: self.key.get_value().into(),
                seen: seen.unwrap_or_default(),
            });
            // Not left to `then`: the page may drop this section as soon as the skill is gone.
            let call = async move {
                // A refusal may mean that the edits on show are out of date.
                call.await
                    .map(|()| _ = follow_link(&library, Destination::Page))
                    .inspect_err(|_| self.page.changed.notify())
            };
            self.work.run("Removing…", call, |()| {});
        });
        let warning = move || {
            shown().map(|SkillOrigin { folder, edits, .. }| {
                let loss = if edits.is_empty() {
                    "You can install it again from its source.".to_owned()
                } else {
                    format!("Your changes are lost with it: {}.", listed(&edits))
                };
                format!("{folder} is deleted. Copies in other folders stay. {loss}")
            })
        };
        let has_edits = move || shown().is_some_and(|origin| !origin.edits.is_empty());
        let verb = Signal::derive(move || if has_edits() { "Remove with my changes" } else { "Remove" }.to_owned());
        view! {
            <button type="button" class="button" on:click=move |_| asking.set(Some(()))>
                <Icon name=IconName::Trash />
                "Remove"
            </button>
            <ConfirmDialog confirmation title="Remove this skill?" verb>
                {warning}
            </ConfirmDialog>
        }
        .into_any()
    }
}

fn facts(SkillOrigin { version, path, edits, .. }: SkillOrigin) -> AnyView {
    let place = if path == "." { String::new() } else { format!("Installed from its folder {path}. ") };
    let edits =
        if edits.is_empty() { "No local edits.".to_owned() } else { format!("Local edits: {}.", listed(&edits)) };
    view! { {version_view(version)} <p class="source-note">{place + &edits}</p> }.into_any()
}

fn listed(edits: &[LocalEdit]) -> String {
    edits.iter().map(|edit| format!("{} ({})", edit.name, edit.change)).collect::<Vec<_>>().join(", ")
}

pub(super) fn verdict(check: &UpdateCheck) -> AnyView {
    let changes = format!("An update changes {}.", counted(check.files.len(), "file"));
    match &check.status {
        UpdateStatus::UpToDate => notice("success", "Up to date.".to_owned()),
        UpdateStatus::EditedLocally => notice("success", "The source has nothing new. Your edits stay.".to_owned()),
        UpdateStatus::Available => notice("", changes),
        UpdateStatus::BothChanged if check.overwritten.is_empty() => notice("", format!("{changes} Your edits stay.")),
        UpdateStatus::BothChanged => {
            let names = check.overwritten.join(", ");
            notice("warning", format!("{changes} Your edits to {names} conflict with it."))
        }
        UpdateStatus::Gone => {
            notice("warning", "The source no longer has this skill. You can keep your copy or remove it.".to_owned())
        }
        UpdateStatus::Unreachable(cause) => {
            notice("danger", format!("The source cannot be reached, so nothing changed. {cause}"))
        }
    }
}
