//! From an address, by a choice and a preview, to installed skills.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{InstallAction, InstallPreview, InstallStep, SourceOffer, calls};

use super::{LabelledAction, badge};
use crate::library::{LibraryFrame, LibraryPage};
use crate::transport::call;
use crate::ui::{TextField, focus_soon_on};

const STEP_HEADING: &str = "install-step";

/// The state of the install page.
#[derive(Clone, Copy)]
pub(super) struct InstallFlow {
    pub page: LibraryPage,
    pub work: LabelledAction,
    pub stage: RwSignal<InstallStage>,
    pub skills: RwSignal<Vec<usize>>,
    pub destinations: RwSignal<Vec<usize>>,
    pub offer: StoredValue<Option<SourceOffer>>,
}

/// How far an installation has come.
#[derive(Clone)]
pub(super) enum InstallStage {
    Start,
    Choose,
    Preview(InstallPreview),
    Done(Vec<InstallStep>),
}

/// The page that installs skills from git or a folder.
#[component]
pub fn InstallPage() -> impl IntoView {
    let flow = InstallFlow {
        page: LibraryPage::new(),
        work: LabelledAction::new(),
        stage: RwSignal::new(InstallStage::Start),
        skills: RwSignal::default(),
        destinations: RwSignal::default(),
        offer: StoredValue::new(None),
    };
    let stage = move || match flow.stage.get() {
        InstallStage::Start => None,
        InstallStage::Choose => flow.offer.get_value().map(|offer| flow.choose(offer)),
        InstallStage::Preview(preview) => Some(flow.preview(preview)),
        InstallStage::Done(steps) => Some(flow.results(steps)),
    };
    view! {
        <LibraryFrame title="Install skills".to_owned()>
            <div class="source install">{flow.address_form()} {stage} {flow.work.view()}</div>
        </LibraryFrame>
    }
    .into_any()
}

/// A stage's heading. It gets the focus, since the button that led to it is gone.
pub(super) fn heading(text: &'static str) -> AnyView {
    view! { <h2 id=STEP_HEADING tabindex="-1">{text}</h2> }.into_any()
}

impl InstallFlow {
    pub fn go_to(self, stage: InstallStage) {
        self.work.action.error.set(None);
        self.stage.set(stage);
        focus_soon_on(STEP_HEADING.to_owned());
    }

    fn address_form(self) -> AnyView {
        let (address, branch) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
        // Until the page is alive, the browser would submit the form by itself.
        let is_alive = RwSignal::new(false);
        Effect::new(move || is_alive.set(true));
        let fetch = move |event: SubmitEvent| {
            event.prevent_default();
            self.stage.set(InstallStage::Start);
            let call = call(calls::OpenSource {
                scope: self.page.scope.get_untracked(),
                address: address.get_untracked(),
                branch: branch.get_untracked(),
            });
            self.work.run("Fetching the source…", call, move |offer| {
                let existing: Vec<usize> =
                    (0..offer.destinations.len()).filter(|&at| offer.destinations[at].exists).collect();
                self.destinations.set(if existing.len() == 1 { existing } else { Vec::new() });
                self.skills.set(if offer.skills.len() == 1 { vec![0] } else { Vec::new() });
                self.offer.set_value(Some(offer));
                self.go_to(InstallStage::Choose);
            });
        };
        view! {
            <form on:submit=fetch>
                <fieldset class="install-address" disabled=move || !is_alive.get()>
                    <TextField
                        id="install-address"
                        label="Git URL or folder"
                        value=address
                        placeholder="https://github.com/owner/skills"
                        required=true
                    />
                    <TextField id="install-branch" label="Branch or tag" value=branch placeholder="The default" />
                    <button
                        type="submit"
                        class="button"
                        class:primary=move || matches!(*self.stage.read(), InstallStage::Start)
                    >
                        "Find skills"
                    </button>
                </fieldset>
            </form>
            <p class="source-note">"Nothing from the source is run, and you can read every file before it is installed."</p>
        }
        .into_any()
    }

    fn results(self, steps: Vec<InstallStep>) -> AnyView {
        let row = |InstallStep { id, target, action, key }| {
            let (tone, label, cause) = match action {
                InstallAction::Install => ("good", "Installed", None),
                InstallAction::Replace => ("good", "Replaced", None),
                InstallAction::AlreadyInstalled => ("", "Already installed", None),
                InstallAction::Conflict => ("warning", "Left alone", Some("A different skill is there.".to_owned())),
                InstallAction::Refuse(cause) => ("danger", "Not installed", Some(cause)),
            };
            let name = match key {
                Some(key) => view! { <a href=self.page.skill_href(&key)>{id}</a> }.into_any(),
                None => id.into_any(),
            };
            view! {
                <li class="source-line">
                    <strong>{name}</strong> {badge(tone, label.to_owned())} <code>{target}</code> {cause}
                </li>
            }
        };
        view! {
            {heading("Result")}
            <ul class="install-list install-results">{steps.into_iter().map(row).collect_view()}</ul>
            <div class="source-actions">
                <a class="button primary" href=self.page.href("/library")>"Open the library"</a>
                <button type="button" class="button" on:click=move |_| self.go_to(InstallStage::Choose)>"Choose more"</button>
            </div>
        }
        .into_any()
    }
}
