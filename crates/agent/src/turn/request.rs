//! The next request, made from the plan and all that has happened.

use std::collections::HashSet;

use skilldock_protocol::{Block, SkillUse, Turn};

use super::Run;
use crate::history::{self, Style};
use crate::markup::{add_paragraph, block};
use crate::{Message, ModelRequest, READ_SKILL, TurnSkill, prompt};

const SUMMARY_HEADING: &str = "The earlier part of this conversation was replaced by a summary, to save room.";
const KEPT_SKILLS_HEADING: &str = "You read these skills in that part, and they still apply.";

impl Run {
    pub(super) fn request(&self) -> ModelRequest {
        ModelRequest {
            model_name: self.plan.model_name.clone(),
            system: prompt::system_prompt(&self.plan.system_prompt, self.prompt_sections.clone(), &self.plan.skills),
            messages: history::messages(self.opening(), self.record.live_turns(), &self.style()),
            tools: self.tools.clone(),
            thinking: self.plan.thinking,
        }
    }

    /// An estimate of what one turn adds to the request.
    pub(super) fn tokens_of(&self, turn: &Turn) -> u64 {
        Message::estimated_tokens(&history::messages(None, std::slice::from_ref(turn), &self.style()))
    }

    pub(super) fn style(&self) -> Style<'_> {
        let in_system = |id: &str| self.plan.skills.iter().any(|skill| skill.inline && skill.id == id);
        let invoked = prompt::by_id(&self.plan.invoked_skills).into_iter().filter(|skill| !in_system(&skill.id));
        Style {
            with_tools: !self.tools.is_empty(),
            written_tools: &self.written_tools,
            images_from_seq: self.images_from_seq,
            attachments: &self.attachments,
            running_seq: self.record.running_seq(),
            invoked_skills: invoked.collect(),
            cleared_calls: &self.room.cleared_calls,
        }
    }

    /// The selected skills whose text the summary would otherwise have taken away.
    pub(super) fn kept_skills(&self) -> Vec<&TurnSkill> {
        let read: HashSet<&str> = self.record.summarised_turns().iter().flat_map(skills_read_in).collect();
        let mut skills = prompt::by_id(&self.plan.skills);
        skills.retain(|skill| !skill.inline && read.contains(skill.id.as_str()));
        skills
    }

    fn opening(&self) -> Option<String> {
        let summary = block("summary", "earlier turns", &self.record.compaction()?.summary);
        let mut opening = format!("{SUMMARY_HEADING}\n\n{summary}");
        let skills = self.kept_skills();
        if !skills.is_empty() {
            add_paragraph(&mut opening, KEPT_SKILLS_HEADING);
            add_paragraph(&mut opening, &prompt::inlined(&skills));
        }
        Some(opening)
    }
}

/// The receipt knows of reads by any tool, but that of a turn which crashed knows of none.
fn skills_read_in(turn: &Turn) -> impl Iterator<Item = &str> {
    let listed = turn.outcome.iter().flat_map(|outcome| &outcome.receipt.skills);
    let called = turn.blocks.iter().filter_map(|block| match block {
        Block::Tool { call, result: Some(result), .. } if result.ok && call.name == READ_SKILL => {
            call.arguments["id"].as_str()
        }
        _ => None,
    });
    listed.filter(|skill| skill.used == SkillUse::Read).map(|skill| skill.id.as_str()).chain(called)
}
