//! The next request, made from the plan and all that has happened.

use skilldock_protocol::Turn;

use super::Run;
use crate::history::{self, Style};
use crate::markup::{SKILL_TAG, add_paragraph, block};
use crate::{Message, ModelRequest, prompt};

const SUMMARY_HEADING: &str = "The earlier part of this conversation was replaced by a summary, to save room.";
const KEPT_SKILLS_HEADING: &str = "You read these skills in that part, and they still apply.";

impl Run {
    pub(super) fn request(&self) -> ModelRequest {
        let (base, skills) = (&self.plan.system_prompt, &self.plan.skills);
        ModelRequest {
            model_name: self.plan.model_name.clone(),
            system: prompt::system_prompt(base, self.prompt_sections.clone(), &skills.selected, &skills.auto),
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
        Style {
            with_tools: !self.tools.is_empty(),
            written_tools: &self.written_tools,
            images_from_seq: self.images_from_seq,
            attachments: &self.attachments,
            running_seq: self.record.running_seq(),
            skills: &self.plan.skills,
            cleared_calls: &self.room.cleared_calls,
        }
    }

    fn opening(&self) -> Option<String> {
        let summary = block("summary", "earlier turns", &self.record.compaction()?.summary);
        let mut opening = format!("{SUMMARY_HEADING}\n\n{summary}");
        let skills = self.kept_skills();
        if !skills.is_empty() {
            add_paragraph(&mut opening, KEPT_SKILLS_HEADING);
        }
        for (skill, used) in skills {
            let turn = self.record.summarised_turns().iter().find(|turn| turn.seq == used.turn_seq);
            let as_read = turn.filter(|_| !used.is_invoked && skill.digest == used.skill.digest);
            let text = match as_read.and_then(|turn| skill.as_read_in(turn)) {
                Some(text) => format!("{}\n\n{}", block(SKILL_TAG, &skill.id, text), prompt::folder_line(skill)),
                None => prompt::inlined(&[skill], turn.filter(|_| used.is_invoked)),
            };
            add_paragraph(&mut opening, &text);
        }
        Some(opening)
    }
}
