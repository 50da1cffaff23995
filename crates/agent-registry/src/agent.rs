//! An agent's config, turned into what a turn needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use skilldock_agent::{Connection, ListedModel, Model, ModelFacts, READ_SKILL, ToolPolicy};
use skilldock_base::project::is_broad;
use skilldock_config::{AgentConfig, AgentKind, ChatConfig, ToolExposure, TrustFile, resolve_path};
use skilldock_protocol::{AgentInfo, ApiError, ErrorCode, ModelInfo, Provider, Vendor};
use skilldock_skills::{Environment, Sources};

use crate::Result;
use crate::builtin::{self, BuiltinModels};
use crate::connection::connection;

/// What all agents share.
#[derive(Clone)]
pub(crate) struct AgentContext {
    pub builtin: BuiltinModels,
    pub starter_skills: PathBuf,
    pub trust: TrustFile,
}

/// One agent: its config, and what its provider is known to have.
pub struct Agent {
    pub config: AgentConfig,
    /// The config's or, where it has none, the first found on the machine.
    pub chat: Option<ChatConfig>,
    context: AgentContext,
    /// What the provider last said that it has.
    listed_models: Mutex<Arc<[ListedModel]>>,
}

/// The model that answers a turn.
pub struct ChosenModel {
    pub name: String,
    pub model: Arc<dyn Model>,
    pub context_tokens: Option<u32>,
    /// What the person should know about the choice.
    pub notice: Option<String>,
}

impl Agent {
    pub(crate) fn new(config: AgentConfig, chat: Option<ChatConfig>, context: AgentContext) -> Self {
        Self { config, chat, context, listed_models: Mutex::default() }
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

    /// The person's own skills and, beside the standard roots, the starter skills and Claude Code's commands.
    pub fn skill_sources(&self, working_dir: &Path) -> Sources {
        let own = self.own_skill_sources(working_dir);
        let is_standard = self.config.skills_roots.is_none() && self.skills_unavailable().is_none();
        if is_standard { own.with_starters(self.context.starter_skills.clone()).with_commands() } else { own }
    }

    pub fn own_skill_sources(&self, working_dir: &Path) -> Sources {
        let sources = match &self.config.skills_roots {
            _ if self.skills_unavailable().is_some() => Sources::folders(Vec::new()),
            Some(roots) => Sources::folders(roots.iter().map(|root| resolve_path(root)).collect()),
            None => Sources::standard(Environment::from_process(), working_dir.to_path_buf())
                .with_trust(self.trusts(working_dir)),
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

    /// Whether the config names no folder, and Skilldock was started in one that is too wide for a project.
    pub fn starts_in_scratch(&self) -> bool {
        let is_chosen = self.config.working_dir.as_deref().is_some_and(|folder| !matches!(folder.trim(), "" | "."));
        !is_chosen && is_broad(&self.working_dir())
    }

    pub(crate) fn trusts(&self, folder: &Path) -> bool {
        self.context.trust.trust_of(folder).is_some()
    }

    pub fn default_skill_ids(&self) -> Vec<String> {
        if self.skills_unavailable().is_some() { Vec::new() } else { self.config.default_skill_ids.clone() }
    }

    /// Whether a new chat with no preset may use every skill on offer.
    pub fn starts_in_auto(&self) -> bool {
        self.skills_unavailable().is_none()
            && self.config.auto_skills.unwrap_or(self.config.default_skill_ids.is_empty())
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

    /// Whether another agent's program runs its turns.
    pub fn runs_program(&self) -> bool {
        self.chat().is_ok_and(|chat| chat.provider.is_program())
    }

    /// Whether to leave out all that a prompt can spare. The built-in model is too small and slow for it.
    pub fn wants_short_prompt(&self) -> bool {
        self.chat.as_ref().is_some_and(|chat| chat.provider == Provider::Builtin)
    }

    /// The configured models or, with none, the provider's.
    pub fn models(&self) -> Vec<ModelInfo> {
        let Ok(chat) = self.chat() else { return Vec::new() };
        if chat.provider == Provider::Builtin {
            let mut ready = self.context.builtin.ready();
            ready.retain(|model| chat.models.is_empty() || chat.models.contains(&model.id));
            return ready;
        }
        let listed = self.listed();
        let configured = |id: &String| model_info(chat, id, listed.iter().find(|model| model.id == *id));
        if chat.models.is_empty() {
            listed.iter().map(|model| model_info(chat, &model.id, Some(model))).collect()
        } else {
            chat.models.iter().map(configured).collect()
        }
    }

    fn listed(&self) -> Arc<[ListedModel]> {
        self.listed_models.lock().clone()
    }

    pub(crate) fn has_listed_models(&self) -> bool {
        !self.listed().is_empty()
    }

    /// Asks the provider for its models, and says whether that changed anything.
    pub async fn refresh_models(&self) -> Result<bool> {
        let chat = self.chat()?;
        if chat.provider == Provider::Builtin || chat.provider.is_program() {
            return Ok(false);
        }
        let before = self.models();
        let listed = skilldock_agent::list_models(&connection(chat, None)?).await?;
        *self.listed_models.lock() = listed.into();
        Ok(self.models() != before)
    }

    /// The session's choice or, where it has made none, the agent's first. A choice is never swapped for another.
    pub async fn choose_model(&self, wanted: Option<&str>) -> Result<ChosenModel> {
        let chat = self.chat()?;
        let wanted = self.configured_model(chat, wanted)?;
        if chat.provider == Provider::Builtin {
            return self.builtin_model(chat, wanted);
        }
        let name = match wanted {
            Some(name) => {
                // The list only adds sizes and prices here, and some services have none.
                if !self.has_listed_models() {
                    let _ = self.refresh_models().await;
                }
                name.to_owned()
            }
            None => self.first_listed().await?,
        };
        let listed = self.listed();
        let entry = listed.iter().find(|model| model.id == name);
        let notice = (entry.is_none() && !listed.is_empty() && chat.models.is_empty()).then(|| {
            format!("The service no longer lists {name}. It was asked for anyway; you can choose another model above.")
        });
        let facts = facts(chat, &name, entry);
        let model = skilldock_agent::connect(Connection { facts, ..connection(chat, None)? });
        Ok(ChosenModel { name, model, context_tokens: facts.context_tokens, notice })
    }

    /// The choice, unless the config's list rules it out. With no choice, the first of that list.
    pub(crate) fn configured_model<'a>(
        &self,
        chat: &'a ChatConfig,
        wanted: Option<&'a str>,
    ) -> Result<Option<&'a str>> {
        match wanted {
            Some(name) if !chat.models.is_empty() && !chat.models.iter().any(|id| id == name) => {
                Err(unknown_model(format!(
                    "This chat uses {name}, which is no longer among the models of {}. Choose another, then retry.",
                    self.display_name()
                )))
            }
            None if chat.provider == Provider::Builtin => Ok(None),
            _ => Ok(wanted.or(chat.models.first().map(String::as_str))),
        }
    }

    async fn first_listed(&self) -> Result<String> {
        if !self.has_listed_models() {
            self.refresh_models().await?;
        }
        self.listed().first().map(|model| model.id.clone()).ok_or_else(|| {
            unknown_model(format!("The service behind {} lists no models. Load one there.", self.display_name()))
        })
    }

    fn builtin_model(&self, chat: &ChatConfig, wanted: Option<&str>) -> Result<ChosenModel> {
        let model = builtin::model(&self.context.builtin, chat.max_output_tokens)?;
        let ready = self.models();
        let Some(chosen) = ready.iter().find(|model| wanted.is_none_or(|name| model.id == name)) else {
            return Err(unknown_model(match wanted.filter(|_| !ready.is_empty()) {
                Some(name) => format!("This chat uses {name}, which is not downloaded. Choose another, then retry."),
                None => {
                    "The built-in model is not downloaded yet. Choose a size here or in Settings, then retry.".into()
                }
            }));
        };
        Ok(ChosenModel { name: chosen.id.clone(), model, context_tokens: chosen.context_tokens, notice: None })
    }

    pub(crate) fn chat(&self) -> Result<&ChatConfig> {
        let name = self.display_name();
        let message = match (&self.chat, self.config.kind) {
            (_, AgentKind::External) => format!("{name} runs elsewhere, and chooses its own model."),
            (Some(chat), _) => return Ok(chat),
            (None, _) => format!("{name} has no model. Connect one in Settings."),
        };
        Err(unknown_model(message))
    }
}

fn unknown_model(message: String) -> ApiError {
    ApiError::new(ErrorCode::UnknownModel, message)
}

/// The config wins, then the service's list, then the bundled table.
fn facts(chat: &ChatConfig, id: &str, listed: Option<&ListedModel>) -> ModelFacts {
    let configured = ModelFacts { context_tokens: chat.context_tokens, prices: chat.prices, ..ModelFacts::default() };
    let bundled = Vendor::behind(chat.provider, chat.base_url.as_deref()).map(|vendor| ModelFacts::bundled(vendor, id));
    listed.map(|model| model.facts).into_iter().chain(bundled).fold(configured, ModelFacts::or)
}

pub(crate) fn model_info(chat: &ChatConfig, id: &str, listed: Option<&ListedModel>) -> ModelInfo {
    let ModelFacts { context_tokens, prices, .. } = facts(chat, id, listed);
    ModelInfo { id: id.to_owned(), context_tokens, prices }
}
