//! A session as the source of a replay, and as the replay itself.

use std::collections::HashMap;

use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, Block, ChatSnapshot, ErrorCode, Event, InputItem, LiveMessage, Receipt,
    SkillMode, SkillReceipt, SkillUse, Turn,
};
use skilldock_skills::Library;
use skilldock_store::SessionRecord;

use super::SessionTask;
use super::attributes::{check_skills, library_for};
use crate::hub::new_record;
use crate::{Result, now_ms, storage_error};

impl SessionTask {
    pub fn is_replay(&self) -> bool {
        self.record.replay_of.is_some()
    }

    pub(super) fn refuse_if_replay(&self) -> Result<()> {
        match self.is_replay() {
            true => Err(ApiError::new(ErrorCode::Conflict, "This is a replay. Keep it to go on from it.")),
            false => Ok(()),
        }
    }

    pub(super) fn check_replay_agent(&self, agent_id: &str) -> Result<()> {
        let agent = self.hub.agent(agent_id)?.info();
        if agent.can_replay() {
            return Ok(());
        }
        Err(ApiError::invalid(format!(
            "{} runs its own tools, which a replay could not keep from writing. Choose another agent's model.",
            agent.display_name
        )))
    }

    fn replayable_turn(&self, turn_seq: u64) -> Result<(&Turn, Receipt)> {
        self.refuse_if_replay()?;
        let receipt = self.receipt(turn_seq)?;
        let is_command = |turn: &Turn| {
            turn.model.is_empty() && !receipt.delegated && matches!(turn.blocks.first(), Some(Block::Tool { .. }))
        };
        let turn = self.transcript.turns.iter().find(|turn| turn.seq == turn_seq && !is_command(turn));
        Ok((turn.ok_or_else(|| ApiError::invalid("That turn ran with no model, so skills played no part."))?, receipt))
    }

    /// What the turn used, as far as a replay can use it too.
    pub async fn choices_of(&mut self, turn_seq: u64) -> Result<(Attributes, Receipt)> {
        let (turn, receipt) = self.replayable_turn(turn_seq)?;
        let mut choices = self.record.attributes.clone();
        let agents: Vec<_> = self.hub.agents().into_iter().filter(|agent| agent.can_replay()).collect();
        let named = |id: &str| agents.iter().find(|agent| agent.agent_id == id);
        let with_models = agents.iter().find(|agent| !agent.models.is_empty());
        let agent = named(&turn.agent_id).or(named(&choices.agent_id)).or(with_models);
        choices.agent_id = agent.map(|agent| agent.agent_id.clone()).unwrap_or_default();
        // The turn's own agent keeps the turn's model, listed or not, so that only the skills differ.
        let models = agent.map_or(&[][..], |agent| &agent.models);
        let keeps_model = choices.agent_id == turn.agent_id || models.iter().any(|model| model.id == turn.model);
        choices.model = if keeps_model { Some(turn.model.clone()) } else { models.first().map(|it| it.id.clone()) };
        let library = library_for(&self.hub, &choices).current().await?;
        select_as_in(&mut choices, &library, turn, &receipt);
        Ok((choices, receipt))
    }

    /// Makes a hidden fork that ends just before the turn's start. Gives its id, and the turn.
    pub async fn fork_for_replay(&mut self, turn_seq: u64, choices: Attributes) -> Result<(String, Turn)> {
        let turn = self.replayable_turn(turn_seq)?.0.clone();
        let Attributes { agent_id, model, selected_skill_ids, skill_mode, pinned_skill_ids, .. } = choices;
        self.check_replay_agent(&agent_id)?;
        if let Some(model) = model.as_ref().filter(|model| **model != turn.model)
            && self.hub.agent(&agent_id)?.models().iter().all(|known| known.id != *model)
        {
            let message = format!("The agent `{agent_id}` has no model `{model}`.");
            return Err(ApiError::new(ErrorCode::UnknownModel, message));
        }
        let mut attributes =
            Attributes { agent_id, model, selected_skill_ids, skill_mode, pinned_skill_ids, ..self.fork_attributes() };
        // Drops repeats, and pins of skills that are not selected.
        attributes.apply(&AttributesPatch::default());
        check_skills(&self.hub, &attributes, &attributes.selected_skill_ids).await?;
        let replay_of = Some(self.record.id.clone());
        let fork = SessionRecord { last_seq: turn.seq - 1, replay_of, ..new_record(attributes)? };
        self.hub.store.fork_session(&self.record.id, &fork).await.map_err(storage_error)?;
        Ok((fork.id, turn))
    }

    /// Answers `original`'s message. Gives the new turn, and the skills that it has.
    pub async fn replay(&mut self, original: Turn) -> Result<(ChatSnapshot, Vec<SkillReceipt>)> {
        let others = self.transcript.queue.iter().filter(|message| message.seq != original.message.seq);
        let events = others.map(|message| Event::MessageWithdrawn { message_seq: message.seq }).collect();
        // A summary that the original made is part of the history that it was given.
        self.inherited = original.blocks.into_iter().rev().find_map(|block| match block {
            Block::Compaction(compaction) => Some(compaction),
            _ => None,
        });
        self.start_turn(original.message.seq, events, self.record.attributes.clone()).await?;
        let skills = self.turn.as_ref().map(|turn| turn.checkpoint.receipt.skills.clone()).unwrap_or_default();
        Ok((ChatSnapshot { transcript: self.transcript.tail(1), ..self.snapshot().await? }, skills))
    }

    pub async fn keep_replay(&mut self) -> Result<()> {
        if !self.is_replay() {
            return Ok(());
        }
        if self.is_busy() {
            return Err(ApiError::new(ErrorCode::Conflict, "The replay is running. Stop it, or let it finish."));
        }
        let at = now_ms();
        self.hub.store.keep_replay(&self.record.id, at).await.map_err(storage_error)?;
        (self.record.replay_of, self.record.unread, self.record.updated_at) = (None, false, at);
        self.announce(LiveMessage::SessionListed { session: self.summary() });
        Ok(())
    }

    pub async fn drop_replay(&mut self) -> Result<()> {
        if self.is_replay() { self.delete().await } else { Ok(()) }
    }

    /// Tells those who watch the list of sessions, which holds no replay.
    pub(super) fn announce(&self, message: LiveMessage) {
        if !self.is_replay() {
            self.hub.announce(message);
        }
    }
}

/// Selects the receipt's skills that still exist, less those that the message itself brought.
fn select_as_in(choices: &mut Attributes, library: &Library, turn: &Turn, receipt: &Receipt) {
    let mut skills: Vec<&SkillReceipt> = receipt.skills.iter().collect();
    for item in &turn.message.input.items {
        let InputItem::Skill { name, path } = item else { continue };
        let is_item = |skill: &&SkillReceipt| skill.id == *name || Some(&skill.path) == path.as_ref();
        if let Some(index) = skills.iter().rposition(is_item) {
            skills.remove(index);
        }
    }
    let keys: HashMap<&str, &String> =
        library.copies().map(|(copy, _)| (copy.skill.skill_path.as_str(), &copy.skill.key)).collect();
    let was_pinned = std::mem::take(&mut choices.pinned_skill_ids);
    choices.selected_skill_ids.clear();
    for skill in skills {
        let by_id = library.find(&skill.id);
        let same_copy = keys.get(skill.path.as_str()).and_then(|key| library.find(key));
        let Some(found) = same_copy.or(by_id) else { continue };
        let id = if by_id.is_some_and(|winner| winner.key == found.key) { &skill.id } else { &found.key };
        choices.selected_skill_ids.push(id.clone());
        if skill.used == SkillUse::Inlined {
            choices.pinned_skill_ids.push(id.clone());
        }
    }
    // A receipt does not say whether a pin or the mode inlined a skill, so the chat's own pins decide.
    if choices.pinned_skill_ids.len() < choices.selected_skill_ids.len() {
        choices.skill_mode = SkillMode::Reference;
    } else if choices.pinned_skill_ids != was_pinned && !choices.pinned_skill_ids.is_empty() {
        choices.skill_mode = SkillMode::Inline;
        choices.pinned_skill_ids.clear();
    }
}
