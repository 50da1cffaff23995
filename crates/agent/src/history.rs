//! Turns as messages that every provider accepts, however those turns ended.

use serde_json::json;
use skilldock_protocol::{Block, ToolCall, ToolResult, Turn};

use crate::{AssistantMessage, Message, NamedResult, Thought};

const NO_RESULT: &str = "The turn ended before this call had a result.";
const NO_ANSWER: &str = "[The turn ended here, without an answer.]";

/// Without tools, calls and their results are told as text.
pub(crate) fn messages(turns: &[Turn], with_tools: bool) -> Vec<Message> {
    let mut history = History::default();
    for turn in turns {
        // Some services refuse a person's message straight after a tool's result.
        if history.ends_with_results {
            history.assistant(AssistantMessage { text: NO_ANSWER.to_owned(), ..AssistantMessage::default() });
        }
        history.user(&turn.message.input.text);
        // Providers ask for thinking back only around tool calls.
        let keep_thoughts = with_tools && turn.blocks.iter().any(|block| matches!(block, Block::Tool { .. }));
        for Step { mut said, results } in steps(&turn.blocks) {
            if !keep_thoughts {
                said.thoughts.clear();
            }
            history.step(said, results, with_tools);
        }
    }
    history.messages
}

/// One answer of the model, with the results of its calls.
#[derive(Default)]
struct Step {
    said: AssistantMessage,
    results: Vec<NamedResult>,
}

fn steps(blocks: &[Block]) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut step = Step::default();
    for block in blocks {
        let begins_next = step.said.calls.last().is_some_and(|last| match block {
            Block::Tool { call, .. } => call.step != last.step,
            Block::Text { .. } | Block::Thinking { .. } => true,
            Block::Notice { .. } | Block::Error(_) => false,
        });
        if begins_next {
            steps.push(std::mem::take(&mut step));
        }
        match block {
            Block::Thinking { text, replay: Some(replay) } => {
                step.said.thoughts.push(Thought { text: text.clone(), replay: replay.clone() });
            }
            Block::Text { text } => step.said.text.push_str(text),
            Block::Tool { call, result } => {
                let arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
                step.said.calls.push(ToolCall { arguments, ..call.clone() });
                let result = result.clone().unwrap_or_else(|| ToolResult {
                    call_id: call.call_id.clone(),
                    ok: false,
                    result: NO_RESULT.to_owned(),
                });
                step.results.push(NamedResult { name: call.name.clone(), result });
            }
            Block::Thinking { replay: None, .. } | Block::Notice { .. } | Block::Error(_) => {}
        }
    }
    steps.push(step);
    steps
}

#[derive(Default)]
struct History {
    messages: Vec<Message>,
    ends_with_results: bool,
}

impl History {
    /// Joins a message that got no answer to the next, since many chat templates insist that roles alternate.
    fn user(&mut self, text: &str) {
        match self.messages.last_mut() {
            Some(Message::User(earlier)) => add_paragraph(earlier, text),
            _ => self.messages.push(Message::User(text.to_owned())),
        }
    }

    fn assistant(&mut self, said: AssistantMessage) {
        self.ends_with_results = false;
        self.messages.push(Message::Assistant(said));
    }

    fn step(&mut self, mut said: AssistantMessage, results: Vec<NamedResult>, with_tools: bool) {
        if said.text.trim().is_empty() {
            said.text.clear();
        }
        if results.is_empty() {
            if !said.text.is_empty() {
                self.assistant(said);
            }
            return;
        }
        if with_tools {
            self.assistant(said);
            self.messages.push(Message::ToolResults(results));
        } else {
            for call in std::mem::take(&mut said.calls) {
                add_paragraph(&mut said.text, &format!("[Called the tool {} with {}]", call.name, call.arguments));
            }
            self.assistant(said);
            for NamedResult { name, result } in results {
                self.user(&format!("[The tool {name} answered]\n{}", result.result));
            }
        }
        self.ends_with_results = true;
    }
}

fn add_paragraph(text: &mut String, paragraph: &str) {
    if !text.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}
