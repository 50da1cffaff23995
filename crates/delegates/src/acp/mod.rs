//! Drives an agent through version 1 of the Agent Client Protocol.

mod call;
mod choices;
mod endpoint;
mod exchange;
mod messages;
mod permission;
mod prompt;
mod session;

use std::path::Path;

use async_trait::async_trait;
use serde_json::{Value, json};
use skilldock_agent::limits::MAX_STEPS;
use skilldock_agent::tagged_block;
use skilldock_protocol::{ApiError, ErrorCode, TurnStatus, Usage};
use tokio_util::sync::CancellationToken;

use self::endpoint::Endpoint;
use self::exchange::Exchange;
use self::messages::{PromptResponse, Tokens};
use self::session::Session;
use crate::peer::{Dialect, Peer, RpcError, list, program_error, read};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Driver, Launch, Result, words};

const PROTOCOL_VERSION: u64 = 1;
const AUTH_REQUIRED: i64 = -32000;
const MAX_DETAIL_BYTES: usize = 600;

pub(crate) struct Acp {
    peer: Peer,
    agent: Agent,
    /// The params with which a session is opened or resumed.
    opening: Value,
    /// None for an agent without MCP over HTTP, which writes its calls instead.
    endpoint: Option<Endpoint>,
    session: Option<Session>,
}

/// What the agent said of itself.
struct Agent {
    name: String,
    hello: Value,
}

impl Agent {
    /// `capability` is a path such as `promptCapabilities/image`. Some are flags, and others objects.
    fn can(&self, capability: &str) -> bool {
        self.hello["agentCapabilities"]
            .pointer(&format!("/{capability}"))
            .is_some_and(|it| it == true || it.is_object())
    }

    fn failure(&self, doing: &str, RpcError { code, message, data }: RpcError) -> ApiError {
        let name = &self.name;
        if code == AUTH_REQUIRED {
            let ways: Vec<_> = list(&self.hello["authMethods"]).iter().filter_map(|way| way["name"].as_str()).collect();
            let ways = if ways.is_empty() { String::new() } else { format!(" It offers: {}.", ways.join(", ")) };
            let advice = "Sign in with its own program in a terminal, or give it a key in the agent's chat.env";
            let message = format!("{name} is not signed in. {advice}, and retry.{ways} It said: {message}");
            return ApiError::new(ErrorCode::ModelAuth, message);
        }
        // The message is often no more than "Internal error".
        let detail = [&data["message"], &data["details"], &data].into_iter().find_map(Value::as_str);
        let detail = detail.filter(|detail| !message.contains(detail));
        let detail = detail.map(|it| format!(": {}", words::shortened(it, MAX_DETAIL_BYTES))).unwrap_or_default();
        program_error(format!("{name} could not {doing}. {message}{detail}"))
    }
}

#[async_trait]
impl Driver for Acp {
    async fn start(launch: &Launch, working_dir: &Path) -> Result<Self> {
        let mut peer = Peer::start(launch, working_dir, Dialect::Versioned)?;
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientInfo": { "name": "skilldock", "title": "Skilldock", "version": env!("CARGO_PKG_VERSION") },
            "clientCapabilities": { "fs": { "readTextFile": false, "writeTextFile": false }, "terminal": false },
        });
        let agent = Agent { name: launch.name.clone(), hello: peer.call("initialize", params).await? };
        let (name, version) = (&agent.name, &agent.hello["protocolVersion"]);
        if *version != PROTOCOL_VERSION {
            let message = format!("{name} speaks version {version} of ACP, and Skilldock version {PROTOCOL_VERSION}.");
            return Err(program_error(message));
        }
        let mut endpoint = None;
        if agent.can("mcpCapabilities/http") {
            let failed =
                |error| ApiError::new(ErrorCode::Internal, format!("No port is free for {name}'s tools: {error}."));
            endpoint = Some(Endpoint::start().await.map_err(failed)?);
        }
        let servers: Vec<Value> = endpoint.iter().map(Endpoint::entry).collect();
        let mut opening = json!({ "cwd": working_dir.to_string_lossy(), "mcpServers": servers });
        if !launch.trusted {
            // Claude Code's adapter would otherwise run the project's hooks and servers unasked.
            opening["_meta"] = json!({ "claudeCode": { "options": { "settingSources": ["user"] } } });
        }
        Ok(Self { peer, agent, opening, endpoint, session: None })
    }

    async fn run(
        &mut self,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
        cancel: &CancellationToken,
    ) -> Result<TurnStatus> {
        let specs = turn.toolbox.specs();
        // An agent lists the tools once.
        if self.session.is_some() && self.endpoint.as_ref().is_some_and(|endpoint| !endpoint.serves(&specs)) {
            self.peer.stop().await;
            *self = Self::start(&turn.launch, &turn.working_dir).await?;
        }
        let mut pending = self.endpoint.as_ref().map(|endpoint| endpoint.open(specs));
        let (mut session, resumed) = self.session_for(turn, report).await?;
        self.configure(&mut session, turn, report).await?;
        self.discard_backlog();
        if cancel.is_cancelled() {
            self.session = Some(session);
            return Ok(TurnStatus::Interrupted);
        }

        let mut blocks = session.sent.prompt(&self.agent, turn, resumed, report).await;
        report.thread(&session.id).await;
        let mut steps = 0;
        let status = loop {
            let exchange = Exchange::new(&mut self.peer, &mut session, pending.as_mut(), turn, report, cancel);
            let (answer, written) = exchange.run(blocks).await?;
            let answer = answer.map_err(|refusal| self.agent.failure("answer", refusal))?;
            let response: PromptResponse = read(&answer).unwrap_or_default();
            if let Some(tokens) = &response.usage {
                report.used(&usage(tokens));
            }
            let reason = response.stop_reason.as_str();
            // Such a prompt may be left out of the agent's conversation.
            if matches!(reason, "cancelled" | "refusal") {
                session.sent.forget();
            }
            if cancel.is_cancelled() {
                break TurnStatus::Interrupted;
            }
            if let Some(notice) = stop_notice(reason) {
                report.notice(notice).await;
            }
            let Some(call) = written else { break TurnStatus::Completed };
            steps += 1;
            if steps > MAX_STEPS {
                report.notice(format!("The turn was ended after {MAX_STEPS} intents. Send a message to go on.")).await;
                break TurnStatus::Completed;
            }
            let output = self.peer.while_alive(report.run_tool(exchange::OWN_CALL, &call.name, call.arguments)).await?;
            if cancel.is_cancelled() {
                break TurnStatus::Interrupted;
            }
            blocks = vec![words::text_item(&tagged_block("result", &call.name, &output.text))];
        };
        self.session = Some(session);
        Ok(status)
    }

    async fn check(&mut self) -> Result<String> {
        // Only opening a session tells whether it is signed in.
        self.new_session().await?;
        let about = &self.agent.hello["agentInfo"];
        let known: Vec<&str> = [&about["name"], &about["version"]].into_iter().filter_map(Value::as_str).collect();
        let program = if known.is_empty() { self.agent.name.clone() } else { known.join(" ") };
        Ok(format!("{program} speaks ACP and opens a session."))
    }

    fn peer(&mut self) -> &mut Peer {
        &mut self.peer
    }
}

fn usage(tokens: &Tokens) -> Usage {
    let (input, output, cached) = (tokens.input_tokens, tokens.output_tokens, tokens.cached_read_tokens.unwrap_or(0));
    // Some agents count cached tokens as input too, which their total gives away.
    let summed = input.saturating_add(cached).saturating_add(tokens.cached_write_tokens.unwrap_or(0));
    let read = if summed.saturating_add(output) > tokens.total_tokens { input } else { summed };
    Usage { input_tokens: read, output_tokens: output, cached_input_tokens: cached, ..Usage::default() }
}

fn stop_notice(reason: &str) -> Option<&'static str> {
    Some(match reason {
        "max_tokens" => "The answer was cut short at the model's limit. Send a message to go on.",
        "max_turn_requests" => "The agent reached its limit of steps for one turn. Send a message to go on.",
        "refusal" => "The agent refused to go on with this message.",
        "cancelled" => "The agent ended its turn early. Tell it what to do next.",
        _ => return None,
    })
}
