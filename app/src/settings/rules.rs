//! The config's rules.

use leptos::prelude::*;
use skilldock_protocol::{Ruling, Settings, calls};

use super::section::Section;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Icon, IconName, spawn_action};

/// The rules' section of Settings. It is shown only if there are rules.
pub fn section(settings: Memo<Settings>) -> AnyView {
    let error = AppState::current().error;
    let row = move |(ruling, rule): (Ruling, String)| {
        let (text, label) = (rule.clone(), format!("Remove {rule}"));
        let remove = move |_| {
            let request = call(calls::RemoveRule { ruling, rule: rule.clone() });
            spawn_action(error, "The rule was not removed.", request, drop);
        };
        view! {
            <li>
                <span><span class="badge">{ruling.key()}</span>" "<code>{text}</code></span>
                <button type="button" class="icon-button" title="Remove" aria-label=label on:click=remove><Icon name=IconName::Trash /></button>
            </li>
        }
    };
    view! {
        <Show when=move || !settings.read().rules.is_empty()>
            <Section title="Rules" about="They hold in every chat. A denial comes first, and a command is allowed only in the sandbox.">
                <ul class="root-list rule-list">{move || settings.get().rules.into_iter().map(row).collect_view()}</ul>
            </Section>
        </Show>
    }
    .into_any()
}
