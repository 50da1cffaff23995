//! A turn's frames as text: the answer or JSON lines on standard output, and the rest on standard error.

use ::console::truncate_str;
use skilldock_protocol::{
    ApprovalRequest, Event, LiveMessage, Outcome, Receipt, SkillDelivery, SkillUse, ToolResult, TurnKind, TurnStatus,
};
use skilldock_viewmodel::{format, tool_call};

use super::console::Console;
use crate::output::{ACCENT, DIM, ERROR, WARNING};

const FAILURE_COLUMNS: usize = 200;

pub struct Report<'a> {
    console: &'a Console,
    json: bool,
    /// What deltas have given of the text that is being written.
    streamed: String,
    /// The last character on standard output.
    last_printed: Option<char>,
    is_command: bool,
    command_failed: bool,
    denied_call_id: Option<String>,
    progress: String,
}

impl<'a> Report<'a> {
    pub fn new(console: &'a Console, json: bool) -> Self {
        Self {
            console,
            json,
            streamed: String::new(),
            last_printed: None,
            is_command: false,
            command_failed: false,
            denied_call_id: None,
            progress: String::new(),
        }
    }

    /// The prompt was a panel's command, whose turn completes even when the command does not.
    pub fn command_failed(&self) -> bool {
        self.command_failed
    }

    pub fn frame(&self, frame: &str) {
        if !self.json {
            return;
        }
        // JSON lets DEL and the C1 controls stand bare in a string, and a terminal acts on some of them.
        let mut line = String::with_capacity(frame.len() + 1);
        for letter in frame.chars() {
            if letter.is_control() {
                line += &format!("\\u{:04x}", u32::from(letter));
            } else {
                line.push(letter);
            }
        }
        self.console.out(line + "\n");
    }

    pub fn live(&mut self, message: &LiveMessage) {
        match message {
            _ if self.json => {}
            LiveMessage::TextDelta { delta, .. } => self.answer(delta),
            LiveMessage::TurnProgress { message, .. } if *message != self.progress => {
                self.console.aside(DIM, "status", message);
                self.progress.clone_from(message);
            }
            LiveMessage::Error { error, .. } => self.console.warn(&error.message),
            _ => {}
        }
    }

    pub fn event(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { kind, .. } => self.is_command = *kind == TurnKind::Command,
            Event::ToolResult(result) => self.result(result),
            Event::Error(error) => {
                self.end_answer();
                self.console.aside(ERROR, "error", &error.message);
            }
            _ if self.json => {}
            Event::TextDone { text, .. } => {
                // An external agent's reply comes whole, with no deltas.
                self.answer(text.strip_prefix(&self.streamed).unwrap_or_default());
                self.end_answer();
            }
            Event::ToolCall(call) => {
                self.console.aside(ACCENT, "tool", &format!("{} {}", call.name, tool_call::subject(call)))
            }
            Event::Notice { message } => self.console.aside(WARNING, "notice", message),
            Event::TurnSettled(outcome) => self.outcome(outcome),
            _ => {}
        }
    }

    pub fn approval(&mut self, request: &ApprovalRequest, allowed: bool) {
        if request.name == skilldock_protocol::ASK_USER {
            self.console.warn("The model asked a question, and was told that nobody can answer.");
        } else if !allowed {
            self.console.aside(WARNING, "denied", &format!("{} needs approval, which --allow gives", request.name));
            self.denied_call_id = Some(skilldock_protocol::asking_call(&request.call_id).to_owned());
        } else if let Some(caution) = &request.caution {
            self.console.warn(caution);
        }
    }

    /// Ends the line that the answer left open.
    pub fn end_answer(&mut self) {
        self.streamed.clear();
        if self.last_printed.is_some_and(|last| last != '\n') {
            self.print("\n");
        }
    }

    fn answer(&mut self, delta: &str) {
        let starts_another_text = self.streamed.is_empty() && !delta.is_empty() && self.last_printed.is_some();
        if starts_another_text {
            self.print("\n");
        }
        self.streamed += delta;
        self.print(delta);
    }

    /// Controls are dropped one by one: a sequence may be split between deltas, and an unended one must hide nothing.
    fn print(&mut self, text: &str) {
        let text = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
        self.last_printed = text.chars().next_back().or(self.last_printed);
        self.console.out(text);
    }

    fn result(&mut self, result: &ToolResult) {
        let is_command = result.intent.is_some() && self.is_command;
        self.command_failed |= is_command && !result.ok;
        if self.json || self.denied_call_id.as_ref() == Some(&result.call_id) {
            return;
        }
        if !result.ok {
            self.console.aside(WARNING, "failed", &truncate_str(&result.result, FAILURE_COLUMNS, "…"));
        } else if is_command {
            self.answer(&result.result);
        }
    }

    fn outcome(&mut self, outcome: &Outcome) {
        self.end_answer();
        if outcome.status == TurnStatus::Interrupted {
            self.console.aside(ERROR, "error", "the turn was interrupted");
        }
        if outcome.reached_step_limit {
            self.console.warn("the turn ran out of steps while the model had more to do");
        }
        let parts = receipt_parts(&outcome.receipt);
        if !parts.is_empty() {
            self.console.aside(DIM, "receipt", &parts.join(" · "));
        }
    }
}

fn receipt_parts(receipt: &Receipt) -> Vec<String> {
    let skills = receipt.skills.iter().map(|skill| {
        let used = match (skill.used, skill.delivery) {
            (SkillUse::Read, _) => "read",
            (_, Some(SkillDelivery::Native)) => "sent as a skill item",
            (_, Some(SkillDelivery::Text)) => "sent as text",
            (_, Some(SkillDelivery::Resource)) => "sent as a resource",
            (_, None) if receipt.delegated => "not seen delivered",
            (SkillUse::Inlined, _) => "inlined",
            (SkillUse::Unread, _) if receipt.delegated => "not seen read",
            (SkillUse::Unread, _) => "not used",
        };
        format!("{} {used}", skill.id)
    });
    let missing = receipt.missing_skill_ids.iter().map(|id| format!("{id} missing"));
    let usage = receipt.usage.iter().map(|usage| {
        let mark = if usage.estimated { "~" } else { "" };
        let (input, output) = (format::tokens(usage.input_tokens), format::tokens(usage.output_tokens));
        format!("{mark}{input} tokens in, {mark}{output} out")
    });
    skills.chain(missing).chain(usage).chain(receipt.cost_usd.map(format::estimated_cost)).collect()
}
