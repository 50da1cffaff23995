//! The parts of an answer: text, thinking, tool calls, summaries, notices and errors.

use leptos::prelude::*;
use skilldock_protocol::Block;

use super::tools::ToolRow;
use crate::icons::{Icon, IconName};
use crate::markdown::Markdown;
use crate::state::Chat;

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
        Block::Compaction(compaction) => view! {
            <Fold class="compaction" summary="Earlier messages were summarised for the model".into_any()>
                <p dir="auto">{compaction.summary.clone()}</p>
            </Fold>
        }
        .into_any(),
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
    .into_any()
}

#[component]
pub fn Thinking(text: Signal<String>, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Fold class="thinking" open summary="Thinking".into_any()>
            <p dir="auto">{move || text.read().trim().to_owned()}</p>
        </Fold>
    }
}
