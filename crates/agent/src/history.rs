//! Turns as messages that every provider accepts, however those turns ended.

use std::collections::HashSet;

use serde_json::json;
use skilldock_protocol::{Block, ToolCall, ToolResult, ToolStatus, Turn, TurnKind};

use crate::items::Attachments;
use crate::markup::add_paragraph;
use crate::{
    AssistantMessage, Message, NamedResult, Part, READ_SKILL, ToolOutput, TurnSkills, UserContent, by_id, prompt,
    written_call,
};

const NO_ANSWER: &str = "[The turn ended here, without an answer.]";
const BEFORE_STEERING: &str = "[I pause here to read your message.]";
const NO_MODEL_NEEDED: &str = "[That command needed no answer from me.]";
const CLEARED_RESULT: &str = "[This result was left out to fit the context. If you need it, ask for a smaller part.]";
const UNSEEN_IMAGES: &str = "[The images of this result cannot be shown to you.]";
/// What a model is told after a turn whose changes were undone.
pub const UNDONE_NOTE: &str = "[The user has undone the changes that your last turn made to files. Read them again.]";
const DISMISSED_SKILL: &str = "[The user has since taken this skill out of the conversation. Do not follow it.]";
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
    pub skills: &'a TurnSkills,
    pub cleared_calls: &'a HashSet<String>,
}

/// `opening` goes before the first message.
pub(crate) fn messages(opening: Option<String>, turns: &[Turn], style: &Style) -> Vec<Message> {
    let mut history = History::default();
    if let Some(opening) = opening {
        history.user(opening.into());
    }
    let (mut follows_undo, mut told_skills) = (false, HashSet::new());
    for turn in turns {
        // Some services refuse a person's message straight after a tool's result.
        if history.ends_with_results {
            history.assistant(NO_ANSWER.into());
        }
        if std::mem::replace(&mut follows_undo, turn.is_undone()) {
            history.user(UNDONE_NOTE.into());
        }
        for text in skill_texts(turn, style, &mut told_skills) {
            history.user(text.into());
        }
        history.user(style.attachments.content_of(&turn.message.input, turn.seq >= style.images_from_seq));
        for step in steps(turn, style) {
            if turn.kind == TurnKind::Command { history.command(step) } else { history.step(step, style) }
        }
        if let Some(kept) = turn.kept_answer() {
            history.assistant(kept.text.as_str().into());
        }
    }
    history.messages
}

/// What goes before a turn's message: its best matches, and the invoked skills whose text is not `told` already.
fn skill_texts(turn: &Turn, Style { skills, running_seq, .. }: &Style, told: &mut HashSet<String>) -> Vec<String> {
    let earlier = skills.earlier.iter().filter(|it| it.is_invoked && it.turn_seq == turn.seq).map(|it| &it.skill);
    let mut invoked = by_id(earlier.chain(skills.invoked.iter().filter(|_| turn.seq == *running_seq)));
    invoked.retain(|skill| {
        let text = skill.as_invoked(Some(turn));
        let in_system = skills.selected.iter().find(|selected| selected.inline && selected.id == skill.id);
        in_system.is_none_or(|_| skill.as_invoked(None) != text) && told.insert(format!("{}\n{text}", skill.id))
    });
    let matches = skills.auto.matches.get(&turn.seq).and_then(|matches| prompt::matches_note(matches));
    matches.into_iter().chain((!invoked.is_empty()).then(|| prompt::inlined(&invoked, Some(turn)))).collect()
}

/// One answer of the model, with the results of its calls.
#[derive(Default)]
struct Step {
    said: AssistantMessage,
    results: Vec<NamedResult>,
    /// What the person said before it, while the turn ran.
    steering: Vec<String>,
}

fn steps(turn: &Turn, style: &Style) -> Vec<Step> {
    let (mut steps, mut step) = (Vec::new(), Step::default());
    let mut step_of_last_call = None;
    // The output of a skill's own command stands in the skill's text.
    for block in turn.blocks.iter().filter(|block| !matches!(block, Block::Tool { call, .. } if call.for_skill)) {
        let begins_next = step_of_last_call.is_some_and(|last| match block {
            Block::Tool { call, .. } => call.step != last,
            Block::Text { .. } | Block::Thinking { .. } | Block::Steering { .. } => true,
            Block::Compaction(_) | Block::Notice { .. } | Block::Error(_) => false,
        });
        if begins_next {
            steps.push(std::mem::take(&mut step));
            step_of_last_call = None;
        }
        let parts = &mut step.said.parts;
        match block {
            Block::Thinking { text, replay } => {
                parts.push(Part::Thinking { text: text.clone(), replay: replay.clone() })
            }
            Block::Text { text, replay } => parts.push(Part::Text { text: text.clone(), replay: replay.clone() }),
            Block::Tool { call, result, .. } => {
                let arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
                parts.insert(place_of(call, parts), Part::Call(ToolCall { arguments, ..call.clone() }));
                step.results.push(named_result(call, result.as_ref(), turn.seq, style));
                step_of_last_call = Some(call.step);
            }
            Block::Steering { text } => step.steering.push(text.clone()),
            Block::Compaction(_) | Block::Notice { .. } | Block::Error(_) => {}
        }
    }
    steps.push(step);
    steps
}

/// Calls are stored after the rest of their answer, and each says how many of those parts followed it.
fn place_of(call: &ToolCall, parts: &[Part]) -> usize {
    let after_calls = parts.iter().rev().take_while(|part| !matches!(part, Part::Call(_))).count();
    parts.len() - after_calls.min(call.blocks_after as usize)
}

fn named_result(call: &ToolCall, stored: Option<&ToolResult>, turn_seq: u64, style: &Style) -> NamedResult {
    let named = || call.arguments["id"].as_str().filter(|_| call.name == READ_SKILL);
    let read = stored.and_then(|result| result.skill_id.as_deref()).or_else(named);
    let is_dismissed = read.and_then(|id| style.skills.dismissed.get(id)).is_some_and(|through| turn_seq <= *through);
    let (status, mut text, digests) = match stored {
        Some(result) if is_dismissed && result.ok => (result.status, DISMISSED_SKILL.to_owned(), &[][..]),
        Some(result) if style.cleared_calls.contains(&call.call_id) => {
            (result.status, cleared(&result.result), &[][..])
        }
        Some(result) => (result.status, result.result.clone(), &result.images[..]),
        None => (ToolStatus::Interrupted, ToolOutput::unanswered().text, &[][..]),
    };
    let shown = digests.iter().filter(|_| turn_seq >= style.images_from_seq);
    let images: Vec<_> = shown.filter_map(|digest| style.attachments.image(digest)).collect();
    if images.len() < digests.len() {
        add_paragraph(&mut text, UNSEEN_IMAGES);
    }
    let result = ToolResult::new(call.call_id.clone(), status, text);
    NamedResult { name: call.name.clone(), result, images }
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
    fn command(&mut self, Step { said, results, .. }: Step) {
        for (call, NamedResult { result, .. }) in said.calls().zip(results) {
            let ran =
                format!("[The app ran this message itself, as {} with {}. It answered]", call.name, call.arguments);
            self.user(format!("{ran}\n{}", result.result).into());
            self.assistant(NO_MODEL_NEEDED.into());
        }
    }

    fn step(&mut self, Step { mut said, results, steering }: Step, style: &Style) {
        for text in steering {
            if self.ends_with_results {
                self.assistant(BEFORE_STEERING.into());
            }
            self.user(text.into());
        }
        said.parts.retain(|part| match part {
            Part::Thinking { replay, .. } => replay.is_some(),
            Part::Text { text, .. } => !text.trim().is_empty(),
            Part::Call(_) => true,
        });
        if results.is_empty() {
            if said.parts.iter().any(|part| matches!(part, Part::Text { .. })) {
                self.assistant(said);
            }
            return;
        }
        if style.with_tools {
            self.assistant(said);
            self.messages.push(Message::ToolResults(results));
        } else {
            let mut text = said.text();
            for call in said.calls() {
                let told = if style.written_tools.contains(&call.name) {
                    written_call::write(call)
                } else {
                    format!("[Called the tool {} with {}]", call.name, call.arguments)
                };
                add_paragraph(&mut text, &told);
            }
            self.assistant(text.into());
            for NamedResult { name, result, images } in results {
                self.user(UserContent { text: format!("[The tool {name} answered]\n{}", result.result), images });
            }
        }
        self.ends_with_results = true;
    }
}
