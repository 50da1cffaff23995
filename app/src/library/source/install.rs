//! From an address, by a choice and a preview, to installed skills.

use leptos::prelude::*;
use skilldock_protocol::{InstallAction, InstallPreview, InstallStep, SourceOffer};

use super::{LabelledAction, badge};
use crate::library::{LibraryFrame, LibraryPage};
use crate::ui::{Query, focus_soon_on};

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
    pub address: RwSignal<String>,
    pub branch: RwSignal<String>,
    pub fetching: Query,
}

/// How far an installation has come.
#[derive(Clone)]
pub(super) enum InstallStage {
    Start,
    Choose,
    Preview(InstallPreview),
    Done(Vec<InstallStep>),
}

/// The page that installs skills from git, an archive or a folder.
#[component]
pub fn InstallPage() -> impl IntoView {
    let flow = InstallFlow {
        page: LibraryPage::new(),
        work: LabelledAction::new(),
        stage: RwSignal::new(InstallStage::Start),
        skills: RwSignal::default(),
        destinations: RwSignal::default(),
        offer: StoredValue::new(None),
        address: RwSignal::default(),
        branch: RwSignal::default(),
        fetching: Query::new(),
    };
    let stage = move || match flow.stage.get() {
        InstallStage::Start => None,
        InstallStage::Choose => flow.offer.get_value().map(|offer| flow.choose(offer)),
        InstallStage::Preview(preview) => Some(flow.preview(preview)),
        InstallStage::Done(steps) => Some(flow.results(steps)),
    };
    view! {
        <LibraryFrame title="Install skills">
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

    fn results(self, steps: Vec<InstallStep>) -> AnyView {
        let row = |InstallStep { id, target, action, key }| {
            let (tone, label, cause) = match action {
                InstallAction::Install => ("success", "Installed", None),
                InstallAction::Replace => ("success", "Replaced", None),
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
