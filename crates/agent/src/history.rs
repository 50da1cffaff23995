//! Turns as messages that every provider accepts, however those turns ended.

use std::collections::HashSet;

use serde_json::json;
use skilldock_protocol::{Block, ToolCall, ToolResult, Turn};

use crate::items::Attachments;
use crate::markup::add_paragraph;
use crate::{AssistantMessage, Message, NamedResult, Thought, TurnSkill, UserContent, prompt, written_call};

const NO_ANSWER: &str = "[The turn ended here, without an answer.]";
const NO_MODEL_NEEDED: &str = "[That command needed no answer from me.]";
const CLEARED_RESULT: &str = "[This result was left out to fit the context. If you need it, ask for a smaller part.]";
const KEPT_LINES: usize = 2;
const MAX_KEPT_BYTES: usize = 400;

/// What stands for a result that does not fit. Its last lines stay: a command's say how it ended and where it is saved.
pub(crate) fn cleared(result: &str) -> String {
    let starts = result.trim_end().rmatch_indices('\n').take(KEPT_LINES).map(|(at, _)| at);
    match starts.filter(|at| result.len() - at <= MAX_KEPT_BYTES).last() {
        Some(start) => format!("{CLEARED_RESULT}\nIt ended with:{}", &result[start..]),
        None => CLEARED_RESULT.to_owned(),
    }
}

/// How turns are put to the model.
pub(crate) struct Style<'a> {
    /// Without tools, calls and their results are told as text.
    pub with_tools: bool,
    /// Calls of these are told in the form in which the model has to write them.
    pub written_tools: &'a [String],
    /// The images of turns before this one are replaced by notes.
    pub images_from_seq: u64,
    pub attachments: &'a Attachments,
    pub running_seq: u64,
    /// Their text goes with the running turn's message.
    pub invoked_skills: Vec<&'a TurnSkill>,
    pub cleared_calls: &'a HashSet<String>,
}

/// `opening` goes before the first message.
pub(crate) fn messages(opening: Option<String>, turns: &[Turn], style: &Style) -> Vec<Message> {
    let (mut history, with_tools) = (History::default(), style.with_tools);
    if let Some(opening) = opening {
        history.user(opening.into());
    }
    for turn in turns {
        // Some services refuse a person's message straight after a tool's result.
        if history.ends_with_results {
            history.assistant(AssistantMessage { text: NO_ANSWER.to_owned(), ..AssistantMessage::default() });
        }
        if turn.seq == style.running_seq && !style.invoked_skills.is_empty() {
            history.user(prompt::inlined(&style.invoked_skills).into());
        }
        history.user(style.attachments.content_of(&turn.message.input, turn.seq >= style.images_from_seq));
        if turn.model.is_empty() && turn.seq != style.running_seq {
            steps(&turn.blocks, style.cleared_calls).into_iter().for_each(|step| history.command(step));
            continue;
        }
        // Providers ask for thinking back only around tool calls.
        let keep_thoughts = with_tools && turn.blocks.iter().any(|block| matches!(block, Block::Tool { .. }));
        for Step { mut said, results } in steps(&turn.blocks, style.cleared_calls) {
            if !keep_thoughts {
                said.thoughts.clear();
            }
            history.step(said, results, style);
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

fn steps(blocks: &[Block], cleared_calls: &HashSet<String>) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut step = Step::default();
    for block in blocks {
        let begins_next = step.said.calls.last().is_some_and(|last| match block {
            Block::Tool { call, .. } => call.step != last.step,
            Block::Text { .. } | Block::Thinking { .. } => true,
            Block::Compaction(_) | Block::Notice { .. } | Block::Error(_) => false,
        });
        if begins_next {
            steps.push(std::mem::take(&mut step));
        }
        match block {
            Block::Thinking { text, replay: Some(replay) } => {
                step.said.thoughts.push(Thought { text: text.clone(), replay: replay.clone() });
            }
            Block::Text { text, .. } => step.said.text.push_str(text),
            Block::Tool { call, result, .. } => {
                let arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
                step.said.calls.push(ToolCall { arguments, ..call.clone() });
                let (ok, text) = match result {
                    Some(result) if cleared_calls.contains(&call.call_id) => (result.ok, cleared(&result.result)),
                    Some(result) => (result.ok, result.result.clone()),
                    None => (false, ToolResult::UNANSWERED.to_owned()),
                };
                let result = ToolResult { call_id: call.call_id.clone(), ok, result: text, ..ToolResult::default() };
                step.results.push(NamedResult { name: call.name.clone(), result });
            }
            Block::Thinking { replay: None, .. } | Block::Compaction(_) | Block::Notice { .. } | Block::Error(_) => {}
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
    fn user(&mut self, content: UserContent) {
        match self.messages.last_mut() {
            Some(Message::User(earlier)) => {
                add_paragraph(&mut earlier.text, &content.text);
                earlier.images.extend(content.images);
            }
            _ => self.messages.push(Message::User(content)),
        }
    }

    fn assistant(&mut self, said: AssistantMessage) {
        self.ends_with_results = false;
        self.messages.push(Message::Assistant(said));
    }

    /// A call that no model made is told as text, since providers may refuse one that lacks their signature.
    fn command(&mut self, Step { said, results }: Step) {
        for (call, NamedResult { result, .. }) in said.calls.iter().zip(results) {
            let ran =
                format!("[The app ran this message itself, as {} with {}. It answered]", call.name, call.arguments);
            self.user(format!("{ran}\n{}", result.result).into());
            self.assistant(AssistantMessage { text: NO_MODEL_NEEDED.to_owned(), ..AssistantMessage::default() });
        }
    }

    fn step(&mut self, mut said: AssistantMessage, results: Vec<NamedResult>, style: &Style) {
        if said.text.trim().is_empty() {
            said.text.clear();
        }
        if results.is_empty() {
            if !said.text.is_empty() {
                self.assistant(said);
            }
            return;
        }
        if style.with_tools {
            self.assistant(said);
            self.messages.push(Message::ToolResults(results));
        } else {
            for call in std::mem::take(&mut said.calls) {
                let told = if style.written_tools.contains(&call.name) {
                    written_call::write(&call)
                } else {
                    format!("[Called the tool {} with {}]", call.name, call.arguments)
                };
                add_paragraph(&mut said.text, &told);
            }
            self.assistant(said);
            for NamedResult { name, result } in results {
                self.user(format!("[The tool {name} answered]\n{}", result.result).into());
            }
        }
        self.ends_with_results = true;
    }
}
