//! Agents that are programs on this machine.

use std::time::Duration;

use skilldock_config::{ChatConfig, expand_variables, resolve_path};
use skilldock_delegates::Launch;
use skilldock_protocol::{ApiError, ErrorCode, Provider};

use crate::{Agent, Result};

const SEARCH_VARIABLE: &str = "SKILLDOCK_AGENT_PATH";
const DEFAULT_STALL_SECONDS: u32 = 180;

struct KnownProgram {
    name: &'static str,
    provider: Provider,
    /// The first that is found counts.
    commands: &'static [&'static str],
    args: &'static [&'static str],
}

const KNOWN_PROGRAMS: [KnownProgram; 4] = [
    KnownProgram { name: "Codex", provider: Provider::Codex, commands: &["codex"], args: &[] },
    KnownProgram {
        name: "Claude Code",
        provider: Provider::Acp,
        commands: &["claude-agent-acp", "claude-code-acp"],
        args: &[],
    },
    KnownProgram { name: "Gemini CLI", provider: Provider::Acp, commands: &["gemini"], args: &["--acp"] },
    KnownProgram { name: "opencode", provider: Provider::Acp, commands: &["opencode"], args: &["acp"] },
];

/// Another agent's program, which runs an agent's turns.
#[derive(Clone)]
pub struct AgentProgram {
    pub provider: Provider,
    pub launch: Launch,
    /// With none, the program's own choice holds.
    pub model: Option<String>,
}

impl Agent {
    /// The program that runs this agent's turns, if one does.
    pub fn program(&self, wanted_model: Option<&str>) -> Result<Option<AgentProgram>> {
        let Some(chat) = self.chat().ok().filter(|chat| chat.provider.is_program()) else { return Ok(None) };
        let model = self.configured_model(chat, wanted_model)?.filter(|_| !chat.models.is_empty()).map(str::to_owned);
        Ok(Some(AgentProgram { provider: chat.provider, launch: launch(self.display_name(), chat)?, model }))
    }

    /// Starts the agent's program to see whether it could take a turn, and says what was found.
    pub async fn check_program(&self) -> Result<String> {
        let chat = self.chat()?;
        skilldock_delegates::check(chat.provider, &launch(self.display_name(), chat)?, &self.working_dir()).await
    }
}

fn launch(name: &str, chat: &ChatConfig) -> Result<Launch> {
    let cannot_start = |why: String| ApiError::new(ErrorCode::ModelUnreachable, format!("{name} cannot start: {why}."));
    let expand = |text: &String| {
        expand_variables(text, |name| std::env::var(name).ok()).map_err(|error| cannot_start(error.to_string()))
    };
    let words: Vec<String> = chat.command_words().iter().flatten().map(expand).collect::<Result<_>>()?;
    let (command, args) =
        words.split_first().ok_or_else(|| cannot_start("its command is empty, or leaves a quote open".to_owned()))?;
    // Resolved here, since a chat's folder must not decide which program runs.
    let is_path = command.contains(std::path::is_separator);
    Ok(Launch {
        name: name.to_owned(),
        command: if is_path { resolve_path(command).to_string_lossy().into_owned() } else { command.clone() },
        args: args.to_vec(),
        env: chat.env.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect::<Result<_>>()?,
        mode: chat.mode.clone(),
        stall_timeout: Duration::from_secs(chat.stall_timeout_seconds.unwrap_or(DEFAULT_STALL_SECONDS).into()),
    })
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
