//! The tool `task`, and skills that ask to run in a subagent.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{CallContext, FORKED_SKILL, READ_SKILL, ToolOutput, ToolPolicy, ToolSpec, Toolbox};
use skilldock_protocol::{Attributes, Block, SessionId, TASK, ToolCall, Turn, TurnStatus, subagent_id};
use skilldock_skills::Subagent as Kind;
use skilldock_tools::{ReachableSkills, arguments_of, our_tool_name};
use tokio::sync::{Mutex, Semaphore};

use super::subagent::{Delegation, Subagent};
use crate::{Sessions, blocking};

pub(super) const AT_ONCE: usize = 4;
const MAX_ANSWER_BYTES: usize = 100 * 1024;
const ROLE: &str =
    "You are a subagent. Nobody can answer a question. Only your last answer is passed on, so make it whole.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    prompt: String,
    description: Option<String>,
    skills: Option<Vec<String>>,
    #[serde(alias = "subagent_type")]
    agent_type: Option<String>,
}

/// A turn's other tools, with `task` beside them.
pub(super) struct TaskTool {
    pub others: Arc<dyn Toolbox>,
    pub sessions: Sessions,
    pub session_id: SessionId,
    pub turn_seq: u64,
    pub attributes: Attributes,
    pub skills: Arc<ReachableSkills>,
    pub delegation: Delegation,
    /// A place for each subagent that may run at once.
    pub room: Semaphore,
    /// Held by the subagent whose question the chat shows.
    pub asking: Mutex<()>,
}

impl TaskTool {
    async fn run(&self, call: &ToolCall, context: &CallContext) -> Result<String, String> {
        let Arguments { prompt, description, skills, agent_type } = arguments_of(call)?;
        let (reachable, task) = (self.skills.clone(), prompt.clone());
        let look_up = move || -> Result<_, String> {
            // A skill whose text is the prompt needs no second copy.
            let key =
                |name: &String| Ok((reachable.key_of(name)?, !task.starts_with(&format!("<skill name=\"{name}\">"))));
            let keys: Result<Vec<_>, String> = skills.iter().flatten().map(key).collect();
            Ok((keys?, kind_named(agent_type.as_deref().unwrap_or_default(), &reachable)?))
        };
        let (keys, kind) = blocking(look_up).await.map_err(|error| error.message)??;

        let Attributes { agent_id, model, thinking_level, working_dir, .. } = self.attributes.clone();
        let title = description.unwrap_or_default().chars().take(skilldock_protocol::limits::MAX_TITLE_CHARS).collect();
        let mut attributes =
            Attributes { title, agent_id, model, thinking_level, working_dir, ..Attributes::default() };
        if keys.is_empty() {
            attributes.auto_skills = self.attributes.auto_skills;
            attributes.selected_skill_ids.clone_from(&self.attributes.selected_skill_ids);
        }
        for (key, is_pinned) in keys {
            attributes.pinned_skill_ids.extend(is_pinned.then(|| key.clone()));
            attributes.selected_skill_ids.push(key);
        }
        let (policy, role) = (narrowed(&self.delegation.policy, &kind), format!("{}\n\n{ROLE}", kind.prompt));
        let subagent = Subagent {
            id: subagent_id(&self.session_id, self.turn_seq, &call.call_id),
            parent_id: self.session_id.clone(),
            attributes,
            delegation: Delegation { policy, prompt: role.trim_start().to_owned(), ..self.delegation.clone() },
            task: prompt,
        };
        let _place = self.room.acquire().await;
        answer_of(&self.sessions.run_subagent(subagent, context, &self.asking).await.map_err(|it| it.message)?)
    }
}

/// It blocks.
fn kind_named(name: &str, skills: &ReachableSkills) -> Result<Kind, String> {
    let wanted = name.rsplit(':').next().unwrap_or_default().trim().to_lowercase();
    if wanted.is_empty() {
        return Ok(Kind::default());
    }
    let mut kinds = skills.subagents();
    let reading = Some(["Read", "Glob", "Grep", "Skill", "WebFetch"].map(str::to_owned).to_vec());
    let own = [("general-purpose", None), ("Explore", reading.clone()), ("Plan", reading)];
    kinds.extend(own.map(|(name, tools)| Kind { name: name.to_owned(), tools, ..Kind::default() }));
    let names = || kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<_>>().join(", ");
    let found = kinds.iter().find(|kind| kind.name.to_lowercase() == wanted).cloned();
    found.ok_or_else(|| format!("There is no agentType `{name}`. Leave it out, or choose from: {}.", names()))
}

/// A kind of subagent can only take tools away.
fn narrowed(parents: &ToolPolicy, kind: &Kind) -> ToolPolicy {
    let ours = |name: &String| our_tool_name(name).to_owned();
    let mut policy = parents.clone();
    policy.denylist.extend(kind.denied_tools.iter().map(ours));
    if let Some(tools) = kind.tools.as_ref().filter(|tools| !tools.iter().any(|tool| tool == "*")) {
        let wanted = tools.iter().map(ours).chain([READ_SKILL.to_owned()]);
        let is_parents =
            |tool: &String| parents.allowlist.is_none() || parents.allows(tool) && !tool.contains(['*', '?']);
        policy.allowlist = Some(wanted.filter(is_parents).collect());
    }
    policy
}

/// What it said after its last call.
fn answer_of(turn: &Turn) -> Result<String, String> {
    let last = turn.blocks.rsplit(|block| matches!(block, Block::Tool { .. })).next().unwrap_or_default();
    let words = last.iter().filter_map(|block| match block {
        Block::Text { text, .. } | Block::Notice { message: text } => Some(text.as_str()),
        Block::Error(error) => Some(error.message.as_str()),
        _ => None,
    });
    let mut text = words.collect::<Vec<_>>().join("\n\n");
    text.truncate(text.floor_char_boundary(MAX_ANSWER_BYTES));
    match &turn.outcome {
        Some(outcome) if outcome.status == TurnStatus::Completed && !outcome.reached_step_limit => Ok(text),
        _ => Err(format!("The subagent did not finish. {text}")),
    }
}

#[async_trait]
impl Toolbox for TaskTool {
    fn specs(&self) -> Vec<ToolSpec> {
        let description =
            "Hand a task to a subagent that sees only your prompt, and get its answer. Several can run at once.";
        let parameters = json!({
            "type": "object",
            "properties": {
                "prompt": { "type": "string" },
                "description": { "type": "string", "description": "A few words, for the user." },
                "skills": { "type": "array", "items": { "type": "string" } },
                "agentType": { "type": "string", "description": "Only if a skill or the user names one." },
            },
            "required": ["prompt"],
        });
        let mut specs = self.others.specs();
        specs.push(ToolSpec { name: TASK.to_owned(), description: description.to_owned(), parameters });
        specs
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        if call.name == TASK {
            let answer = self.run(call, context).await;
            return answer.map_or_else(ToolOutput::refusal, |text| ToolOutput {
                ok: true,
                text,
                ..ToolOutput::default()
            });
        }
        let output = self.others.call(call, context).await;
        let is_skill_text =
            call.name == READ_SKILL && call.arguments["file"].as_str().is_none_or(|it| it.ends_with("SKILL.md"));
        let request = call.arguments["arguments"].as_str().unwrap_or_default();
        match output
            .skill_read
            .as_ref()
            .filter(|_| is_skill_text)
            .and_then(|skill| skill.as_task(&output.text, request))
        {
            Some(arguments) => match self.run(&ToolCall { arguments, ..call.clone() }, context).await {
                Ok(answer) => ToolOutput { text: format!("{FORKED_SKILL}\n\n{answer}"), ..output },
                Err(failure) => ToolOutput::refusal(failure),
            },
            None => output,
        }
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        self.others.prompt_sections(with_tools)
    }

    fn written_tools(&self) -> Vec<String> {
        self.others.written_tools()
    }
}
