//! The servers' prompts, which a message invokes as `/server:prompt arguments`.

use futures::future::join_all;
use rmcp::model::{JsonObject, Prompt, PromptArgument};
use skilldock_protocol::McpPrompt;

use super::tools::block_text;
use super::{Configs, McpServers, sentence};

impl McpServers {
    /// Those of the servers that are not `off`, which it starts.
    pub async fn prompts(&self, configs: &Configs, off: &[String], secret_variables: &[String]) -> Vec<McpPrompt> {
        let connections = self.connect(configs, &|name| !off.contains(name), secret_variables).await;
        let lists = connections.into_iter().filter_map(|(name, it)| Some((name, it.ok()?))).map(
            |(server, connection)| async move {
                connection.prompts().await.iter().map(|prompt| described(&server, prompt)).collect::<Vec<_>>()
            },
        );
        join_all(lists).await.concat()
    }

    /// The name and text of the prompt with which `message` starts, if it does.
    pub async fn prompt_in(
        &self,
        message: &str,
        configs: &Configs,
        off: &[String],
        secret_variables: &[String],
    ) -> Option<Result<(String, String), String>> {
        let rest = message.trim().strip_prefix('/')?;
        let (name, given) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let is_meant = |server: &String| !off.contains(server) && name.starts_with(&word(server, ""));
        let (server, connection) = self.connect(configs, &is_meant, secret_variables).await.pop()?;
        let connection = connection.ok()?;
        let prompt = connection.prompts().await.into_iter().find(|prompt| word(&server, &prompt.name) == name)?;
        let arguments = match arguments(prompt.arguments.as_deref().unwrap_or_default(), given) {
            Ok(arguments) => arguments,
            Err(missing) => return Some(Err(format!("/{name} needs its {missing}. Write it after the name."))),
        };
        Some(match connection.prompt(&prompt.name, arguments).await {
            Ok(result) => {
                let texts: Vec<String> =
                    result.messages.into_iter().map(|it| block_text(it.content, &mut Vec::new())).collect();
                Ok((name.to_owned(), texts.join("\n\n")))
            }
            Err(reason) => Err(format!("The MCP server `{server}` failed: {}", sentence(&reason))),
        })
    }
}

/// What follows the `/`.
fn word(server: &str, prompt: &str) -> String {
    format!("{server}:{prompt}").replace(|it: char| it.is_whitespace() || it == '/', "-")
}

fn described(server: &str, prompt: &Prompt) -> McpPrompt {
    let slot = |it: &PromptArgument| {
        if it.required == Some(true) { format!("<{}>", it.name) } else { format!("[{}]", it.name) }
    };
    let about: Vec<String> = prompt.arguments.iter().flatten().map(slot).chain(prompt.description.clone()).collect();
    McpPrompt { name: word(server, &prompt.name), about: about.join(" ") }
}

/// One word each, or several in quotes. The last takes all that is left. The error is the name of one that is missing.
fn arguments(wanted: &[PromptArgument], mut given: &str) -> Result<JsonObject, String> {
    let mut arguments = JsonObject::new();
    for (index, argument) in wanted.iter().enumerate() {
        let (text, is_last) = (given.trim(), index + 1 == wanted.len());
        let quoted = text
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'))
            .filter(|(_, rest)| !is_last || rest.is_empty());
        let (value, rest) = quoted.or(text.split_once(char::is_whitespace).filter(|_| !is_last)).unwrap_or((text, ""));
        match value {
            "" if argument.required == Some(true) => return Err(argument.name.clone()),
            "" => {}
            _ => _ = arguments.insert(argument.name.clone(), value.into()),
        }
        given = rest;
    }
    Ok(arguments)
}
