//! The command line of an agent that another program answers for.

use leptos::prelude::*;
use skilldock_protocol::{ConnectionTest, Provider};

use super::connection::{TestButton, listed_models};
use super::form::Form;
use super::models::Models;
use super::service::OTHER_ACP;
use crate::ui::TextField;

/// The fields of an agent that another program answers for.
#[component]
pub fn Program(form: Form) -> impl IntoView {
    let outcome = RwSignal::new(None::<ConnectionTest>);
    let service = move || form.service.get().unwrap_or(OTHER_ACP);
    let is_acp = move || service().provider == Provider::Acp;
    view! {
        <TextField
            id="command"
            label="Command"
            value=form.command
            required=Signal::derive(is_acp)
            placeholder=Signal::derive(move || if is_acp() { "my-agent --acp" } else { "codex" })
            hint=Signal::derive(move || service().advice)
        />
        <TestButton form outcome waiting="Starting the program…" />
        <Models chosen=form.models listed=listed_models(outcome) program_chooses=true />
    }
    .into_any()
}
