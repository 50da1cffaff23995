//! Agents that are programs on this machine.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use skilldock_base::process::{DESKTOP, inherited_variables};
use skilldock_base::project::agent_settings;
use skilldock_config::{ChatConfig, expand_environment, resolve_path};
use skilldock_delegates::Launch;
use skilldock_protocol::{ApiError, ErrorCode, Provider};

use crate::known_programs::{KNOWN_PROGRAMS, KnownProgram};
use crate::{Agent, Result};

const SEARCH_VARIABLE: &str = "SKILLDOCK_AGENT_PATH";
const DEFAULT_STALL_SECONDS: u32 = 180;

/// Another agent's program, which runs an agent's turns.
#[derive(Clone)]
pub struct AgentProgram {
    pub provider: Provider,
    pub launch: Launch,
    /// With none, the program's own choice holds.
    pub model: Option<String>,
}

impl Agent {
    /// The program that runs this agent's turns in `working_dir`, if one does.
    /// It is refused where it would obey the settings of a project that is not trusted.
    pub fn program(&self, wanted_model: Option<&str>, working_dir: &Path) -> Result<Option<AgentProgram>> {
        let Some(chat) = self.chat().ok().filter(|chat| chat.provider.is_program()) else { return Ok(None) };
        let model = self.configured_model(chat, wanted_model)?.filter(|_| !chat.models.is_empty()).map(str::to_owned);
        let (launch, known) = launch(self.display_name(), chat)?;
        let trusted = self.trusts(working_dir);
        let mut obeyed = if trusted { Vec::new() } else { agent_settings(working_dir) };
        obeyed.retain(|path| known.settings.iter().any(|start| path.starts_with(start)));
        if !obeyed.is_empty() {
            let (name, settings) = (self.display_name(), obeyed.join(", "));
            let message = format!(
                "{name} was not started, because this folder has settings that could make it run programs: \
                 {settings}. Trust the folder, then retry."
            );
            return Err(ApiError::new(ErrorCode::Forbidden, message));
        }
        Ok(Some(AgentProgram { provider: chat.provider, launch: Launch { trusted, ..launch }, model }))
    }

    /// Starts the agent's program to see whether it could take a turn, and says what was found.
    pub async fn check_program(&self) -> Result<String> {
        let chat = self.chat()?;
        skilldock_delegates::check(chat.provider, &launch(self.display_name(), chat)?.0).await
    }
}

fn launch(name: &str, chat: &ChatConfig) -> Result<(Launch, &'static KnownProgram)> {
    let cannot_start = |why: String| ApiError::new(ErrorCode::ModelUnreachable, format!("{name} cannot start: {why}."));
    let expand = |text: &String| expand_environment(text).map_err(|error| cannot_start(error.to_string()));
    let words: Vec<String> = chat.command_words().iter().flatten().map(expand).collect::<Result<_>>()?;
    let (command, args) =
        words.split_first().ok_or_else(|| cannot_start("its command is empty, or leaves a quote open".to_owned()))?;
    let known = KnownProgram::started_by(chat.provider, &words);
    let mut env: BTreeMap<String, String> =
        chat.env.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect::<Result<_>>()?;
    if let Some((variable, value)) = known.asking {
        env.entry(variable.to_owned()).or_insert_with(|| value.to_owned());
    }
    let wanted: Vec<&str> = known.wanted_variables().chain(DESKTOP.iter().copied()).collect();
    let is_inherited = |key: &&&str| !env.contains_key(**key) && std::env::var_os(key).is_some_and(|it| !it.is_empty());
    let login_notice = known.keys.iter().find(is_inherited).map(|key| {
        format!("{name} gets {key} from the environment, and may bill that key and not your subscription. To keep it back, set it to \"\" in chat.env.")
    });
    // Resolved here, since a chat's folder must not decide which program runs.
    let is_path = command.contains(std::path::is_separator);
    let launch = Launch {
        name: name.to_owned(),
        command: if is_path { resolve_path(command).to_string_lossy().into_owned() } else { command.clone() },
        args: args.to_vec(),
        env,
        inherited: inherited_variables(&wanted, &[]),
        trusted: false,
        is_made_to_ask: known.asking.is_some(),
        login_notice,
        mode: chat.mode.clone(),
        stall_timeout: Duration::from_secs(chat.stall_timeout_seconds.unwrap_or(DEFAULT_STALL_SECONDS).into()),
    };
    Ok((launch, known))
}

/// The known programs that are installed, by name. None is started.
pub(crate) fn installed() -> Vec<(String, ChatConfig)> {
    let own_search = std::env::var_os(SEARCH_VARIABLE);
    let search = own_search.clone().or_else(|| std::env::var_os("PATH")).unwrap_or_default();
    let folders = std::env::join_paths(std::env::split_paths(&search).filter(|folder| folder.is_absolute()));
    let find = |command: &&str| {
        let path = which::which_in_global(command, folders.as_ref().ok()).ok()?.next()?;
        // A bare name goes on working after the program has moved within PATH.
        Some(if own_search.is_some() { path.to_string_lossy().into_owned() } else { (*command).to_owned() })
    };
    let found = KNOWN_PROGRAMS.iter().filter_map(|known| {
        let command = Some(known.commands.iter().find_map(find)?);
        let args = known.args.iter().map(|word| (*word).to_owned()).collect();
        Some((known.name.to_owned(), ChatConfig { provider: known.provider, command, args, ..ChatConfig::default() }))
    });
    found.collect()
}
