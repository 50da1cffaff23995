//! A turn as the blocks of a prompt, less what the session has been told already.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Value, json};
use skilldock_agent::{TurnSkill, tagged_block};
use skilldock_protocol::SkillDelivery;
use url::Url;

use super::Agent;
use crate::DelegatedTurn;
use crate::report::TurnReporter;
use crate::words::{self, text_item};

/// An agent may compact its conversation without a word, so all is said again after this many turns.
const TRUSTED_TURNS: u32 = 10;

#[derive(Default)]
pub(super) struct SentContext {
    context: Vec<String>,
    /// The path and digest of each skill that the last turn had whole.
    skills: HashSet<(PathBuf, String)>,
    turns: u32,
    context_tokens: u64,
}

impl SentContext {
    pub fn is_nothing(&self) -> bool {
        self.turns == 0
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// A context that has lost a quarter has been compacted.
    pub fn note_size(&mut self, tokens: u64) {
        if tokens < self.context_tokens - self.context_tokens / 4 {
            self.forget();
        }
        self.context_tokens = tokens;
    }

    pub async fn prompt(
        &mut self,
        agent: &Agent,
        turn: &DelegatedTurn,
        resumed: bool,
        report: &mut TurnReporter,
    ) -> Vec<Value> {
        if self.turns >= TRUSTED_TURNS {
            self.forget();
        }
        self.turns += 1;
        let context = context(turn, agent.can("mcpCapabilities/http"));
        let is_news = context != self.context;
        let mut blocks: Vec<Value> = context.iter().filter(|_| is_news).map(|text| text_item(text)).collect();
        self.context = context;
        blocks.extend(words::recap(turn, resumed).as_deref().map(text_item));

        let earlier = std::mem::take(&mut self.skills);
        for skill in turn.whole_skills() {
            let version = (skill.path.clone(), skill.digest.clone());
            let (block, delivery) = skill_block(skill, turn, agent.can("promptCapabilities/embeddedContext"));
            if !earlier.contains(&version) || turn.invoking(skill).is_some() {
                blocks.push(block);
            } else if is_news {
                blocks.push(text_item(&format!("The skill {:?} holds as it was given earlier.", skill.id)));
            }
            self.skills.insert(version);
            report.delivered(&skill.id, delivery);
        }
        for skill in turn.listed_skills() {
            report.delivered(&skill.id, SkillDelivery::Listed);
        }

        let message = words::message(turn);
        if agent.can("promptCapabilities/image") {
            let images = message.images.iter();
            blocks.extend(images.map(|it| json!({ "type": "image", "mimeType": it.media_type, "data": it.base64 })));
        } else if !message.images.is_empty() {
            report.notice(format!("{} takes no images, so the message went without them.", agent.name)).await;
        }
        if !message.text.is_empty() || blocks.is_empty() {
            blocks.push(text_item(&message.text));
        }
        blocks
    }
}

fn context(turn: &DelegatedTurn, with_tools: bool) -> Vec<String> {
    let written = if with_tools { Vec::new() } else { turn.toolbox.prompt_sections(false) };
    let written = (!written.is_empty()).then(|| tagged_block("context", "panels and applets", &written.join("\n\n")));
    [words::context(turn, with_tools)].into_iter().chain(written).collect()
}

fn skill_block(skill: &TurnSkill, turn: &DelegatedTurn, takes_resources: bool) -> (Value, SkillDelivery) {
    let text = words::skill(skill, turn);
    match Url::from_file_path(&skill.path) {
        Ok(uri) if takes_resources => {
            let resource = json!({ "uri": uri.as_str(), "mimeType": "text/markdown", "text": text });
            (json!({ "type": "resource", "resource": resource }), SkillDelivery::Resource)
        }
        _ => (text_item(&text), SkillDelivery::Text),
    }
}
