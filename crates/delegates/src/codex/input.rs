//! Puts a turn to Codex: the context, the skills and the message.

use std::collections::HashMap;

use serde_json::{Value, json};
use skilldock_protocol::SkillDelivery;

use super::skills::NativeSkills;
use super::text;
use super::thread::OpenThread;
use crate::peer::{Peer, program_error};
use crate::report::TurnReporter;
use crate::words::{self, text_item};
use crate::{DelegatedTurn, Result};

/// What the thread's history has already, which goes to the model with every request and so is not sent again.
#[derive(Default)]
pub(super) struct SentContext {
    context: String,
    /// The digest of each skill and the way that it went, by its id.
    skills: HashMap<String, (String, SkillDelivery)>,
}

/// Gives Codex's id of the turn, and what the thread holds once it has recorded the input.
pub(super) async fn start_turn(
    peer: &mut Peer,
    thread: &mut OpenThread,
    turn: &DelegatedTurn,
    mut native: NativeSkills,
    recap: Option<String>,
    report: &mut TurnReporter,
) -> Result<(String, SentContext)> {
    let context = words::context(turn, thread.has_tools);
    let mut opening = Vec::new();
    if context != thread.held.context && !inject(peer, &thread.id, &context, report).await? {
        opening.push(text_item(&context));
    }
    opening.extend(recap.as_deref().map(text_item));
    let mut params = Value::Object(thread.settings.for_turn(turn));
    params["threadId"] = thread.id.as_str().into();

    loop {
        let (skill_items, skills) = skill_items(turn, &thread.held, &native);
        let has_native = skill_items.iter().any(|item| item["type"] == "skill");
        params["input"] = opening.iter().cloned().chain(skill_items).chain(message_items(turn)).collect();
        report.request("codex turn/start", params.clone()).await;
        match peer.request("turn/start", params.clone()).await? {
            Ok(started) => {
                for (id, (_, delivery)) in &skills {
                    report.delivered(id, *delivery);
                }
                for skill in turn.listed_skills() {
                    report.delivered(&skill.id, SkillDelivery::Listed);
                }
                return Ok((text(&started["turn"]["id"]).to_owned(), SentContext { context, skills }));
            }
            Err(_) if has_native => native.clear(),
            Err(refusal) => return Err(program_error(format!("Codex refused the turn: {}", refusal.message))),
        }
    }
}

/// Adds a developer message, if this Codex can. `developerInstructions` would replace the person's own, and
/// cannot change within a thread.
async fn inject(peer: &mut Peer, thread_id: &str, context: &str, report: &mut TurnReporter) -> Result<bool> {
    let item =
        json!({ "type": "message", "role": "developer", "content": [{ "type": "input_text", "text": context }] });
    let params = json!({ "threadId": thread_id, "items": [item] });
    let is_taken = peer.request("thread/inject_items", params.clone()).await?.is_ok();
    if is_taken {
        report.request("codex thread/inject_items", params).await;
    }
    Ok(is_taken)
}

fn skill_items(
    turn: &DelegatedTurn,
    held: &SentContext,
    native: &NativeSkills,
) -> (Vec<Value>, HashMap<String, (String, SkillDelivery)>) {
    let (mut items, mut given) = (Vec::new(), HashMap::new());
    for skill in turn.whole_skills() {
        let is_invoked = turn.invoking(skill).is_some();
        let delivery = match (held.skills.get(&skill.id), native.get(&skill.id)) {
            (Some((digest, delivery)), _) if *digest == skill.digest && !is_invoked => *delivery,
            (_, Some(item)) => {
                items.push(item.clone());
                SkillDelivery::Native
            }
            (_, None) => {
                items.push(text_item(&words::skill(skill, turn)));
                SkillDelivery::Text
            }
        };
        given.insert(skill.id.clone(), (skill.digest.clone(), delivery));
    }
    (items, given)
}

fn message_items(turn: &DelegatedTurn) -> Vec<Value> {
    let message = words::message(turn);
    let images = message.images.iter().map(|image| json!({ "type": "image", "url": image.data_url() }));
    images.chain([text_item(&message.text)]).collect()
}
