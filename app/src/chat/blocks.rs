//! The parts of an answer: text, thinking, tool calls, summaries, notices and errors.

use leptos::prelude::*;
use skilldock_protocol::{Block, Turn};
use skilldock_viewmodel::tool_call::{is_routine, run_summary};

use super::tools::ToolRow;
use crate::state::{Chat, StreamState};
use crate::ui::{Icon, IconName, Markdown, StreamingMarkdown, callout};

/// The key of one part of an answer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AnswerPart {
    /// By its number among the turn's texts. It has that while it streams too, and so keeps its elements.
    Text(usize),
    /// Any other stored block, by its index.
    Block(usize),
    /// Routine calls in a row, by the index of the first.
    Run(usize),
    UnfinishedThinking,
}

/// Fewer calls than this are not folded.
const SHORTEST_RUN: usize = 5;

/// What the answer that started at `seq` has so far.
pub fn parts(stream: StreamState, seq: u64) -> Vec<AnswerPart> {
    let of_turn = |turn: &Turn| {
        let mut numbers = (0..).map(AnswerPart::Text);
        let (mut parts, mut index) = (Vec::new(), 0);
        for blocks in turn.blocks.chunk_by(|one, next| is_routine(one) && is_routine(next)) {
            match blocks {
                _ if blocks.iter().filter(|it| matches!(it, Block::Tool { .. })).count() >= SHORTEST_RUN => {
                    parts.push(AnswerPart::Run(index));
                }
                [Block::Text { .. }] => parts.extend(numbers.next()),
                _ => parts.extend((index..index + blocks.len()).map(AnswerPart::Block)),
            }
            index += blocks.len();
        }
        if turn.outcome.is_none() {
            let unfinished = stream.unfinished.read();
            parts.extend((!unfinished.thinking.is_empty()).then_some(AnswerPart::UnfinishedThinking));
            parts.extend(numbers.next().filter(|_| !unfinished.text.is_empty()));
        }
        parts
    };
    stream.with_turn(seq, of_turn).unwrap_or_default()
}

/// One part of an answer.
#[component]
pub fn PartView(chat: Chat, seq: u64, part: AnswerPart, thinking_open: RwSignal<bool>) -> impl IntoView {
    match part {
        AnswerPart::Text(number) => text_view(chat.stream, seq, number),
        AnswerPart::Block(index) => block_view(chat, seq, index, thinking_open.get_untracked()).into_any(),
        AnswerPart::Run(start) => run_view(chat, seq, start),
        AnswerPart::UnfinishedThinking => {
            let text = Memo::new(move |_| chat.stream.unfinished.read().thinking.clone());
            view! { <Thinking text=text.into() open=thinking_open /> }.into_any()
        }
    }
}

fn run_view(chat: Chat, seq: u64, start: usize) -> AnyView {
    let run = Memo::new(move |_| {
        let of_turn = |turn: &Turn| {
            let blocks = turn.blocks.get(start..).unwrap_or_default();
            let length = blocks.iter().take_while(|block| is_routine(block)).count();
            (start..start + length, run_summary(&blocks[..length]))
        };
        chat.stream.with_turn(seq, of_turn).unwrap_or_default()
    });
    let summary = view! { <span>{move || run.get().1}</span> }.into_any();
    view! {
        <Fold class="tool-run" summary>
            <For each=move || run.get().0 key=|index| *index children=move |index| block_view(chat, seq, index, false) />
        </Fold>
    }
    .into_any()
}

fn text_view(stream: StreamState, seq: u64, number: usize) -> AnyView {
    let stored = move || stream.with_turn(seq, |turn| turn.texts().nth(number).map(str::to_owned)).flatten();
    if let Some(text) = untrack(stored) {
        return stored_text(text);
    }
    let stored = Memo::new(move |_| stored());
    let text = Memo::new(move |_| stored.get().unwrap_or_else(|| stream.unfinished.read().text.clone()));
    view! { <StreamingMarkdown text is_whole=Memo::new(move |_| stored.read().is_some()) /> }.into_any()
}

fn block_view(chat: Chat, seq: u64, index: usize, thinking_open: bool) -> Option<AnyView> {
    let block = chat.stream.with_turn_untracked(seq, |turn| turn.blocks.get(index).cloned()).flatten();
    block.map(|block| match block {
        Block::Text { text, .. } => stored_text(text),
        Block::Thinking { text, .. } if text.trim().is_empty() => ().into_any(),
        Block::Thinking { text, .. } => {
            view! { <Thinking text=Signal::stored(text) open=RwSignal::new(thinking_open) /> }.into_any()
        }
        Block::Tool { call, .. } => view! { <ToolRow chat seq index call /> }.into_any(),
        Block::Steering { text } => view! { <div class="user-message steering" dir="auto">{text}</div> }.into_any(),
        Block::Compaction(compaction) => view! {
            <Fold class="compaction" summary="Earlier messages were summarised for the model".into_any()>
                <p dir="auto">{compaction.summary.clone()}</p>
            </Fold>
        }
        .into_any(),
        Block::Notice { message } => callout("", IconName::Info, message),
        Block::Error(error) => callout("danger", IconName::Warning, error.message),
    })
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
fn Thinking(text: Signal<String>, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Fold class="thinking" open summary="Thinking".into_any()>
            <p dir="auto">{move || text.read().trim().to_owned()}</p>
        </Fold>
    }
}

/// The server draws every page on one thread, so it draws only the start of a huge text, and the browser the rest.
fn stored_text(text: String) -> AnyView {
    const DRAWN_AT_ONCE_BYTES: usize = 64 * 1024;
    match text.len() <= DRAWN_AT_ONCE_BYTES {
        true => view! { <Markdown text /> }.into_any(),
        false => view! { <StreamingMarkdown text is_whole=true /> }.into_any(),
    }
}
