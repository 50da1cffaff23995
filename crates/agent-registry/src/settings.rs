//! What the Settings page asks for.

use std::sync::Arc;

use skilldock_config::{AgentConfig, ChatConfig, edit_agents, resolve_path};
use skilldock_protocol::limits::{MAX_ID_BYTES, MAX_PATH_BYTES};
use skilldock_protocol::{
    AgentDraft, AgentSettings, ApiError, ConnectionSettings, ConnectionTest, ErrorCode, KeyChange, Provider,
    RootsPreview, SearchedRoot, Settings,
};
use skilldock_skills::Library;

use crate::agent::model_info;
use crate::connection::connection;
use crate::detect::unused_id;
use crate::keys::KeyFolder;
use crate::known_programs::program_words;
use crate::{Agent, AgentRegistry, Result};

impl AgentRegistry {
    pub async fn settings(self: &Arc<Self>) -> Settings {
        self.reload().await;
        let state = self.state();
        Settings {
            config_file: self.paths.config_file.to_string_lossy().into_owned(),
            data_dir: self.paths.data_dir.to_string_lossy().into_owned(),
            warnings: state.loaded.warnings.iter().map(ToString::to_string).collect(),
            agents: state.agents.iter().map(|agent| settings_of(&agent.config)).collect(),
            instructions_file: self.paths.instructions_file().to_string_lossy().into_owned(),
            rules: state.loaded.config.permissions.all().map(|(ruling, rule)| (ruling, rule.to_owned())).collect(),
            detected: self.is_detected(),
        }
    }

    /// Adds or changes an agent in the config file, and gives its id.
    pub async fn save_agent(self: &Arc<Self>, draft: AgentDraft) -> Result<String> {
        check_lengths(&draft.agent)?;
        let mut agent_id = draft.agent.agent_id.clone();
        if !agent_id.is_empty() {
            self.agent(Some(&agent_id))?;
        } else if draft.agent.display_name.trim().is_empty() {
            return Err(ApiError::invalid("Give the agent a name."));
        }
        self.check_draft(&draft)?;
        let keys = KeyFolder::within(&self.paths.data_dir);
        let new_key_file = typed_key(&draft.key).map(|key| keys.store(key)).transpose().map_err(unstored)?;
        let change = |agents: &mut Vec<AgentConfig>| {
            if agent_id.is_empty() {
                agent_id = unused_id(&draft.agent.display_name, agents);
            }
            let place = agents.iter().position(|agent| agent.agent_id == agent_id);
            let old = place.map(|index| agents.remove(index)).unwrap_or_default();
            let mut agent = AgentConfig { agent_id: agent_id.clone(), ..with_draft(old, &draft) };
            if let (Some(chat), Some(file)) = (&mut agent.chat, &new_key_file) {
                (chat.api_key_file, chat.api_key_env) = (Some(file.clone()), None);
            }
            agents.insert(if draft.make_default { 0 } else { place.unwrap_or(agents.len()) }, agent);
        };
        self.edit(new_key_file.clone(), change).await?;
        Ok(agent_id)
    }

    /// What the config already has is let through, so that an old fault does not block another change.
    fn check_draft(&self, draft: &AgentDraft) -> Result<()> {
        let saved = self.agent(Some(&draft.agent.agent_id)).map(|agent| agent.config.clone()).unwrap_or_default();
        let folder = text(&draft.agent.working_dir).filter(|folder| saved.working_dir.as_ref() != Some(folder));
        if let Some(folder) = folder.as_deref().map(resolve_path).filter(|folder| !folder.is_dir()) {
            return Err(ApiError::invalid(format!("There is no folder at {}.", folder.display())));
        }
        let name = text(&draft.agent.display_name).filter(|name| saved.display_name.as_ref() != Some(name));
        if let Some(name) =
            name.filter(|name| self.agents().iter().any(|it| it.config.display_name.as_ref() == Some(name)))
        {
            return Err(ApiError::invalid(format!("Another agent is called {name}. Give this one another name.")));
        }
        check_key(&saved, draft)
    }

    pub async fn remove_agent(self: &Arc<Self>, agent_id: &str) -> Result<()> {
        self.agent(Some(agent_id))?;
        if self.is_detected() && self.agents().len() == 1 {
            return Err(ApiError::new(ErrorCode::Conflict, "This is the only agent. Add another before removing it."));
        }
        self.edit(None, |agents| agents.retain(|agent| agent.agent_id != agent_id)).await
    }

    /// Writes the change, puts it in force, and deletes the typed keys that no agent names any more.
    async fn edit(
        self: &Arc<Self>,
        new_key_file: Option<String>,
        change: impl FnOnce(&mut Vec<AgentConfig>),
    ) -> Result<()> {
        let _updating = self.updating.lock().await;
        self.read_config(false).await;
        let key_files = || self.agents().iter().filter_map(|agent| agent.chat.as_ref()?.api_key_file.clone()).collect();
        let before: Vec<String> = key_files();
        let edited = edit_agents(&self.paths.config_file, |agents| {
            // Writing one agent down would otherwise make the detected ones vanish from under their chats.
            if agents.is_empty() {
                agents.extend(self.agents().iter().map(|agent| agent.config.clone()));
            }
            change(agents);
        });
        self.read_config(false).await;
        let (keys, in_use) = (KeyFolder::within(&self.paths.data_dir), key_files());
        before.iter().chain(&new_key_file).filter(|file| !in_use.contains(file)).for_each(|file| keys.discard(file));
        edited.map_err(|error| ApiError::invalid(format!("{error}.")))
    }

    pub async fn test_connection(&self, draft: AgentDraft) -> ConnectionTest {
        let saved = self.agent(Some(&draft.agent.agent_id)).map(|agent| agent.config.clone()).unwrap_or_default();
        if let Err(ApiError { message, .. }) = check_key(&saved, &draft) {
            return ConnectionTest::Failed { message };
        }
        let config = with_draft(saved, &draft);
        let Some(chat) = config.chat.clone() else {
            return ConnectionTest::Failed { message: "Choose a service to test.".to_owned() };
        };
        if chat.provider.is_program() {
            let display_name = config.display_name.clone().or_else(|| Some("The agent".to_owned()));
            let agent = Agent::new(AgentConfig { display_name, ..config }, Some(chat), self.context.clone());
            return match agent.check_program().await {
                Ok(message) => ConnectionTest::Ready { message },
                Err(ApiError { message, .. }) => ConnectionTest::Failed { message },
            };
        }
        if chat.provider == Provider::Builtin {
            return ConnectionTest::Works { models: self.context.builtin.ready() };
        }
        if chat.provider == Provider::OpenaiCompatible && chat.base_url.is_none() {
            return ConnectionTest::WrongAddress { message: "Enter the server's address.".to_owned() };
        }
        let listed = async { skilldock_agent::list_models(&connection(&chat, typed_key(&draft.key))?).await };
        match listed.await {
            Ok(listed) => {
                ConnectionTest::Works { models: listed.iter().map(|it| model_info(&chat, &it.id, Some(it))).collect() }
            }
            Err(ApiError { code: ErrorCode::ModelAuth, message }) => ConnectionTest::WrongKey { message },
            Err(ApiError { code: ErrorCode::ModelUnreachable, message }) => ConnectionTest::WrongAddress { message },
            Err(ApiError { message, .. }) => ConnectionTest::Failed { message },
        }
    }

    /// What an agent with these roots would find. It blocks while it searches.
    pub fn preview_roots(&self, roots: Option<Vec<String>>, working_dir: &str) -> RootsPreview {
        let config = AgentConfig {
            skills_roots: roots.as_deref().map(filled),
            working_dir: text(working_dir),
            ..Default::default()
        };
        let agent = Agent::new(config, None, self.context.clone());
        let catalog = Library::scan(&agent.skill_sources(&agent.working_dir())).catalog();
        let searched = |written: &String| {
            let path = resolve_path(written);
            let found = catalog.roots.iter().find(|root| path.as_os_str() == root.path.as_str());
            found.cloned().unwrap_or(SearchedRoot { path: written.clone(), exists: false, skill_count: 0 })
        };
        let roots = roots.map_or_else(|| catalog.roots.clone(), |roots| roots.iter().map(searched).collect());
        RootsPreview { roots, skill_count: catalog.skills.len(), problems: catalog.problems }
    }
}

/// No request could name a longer id or folder afterwards.
fn check_lengths(form: &AgentSettings) -> Result<()> {
    let id = if form.agent_id.is_empty() { &unused_id(&form.display_name, &[]) } else { &form.agent_id };
    let roots = form.skills_roots.iter().flatten().map(|root| ("A skill folder", root, MAX_PATH_BYTES));
    let fields = [("An agent's id", id, MAX_ID_BYTES), ("The project folder", &form.working_dir, MAX_PATH_BYTES)];
    match fields.into_iter().chain(roots).find(|(_, text, limit)| text.len() > *limit) {
        Some((what, _, limit)) => {
            Err(ApiError::new(ErrorCode::TooLarge, format!("{what} may have at most {limit} bytes.")))
        }
        None => Ok(()),
    }
}

/// A stored key goes to another address only on the person's word.
fn check_key(saved: &AgentConfig, draft: &AgentDraft) -> Result<()> {
    let (old, new) =
        (saved.chat.clone().unwrap_or_default(), with_draft(saved.clone(), draft).chat.unwrap_or_default());
    let origin =
        |chat: &ChatConfig| chat.base_url.as_deref().and_then(|it| url::Url::parse(it).ok()).map(|url| url.origin());
    if draft.key == KeyChange::Keep && new.api_key_file.is_some() && origin(&old) != origin(&new) {
        return Err(ApiError::invalid(
            "The stored key is for another address. Tick that it may go to this one, type a key, or remove it.",
        ));
    }
    Ok(())
}

fn typed_key(change: &KeyChange) -> Option<&str> {
    match change {
        KeyChange::Set(key) => Some(key.trim()).filter(|key| !key.is_empty()),
        KeyChange::Keep | KeyChange::Carry | KeyChange::Remove => None,
    }
}

fn text(typed: &str) -> Option<String> {
    Some(typed.trim().to_owned()).filter(|text| !text.is_empty())
}

fn filled(typed: &[String]) -> Vec<String> {
    typed.iter().filter_map(|entry| text(entry)).collect()
}

/// An address may hold a password or a key, so the page gets it without them.
fn shown_address(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() || url.query().is_some() => {
            format!("{}{}", url.origin().ascii_serialization(), url.path())
        }
        _ => address.to_owned(),
    }
}

pub(crate) fn settings_of(agent: &AgentConfig) -> AgentSettings {
    AgentSettings {
        agent_id: agent.agent_id.clone(),
        display_name: agent.display_name.clone().unwrap_or_default(),
        max_steps: agent.max_steps.map(Into::into),
        system_prompt: agent.system_prompt.clone().unwrap_or_default(),
        working_dir: agent.working_dir.clone().unwrap_or_default(),
        skills_roots: agent.skills_roots.clone(),
        external: (agent.kind == skilldock_config::AgentKind::External)
            .then(|| agent.input_url().map(|url| url.origin().ascii_serialization()).unwrap_or_default()),
        connection: agent.chat.as_ref().map(|chat| ConnectionSettings {
            provider: chat.provider,
            base_url: chat.base_url.as_deref().map(shown_address).unwrap_or_default(),
            api_key_env: chat.api_key_env.clone().unwrap_or_default(),
            has_stored_key: chat.api_key_file.is_some(),
            models: chat.models.clone(),
            context_tokens: chat.context_tokens,
            command: chat.command_line(),
        }),
    }
}

/// `old` with the fields that the form has. The others stay.
fn with_draft(old: AgentConfig, draft: &AgentDraft) -> AgentConfig {
    let form = &draft.agent;
    let old_chat = old.chat.clone().unwrap_or_default();
    let chat = form.connection.as_ref().map(|connection| {
        let unchanged_address = old_chat.base_url.clone().filter(|old| shown_address(old) == connection.base_url);
        let keeps_key = draft.key != KeyChange::Remove && connection.provider == old_chat.provider;
        let is_program = connection.provider.is_program();
        let (command, args) = match &connection.command {
            _ if !is_program => (None, Vec::new()),
            line if line.trim() == old_chat.command_line().trim() => (old_chat.command.clone(), old_chat.args.clone()),
            line => (text(line), Vec::new()),
        };
        // The form shows neither the headers nor the prices, so they must not follow it to another service.
        let origin = |address: &str| url::Url::parse(address.trim()).ok().map(|url| url.origin());
        let is_same_service = connection.provider == old_chat.provider
            && origin(&connection.base_url) == old_chat.base_url.as_deref().and_then(origin);
        let mut chat = ChatConfig {
            headers: if is_same_service { old_chat.headers.clone() } else { Default::default() },
            prices: old_chat.prices.filter(|_| is_same_service),
            command,
            args,
            mode: old_chat.mode.clone().filter(|_| connection.provider == old_chat.provider),
            provider: connection.provider,
            base_url: unchanged_address.or_else(|| text(&connection.base_url)).filter(|_| !is_program),
            api_key_env: text(&connection.api_key_env),
            api_key_file: old_chat.api_key_file.clone().filter(|_| keeps_key),
            models: filled(&connection.models),
            context_tokens: connection.context_tokens,
            ..old_chat.clone()
        };
        // Nor does it show `env`, which may hold one program's keys.
        if !is_same_program(&old_chat, &chat) {
            chat.env.clear();
        }
        chat
    });
    AgentConfig {
        display_name: text(&form.display_name),
        max_steps: form.max_steps.and_then(std::num::NonZeroU32::new),
        system_prompt: text(&form.system_prompt),
        working_dir: text(&form.working_dir),
        skills_roots: form.skills_roots.as_deref().map(filled),
        chat,
        ..old
    }
}

/// Other options leave it the same program.
fn is_same_program(old: &ChatConfig, new: &ChatConfig) -> bool {
    let [old_words, new_words] = [old, new].map(|chat| chat.command_words().unwrap_or_default());
    old.provider == new.provider && program_words(&old_words) == program_words(&new_words)
}

fn unstored(error: std::io::Error) -> ApiError {
    let code = if error.kind() == std::io::ErrorKind::FileTooLarge { ErrorCode::TooLarge } else { ErrorCode::Storage };
    ApiError::new(code, format!("The key cannot be stored: {error}."))
}
