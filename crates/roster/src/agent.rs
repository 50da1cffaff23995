//! An agent's config, turned into what a turn needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use skilldock_agent::{Api, Connection, Model, READ_SKILL};
use skilldock_config::{AgentConfig, AgentKind, ChatConfig, ToolExposure, resolve_path};
use skilldock_protocol::{AgentInfo, ApiError, ErrorCode, ModelInfo, Provider};
use skilldock_skills::{Environment, Sources};
use skilldock_tools::ToolPolicy;

use crate::Result;
use crate::builtin::{self, BuiltinModels};
use crate::keys::api_key;

/// Long enough for a model that thinks in silence, or a local one that reads a long prompt.
const DEFAULT_STALL_SECONDS: u32 = 180;

/// What every agent may draw on.
#[derive(Clone)]
pub(crate) struct Surroundings {
    pub builtin: BuiltinModels,
    pub starter_skills: PathBuf,
}

pub struct Agent {
    pub config: AgentConfig,
    /// The config's or, where it has none, the first found on the machine.
    pub chat: Option<ChatConfig>,
    surroundings: Surroundings,
    /// What the provider last said that it has.
    listed_models: Mutex<Vec<ModelInfo>>,
}

impl Agent {
    pub(crate) fn new(config: AgentConfig, chat: Option<ChatConfig>, surroundings: Surroundings) -> Self {
        Self { config, chat, surroundings, listed_models: Mutex::default() }
    }

    pub fn id(&self) -> &str {
        &self.config.agent_id
    }

    pub fn info(&self) -> AgentInfo {
        AgentInfo {
            agent_id: self.id().to_owned(),
            display_name: self.display_name().to_owned(),
            provider: self.chat().ok().map(|chat| chat.provider),
            models: self.models(),
            is_external: self.config.kind == AgentKind::External,
            panel_permission: self.config.panel_permission,
            skills_unavailable: self.skills_unavailable(),
            models_unavailable: self.models_unavailable(),
        }
    }

    pub(crate) fn display_name(&self) -> &str {
        self.config.display_name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(self.id())
    }

    fn models_unavailable(&self) -> Option<String> {
        match self.chat() {
            Ok(chat) if chat.provider.is_program() && chat.models.is_empty() => Some(format!(
                "{} chooses its own model. To choose here, name its models in Settings.",
                self.display_name()
            )),
            chat => chat.err().map(|error| error.message),
        }
    }

    pub fn skills_unavailable(&self) -> Option<String> {
        let name = self.display_name();
        match (self.config.kind, self.config.tool_exposure) {
            (AgentKind::External, _) => Some(format!("{name} runs elsewhere, so skills cannot be attached to it.")),
            (_, ToolExposure::Tools) => Some(format!("{name} offers no skills: its toolExposure is \"tools\".")),
            _ => None,
        }
    }

    /// The person's own skills and, beside the standard roots, the starter skills.
    pub fn skill_sources(&self, working_dir: &Path) -> Sources {
        let own = self.own_skill_sources(working_dir);
        let is_standard = self.config.skills_roots.is_none() && self.skills_unavailable().is_none();
        if is_standard { own.with_starters(self.surroundings.starter_skills.clone()) } else { own }
    }

    pub fn own_skill_sources(&self, working_dir: &Path) -> Sources {
        let sources = match &self.config.skills_roots {
            _ if self.skills_unavailable().is_some() => Sources::folders(Vec::new()),
            Some(roots) => Sources::folders(roots.iter().map(|root| resolve_path(root)).collect()),
            None => Sources::standard(Environment::from_process(), working_dir.to_path_buf()),
        };
        sources.with_filter(self.config.skill_filter())
    }

    /// Where an external agent takes messages.
    pub fn input_url(&self) -> Result<url::Url> {
        self.config.input_url().ok_or_else(|| {
            let advice = "Set external.inputUrl in config.json to an http:// or https:// address.";
            ApiError::new(ErrorCode::ModelUnreachable, format!("{} has no address. {advice}", self.display_name()))
        })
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

    /// The built-in model is too small and slow for a project's instructions.
    pub fn wants_short_prompt(&self) -> bool {
        self.chat.as_ref().is_some_and(|chat| chat.provider == Provider::Builtin)
    }

    /// The configured models or, with none, the provider's.
    pub fn models(&self) -> Vec<ModelInfo> {
        let Ok(chat) = self.chat() else { return Vec::new() };
        if chat.provider == Provider::Builtin {
            let mut ready = self.surroundings.builtin.ready();
            ready.retain(|model| chat.models.is_empty() || chat.models.contains(&model.id));
            return ready;
        }
        let listed = self.listed_models.lock();
        let describe = |id: &String| ModelInfo {
            id: id.clone(),
            prices: None,
            context_tokens: chat.context_tokens.or_else(|| listed.iter().find(|m| m.id == *id)?.context_tokens),
        };
        if chat.models.is_empty() {
            listed.iter().map(|model| describe(&model.id)).collect()
        } else {
            chat.models.iter().map(describe).collect()
        }
    }

    pub(crate) fn has_listed_models(&self) -> bool {
        !self.listed_models.lock().is_empty()
    }

    /// Asks the provider for its models, and says whether that changed anything.
    pub async fn refresh_models(&self) -> Result<bool> {
        let chat = self.chat()?;
        if chat.provider == Provider::Builtin || chat.provider.is_program() {
            return Ok(false);
        }
        let before = self.models();
        let listed = skilldock_agent::list_models(&connection(chat, api_key(chat)?)?).await?;
        *self.listed_models.lock() = listed;
        Ok(self.models() != before)
    }

    /// The session's choice while the agent still has it, or else the agent's first.
    pub async fn choose_model(&self, wanted: Option<&str>) -> Result<(String, Arc<dyn Model>)> {
        let chat = self.chat()?;
        if self.models().is_empty() {
            self.refresh_models().await?;
        }
        let models = self.models();
        let chosen = models.iter().find(|model| Some(model.id.as_str()) == wanted).or(models.first());
        let unknown = |message: String| ApiError::new(ErrorCode::UnknownModel, message);
        if chat.provider == Provider::Builtin {
            let model = builtin::model(&self.surroundings.builtin, chat.max_output_tokens)?;
            let advice = "The built-in model is not downloaded yet. Choose a size here or in Settings, then retry.";
            return Ok((chosen.ok_or_else(|| unknown(advice.to_owned()))?.id.clone(), model));
        }
        let chosen = chosen.ok_or_else(|| {
            unknown(format!("The service behind {} lists no models. Load one there.", self.display_name()))
        })?;
        let connection = Connection { context_tokens: chosen.context_tokens, ..connection(chat, api_key(chat)?)? };
        Ok((chosen.id.clone(), skilldock_agent::connect(connection)))
    }

    pub(crate) fn chat(&self) -> Result<&ChatConfig> {
        let name = self.display_name();
        let message = match (&self.chat, self.config.kind) {
            (_, AgentKind::External) => format!("{name} runs elsewhere, and chooses its own model."),
            (Some(chat), _) => return Ok(chat),
            (None, _) => format!("{name} has no model. Connect one in Settings."),
        };
        Err(ApiError::new(ErrorCode::UnknownModel, message))
    }
}

pub(crate) fn connection(chat: &ChatConfig, api_key: Option<String>) -> Result<Connection> {
    Ok(Connection {
        provider: Api::of(chat.provider)
            .ok_or_else(|| ApiError::invalid("This agent runs on this machine, and has no address."))?,
        base_url: chat.base_url.clone(),
        api_key,
        stall_timeout: stall_timeout(chat),
        context_tokens: chat.context_tokens,
        max_output_tokens: chat.max_output_tokens,
    })
}

pub(crate) fn stall_timeout(chat: &ChatConfig) -> Duration {
    Duration::from_secs(chat.stall_timeout_seconds.unwrap_or(DEFAULT_STALL_SECONDS).into())
}
