//! Naming a source, or dropping an archive.

use leptos::ev::{self, SubmitEvent};
use leptos::prelude::*;
use skilldock_protocol::{SourceOffer, calls};
use web_sys::File;

use super::install::{InstallFlow, InstallStage};
use crate::transport::{call, upload};
use crate::ui::{TextField, file_button, with_param};

impl InstallFlow {
    /// `plugin` names one of a marketplace's that lives in another repository.
    pub fn fetch(self, plugin: Option<String>) {
        let (scope, address, branch) = untrack(|| (self.page.scope.get(), self.address.get(), self.branch.get()));
        self.open(async move {
            call(calls::OpenSource { scope, address, branch, plugin }).await.map_err(|error| error.to_string())
        });
    }

    fn open_archive(self, file: File) {
        let scope = self.page.scope.get_untracked();
        self.open(async move {
            let address: String = upload(&with_param("/api/archives", "name", &file.name()), &file, |_| true).await?;
            self.address.try_set(address.clone());
            self.branch.try_set(String::new());
            call(calls::OpenSource { scope, address, branch: String::new(), plugin: None })
                .await
                .map_err(|error| error.to_string())
        });
    }

    fn open(self, request: impl Future<Output = Result<SourceOffer, String>> + 'static) {
        self.stage.set(InstallStage::Start);
        self.work.action.error.set(None);
        self.fetching.run(request, move |answer| match answer {
            Err(cause) => self.work.action.error.set(Some(cause)),
            Ok(offer) => {
                let existing: Vec<usize> =
                    (0..offer.destinations.len()).filter(|&at| offer.destinations[at].exists).collect();
                self.destinations.set(if existing.len() == 1 { existing } else { Vec::new() });
                self.skills.set(if offer.skills.len() == 1 { vec![0] } else { Vec::new() });
                self.offer.set_value(Some(offer));
                self.go_to(InstallStage::Choose);
            }
        });
    }

    pub fn address_form(self) -> AnyView {
        let file_in = |event: &ev::DragEvent| {
            let data = event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))?;
            event.prevent_default();
            data.files()?.get(0)
        };
        let listeners = [
            window_event_listener(ev::dragover, move |event| drop(file_in(&event))),
            window_event_listener(ev::drop, move |event| _ = file_in(&event).map(|file| self.open_archive(file))),
        ];
        on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
        let submit = move |event: SubmitEvent| {
            event.prevent_default();
            self.fetch(None);
        };
        view! {
            <form on:submit=submit>
                <fieldset class="install-address">
                    <TextField id="install-address" label="Repository, folder or archive" value=self.address placeholder="owner/skills" required=true />
                    <TextField id="install-branch" label="Branch or tag" value=self.branch placeholder="The default" />
                    <button type="submit" class="button" class:primary=move || matches!(*self.stage.read(), InstallStage::Start)>
                        "Find skills"
                    </button>
                </fieldset>
            </form>
            <p class="source-line source-note">
                "Or drop a .skill or .zip file on this page."
                {file_button("Choose a file", "button ghost", ".skill,.zip", Callback::new(move |file| self.open_archive(file)))}
            </p>
            <p class="source-note">"Nothing from the source is run, and you can read every file before it is installed."</p>
            <p class="source-wait" role="status" hidden=move || !self.fetching.is_loading()>
                <span class="spinner"></span>
                "Fetching the source…"
                <button type="button" class="button" on:click=move |_| self.fetching.cancel()>"Cancel"</button>
            </p>
        }
        .into_any()
    }
}
