//! The rules that types alone do not express.

use std::collections::HashSet;

use skilldock_protocol::Provider;
use skilldock_skills::{Filter, State};
use url::Url;

use crate::document::Finding;
use crate::{AgentConfig, ChatConfig, Config, McpServerConfig, McpTransport, Rule};

const EXPECTED_ENV: &str = r#"expected names with their values, such as {"API_KEY": "${MY_KEY}"}"#;
const EXPECTED_HEADERS: &str = r#"expected names with their values, such as {"Authorization": "Bearer ${MY_KEY}"}"#;
/// Far above any real price, and low enough that no sum overflows.
const MAX_PRICE: f64 = 1e6;

pub(crate) fn check(config: &Config) -> Result<(), Finding> {
    if let Some(address) = &config.public_url {
        check_address("publicUrl", address)?;
    }
    if let Some(index) = config.panel_hosts.iter().position(|host| host.trim().is_empty() || host.contains(['/', '*']))
    {
        let message = "expected a host with no scheme, path or wildcard, such as panels.example.com";
        return Err(Finding::new(format!("panelHosts[{index}]"), message));
    }
    let mut ids = HashSet::new();
    for (index, agent) in config.agents.iter().enumerate() {
        let key = format!("agents[{index}]");
        check_agent(&key, agent)?;
        if !ids.insert(&agent.agent_id) {
            let message = format!("an earlier agent is also called `{}`", agent.agent_id);
            return Err(Finding::new(format!("{key}.agentId"), message));
        }
    }
    if let Some((ruling, rule)) = config.permissions.all().find(|(_, rule)| Rule::parse(rule).is_none()) {
        let message =
            format!("`{rule:.40}` is no rule; write shell(git status *), web_fetch(example.com) or mcp__SERVER__TOOL");
        return Err(Finding::new(format!("permissions.{}", ruling.key()), message));
    }
    Ok(())
}

fn check_agent(key: &str, agent: &AgentConfig) -> Result<(), Finding> {
    if agent.agent_id.trim().is_empty() {
        return Err(Finding::new(format!("{key}.agentId"), "every agent needs an `agentId`"));
    }
    if let Some(index) = agent.skills_roots.iter().flatten().position(|root| root.trim().is_empty()) {
        return Err(Finding::new(format!("{key}.skillsRoots[{index}]"), "a folder's path cannot be empty"));
    }
    for (name, values) in [("skillsInclude", &agent.skills_include), ("skillsExclude", &agent.skills_exclude)] {
        for (index, value) in values.iter().enumerate() {
            Filter::parse(std::slice::from_ref(value), &[], State::Enabled)
                .map_err(|error| Finding::new(format!("{key}.{name}[{index}]"), error.to_string()))?;
        }
    }
    agent.chat.as_ref().map_or(Ok(()), |chat| check_chat(&format!("{key}.chat"), chat))
}

fn check_chat(key: &str, chat: &ChatConfig) -> Result<(), Finding> {
    check_program(key, chat)?;
    let address_key = format!("{key}.baseUrl");
    match &chat.base_url {
        Some(address) => check_address(&address_key, address)?,
        None if chat.provider == Provider::OpenaiCompatible => {
            let message = "an `openai-compatible` server needs an address, such as http://127.0.0.1:8080/v1";
            return Err(Finding::new(address_key, message));
        }
        None => {}
    }
    // The value is not repeated in the message, as it may well be the key itself.
    if chat.api_key_env.as_deref().is_some_and(|name| !is_variable_name(name)) {
        let message = "expected the name of an environment variable, such as OPENAI_API_KEY, and not the key itself";
        return Err(Finding::new(format!("{key}.apiKeyEnv"), message));
    }
    if !chat.headers.keys().all(|name| is_header_name(name)) {
        return Err(Finding::new(format!("{key}.headers"), EXPECTED_HEADERS));
    }
    let mut prices =
        chat.prices.iter().flat_map(|it| [Some(it.input), Some(it.output), it.cached_input, it.cache_write]);
    if prices.any(|price| price.is_some_and(|price| !(0.0..=MAX_PRICE).contains(&price))) {
        let message = format!("expected US dollars a million tokens, from 0 to {MAX_PRICE}");
        return Err(Finding::new(format!("{key}.prices"), message));
    }
    let amounts = [
        ("contextTokens", chat.context_tokens),
        ("maxOutputTokens", chat.max_output_tokens),
        ("stallTimeoutSeconds", chat.stall_timeout_seconds),
    ];
    match amounts.into_iter().find(|(_, amount)| *amount == Some(0)) {
        Some((name, _)) => Err(Finding::new(format!("{key}.{name}"), "must be 1 or more")),
        None => Ok(()),
    }
}

fn check_program(key: &str, chat: &ChatConfig) -> Result<(), Finding> {
    const SANDBOXES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];
    let refuse = |field: &str, message: &str| Err(Finding::new(format!("{key}.{field}"), message));
    let is_blank = chat.command.as_deref().is_none_or(|command| command.trim().is_empty());
    match chat.provider {
        Provider::OpenaiCompatible if chat.command.is_some() && chat.base_url.is_none() => {
            refuse("provider", "an agent with a `command` needs the provider `codex` or `acp`")
        }
        provider if !provider.is_program() => Ok(()),
        _ if chat.command_words().is_none() && is_blank => {
            refuse("command", "expected the program to run, such as `codex`, `claude-agent-acp` or `gemini --acp`")
        }
        _ if chat.command_words().is_none() => {
            refuse("command", "a quote is left open, or the program's name is empty")
        }
        _ if !chat.env.keys().all(|name| is_env_name(name)) => refuse("env", EXPECTED_ENV),
        _ if chat.base_url.is_some() => {
            refuse("baseUrl", "this program chooses its own service; set the address in its config, or in `env`")
        }
        Provider::Codex if chat.mode.as_deref().is_some_and(|mode| !SANDBOXES.contains(&mode)) => {
            refuse("mode", &format!("expected one of Codex's sandboxes: {}", SANDBOXES.join(", ")))
        }
        _ => Ok(()),
    }
}

/// No message repeats a value or a malformed name, as either may hold a secret.
pub(crate) fn check_mcp_server(key: &str, server: &McpServerConfig) -> Result<(), Finding> {
    let refuse = |field: &str, message: &str| Err(Finding::new(format!("{key}{field}"), message));
    match (&server.command, &server.url, server.transport) {
        (_, _, Some(McpTransport::Sse)) => {
            refuse(".type", "the older `sse` transport is not supported; use `http`, whose address often ends in /mcp")
        }
        (None, None, _) => refuse("", "every server needs a `command` or a `url`"),
        (Some(_), Some(_), _) => refuse("", "give a `command` or a `url`, not both"),
        (Some(_), _, Some(McpTransport::Http)) => refuse(".type", "a server with a `command` is of type `stdio`"),
        (_, Some(_), Some(McpTransport::Stdio)) => refuse(".type", "a server with a `url` is of type `http`"),
        (Some(command), ..) if command.trim().is_empty() => refuse(".command", "a command cannot be empty"),
        (Some(_), ..) if !server.headers.is_empty() => refuse(".headers", "a server with a `command` takes `env`"),
        _ if !server.env.keys().all(|name| is_env_name(name)) => refuse(".env", EXPECTED_ENV),
        _ if !server.headers.keys().all(|name| is_header_name(name)) => refuse(".headers", EXPECTED_HEADERS),
        (_, Some(url), _) if !url.contains("${") => check_address(&format!("{key}.url"), url),
        _ => Ok(()),
    }
}

fn is_env_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn is_header_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(letter))
}

fn check_address(key: &str, address: &str) -> Result<(), Finding> {
    match Url::parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(()),
        _ => Err(Finding::new(key, "expected an address that starts with http:// or https://")),
    }
}

fn is_variable_name(name: &str) -> bool {
    let has = |test: fn(&char) -> bool| name.chars().any(|letter| test(&letter));
    let looks_like_a_key = name.len() >= 30 && has(char::is_ascii_lowercase) && has(char::is_ascii_digit);
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') && !looks_like_a_key
}
