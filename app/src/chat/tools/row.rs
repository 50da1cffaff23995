//! One call: a row that says what it is about and how it went, and unfolds to the rest.

use leptos::prelude::*;
use serde_json::Value;
use skilldock_protocol::{
    ASK_USER, Approval, Block, Decision, IntentStatus, PANEL_INTENT, TASK, TODO, ToolCall, ToolResult, ToolStatus,
};
use skilldock_viewmodel::tool_call::subject;

use super::approval::ApprovalCard;
use super::intent::{self, CallPosition};
use super::subagent::{InSubagent, subagent_button};
use super::todo::checklist;
use crate::chat::blocks::Fold;
use crate::state::{Chat, StreamState};
use crate::ui::{Icon, IconName, LongText, PatchView, diff_counts, visible};

#[derive(Clone, Copy, PartialEq)]
enum CallState {
    Running,
    Waiting,
    Done,
    /// An intent has put a question to the person.
    Asked,
    Denied,
    Failed,
    Interrupted,
}

impl CallState {
    fn of(chat: Chat, approval: Option<&Approval>, result: Option<&ToolResult>) -> Self {
        let intent = result.and_then(|result| result.intent.as_deref());
        match (approval.map(|approval| approval.decision), result) {
            (Some(None), None) => Self::Waiting,
            (_, None) => Self::Running,
            (Some(Some(Decision::Deny)), Some(result)) if !result.ok => Self::Denied,
            _ if intent.is_some_and(|intent| intent.status == IntentStatus::Denied) => Self::Denied,
            _ if intent.is_some_and(|intent| intent::asks(chat, intent)) => Self::Asked,
            (_, Some(result)) if result.ok => Self::Done,
            (_, Some(result)) if result.status == ToolStatus::Interrupted => Self::Interrupted,
            (_, Some(_)) => Self::Failed,
        }
    }

    fn mark(self) -> AnyView {
        let (class, word) = match self {
            Self::Running => return view! { <span class="spinner" role="img" aria-label="Running"></span> }.into_any(),
            Self::Done => {
                return view! { <span class="tool-ok" role="img" aria-label="Done"><Icon name=IconName::Check /></span> }
                    .into_any();
            }
            Self::Asked => return ().into_any(),
            Self::Waiting => ("badge accent", "waiting"),
            Self::Denied => ("badge", "denied"),
            Self::Failed => ("badge danger", "failed"),
            Self::Interrupted => ("badge warning", "interrupted"),
        };
        view! { <span class=class>{word}</span> }.into_any()
    }
}

/// An MCP server's tool is named with its server.
fn title(name: &str) -> String {
    name.strip_prefix("mcp__").map_or_else(|| name.to_owned(), |rest| rest.replacen("__", " · ", 1))
}

fn labelled(label: &'static str, content: AnyView) -> AnyView {
    view! { <p class="fold-label">{label}</p> {content} }.into_any()
}

fn details(chat: Chat, call: &ToolCall, result: Option<ToolResult>) -> AnyView {
    let command = call.arguments.get("command").and_then(Value::as_str).filter(|_| call.name == "shell");
    let (label, input) = match command {
        Some(command) => ("Command", command.to_owned()),
        None => ("Arguments", format!("{:#}", call.arguments)),
    };
    let image = |digest: &String| {
        let src = format!("/api/sessions/{}/contents/{digest}", chat.session.id());
        view! { <img class="tool-image" src=src alt="What the model was shown" /> }
    };
    let images = result.iter().flat_map(|result| &result.images).map(image).collect_view();
    let output = match result {
        Some(ToolResult { diff: Some(diff), .. }) if !diff.is_empty() => {
            return view! { <PatchView diff /> }.into_any();
        }
        Some(ToolResult { result, .. }) => Some(labelled("Result", view! { <LongText text=result /> }.into_any())),
        None => None,
    };
    let input = view! { <pre class="tool-text" tabindex="0">{visible(&input)}</pre> };
    (labelled(label, input.into_any()), output, images).into_any()
}

/// The row of one tool call.
#[component]
pub fn ToolRow(chat: Chat, seq: u64, index: usize, call: ToolCall) -> impl IntoView {
    let state = Memo::new(move |_| {
        let state = chat.stream.with_turn(seq, |turn| match turn.blocks.get(index)? {
            Block::Tool { approval, result, .. } => Some(CallState::of(chat, approval.as_deref(), result.as_ref())),
            _ => None,
        });
        state.flatten().unwrap_or(CallState::Interrupted)
    });
    let result = move || {
        state.track();
        chat.stream.with_turn_untracked(seq, |turn| match turn.blocks.get(index)? {
            Block::Tool { result, .. } => result.clone(),
            _ => None,
        })?
    };
    let is_intent = call.name == PANEL_INTENT;
    let call = StoredValue::new(call);
    let heading = move || {
        let call = call.read_value();
        if is_intent {
            return intent::heading(chat, &call, result().and_then(|result| result.intent));
        }
        view! { <code>{visible(&title(&call.name))}</code>" "{visible(&subject(&call))} }.into_any()
    };
    let summary = view! {
        <span class="tool-summary">{heading}</span>
        {move || Some(diff_counts(&result()?.diff?))}
        {move || state.get().mark()}
    };
    // One call may ask several times, with no pause between.
    let request = Memo::new(move |_| {
        (state.get() == CallState::Waiting).then(|| chat.stream.transcript.read().pending_approval().cloned())?
    });
    let is_subagents = use_context::<InSubagent>().is_some();
    let under_row = move || match state.get() {
        CallState::Waiting if is_subagents => {
            Some(view! { <p class="hint">"It waits for your answer in the chat."</p> }.into_any())
        }
        CallState::Waiting => Some(view! { <ApprovalCard outbox=chat.outbox request=request.get()? /> }.into_any()),
        CallState::Running => {
            Some(view! { <LiveOutput stream=chat.stream call_id=call.read_value().call_id.clone() /> }.into_any())
        }
        CallState::Interrupted => None,
        // Untracked, so that a change to some other panel leaves a half-filled form alone.
        _ if is_intent => result().map(|result| untrack(|| intent::outcome(CallPosition { chat, seq, index }, result))),
        CallState::Done if call.read_value().name == TODO => checklist(chat.stream, seq, index),
        CallState::Done if call.read_value().name == ASK_USER => {
            let answer = result()?.result.replace("The user answered:", "You answered:");
            Some(view! { <p class="tool-answer" dir="auto">{answer}</p> }.into_any())
        }
        _ => None,
    };
    let opener = (call.read_value().name == TASK).then(|| subagent_button(chat, seq, &call.read_value().call_id));
    let row = view! {
        <Fold class="tool" summary=summary.into_any()>
            {move || details(chat, &call.read_value(), result())}
        </Fold>
        {opener}
        {under_row}
    }
    .into_any();
    if is_intent { view! { <div class="intent">{row}</div> }.into_any() } else { row }
}

#[component]
fn LiveOutput(stream: StreamState, call_id: String) -> impl IntoView {
    let text = Memo::new(move |_| {
        let output = stream.live_output.read();
        if output.call_id == call_id { output.text.trim_end().to_owned() } else { String::new() }
    });
    view! {
        <pre class="tool-text live-output" tabindex="0" hidden=move || text.read().is_empty()>
            <span>{move || text.get()}</span>
        </pre>
    }
    .into_any()
}
