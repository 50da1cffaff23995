use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ApiError, ApprovalRequest, Compaction, Decision, Event, Outcome, SentRequest, StoredEvent, TextInput, ToolCall,
    ToolResult, TurnChanges, TurnKind, TurnStatus, UsageTotals, asking_call,
};

/// A session as people and models read it. The server and the page fold events with the same code.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    /// Only the last turn grows, though an edited message takes later turns away, and any turn can be undone.
    pub turns: Vec<Turn>,
    /// Accepted messages whose turns have not started.
    pub queue: Vec<UserMessage>,
    pub last_seq: u64,
    /// The sum over every turn that has settled, also those that a retry or an edit replaced, or that `turns` leaves out.
    #[serde(default)]
    pub usage: UsageTotals,
}

/// A message that the person sent, with its place and time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserMessage {
    pub seq: u64,
    pub at: i64,
    pub input: TextInput,
}

/// A message and everything that answered it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// The `seq` of its `turn_started`.
    pub seq: u64,
    pub message: UserMessage,
    pub agent_id: String,
    pub kind: TurnKind,
    pub model: String,
    pub blocks: Vec<Block>,
    pub requests: Vec<SentRequest>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub changes: Option<Box<TurnChanges>>,
    /// None while it runs.
    pub outcome: Option<Outcome>,
    /// The `seq` of its `turn_settled` or of an external agent's later reply, or 0 while it runs.
    pub settled_seq: u64,
    /// The answers that a retry or an edit replaced with this one, the oldest first.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub earlier: Vec<EarlierAnswer>,
}

/// What a replaced turn said. Models no longer get it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierAnswer {
    /// From its message to its end.
    pub seqs: (u64, u64),
    pub message: String,
    pub text: String,
}

/// One part of an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(clippy::large_enum_variant, reason = "most blocks are calls")]
pub enum Block {
    Thinking {
        text: String,
        replay: Option<Value>,
    },
    Text {
        text: String,
        replay: Option<Value>,
    },
    Tool {
        call: ToolCall,
        approval: Option<Box<Approval>>,
        result: Option<ToolResult>,
    },
    /// A message that the person sent while the turn ran.
    Steering {
        text: String,
    },
    Compaction(Compaction),
    Notice {
        message: String,
    },
    Error(ApiError),
}

/// A request for leave to run a tool call, with the decision once there is one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub request: ApprovalRequest,
    pub decision: Option<Decision>,
}

/// Streamed words that no stored event holds yet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    pub thinking: String,
    pub text: String,
}

impl Unfinished {
    /// Forgets what `event` now holds.
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::ThinkingDone { .. } => self.thinking.clear(),
            Event::TextDone { .. } => self.text.clear(),
            Event::TurnSettled(_) => *self = Self::default(),
            _ => {}
        }
    }

    /// The events that keep these words when a turn ends early.
    pub fn into_events(self) -> Vec<Event> {
        let thinking = (!self.thinking.is_empty()).then_some(Event::ThinkingDone { text: self.thinking, replay: None });
        let text = (!self.text.is_empty()).then_some(Event::TextDone { text: self.text, replay: None });
        thinking.into_iter().chain(text).collect()
    }
}

impl Transcript {
    /// Folds one event in. One that was folded before is ignored, and gives false.
    pub fn apply(&mut self, stored: StoredEvent) -> bool {
        let StoredEvent { seq, at, event, .. } = stored;
        if seq <= self.last_seq {
            return false;
        }
        self.last_seq = seq;
        match event {
            Event::UserMessage { input, .. } => self.queue.push(UserMessage { seq, at, input }),
            Event::MessageWithdrawn { message_seq } => self.queue.retain(|message| message.seq != message_seq),
            Event::TurnStarted { message_seq, agent_id, kind, model } => {
                let earlier = self.answers_replaced_by(message_seq);
                if let Some(message) = self.take_message(message_seq) {
                    if let Some(replaced) = message.input.replaces_turn_seq {
                        self.turns.retain(|turn| turn.seq < replaced);
                    }
                    let (blocks, requests) = (Vec::new(), Vec::new());
                    self.turns.push(Turn {
                        seq,
                        message,
                        agent_id,
                        kind,
                        model,
                        blocks,
                        requests,
                        changes: None,
                        outcome: None,
                        settled_seq: 0,
                        earlier,
                    });
                }
            }
            Event::TurnSteered { message_seq, text } => {
                self.queue.retain(|message| message.seq != message_seq);
                self.push(Block::Steering { text });
            }
            Event::ModelChosen { model } => {
                if let Some(turn) = self.turns.last_mut() {
                    turn.model = model;
                }
            }
            Event::ThinkingDone { text, replay } => self.push(Block::Thinking { text, replay }),
            Event::TextDone { text, replay } => {
                self.push(Block::Text { text, replay });
                if let Some(turn) = self.turns.last_mut().filter(|turn| turn.outcome.is_some()) {
                    turn.settled_seq = seq;
                    // An external agent's reply has come after all.
                    if let Some(outcome) = turn.outcome.as_mut().filter(|it| it.status == TurnStatus::Interrupted) {
                        outcome.status = TurnStatus::Completed;
                    }
                }
            }
            Event::ToolCall(call) => self.push(Block::Tool { call, approval: None, result: None }),
            Event::ApprovalRequest(request) => {
                if let Some((approval, _)) = self.call_mut(asking_call(&request.call_id)) {
                    *approval = Some(Box::new(Approval { request, decision: None }));
                }
            }
            Event::ApprovalResolved { call_id, decision, .. } => {
                if let Some((Some(approval), _)) = self.call_mut(asking_call(&call_id)) {
                    approval.decision = Some(decision);
                }
            }
            Event::ToolResult(finished) => {
                if let Some((_, result)) = self.call_mut(&finished.call_id) {
                    *result = Some(finished);
                }
            }
            Event::RequestSent(request) => {
                if let Some(turn) = self.turns.last_mut() {
                    turn.requests.push(request);
                }
            }
            Event::Compacted(compaction) => self.push(Block::Compaction(compaction)),
            Event::ChangesUndone { turn_seq, checkpoints, conflicts } => {
                if let Some(changes) = self.changes_mut(turn_seq) {
                    changes.undos.extend(checkpoints);
                    changes.conflicts = conflicts;
                }
            }
            Event::ChangesRedone { turn_seq, conflicts } => {
                if let Some(changes) = self.changes_mut(turn_seq) {
                    changes.undos.clear();
                    changes.conflicts = conflicts;
                }
            }
            Event::Notice { message } => self.push(Block::Notice { message }),
            Event::Error(error) => self.push(Block::Error(error)),
            Event::TurnSettled(outcome) => {
                self.usage += UsageTotals::of(&outcome.receipt);
                if let Some(turn) = self.turns.last_mut() {
                    let unreverted =
                        |changed| Box::new(TurnChanges { changed, undos: Vec::new(), conflicts: Vec::new() });
                    turn.changes = outcome.changes.as_deref().cloned().map(unreverted);
                    (turn.outcome, turn.settled_seq) = (Some(outcome), seq);
                }
            }
        }
        true
    }

    pub fn running_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|turn| turn.outcome.is_none())
    }

    /// Questions are asked one at a time, so at most one waits.
    pub fn pending_approval(&self) -> Option<&ApprovalRequest> {
        self.running_turn()?.blocks.iter().rev().find_map(|block| match block {
            Block::Tool { approval: Some(approval), result: None, .. } if approval.decision.is_none() => {
                Some(&approval.request)
            }
            _ => None,
        })
    }

    /// A copy with the last `count` turns alone.
    pub fn tail(&self, count: usize) -> Self {
        let start = self.turns.len().saturating_sub(count);
        Self { turns: self.turns[start..].to_vec(), queue: self.queue.clone(), ..*self }
    }

    fn answers_replaced_by(&self, message_seq: u64) -> Vec<EarlierAnswer> {
        let replaced = match self.queue.iter().find(|message| message.seq == message_seq) {
            Some(message) => {
                message.input.replaces_turn_seq.and_then(|seq| self.turns.iter().rfind(|turn| turn.seq == seq))
            }
            None => self.turns.last().filter(|turn| turn.message.seq == message_seq),
        };
        let Some(turn) = replaced else { return Vec::new() };
        let own = EarlierAnswer {
            seqs: (turn.message.seq, turn.settled_seq),
            message: turn.message.input.text.clone(),
            text: turn.answer(),
        };
        turn.earlier.iter().cloned().chain(Some(own).filter(|own| !own.text.trim().is_empty())).collect()
    }

    /// Takes a message from the queue or, for a retry, from the turn that it replaces.
    fn take_message(&mut self, seq: u64) -> Option<UserMessage> {
        match self.queue.iter().position(|message| message.seq == seq) {
            Some(index) => Some(self.queue.remove(index)),
            None => self.turns.pop_if(|turn| turn.message.seq == seq).map(|Turn { mut message, blocks, .. }| {
                // A retry keeps what the person added while the turn ran.
                for block in blocks {
                    if let Block::Steering { text } = block {
                        message.input.text.extend(["\n\n", &text]);
                    }
                }
                message
            }),
        }
    }

    fn changes_mut(&mut self, turn_seq: u64) -> Option<&mut TurnChanges> {
        self.turns.iter_mut().rfind(|turn| turn.seq == turn_seq)?.changes.as_deref_mut()
    }

    fn push(&mut self, block: Block) {
        if let Some(turn) = self.turns.last_mut() {
            turn.blocks.push(block);
        }
    }

    fn call_mut(&mut self, call_id: &str) -> Option<(&mut Option<Box<Approval>>, &mut Option<ToolResult>)> {
        self.turns.last_mut()?.blocks.iter_mut().rev().find_map(|block| match block {
            Block::Tool { call, approval, result } if call.call_id == call_id => Some((approval, result)),
            _ => None,
        })
    }
}

impl Turn {
    /// All that it said, without its thinking and its calls.
    pub fn answer(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n\n")
    }

    /// The texts of its answer, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.blocks
            .iter()
            .filter_map(|block| if let Block::Text { text, .. } = block { Some(text.as_str()) } else { None })
    }

    /// The answer that still stands, if this turn was a retry that ended with none of its own.
    pub fn kept_answer(&self) -> Option<&EarlierAnswer> {
        let last = self.earlier.last().filter(|earlier| earlier.seqs.0 == self.message.seq)?;
        (self.outcome.as_ref()?.status != TurnStatus::Completed && self.answer().trim().is_empty()).then_some(last)
    }

    /// The digests of the images that its tools gave.
    pub fn result_images(&self) -> impl Iterator<Item = &str> {
        self.results().flat_map(|result| &result.images).map(String::as_str)
    }

    /// The results of its calls, in order.
    pub fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Tool { result, .. } => result.as_ref(),
            _ => None,
        })
    }

    /// Whether the person has undone what it changed in the project folder.
    pub fn is_undone(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.is_undone())
    }

    /// The calls that have no result.
    pub fn open_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Tool { call, result: None, .. } => Some(call),
            _ => None,
        })
    }
}
