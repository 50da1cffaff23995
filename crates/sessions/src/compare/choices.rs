//! The agent, model and skills of a replay: those that the original had, and a check of those that are asked for.

use std::collections::HashMap;

use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, InputItem, Receipt, SkillMode, SkillReceipt, SkillUse, Turn,
};
use skilldock_skills::Library;

use crate::session::{Original, check_skills, library_for};
use crate::{Result, Sessions};

impl Sessions {
    /// What the turn used, as far as a replay can use it too.
    pub(super) async fn choices_of(&self, Original { turn, receipt, attributes }: &Original) -> Result<Attributes> {
        let mut choices = attributes.clone();
        let agents: Vec<_> = self.agents().into_iter().filter(|agent| agent.can_replay()).collect();
        let named = |id: &str| agents.iter().find(|agent| agent.agent_id == id);
        let with_models = agents.iter().find(|agent| !agent.models.is_empty());
        let agent = named(&turn.agent_id).or(named(&choices.agent_id)).or(with_models);
        choices.agent_id = agent.map(|agent| agent.agent_id.clone()).unwrap_or_default();
        // The turn's own agent keeps the turn's model, listed or not, so that only the skills differ.
        let models = agent.map_or(&[][..], |agent| &agent.models);
        let keeps_model = choices.agent_id == turn.agent_id || models.iter().any(|model| model.id == turn.model);
        choices.model = if keeps_model { Some(turn.model.clone()) } else { models.first().map(|it| it.id.clone()) };
        let library = library_for(self, &choices).current().await?;
        select_as_in(&mut choices, &library, turn, receipt);
        Ok(choices)
    }

    /// The attributes of a replay with these choices, or why they are refused.
    pub(super) async fn replay_attributes(&self, original: &Original, choices: Attributes) -> Result<Attributes> {
        let Attributes { agent_id, model, auto_skills, selected_skill_ids, skill_mode, pinned_skill_ids, .. } = choices;
        let agent = self.agent(&agent_id)?.info();
        if !agent.can_replay() {
            return Err(ApiError::invalid(format!(
                "{} runs its own tools, which a replay could not keep within its copy of the folder. Choose another agent's model.",
                agent.display_name
            )));
        }
        if let Some(model) = model.as_ref().filter(|model| **model != original.turn.model) {
            self.check_model(&agent_id, model)?;
        }
        let rest = original.attributes.clone();
        let mut attributes =
            Attributes { agent_id, model, auto_skills, selected_skill_ids, skill_mode, pinned_skill_ids, ..rest };
        attributes.dismissed_skills.retain(|_, through| *through < original.turn.seq);
        // Drops repeats, and pins of skills that are not selected.
        attributes.apply(&AttributesPatch::default());
        check_skills(self, &attributes, &attributes.selected_skill_ids).await?;
        Ok(attributes)
    }
}

/// Selects the receipt's skills that still exist, less those that the message itself brought.
fn select_as_in(choices: &mut Attributes, library: &Library, turn: &Turn, receipt: &Receipt) {
    let mut skills: Vec<&SkillReceipt> = receipt.skills.iter().collect();
    for item in &turn.message.input.items {
        let InputItem::Skill { name, path } = item else { continue };
        let is_item = |skill: &&SkillReceipt| skill.id == *name || path.as_deref() == Some(&skill.path);
        if let Some(index) = skills.iter().rposition(is_item) {
            skills.remove(index);
        }
    }
    let keys: HashMap<&str, &String> =
        library.copies().map(|(copy, _)| (copy.skill.skill_path.as_str(), &copy.skill.key)).collect();
    let was_pinned = std::mem::take(&mut choices.pinned_skill_ids);
    choices.selected_skill_ids.clear();
    choices.auto_skills = false;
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
