//! The skills of one turn: selected, invoked, lasting from earlier turns, and on offer in Auto.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent::{EarlierSkill, TurnSkill, TurnSkills};
use skilldock_protocol::{
    Attributes, InputItem, SessionId, Skill, SkillMode, SkillUse, Turn, lasting_uses, skill_label,
};
use skilldock_skills::{Library, Missing, ReadError};
use skilldock_tools::{ReachableSkills, load_skill};

use super::auto::auto_skills;
use super::items::find_skill;
use crate::missing::missing_notices;
use crate::{Result, Sessions, blocking};

/// What decides a turn's skills.
pub(super) struct SkillRequest {
    pub library: Arc<Library>,
    pub attributes: Attributes,
    /// The last is the one to answer.
    pub turns: Arc<Vec<Turn>>,
    pub context_tokens: Option<u32>,
    /// A replay has the skills that were chosen for it, and no others.
    pub is_replay: bool,
}

pub(super) struct Skills {
    pub turn: TurnSkills,
    pub reachable: Arc<ReachableSkills>,
    /// What the person should know about them.
    pub notices: Vec<String>,
}

/// Reads the files again, so that an edit made a moment ago is used.
struct Reader<'a> {
    library: &'a Library,
    key_by_id: HashMap<String, String>,
    /// With no reason where the library does not offer it.
    missing: Vec<(String, Option<Missing>)>,
    notices: Vec<String>,
}

impl Sessions {
    /// Also keeps the text of those that are selected or invoked, for the receipt.
    pub(super) async fn turn_skills(&self, session_id: &SessionId, request: SkillRequest) -> Result<Skills> {
        let earlier = self.earlier_skills(session_id, &request).await?;
        let (library, attributes) = (request.library.clone(), request.attributes.clone());
        let (mut skills, missing) = blocking(move || request.read(earlier)).await?;
        let mut reasons = Vec::new();
        for (entry, reason) in missing {
            let reason = match reason {
                Some(reason) => reason,
                None => self.why_missing(&attributes, &library, &entry).await,
            };
            reasons.push((entry, reason));
        }
        skills.notices.extend(missing_notices(reasons));
        let read = skills.turn.selected.iter().chain(&skills.turn.invoked);
        let texts: Vec<(&str, &[u8])> = read.map(|skill| (skill.digest.as_str(), skill.text.as_bytes())).collect();
        self.store.save_contents(session_id, &texts).await?;
        Ok(skills)
    }

    /// Each with the text that its turn had, so that the conversation's start stays as it was sent.
    async fn earlier_skills(&self, session_id: &SessionId, request: &SkillRequest) -> Result<Vec<EarlierSkill>> {
        let SkillRequest { library, attributes, turns, is_replay, .. } = request;
        let selected = attributes.selected_skill_ids.iter().filter_map(|id| library.find(id));
        let selected: HashSet<&str> = selected.map(|skill| skill.skill_path.as_str()).collect();
        let mut uses = lasting_uses(turns, attributes, |used| selected.contains(used.path.as_str()));
        uses.retain(|(_, used)| !used.earlier && (!is_replay || selected.contains(used.path.as_str())));
        let (mut earlier, mut texts) = (Vec::new(), HashMap::new());
        for (turn, used) in uses {
            if !texts.contains_key(&used.digest) {
                let bytes = self.store.content(session_id, &used.digest).await?;
                texts.insert(&used.digest, bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
            }
            let Some(text) = texts[&used.digest].clone() else { continue };
            let (id, path, digest) = (used.id.clone(), PathBuf::from(&used.path), used.digest.clone());
            earlier.push(EarlierSkill {
                skill: TurnSkill { id, path, text, digest, ..TurnSkill::default() },
                turn_seq: turn.seq,
                is_invoked: used.used == SkillUse::Inlined,
                lasts: used.lasts,
            });
        }
        Ok(earlier)
    }
}

impl SkillRequest {
    fn read(self, earlier: Vec<EarlierSkill>) -> (Skills, Vec<(String, Option<Missing>)>) {
        let Self { library, attributes, turns, context_tokens, .. } = self;
        let mut reader =
            Reader { library: &library, key_by_id: HashMap::new(), missing: Vec::new(), notices: Vec::new() };
        let items = turns.last().map_or(&[][..], |turn| &turn.message.input.items);
        let selected = reader.selected(&attributes, items, &turns);
        let invoked = reader.invoked(items);
        let Reader { missing, notices, .. } = reader;
        let missing_ids = missing.iter().map(|(entry, _)| entry.clone()).collect();
        let dismissed = attributes.dismissed_skills;
        let mut turn = TurnSkills { selected, invoked, earlier, missing_ids, dismissed, ..TurnSkills::default() };

        let lasting = reopen(&library, &mut turn.earlier);
        if attributes.auto_skills {
            turn.auto = auto_skills(&library, &turn, &turns, context_tokens);
        }
        // The likeliest to be at work comes last.
        let is_chosen = |id: &String| turn.selected.iter().any(|skill| skill.id == *id);
        let was_used = |skill: &TurnSkill| lasting.iter().position(|used| used.id == skill.id);
        let unchosen = lasting.iter().filter(|skill| !is_chosen(&skill.id));
        let mut held: Vec<TurnSkill> = turn.selected.iter().chain(unchosen).cloned().collect();
        held.sort_by_cached_key(|skill| (was_used(skill), skill.inline));
        held.extend(turn.invoked.iter().cloned());
        let reachable = Arc::new(ReachableSkills::new(library, attributes.auto_skills, held));
        (Skills { turn, reachable, notices }, missing)
    }
}

/// The lasting skills that are still on offer, as they are now, in the order of their last use.
fn reopen(library: &Library, earlier: &mut [EarlierSkill]) -> Vec<TurnSkill> {
    let mut now: Vec<TurnSkill> = Vec::new();
    for EarlierSkill { skill, .. } in earlier {
        let known = now.iter().position(|known| known.path == skill.path).map(|place| now.remove(place));
        let load = || load_skill(library, find_skill(library, "", skill.path.to_str())?).ok();
        if let Some(loaded) = known.or_else(load) {
            (skill.description, skill.plugin_folder) = (loaded.description.clone(), loaded.plugin_folder.clone());
            now.push(TurnSkill { id: skill.id.clone(), ..loaded });
        }
    }
    now
}

impl Reader<'_> {
    fn selected(&mut self, attributes: &Attributes, items: &[InputItem], turns: &[Turn]) -> Vec<TurnSkill> {
        let library = self.library;
        let pinned: HashSet<&str> =
            attributes.pinned_skill_ids.iter().filter_map(|id| Some(library.find(id)?.key.as_str())).collect();
        let receipts = turns.iter().filter_map(|turn| Some(&turn.outcome.as_ref()?.receipt.skills)).flatten();
        let last_paths: HashMap<&str, &str> = receipts.map(|used| (used.id.as_str(), used.path.as_str())).collect();
        let (mut selected, mut withheld, mut seen_keys) = (Vec::new(), Vec::new(), HashSet::new());
        for entry in &attributes.selected_skill_ids {
            let Some(skill) = library.find(entry) else {
                self.missing.push((entry.clone(), None));
                continue;
            };
            let inline = attributes.skill_mode == SkillMode::Inline || pinned.contains(skill.key.as_str());
            if !seen_keys.insert(&skill.key) {
                continue;
            }
            if !skill.disable_model_invocation || inline {
                self.notices
                    .extend(swap_notice(skill, last_paths.get(entry.as_str()).copied()).filter(|_| *entry == skill.id));
                selected.extend(self.read(entry, skill, inline));
            } else if !items.iter().any(|item| matches!(item, InputItem::Skill { name, .. } if *name == skill.id)) {
                withheld.push(skill.id.as_str());
            }
        }
        if !withheld.is_empty() {
            let ids = withheld.join(", ");
            self.notices.push(format!(
                "Not offered to the model, because of disable-model-invocation: {ids}. Pin it, or type $ and its name."
            ));
        }
        selected
    }

    fn invoked(&mut self, items: &[InputItem]) -> Vec<TurnSkill> {
        let mut invoked = Vec::new();
        for item in items {
            let InputItem::Skill { name, path } = item else { continue };
            match find_skill(self.library, name, path.as_deref()) {
                Some(skill) => invoked.extend(self.read(name, skill, true)),
                None => self.missing.push((name.clone(), None)),
            }
        }
        invoked
    }

    fn read(&mut self, entry: &str, skill: &Skill, inline: bool) -> Option<TurnSkill> {
        let reason = match load_skill(self.library, skill) {
            Ok(loaded) => {
                // With two copies of one skill in a turn, the second goes by its key.
                let first = self.key_by_id.entry(skill.id.clone()).or_insert_with(|| skill.key.clone());
                let id = if *first == skill.key { loaded.id } else { skill.key.clone() };
                return Some(TurnSkill { id, inline, ..loaded });
            }
            Err(ReadError::Missing(_)) => Missing::Gone,
            Err(error) => Missing::Unreadable(error.to_string()),
        };
        self.missing.push((entry.to_owned(), Some(reason)));
        None
    }
}

/// An id follows whichever copy wins, so the person is told when that is not the one that they had.
fn swap_notice(skill: &Skill, last_path: Option<&str>) -> Option<String> {
    let real = |path: &str| Path::new(path).canonicalize().ok();
    let is_other = |path: &&str| !path.is_empty() && *path != skill.skill_path && real(path) != real(&skill.skill_path);
    let other = last_path.or(skill.shadows.as_deref()).filter(is_other)?;
    Some(format!("The skill {} is now the copy at {}, in place of {other}.", skill_label(&skill.id), skill.skill_path))
}
