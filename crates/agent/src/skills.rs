//! The skills of one turn, and what its receipt says of them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use skilldock_protocol::{Receipt, SkillReceipt, SkillUse, estimate_tokens};

use crate::prompt;

/// A skill whose file has been read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TurnSkill {
    pub id: String,
    pub description: String,
    /// Its SKILL.md.
    pub path: PathBuf,
    /// That of the plugin that it belongs to.
    pub plugin_folder: Option<PathBuf>,
    /// As the file has it, with no placeholder filled in.
    pub text: String,
    pub digest: String,
    pub inline: bool,
}

/// A skill as a list names it.
#[derive(Debug, Clone, PartialEq)]
pub struct ListedSkill {
    pub id: String,
    pub description: String,
    pub path: PathBuf,
}

/// A use in an earlier turn that still holds, with the text of that time.
#[derive(Debug, Clone)]
pub struct EarlierSkill {
    pub skill: TurnSkill,
    pub turn_seq: u64,
    /// Its text went with that turn's message. Otherwise a tool read it.
    pub is_invoked: bool,
    /// It stays whatever is selected.
    pub lasts: bool,
}

/// What Auto adds to the selection.
#[derive(Debug, Clone, Default)]
pub struct AutoSkills {
    /// How many skills are on offer beside those that the turn has already.
    pub others: u32,
    /// All that are not selected, if the prompt has room for them.
    pub listed: Vec<ListedSkill>,
    /// Otherwise, the best matches for each message, by its turn's `seq`.
    pub matches: HashMap<u64, Vec<ListedSkill>>,
    /// The skill that a model gets whole if it cannot read one for itself.
    pub best: Option<TurnSkill>,
}

#[derive(Debug, Clone, Default)]
pub struct TurnSkills {
    pub selected: Vec<TurnSkill>,
    /// Those that the message names. Their text goes with it.
    pub invoked: Vec<TurnSkill>,
    /// The oldest first.
    pub earlier: Vec<EarlierSkill>,
    pub auto: AutoSkills,
    pub missing_ids: Vec<String>,
    /// The ids of those that the person took out, each with the last `seq` of the turns that must forget it.
    pub dismissed: BTreeMap<String, u64>,
}

impl TurnSkill {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn listed(&self) -> ListedSkill {
        ListedSkill { id: self.id.clone(), description: self.description.clone(), path: self.path.clone() }
    }

    fn receipt(&self, used: SkillUse, bytes: usize) -> SkillReceipt {
        SkillReceipt {
            id: self.id.clone(),
            used,
            tokens: estimate_tokens(bytes as u64),
            digest: self.digest.clone(),
            path: self.path.display().to_string(),
            delivery: None,
            earlier: false,
            lasts: false,
        }
    }
}

impl TurnSkills {
    /// The latest earlier use of each skill, in the order of the ids.
    pub fn lasting(&self) -> Vec<&EarlierSkill> {
        let latest: BTreeMap<&str, &EarlierSkill> = self.earlier.iter().map(|it| (&*it.skill.id, it)).collect();
        latest.into_values().collect()
    }

    /// What is known of the receipt before the model answers.
    pub fn receipt(&self, turn_seq: u64) -> Receipt {
        let planned = by_id(self.selected.iter().chain(&self.invoked)).into_iter().map(|skill| {
            let is_listed = self.selected.iter().any(|selected| selected.id == skill.id && !selected.inline);
            let is_invoked = self.invoked.iter().any(|invoked| invoked.id == skill.id);
            let listed_bytes = if is_listed { skill.listed().line().len() } else { 0 };
            let receipt = match is_invoked || !is_listed {
                true => skill.receipt(SkillUse::Inlined, listed_bytes + prompt::inlined_bytes(skill)),
                false => skill.receipt(SkillUse::Unread, listed_bytes),
            };
            SkillReceipt { lasts: is_invoked, ..receipt }
        });
        let mut skills: Vec<SkillReceipt> = planned.collect();
        for EarlierSkill { skill, lasts, .. } in self.lasting() {
            let carried = skill.receipt(SkillUse::Read, prompt::inlined_bytes(skill));
            let carried = SkillReceipt { earlier: true, lasts: *lasts, ..carried };
            match skills.iter_mut().find(|planned| planned.id == skill.id) {
                // A file that has changed since is one that the model has yet to read.
                Some(listed) if listed.used == SkillUse::Unread && listed.digest == skill.digest => {
                    *listed = SkillReceipt { tokens: listed.tokens.saturating_add(carried.tokens), ..carried };
                }
                Some(_) => {}
                None => skills.push(carried),
            }
        }
        let matches = self.auto.matches.get(&turn_seq).into_iter().flatten();
        Receipt {
            skills,
            other_skills: self.auto.others,
            matched_skill_ids: matches.map(|skill| skill.id.clone()).collect(),
            missing_skill_ids: self.missing_ids.clone(),
            ..Receipt::default()
        }
    }
}

/// Adds a read of so many bytes to a receipt. True if the receipt did not have this version of the skill.
pub fn count_read(receipt: &mut Receipt, skill: &TurnSkill, bytes: usize) -> bool {
    let read = skill.receipt(SkillUse::Read, bytes);
    let Some(known) = receipt.skills.iter_mut().find(|known| known.id == skill.id) else {
        receipt.skills.push(SkillReceipt { lasts: true, ..read });
        receipt.other_skills = receipt.other_skills.saturating_sub(1);
        return true;
    };
    (known.tokens, known.earlier) = (known.tokens.saturating_add(read.tokens), false);
    known.used = known.used.min(SkillUse::Read);
    std::mem::replace(&mut known.digest, read.digest) != skill.digest
}

/// The first of each id, in the order of the ids.
pub fn by_id<'a>(skills: impl IntoIterator<Item = &'a TurnSkill>) -> Vec<&'a TurnSkill> {
    let mut sorted: Vec<_> = skills.into_iter().collect();
    sorted.sort_by_key(|skill| &skill.id);
    sorted.dedup_by(|one, other| one.id == other.id);
    sorted
}
