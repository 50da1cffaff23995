//! Drives the person's own `codex app-server`.

mod changes;
mod input;
mod items;
mod messages;
mod requests;
mod settings;
mod skills;
mod stream;
mod thread;

use std::collections::HashSet;
use std::path::Path;

use async_trait::async_trait;
use serde_json::{Value, json};
use skilldock_protocol::{ApiError, ErrorCode, TurnStatus};
use tokio_util::sync::CancellationToken;

use self::input::SentContext;
use self::stream::Stream;
use self::thread::OpenThread;
use crate::peer::{Dialect, Peer};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Driver, Launch, Result, words};

const SUBCOMMAND: &str = "app-server";

pub(crate) struct Codex {
    peer: Peer,
    version: Option<String>,
    thread: Option<OpenThread>,
    /// Codex repeats its warnings with every turn.
    warnings: HashSet<String>,
}

#[async_trait]
impl Driver for Codex {
    async fn start(launch: &Launch, working_dir: &Path) -> Result<Self> {
        let mut launch = launch.clone();
        if !launch.args.iter().any(|arg| arg == SUBCOMMAND) {
            launch.args.push(SUBCOMMAND.to_owned());
        }
        let mut peer = Peer::start(&launch, working_dir, Dialect::Bare)?;
        let client = json!({ "name": "skilldock", "title": "Skilldock", "version": env!("CARGO_PKG_VERSION") });
        // A client's own tools are in the experimental part of the protocol.
        let hello = json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } });
        let greeting = peer.call("initialize", hello).await?;
        peer.notify("initialized", Value::Null);
        let version = text(&greeting["userAgent"]).split(['/', ' ']).nth(1).map(str::to_owned);
        Ok(Self { peer, version, thread: None, warnings: HashSet::new() })
    }

    async fn run(
        &mut self,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
        cancel: &CancellationToken,
    ) -> Result<TurnStatus> {
        let wanted_id = turn.thread.as_ref().map(|thread| &thread.id);
        let mut thread = match self.thread.take() {
            Some(live) if Some(&live.id) == wanted_id => live,
            left => {
                if let Some(left) = left {
                    self.peer.send("thread/unsubscribe", json!({ "threadId": left.id }));
                }
                self.require_login().await?;
                OpenThread::open(&mut self.peer, turn, report).await?
            }
        };
        let native_skills = skills::offer(&mut self.peer, turn).await?;
        if cancel.is_cancelled() {
            return Ok(TurnStatus::Interrupted);
        }
        let recap = words::recap(turn, Some(&thread.id) == wanted_id);
        let (turn_id, given) =
            input::start_turn(&mut self.peer, &mut thread, turn, native_skills, recap, report).await?;
        report.thread(&thread.id).await;

        let mut stream = Stream::new(&mut self.peer, turn, report, &thread.id, turn_id, &mut self.warnings);
        let status = stream.follow(cancel).await?;
        thread.held = if stream.kept_input() { given } else { SentContext::default() };
        self.thread = Some(thread);
        Ok(status)
    }

    async fn check(&mut self) -> Result<String> {
        self.require_login().await?;
        Ok(self.version.as_ref().map_or("Codex is ready.".to_owned(), |found| format!("Codex {found} is ready.")))
    }

    fn peer(&mut self) -> &mut Peer {
        &mut self.peer
    }
}

impl Codex {
    async fn require_login(&mut self) -> Result<()> {
        match self.peer.request("account/read", json!({})).await? {
            Ok(found) if found["requiresOpenaiAuth"] == true && found["account"].is_null() => {
                Err(sign_in_error("Codex is not signed in."))
            }
            _ => Ok(()),
        }
    }
}

fn sign_in_error(cause: &str) -> ApiError {
    ApiError::new(ErrorCode::ModelAuth, format!("{cause} Run `codex login` in a terminal, then retry."))
}

/// Fields differ between versions of Codex, so a missing one is empty.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
