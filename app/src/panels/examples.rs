//! An intent's examples, as buttons that run them in the chat.

use leptos::prelude::*;
use serde_json::json;
use skilldock_protocol::{CORE_PANEL_ID, IntentCall, IntentSpec, PanelManifest};

use crate::state::OutboxState;

/// Buttons that run an intent's examples. `before` runs first, to uncover the chat.
pub fn example_buttons(
    outbox: OutboxState,
    panel: &PanelManifest,
    intent: &IntentSpec,
    before: Callback<()>,
) -> AnyView {
    let button = |example: &String| {
        let text =
            if panel.panel_id == CORE_PANEL_ID { example.clone() } else { format!("{}: {example}", panel.title) };
        let call = IntentCall {
            panel_id: panel.panel_id.clone().into(),
            intent_name: intent.name.clone().into(),
            params: intent.example_params.get(example).cloned().unwrap_or_else(|| json!({})),
        };
        let run = move |_| {
            before.run(());
            outbox.send_command(text.clone(), call.clone());
        };
        view! { <button type="button" class="panel-example" on:click=run>{example.clone()}</button> }
    };
    intent.examples.iter().map(button).collect_view().into_any()
}
