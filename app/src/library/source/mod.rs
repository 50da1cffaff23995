//! Installing skills, and an installed skill's source.

mod address;
mod choose;
mod delete;
mod install;
mod preview;
mod section;
mod upkeep;

use leptos::prelude::*;
use skilldock_protocol::SourceVersion;

use crate::ui::{ErrorBanner, IconName, PageAction, callout};

pub use install::InstallPage;
pub use section::SkillSource;
pub use upkeep::{lock_offer, update_all};

const SHORT_COMMIT: usize = 7;

/// One call to the server at a time, with its wait and its failure on show.
#[derive(Clone, Copy)]
struct LabelledAction {
    action: PageAction,
    /// What the wait says.
    doing: RwSignal<&'static str>,
}

impl LabelledAction {
    fn new() -> Self {
        Self { action: PageAction::new(), doing: RwSignal::new("") }
    }

    fn run<T: 'static, E: std::fmt::Display>(
        self,
        doing: &'static str,
        call: impl Future<Output = Result<T, E>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        if !untrack(|| self.action.is_busy()) {
            self.doing.set(doing);
        }
        self.action.run("", call, then);
    }

    fn view(self) -> AnyView {
        view! {
            <p class="source-wait" role="status" hidden=move || !self.action.is_busy()>
                <span class="spinner"></span>
                {move || self.action.is_busy().then(|| self.doing.get())}
            </p>
            <ErrorBanner message=self.action.error />
        }
        .into_any()
    }
}

/// `tone` is `success`, `warning`, `danger` or nothing.
fn notice(tone: &str, text: String) -> AnyView {
    let icon = match tone {
        "success" => IconName::Check,
        "" => IconName::Info,
        _ => IconName::Warning,
    };
    callout(tone, icon, text)
}

/// What is easy to miss. Having none does not make a skill safe, so none shows nothing.
fn facts_notice(facts: &[String]) -> Option<AnyView> {
    (!facts.is_empty()).then(|| notice("warning", facts.join("\n")))
}

fn badge(tone: &str, text: String) -> AnyView {
    view! { <span class=format!("badge {tone}")>{text}</span> }.into_any()
}

fn version_view(SourceVersion { source, branch, commit }: SourceVersion) -> AnyView {
    let commit = commit.map(|commit| commit.chars().take(SHORT_COMMIT).collect());
    let badges: Vec<_> = branch.into_iter().chain(commit).map(|text| badge("", text)).collect();
    view! { <p class="source-line"><code>{source}</code> {badges}</p> }.into_any()
}

/// A checkbox that keeps `item` in `list`, or out of it.
fn checkbox<T: Clone + PartialEq + Send + Sync + 'static>(list: RwSignal<Vec<T>>, item: T) -> AnyView {
    let own = item.clone();
    let toggle = move |event| {
        let mut list = list.write();
        list.retain(|other| *other != item);
        list.extend(event_target_checked(&event).then(|| item.clone()));
    };
    view! { <input type="checkbox" prop:checked=move || list.read().contains(&own) on:change=toggle /> }.into_any()
}
