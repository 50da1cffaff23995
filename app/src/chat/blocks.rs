//! The parts of an answer: text, thinking, tool calls, notices and errors.

use leptos::prelude::*;
use serde_json::Value;
use skilldock_protocol::{Block, ToolCall, ToolResult, Turn};

use crate::icons::{Icon, IconName};
use crate::markdown::Markdown;
use crate::state::Chat;

const SUBJECT_CHARS: usize = 120;

#[component]
pub fn BlockView(chat: Chat, seq: u64, index: usize, thinking_open: bool) -> impl IntoView {
    let block = chat.with_turn_untracked(seq, |turn| turn.blocks.get(index).cloned()).flatten();
    block.map(|block| match block {
        Block::Text { text } => view! { <Markdown text /> }.into_any(),
        Block::Thinking { text, .. } if text.trim().is_empty() => ().into_any(),
        Block::Thinking { text, .. } => {
            view! { <Thinking text=Signal::stored(text) open=RwSignal::new(thinking_open) /> }.into_any()
        }
        Block::Tool { call, .. } => view! { <ToolRow chat seq index call /> }.into_any(),
        Block::Notice { message } => callout("callout", IconName::Info, message),
        Block::Error(error) => callout("callout danger", IconName::Warning, error.message),
    })
}

fn callout(class: &'static str, icon: IconName, message: String) -> AnyView {
    view! {
        <div class=class>
            <Icon name=icon />
            <p>{message}</p>
        </div>
    }
    .into_any()
}

/// A row that unfolds. Its body is made only while it is open, since it can be long.
#[component]
pub fn Fold(
    class: &'static str,
    #[prop(optional)] open: RwSignal<bool>,
    summary: AnyView,
    children: ChildrenFn,
) -> impl IntoView {
    let on_toggle = move |event: web_sys::Event| {
        open.try_set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    };
    view! {
        <details class=format!("fold {class}") open=open.get_untracked() on:toggle=on_toggle>
            <summary>
                <Icon name=IconName::ChevronRight />
                {summary}
            </summary>
            {move || open.get().then(|| view! { <div class="fold-body">{children()}</div> })}
        </details>
    }
}

#[component]
pub fn Thinking(text: Signal<String>, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Fold class="thinking" open summary="Thinking".into_any()>
            <p dir="auto">{move || text.read().trim().to_owned()}</p>
        </Fold>
    }
}

/// What a call is about, in a few words: its text arguments, an `id` first.
fn subject(arguments: &Value) -> String {
    let others = arguments.as_object().into_iter().flatten().filter(|(name, _)| *name != "id").map(|(_, value)| value);
    let texts: Vec<_> = arguments.get("id").into_iter().chain(others).filter_map(Value::as_str).collect();
    texts.join(" ").chars().take(SUBJECT_CHARS).collect()
}

fn result_at(turn: &Turn, index: usize) -> Option<&ToolResult> {
    match turn.blocks.get(index)? {
        Block::Tool { result, .. } => result.as_ref(),
        _ => None,
    }
}

#[component]
fn ToolRow(chat: Chat, seq: u64, index: usize, call: ToolCall) -> impl IntoView {
    let ok = Memo::new(move |_| chat.with_turn(seq, |turn| Some(result_at(turn, index)?.ok)).flatten());
    let state = move || match ok.get() {
        None => view! { <span class="spinner" role="img" aria-label="Running"></span> }.into_any(),
        Some(true) => view! { <span class="tool-ok"><Icon name=IconName::Check /></span> }.into_any(),
        Some(false) => view! { <span class="tool-failed">"failed"</span> }.into_any(),
    };
    let result = move || {
        ok.track();
        let text = chat.with_turn_untracked(seq, |turn| Some(result_at(turn, index)?.result.clone()))??;
        Some(view! {
            <p class="fold-label">"Result"</p>
            <pre tabindex="0">{text}</pre>
        })
    };
    let summary = view! {
        <span class="tool-summary">
            <code>{call.name}</code>
            " "
            {subject(&call.arguments)}
        </span>
        {state}
    };
    view! {
        <Fold class="tool" summary=summary.into_any()>
            <p class="fold-label">"Arguments"</p>
            <pre tabindex="0">{format!("{:#}", call.arguments)}</pre>
            {result}
        </Fold>
    }
}
