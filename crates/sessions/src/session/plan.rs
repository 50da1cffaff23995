//! From a session's attributes and a message to the plain values that a turn runs on.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent::{Model, Toolbox, Toolboxes, TurnPlan, TurnSkill};
use skilldock_protocol::{Attributes, InputItem, LIST_APPLETS, PANEL_INTENT, Skill, SkillMode, Turn};
use skilldock_roster::Agent;
use skilldock_skills::{Library, read_skill};
use skilldock_tools::{SessionTools, Workspace, project_instructions};

use super::SessionTask;
use super::items::find_skill;
use crate::applets::AppletTool;
use crate::intents::{IntentTool, Source};
use crate::{Hub, Result, blocking, storage_error};

/// What is settled when a turn's start is stored. The rest may be slow, and is left to the turn's own task.
pub(super) struct Outline {
    pub model_name: String,
    pub skills: Skills,
    model: Arc<dyn Model>,
    agent: Arc<Agent>,
    attributes: Attributes,
    workspace: Workspace,
}

#[derive(Default)]
pub(super) struct Skills {
    pub selected: Vec<TurnSkill>,
    pub invoked: Vec<TurnSkill>,
    pub missing_ids: Vec<String>,
    /// Selected, but their frontmatter keeps them from the model.
    pub withheld_ids: Vec<String>,
}

impl Skills {
    pub fn all(&self) -> impl Iterator<Item = &TurnSkill> {
        self.selected.iter().chain(&self.invoked)
    }
}

impl SessionTask {
    pub(super) async fn outline(&self, attributes: &Attributes, items: Vec<InputItem>) -> Result<Outline> {
        let agent = self.hub.agent(&attributes.agent_id)?;
        let (model_name, model) = agent.choose_model(attributes.model.as_deref()).await?;
        let skills = match agent.skills_unavailable() {
            Some(_) => Skills::default(),
            None => {
                let library = self.library.expecting(&attributes.selected_skill_ids).await?;
                let attributes = attributes.clone();
                blocking(move || read_skills(&library, &attributes, &items)).await?
            }
        };
        let texts: Vec<(&str, &[u8])> =
            skills.all().map(|skill| (skill.digest.as_str(), skill.text.as_bytes())).collect();
        self.hub.store.keep_contents(&self.record.id, &texts).await.map_err(storage_error)?;
        let skill_folders = skills.all().filter_map(|skill| skill.path.parent()).map(Path::to_path_buf).collect();
        let workspace = Workspace { skill_folders, ..self.workspace() };
        Ok(Outline { model_name, skills, model, agent, attributes: attributes.clone(), workspace })
    }

    pub fn workspace(&self) -> Workspace {
        let roster = self.hub.roster();
        Workspace {
            working_dir: PathBuf::from(&self.record.attributes.working_dir),
            scratch_dir: self.hub.scratch_folders().join(&self.record.id),
            skill_folders: Vec::new(),
            private_paths: roster.private_paths(),
            secret_variables: roster.secret_variables(),
        }
    }
}

impl Outline {
    /// The plan, and what the person should be told about it.
    pub async fn complete(self, hub: &Hub, session_id: &str, turns: Vec<Turn>) -> Result<(TurnPlan, Vec<String>)> {
        let Self { model_name, skills, model, agent, attributes, workspace } = self;
        let mut notices = Vec::new();
        if !skills.withheld_ids.is_empty() {
            let ids = skills.withheld_ids.join(", ");
            notices.push(format!(
                "Not offered to the model, because of disable-model-invocation: {ids}. Pin it, or type $ and its name."
            ));
        }
        let supports_tools = agent.chat.as_ref().and_then(|chat| chat.supports_tools).unwrap_or(true);
        let mut policy = agent.tool_policy();
        let mut system_prompt = agent.config.system_prompt.clone().unwrap_or_default();
        if !agent.wants_short_prompt() {
            let working_dir = workspace.working_dir.clone();
            let instructions = blocking(move || project_instructions(&working_dir)).await?;
            let parts =
                [Some(system_prompt), instructions.text].into_iter().flatten().filter(|part| !part.trim().is_empty());
            system_prompt = parts.collect::<Vec<_>>().join("\n\n");
            notices.extend(instructions.notice);
        }
        let offers_intents = policy.allows(PANEL_INTENT) && !agent.wants_short_prompt();
        let offers_applets = policy.allows(LIST_APPLETS) && !agent.wants_short_prompt();
        if !supports_tools || !model.supports_tools(&model_name) {
            // So that no MCP server is started for nothing.
            policy.allowlist = Some(Vec::new());
        }
        let (mcp_tools, failures) =
            hub.mcp_servers.tools(&hub.roster().mcp_servers(), &policy, &workspace.secret_variables).await;
        notices.extend(failures);

        let mut attachments = HashMap::new();
        for digest in
            turns.iter().flat_map(|turn| &turn.message.input.items).filter_map(InputItem::digest).collect::<Vec<_>>()
        {
            attachments.insert(digest.to_owned(), hub.content(session_id, digest).await?.1);
        }
        let mut toolboxes: Vec<Arc<dyn Toolbox>> =
            vec![Arc::new(SessionTools::new(policy, skills.all().cloned().collect(), workspace.clone(), mcp_tools))];
        if offers_intents {
            let message = turns.last().map(|turn| turn.message.input.text.clone()).unwrap_or_default();
            toolboxes.push(Arc::new(IntentTool::new(hub.intents(session_id, Source::Model(message))).await?));
        }
        if offers_applets {
            toolboxes.push(Arc::new(AppletTool::new(hub, session_id, workspace).await?));
        }
        let plan = TurnPlan {
            context_tokens: agent
                .models()
                .into_iter()
                .find(|known| known.id == model_name)
                .and_then(|known| known.context_tokens),
            toolbox: Arc::new(Toolboxes(toolboxes)),
            model,
            model_name,
            thinking: attributes.thinking_level,
            supports_tools,
            system_prompt,
            skills: skills.selected,
            invoked_skills: skills.invoked,
            missing_skill_ids: skills.missing_ids,
            attachments,
            turns,
        };
        Ok((plan, notices))
    }
}

/// Reads the files afresh, so that an edit made a moment ago is used.
fn read_skills(library: &Library, attributes: &Attributes, items: &[InputItem]) -> Skills {
    let pinned: HashSet<&str> =
        attributes.pinned_skill_ids.iter().filter_map(|id| Some(library.find(id)?.key.as_str())).collect();
    let mut key_by_id: HashMap<String, String> = HashMap::new();
    let mut read = |skill: &Skill, inline: bool| {
        let file = read_skill(skill.skill_path.as_ref()).ok()?;
        // With two copies of one skill in a turn, the second goes by its key.
        let is_first = *key_by_id.entry(skill.id.clone()).or_insert_with(|| skill.key.clone()) == skill.key;
        let id = if is_first { skill.id.clone() } else { skill.key.clone() };
        let path = PathBuf::from(&skill.skill_path);
        Some(TurnSkill { id, description: file.description, path, text: file.text, digest: file.digest, inline })
    };
    let (mut skills, mut seen_keys) = (Skills::default(), HashSet::new());
    for id in &attributes.selected_skill_ids {
        let Some(skill) = library.find(id) else {
            skills.missing_ids.push(id.clone());
            continue;
        };
        let inline = attributes.skill_mode == SkillMode::Inline || pinned.contains(skill.key.as_str());
        if !seen_keys.insert(&skill.key) {
            continue;
        }
        if skill.disable_model_invocation && !inline {
            skills.withheld_ids.push(skill.id.clone());
        } else {
            match read(skill, inline) {
                Some(skill) => skills.selected.push(skill),
                None => skills.missing_ids.push(id.clone()),
            }
        }
    }
    for item in items {
        let InputItem::Skill { name, path } = item else { continue };
        match find_skill(library, name, path.as_deref()).and_then(|skill| read(skill, true)) {
            Some(skill) => skills.invoked.push(skill),
            None => skills.missing_ids.push(name.clone()),
        }
        skills.withheld_ids.retain(|id| id != name);
    }
    skills
}
