//! What a running turn does with its skills.

use std::sync::Arc;

use serde_json::{Value, json};
use skilldock_protocol::{Receipt, SkillUse, TASK, ToolCall, estimate_tokens};

use super::{Run, TurnEvent};
use crate::{AutoSkills, EarlierSkill, SHELL, TurnSkill, by_id, count_read, prompt};

/// A text that a tool read from a skill.
pub(super) struct SkillRead {
    pub call_id: String,
    pub skill: Arc<TurnSkill>,
    pub bytes: usize,
}

impl Run {
    /// For a model that cannot read a skill for itself.
    pub(super) async fn inline_skills(&mut self, cause: &str) {
        let skills = &mut self.plan.skills;
        let AutoSkills { best, .. } = std::mem::take(&mut skills.auto);
        if let Some(best) = best {
            skills.invoked.push(best.clone());
            self.keep_text(&best).await;
            self.record.send(TurnEvent::Receipt(self.receipt())).await;
        }
        let selected = &mut self.plan.skills.selected;
        if selected.iter().any(|skill| !skill.inline) {
            selected.iter_mut().for_each(|skill| skill.inline = true);
            self.record.notice(format!("{cause}, so the selected skills were inlined in the prompt.")).await;
        }
    }

    /// Runs the commands whose output the invoked skills ask for, and the skills that ask for a subagent.
    pub(super) async fn run_skill_commands(&mut self) {
        let Some(message) = self.record.live_turns().last().map(|turn| turn.message.input.text.clone()) else { return };
        for skill in by_id(&self.plan.skills.invoked).into_iter().cloned().collect::<Vec<_>>() {
            for command in skill.commands(Some(&skill.arguments_in(&message))) {
                self.call_for_skill(SHELL, json!({ "command": command })).await;
            }
            let text = skill.as_written_for(self.record.live_turns().last());
            if let Some(arguments) = skill.as_task(&text, &message) {
                self.call_for_skill(TASK, arguments).await;
            }
        }
    }

    async fn call_for_skill(&mut self, name: &str, arguments: Value) {
        if self.offers(name) && !self.cancel.is_cancelled() {
            let (call_id, name) = (self.call_ids.claim(None), name.to_owned());
            self.run_together(&[ToolCall { call_id, name, arguments, for_skill: true, ..ToolCall::default() }]).await;
        }
    }

    /// Tells the session at once, so that a crash cannot lose the read.
    pub(super) async fn note_read(&mut self, read: SkillRead) {
        if count_read(&mut self.skills_receipt(), &read.skill, read.bytes) {
            self.keep_text(&read.skill).await;
        }
        self.reads.push(read);
        self.record.send(TurnEvent::Receipt(self.receipt())).await;
    }

    async fn keep_text(&self, skill: &TurnSkill) {
        self.record.send(TurnEvent::Content { digest: skill.digest.clone(), bytes: skill.text.clone().into() }).await;
    }

    pub(super) fn skills_receipt(&self) -> Receipt {
        let mut receipt = self.plan.skills.receipt(self.record.running_seq());
        for (kept, _) in self.kept_skills() {
            if let Some(skill) = receipt.skills.iter_mut().find(|it| it.id == kept.id && it.used == SkillUse::Unread) {
                (skill.used, skill.earlier) = (SkillUse::Read, true);
                skill.tokens = skill.tokens.saturating_add(estimate_tokens(prompt::inlined_bytes(kept) as u64));
            }
        }
        for SkillRead { skill, bytes, .. } in &self.reads {
            count_read(&mut receipt, skill, *bytes);
        }
        receipt
    }

    /// The skills whose text the summary would otherwise have taken away, each as it is now and with its last use.
    pub(super) fn kept_skills(&self) -> Vec<(&TurnSkill, &EarlierSkill)> {
        let (skills, through) = (&self.plan.skills, self.record.summarised_turns().last().map(|turn| turn.seq));
        let mut uses: Vec<&EarlierSkill> = skills.earlier.iter().filter(|it| Some(it.turn_seq) <= through).collect();
        // The latest invocation has the arguments, which a later read lacks.
        uses.sort_by_key(|it| (&it.skill.id, std::cmp::Reverse((it.is_invoked, it.turn_seq))));
        uses.dedup_by(|one, other| one.skill.id == other.skill.id);
        let kept = uses.into_iter().filter_map(|used @ EarlierSkill { skill, .. }| {
            let now = skills.selected.iter().find(|selected| selected.id == skill.id).unwrap_or(skill);
            (!now.inline).then_some((now, used))
        });
        kept.collect()
    }
}
