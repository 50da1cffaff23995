//! The preview of copying one folder over another, and the button that does it.

use leptos::prelude::*;
use skilldock_protocol::{ApiError, CopyFolder, calls};

use crate::library::LibraryPage;
use crate::transport::call;
use crate::ui::{ErrorBanner, Modal, PageAction, changes_view, use_query};

/// Two copies of a skill, one of which is to replace the other.
#[derive(Clone)]
pub struct Overwrite {
    pub from: CopyFolder,
    pub to: CopyFolder,
}

/// The dialog that previews and confirms an overwrite.
#[component]
pub fn OverwriteDialog(
    page: LibraryPage,
    overwrite: Overwrite,
    asked: RwSignal<Option<Overwrite>>,
    /// Is told what was done.
    done: RwSignal<String>,
) -> impl IntoView {
    let [from_path, to_path] =
        [&overwrite.from, &overwrite.to].map(|copy| copy.paths.first().cloned().unwrap_or_default());
    let report = StoredValue::new(format!("Copied over {to_path}."));
    let keys = StoredValue::new((overwrite.from.key, overwrite.to.key));
    // The preview does not follow the disk, so that what is applied is what was read.
    let again = Trigger::new();
    let preview = use_query(again, move || {
        let (from, to) = keys.get_value();
        call(calls::PreviewCopy { scope: page.scope.get_untracked(), from: from.into(), to: to.into() })
    });
    let token = Memo::new(move |_| preview.read().as_ref()?.as_ref().ok()?.token.clone());
    let copying = PageAction::reporting_to(RwSignal::new(None));
    let apply = move |_| {
        let Some(token) = token.get_untracked() else { return };
        let ((from, to), scope, report) = (keys.get_value(), page.scope.get_untracked(), report.get_value());
        let request = async move {
            let answer = call(calls::CopyOver { scope, from: from.into(), to: to.into(), token }).await;
            page.changed.notify();
            answer.inspect_err(|_| again.notify())?;
            request_animation_frame(move || _ = done.try_set(report));
            Ok::<_, ApiError>(())
        };
        copying.run("", request, move |()| asked.set(None));
    };
    let places = view! {
        <dl class="drift-places">
            <dt>"From"</dt> <dd><code>{from_path}</code></dd>
            <dt>"Over"</dt> <dd><code>{to_path}</code></dd>
        </dl>
    }
    .into_any();
    let actions = view! {
        <form method="dialog" class="dialog-actions">
            <small>"This cannot be undone."</small>
            <button class="button">"Cancel"</button>
            <button type="button" class="button danger" disabled=move || token.read().is_none() on:click=apply>
                {move || if copying.is_busy() { "Copying…" } else { "Overwrite" }}
            </button>
        </form>
    }
    .into_any();
    view! {
        <Modal title="Copy one over the other" class="drift-dialog" on_close=Callback::new(move |()| asked.set(None))>
            {places}
            <ErrorBanner message=copying.error />
            <div class="drift-body">{changes_view(preview, again, true)}</div>
            {actions}
        </Modal>
    }
    .into_any()
}
