//! Asks the person whether a call may go ahead.

use leptos::ev::{MouseEvent, SubmitEvent};
use leptos::prelude::*;
use serde_json::Value;
use skilldock_protocol::limits::MAX_DENIAL_REASON_CHARS;
use skilldock_protocol::{ApprovalRequest, CommandAccess, Decision, Preview};

use crate::state::OutboxState;
use crate::ui::{Icon, IconName, PatchView, diff_counts, visible};

/// Never cut or scrolled, so that no part of what is to run is out of sight.
fn whole_text(text: &str) -> AnyView {
    view! { <pre class="tool-text whole">{visible(text)}</pre> }.into_any()
}

fn location(icon: IconName, text: &str, after: Option<AnyView>) -> AnyView {
    view! {
        <p class="approval-place">
            <Icon name=icon />
            <span>{visible(text)}</span>
            {after}
        </p>
    }
    .into_any()
}

fn question_and_details(preview: Preview, arguments: &Value) -> (&'static str, Vec<AnyView>) {
    match preview {
        Preview::Command { command, working_dir, access } => {
            let question = match access {
                CommandAccess::Sandbox => "Run this command?",
                CommandAccess::Network => "Run this command with the network?",
                CommandAccess::Full => "Run this command outside the sandbox?",
            };
            (question, vec![whole_text(&command), location(IconName::Folder, &working_dir, None)])
        }
        Preview::Fetch { url, .. } => ("Fetch this page?", vec![whole_text(&url)]),
        Preview::Question { question, .. } => ("The model asks", vec![whole_text(&question)]),
        Preview::Read { path } => ("Let the model read this file?", vec![location(IconName::File, &path, None)]),
        Preview::Agent { name } => ("Let this agent act unasked?", vec![location(IconName::Terminal, &name, None)]),
        Preview::Diff { path, diff } => {
            let file = location(IconName::File, &path, Some(diff_counts(&diff)));
            ("Change this file?", vec![file, view! { <PatchView diff /> }.into_any()])
        }
        Preview::Arguments { server, tool } => {
            let tool = location(IconName::Terminal, &format!("{tool} on the MCP server {server}"), None);
            ("Call this tool?", vec![tool, whole_text(&format!("{arguments:#}"))])
        }
        Preview::Intent { panel, description, params } => {
            let has_params = params.as_object().is_none_or(|params| !params.is_empty());
            let params = has_params.then(|| whole_text(&format!("{params:#}")));
            let intent = location(IconName::Pencil, &format!("{panel}: {description}"), None);
            ("Make this change?", vec![intent, params.into_any()])
        }
    }
}

/// What a call is about to do, with Allow and Deny.
#[component]
pub fn ApprovalCard(outbox: OutboxState, request: ApprovalRequest) -> impl IntoView {
    let ApprovalRequest { call_id, arguments, preview, grant, rule, caution, .. } = request;
    Effect::new(move || outbox.show_latest.notify());
    if let Preview::Question { question, options } = preview {
        return super::question::question_card(outbox, call_id, question, options);
    }
    let (question, details) = question_and_details(preview, &arguments);
    let stays = (arguments["background"] == true)
        .then(|| view! { <p class="hint">"It keeps running until it is stopped."</p> });

    let (call_id, reason) = (StoredValue::new(call_id), RwSignal::new(String::new()));
    let send = move |decision| {
        let reason = Some(reason.get_untracked()).filter(|reason| !reason.is_empty());
        outbox.answer_approval(call_id.get_value(), decision, reason);
    };
    let deny_with_reason = move |event: SubmitEvent| {
        event.prevent_default();
        send(Decision::Deny);
    };
    let button = |class: &'static str, label: AnyView, decision: Decision| {
        let answer = move |event: MouseEvent| {
            // The second half of a double click could land on the next call's card.
            if event.detail() <= 1 {
                send(decision);
            }
        };
        view! {
            <button type="button" class=class disabled=move || !outbox.session.joined.get() on:click=answer>
                <span>{label}</span>
            </button>
        }
        .into_any()
    };
    let once = button("button primary", "Allow once".into_any(), Decision::Once);
    let always =
        rule.map(|rule| button("button", visible(&format!("Always allow {} here", rule.covers)), Decision::Always));
    let for_chat = grant
        .map(|grant| button("button", visible(&format!("Allow {} in this chat", grant.covers)), Decision::Session));
    let deny = button("button", "Deny".into_any(), Decision::Deny);
    let caution = caution.map(|text| {
        view! { <p class="approval-caution"><Icon name=IconName::Warning /><span>{visible(&text)}</span></p> }
    });
    view! {
        <div class="approval" role="group" aria-label="Approval">
            <h3><Icon name=IconName::Shield />{question}</h3>
            {details}
            {stays}
            {caution}
            <div class="approval-actions">{once}{for_chat}{always}</div>
            <form class="approval-denial" on:submit=deny_with_reason>
                {deny}
                <input
                    class="input"
                    aria-label="Reason for denying"
                    placeholder="Say why, or what to do instead"
                    maxlength=MAX_DENIAL_REASON_CHARS.to_string()
                    on:input=move |event| reason.set(event_target_value(&event))
                />
            </form>
        </div>
    }
    .into_any()
}
