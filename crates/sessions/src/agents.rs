//! An agent's config, turned into what a turn needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use skilldock_agent::{Connection, Model, READ_SKILL};
use skilldock_config::{AgentConfig, AgentKind, ChatConfig, ToolExposure, resolve_path};
use skilldock_protocol::{AgentInfo, ApiError, ErrorCode, ModelInfo, Provider};
use skilldock_skills::{Environment, Sources};
use skilldock_tools::ToolPolicy;

use crate::{Result, lock};

/// Long enough for a model that thinks in silence, or a local one that reads a long prompt.
const DEFAULT_STALL_SECONDS: u32 = 180;

pub(crate) struct Agent {
    pub config: AgentConfig,
    /// What the provider last said that it has.
    listed_models: Mutex<Vec<ModelInfo>>,
}

impl Agent {
    pub fn new(config: AgentConfig) -> Self {
        Self { config, listed_models: Mutex::default() }
    }

    pub fn id(&self) -> &str {
        &self.config.agent_id
    }

    pub fn info(&self) -> AgentInfo {
        AgentInfo {
            agent_id: self.id().to_owned(),
            display_name: self.display_name().to_owned(),
            models: self.models(),
            skills_unavailable: self.skills_unavailable(),
            models_unavailable: self.chat().err().map(|error| error.message),
        }
    }

    fn display_name(&self) -> &str {
        self.config.display_name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(self.id())
    }

    pub fn skills_unavailable(&self) -> Option<String> {
        let name = self.display_name();
        match (self.config.kind, self.config.tool_exposure) {
            (AgentKind::External, _) => Some(format!("{name} runs elsewhere, so skills cannot be attached to it.")),
            (_, ToolExposure::Tools) => Some(format!("{name} offers no skills: its toolExposure is \"tools\".")),
            _ => None,
        }
    }

    pub fn skill_sources(&self, working_dir: &Path) -> Sources {
        match &self.config.skills_roots {
            _ if self.skills_unavailable().is_some() => Sources::folders(Vec::new()),
            Some(roots) => Sources::folders(roots.iter().map(|root| resolve_path(root)).collect()),
            None => Sources::standard(Environment::from_process(), working_dir.to_path_buf()),
        }
    }

    pub fn working_dir(&self) -> PathBuf {
        resolve_path(self.config.working_dir.as_deref().filter(|folder| !folder.trim().is_empty()).unwrap_or("."))
    }

    pub fn default_skill_ids(&self) -> Vec<String> {
        if self.skills_unavailable().is_some() { Vec::new() } else { self.config.default_skill_ids.clone() }
    }

    pub fn tool_policy(&self) -> ToolPolicy {
        let mut policy =
            ToolPolicy { allowlist: self.config.tool_allowlist.clone(), denylist: self.config.tool_denylist.clone() };
        match self.config.tool_exposure {
            ToolExposure::Mixed => {}
            ToolExposure::Skills => {
                policy.allowlist = Some(policy.allows(READ_SKILL).then(|| READ_SKILL.to_owned()).into_iter().collect());
            }
            ToolExposure::Tools => policy.denylist.push(READ_SKILL.to_owned()),
        }
        policy
    }

    /// The configured models or, with none, the provider's.
    pub fn models(&self) -> Vec<ModelInfo> {
        let Ok(chat) = self.chat() else { return Vec::new() };
        let listed = lock(&self.listed_models);
        let describe = |id: &String| ModelInfo {
            id: id.clone(),
            context_tokens: chat.context_tokens.or_else(|| listed.iter().find(|m| m.id == *id)?.context_tokens),
        };
        if chat.models.is_empty() {
            listed.iter().map(|model| describe(&model.id)).collect()
        } else {
            chat.models.iter().map(describe).collect()
        }
    }

    /// Asks the provider for its models, and says whether that changed anything.
    pub async fn refresh_models(&self) -> Result<bool> {
        let before = self.models();
        let listed = skilldock_agent::list_models(&self.connection()?).await?;
        *lock(&self.listed_models) = listed;
        Ok(self.models() != before)
    }

    /// The session's choice while the agent still has it, or else the agent's first.
    pub async fn choose_model(&self, wanted: Option<&str>) -> Result<(String, Arc<dyn Model>)> {
        let mut connection = self.connection()?;
        if self.models().is_empty() {
            self.refresh_models().await?;
        }
        let models = self.models();
        let chosen =
            models.iter().find(|model| Some(model.id.as_str()) == wanted).or(models.first()).ok_or_else(|| {
                let message = format!("The service behind {} lists no models. Load one there.", self.display_name());
                ApiError::new(ErrorCode::UnknownModel, message)
            })?;
        connection.context_tokens = chosen.context_tokens;
        Ok((chosen.id.clone(), skilldock_agent::connect(connection)))
    }

    fn chat(&self) -> Result<&ChatConfig> {
        let name = self.display_name();
        let message = match (&self.config.chat, self.config.kind) {
            (_, AgentKind::External) => format!("{name} runs elsewhere, and this version cannot send messages there."),
            (Some(chat), _) => return Ok(chat),
            (None, _) => format!("{name} has no model. Give it a \"chat\" section in config.json."),
        };
        Err(ApiError::new(ErrorCode::UnknownModel, message))
    }

    fn connection(&self) -> Result<Connection> {
        let chat = self.chat()?;
        Ok(Connection {
            provider: chat.provider,
            base_url: chat.base_url.clone(),
            api_key: api_key(chat)?,
            stall_timeout: Duration::from_secs(chat.stall_timeout_seconds.unwrap_or(DEFAULT_STALL_SECONDS).into()),
            context_tokens: chat.context_tokens,
            max_output_tokens: chat.max_output_tokens,
        })
    }
}

fn api_key(chat: &ChatConfig) -> Result<Option<String>> {
    // A provider's usual key is sent to that provider's own address alone.
    let usual = match chat.provider {
        _ if chat.base_url.is_some() => None,
        Provider::Openai => Some("OPENAI_API_KEY"),
        Provider::Anthropic => Some("ANTHROPIC_API_KEY"),
        Provider::Gemini => Some("GEMINI_API_KEY"),
        Provider::OpenaiCompatible | Provider::Ollama => None,
    };
    let Some(variable) = chat.api_key_env.as_deref().or(usual) else { return Ok(None) };
    match std::env::var(variable) {
        Ok(key) if !key.trim().is_empty() => Ok(Some(key.trim().to_owned())),
        _ => {
            let message = format!("There is no API key: set {variable} where Skilldock runs, and start it again.");
            Err(ApiError::new(ErrorCode::ModelAuth, message))
        }
    }
}
