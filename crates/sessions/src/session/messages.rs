//! Accepting, queueing, retrying and withdrawing messages.

use skilldock_protocol::limits::{MAX_CLIENT_MESSAGE_ID_BYTES, MAX_MESSAGE_BYTES, MAX_QUEUED_MESSAGES};
use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, ControlAction, ErrorCode, Event, InputItem, TextInput, TurnKind,
};

use super::SessionTask;
use super::attributes::{added_skills, check_skills_in};
use super::commit::Step;
use super::items::{find_skill, slash_name};
use crate::{Result, SessionHandle};

const AUTOMATIC_TITLE_CHARS: usize = 60;

/// A message that is stored.
pub struct Accepted {
    /// The `seq` of its `user_message`.
    pub seq: u64,
    /// The session already had this `clientMessageId`, so nothing new happened.
    pub repeated: bool,
}

impl SessionHandle<'_> {
    /// Starts or queues a turn, and answers once the message is stored.
    pub async fn send(self, mut input: TextInput) -> Result<Accepted> {
        self.add_prompt(&mut input).await?;
        // The scan for the skills that it names is made here, so that the session's task only has to look them up.
        let ids = input.skill_ids.as_deref().unwrap_or_default();
        let has_item = input.items.iter().any(|item| matches!(item, InputItem::Skill { .. }));
        if !ids.is_empty() || has_item || slash_name(&input.text).is_some() {
            let shared = self.with_task(|task| task.library()).await?;
            let library = shared.expecting(ids).await?;
            let is_unknown = |item: &InputItem| match item {
                InputItem::Skill { name, path } => find_skill(&library, name, path.as_deref()).is_none(),
                _ => false,
            };
            if input.items.iter().any(is_unknown) {
                shared.rescan().await?;
            }
        }
        self.in_task(|task| Box::pin(task.accept(input))).await
    }
}

impl SessionTask {
    pub(super) async fn accept(&mut self, mut input: TextInput) -> Result<Accepted> {
        self.require_writable()?;
        input.client_message_id.take_if(|id| id.is_empty());
        if let Some(&seq) = input.client_message_id.as_ref().and_then(|id| self.accepted.get(id)) {
            return Ok(Accepted { seq, repeated: true });
        }
        if let Some(call) = &input.intent {
            if !input.items.is_empty() {
                return Err(ApiError::invalid("A message with an `intent` takes no `items`."));
            }
            if input.text.trim().is_empty() {
                input.text = self.describe_intent(call).await;
            }
        }
        check_size(&input)?;
        if let Err(error) = self.agent()
            && self.command_in(&input, &self.record.attributes).await.is_none()
        {
            return Err(error);
        }
        let is_paused = self.transcript.queue.iter().any(|message| self.held.contains(&message.seq));
        let is_held = std::mem::take(&mut input.after_queue) && is_paused && input.replaces_turn_seq.is_none();
        let queued = self.is_busy() || is_held;
        if queued && self.transcript.queue.len() >= MAX_QUEUED_MESSAGES {
            let message = format!("{MAX_QUEUED_MESSAGES} messages are waiting already. Let some be answered first.");
            return Err(ApiError::new(ErrorCode::QueueFull, message));
        }
        match input.replaces_turn_seq {
            Some(_) if queued => return Err(conflict("A turn is running. Stop it, or let it finish, before an edit.")),
            Some(seq) if self.transcript.turns.iter().all(|turn| turn.seq != seq) => {
                return Err(conflict("The message to edit is no longer in this chat."));
            }
            _ => {}
        }
        let mut with_selection = self.record.attributes.clone();
        with_selection.apply(&selection_of(&input));
        let added = added_skills(&self.record.attributes, &with_selection);
        check_skills_in(&self.sessions, &with_selection.agent_id, self.library.last_scan().as_deref(), &added)?;
        self.check_external_input(&input, &self.record.attributes)?;
        // The prompt of a subagent or a test is not the person's, so it invokes and attaches nothing.
        if self.policy().writable && self.command_in(&input, &self.record.attributes).await.is_none() {
            input.items.extend(self.slash_skill(&input.text));
            let mentioned = self.mentioned_files(&input).await?;
            input.items.extend(mentioned);
        }
        input.items = self.resolved_items(input.items).await?;
        // A queued message's selection waits for its turn, so that it cannot change those ahead of it.
        let mut attributes = if queued { self.record.attributes.clone() } else { with_selection };
        if attributes.title.is_empty() {
            attributes.title = title_from(
                input.items.first().filter(|_| input.text.trim().is_empty()).map_or(&input.text, |item| item.name()),
            );
        }

        let seq = self.next_seq();
        let events = vec![Event::UserMessage { input, queued }];
        if queued {
            self.commit(Step { events, attributes: Some(attributes), checkpoint: None }).await?;
            self.held.extend(is_held.then_some(seq));
            self.preempt_wait();
        } else {
            self.start_turn(seq, events, attributes).await?;
        }
        Ok(Accepted { seq, repeated: false })
    }

    pub async fn control(&mut self, action: ControlAction, message_seq: Option<u64>) -> Result<()> {
        match action {
            ControlAction::Cancel => {
                self.cancel_turn();
                Ok(())
            }
            ControlAction::Resume => {
                self.held.clear();
                self.preempt_wait();
                self.start_next().await
            }
            ControlAction::Retry => match self.transcript.turns.last() {
                _ if self.is_busy() => Err(conflict("A turn is running. Stop it, or let it finish, before a retry.")),
                Some(turn) => self.start_turn(turn.message.seq, Vec::new(), self.record.attributes.clone()).await,
                None => Err(conflict("There is no message to retry.")),
            },
            ControlAction::Steer => {
                self.steer(message_seq.ok_or_else(|| ApiError::invalid("`steer` needs a `messageSeq`."))?)
            }
            ControlAction::Withdraw => {
                let message_seq = message_seq.ok_or_else(|| ApiError::invalid("`withdraw` needs a `messageSeq`."))?;
                if !self.is_queued(message_seq) || self.turn.as_mut().is_some_and(|it| !it.take_back(message_seq)) {
                    return Err(conflict("That message is not in the queue any more."));
                }
                self.commit(Step { events: vec![Event::MessageWithdrawn { message_seq }], ..Step::default() }).await
            }
        }
    }

    /// If the turn ends before its next step, the message stays queued and gets a turn of its own.
    fn steer(&mut self, message_seq: u64) -> Result<()> {
        let message = self.transcript.queue.iter().find(|message| message.seq == message_seq);
        let input = &message.ok_or_else(|| conflict("That message is not in the queue any more."))?.input;
        let is_own = self.transcript.running_turn().is_some_and(|turn| turn.kind == TurnKind::Model);
        match self.turn.as_mut().filter(|_| is_own && input.is_plain_text()) {
            Some(turn) => turn.steer(message_seq, input.text.clone()),
            None => {
                return Err(conflict("Only a message of plain text can join a turn, and only a model's running turn."));
            }
        }
        Ok(())
    }

    /// Starts the first queued message that is not held, if no turn runs.
    pub(super) async fn start_next(&mut self) -> Result<()> {
        let next = self.transcript.queue.iter().find(|message| !self.held.contains(&message.seq));
        let Some(message) = next.filter(|_| !self.is_busy()) else { return Ok(()) };
        let mut attributes: Attributes = self.record.attributes.clone();
        attributes.apply(&selection_of(&message.input));
        self.start_turn(message.seq, Vec::new(), attributes).await
    }

    /// A message that is about to be stored with `events`, is queued, or is being retried.
    pub(super) fn input_of(&self, message_seq: u64, events: &[Event]) -> TextInput {
        if let Some(Event::UserMessage { input, .. }) = events.first() {
            return input.clone();
        }
        let mut known = self.transcript.queue.iter().chain(self.transcript.turns.last().map(|turn| &turn.message));
        known.find(|message| message.seq == message_seq).map(|message| message.input.clone()).unwrap_or_default()
    }

    pub(super) fn is_queued(&self, message_seq: u64) -> bool {
        self.transcript.queue.iter().any(|message| message.seq == message_seq)
    }

    pub(super) fn hold_queue(&mut self) {
        self.held = self.transcript.queue.iter().map(|message| message.seq).collect();
    }
}

fn conflict(message: &str) -> ApiError {
    ApiError::new(ErrorCode::Conflict, message)
}

fn selection_of(input: &TextInput) -> AttributesPatch {
    AttributesPatch { selected_skill_ids: input.skill_ids.clone(), skill_mode: input.skill_mode, ..Default::default() }
}

fn check_size(input: &TextInput) -> Result<()> {
    let too_large = |message: String| Err(ApiError::new(ErrorCode::TooLarge, message));
    if input.text.len() > MAX_MESSAGE_BYTES {
        return too_large(format!("The message has {} bytes; the limit is {MAX_MESSAGE_BYTES}.", input.text.len()));
    }
    if input.client_message_id.as_ref().is_some_and(|id| id.len() > MAX_CLIENT_MESSAGE_ID_BYTES) {
        return too_large(format!("A clientMessageId has at most {MAX_CLIENT_MESSAGE_ID_BYTES} bytes."));
    }
    if input.text.trim().is_empty() && input.items.is_empty() {
        return Err(ApiError::invalid("The message is empty."));
    }
    Ok(())
}

/// The first line, cut at a word where it is long.
fn title_from(text: &str) -> String {
    let first_line = text.trim().lines().next().unwrap_or_default();
    let line = first_line.split_whitespace().take(AUTOMATIC_TITLE_CHARS).collect::<Vec<_>>().join(" ");
    let Some((end, _)) = line.char_indices().nth(AUTOMATIC_TITLE_CHARS) else { return line };
    let end = line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end);
    format!("{}…", &line[..end])
}
