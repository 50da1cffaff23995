//! A child that is spoken to by JSON-RPC, a message a line.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skilldock_base::process::{Process, Program};
use skilldock_protocol::limits::{MAX_JSON_DEPTH, nests_too_deep};
use skilldock_protocol::{ApiError, ErrorCode};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};

use crate::{Launch, Result};

/// A resumed thread may come in one line, with its images.
const MAX_LINE_MIB: u64 = 64;
/// These take packages and settings from the folder that they start in, so they never start in an untrusted one.
const RUNNERS: [&str; 11] = ["bun", "bunx", "deno", "npm", "npx", "pnpm", "python", "python3", "uv", "uvx", "yarn"];
const UNREAD_MESSAGES: usize = 256;
/// For how many stall timeouts a program may be silent while a command of its own runs.
const BUSY_STALLS: u32 = 20;
/// How long its last words may take to arrive once it has ended.
const LAST_WORDS: Duration = Duration::from_millis(200);
const QUOTED_BYTES: usize = 600;
const METHOD_NOT_FOUND: i64 = -32601;

/// Whether messages carry `"jsonrpc": "2.0"`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Versioned,
    Bare,
}

pub(crate) enum Incoming {
    Request { id: Value, method: String, params: Value },
    Notification { method: String, params: Value },
    Response { id: u64, answer: RpcResult },
}

pub(crate) type RpcResult = std::result::Result<Value, RpcError>;

/// The error with which the program answered a request.
pub(crate) struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Value,
}

enum Line {
    Message(Incoming),
    /// Such as a launcher's banner.
    Stray(String),
    /// Says what the program sent that is over a limit.
    Excessive(String),
}

/// A running program. Dropping it ends the program and its process group.
pub(crate) struct Peer {
    name: String,
    dialect: Dialect,
    stall_timeout: Duration,
    busy: bool,
    process: Process,
    outgoing: Option<mpsc::UnboundedSender<String>>,
    lines: mpsc::Receiver<Line>,
    /// What came while `request` waited.
    backlog: VecDeque<Incoming>,
    last_stray: Option<String>,
    last_id: u64,
}

impl Peer {
    /// Runs `launch.command` with `launch.args`.
    pub fn start(launch: &Launch, working_dir: &Path, dialect: Dialect) -> Result<Self> {
        let name = launch.name.clone();
        let unreachable =
            |why: String| ApiError::new(ErrorCode::ModelUnreachable, format!("{name} cannot start: {why}."));
        if !working_dir.is_dir() {
            return Err(unreachable(format!("the project folder, {}, is gone", working_dir.display())));
        }
        let is_runner = Path::new(&launch.command).file_stem().is_some_and(|it| RUNNERS.iter().any(|name| it == *name));
        let program = Program {
            command: launch.command.clone().into(),
            written_command: launch.command.clone(),
            args: launch.args.clone(),
            env: launch.env.clone().into_iter().collect(),
            inherited: launch.inherited.clone(),
            cwd: Some(if !launch.trusted && is_runner { PathBuf::from("/") } else { working_dir.to_path_buf() }),
        };
        let (process, (output, input)) = Process::start(&program)
            .map_err(|why| unreachable(format!("{why}. Install it, or correct the agent's command in Settings")))?;
        let (outgoing, unwritten) = mpsc::unbounded_channel();
        let (reader, lines) = mpsc::channel(UNREAD_MESSAGES);
        tokio::spawn(write_lines(input, unwritten));
        tokio::spawn(read_lines(output, reader));
        Ok(Self {
            name,
            dialect,
            stall_timeout: launch.stall_timeout,
            busy: false,
            process,
            outgoing: Some(outgoing),
            lines,
            backlog: VecDeque::new(),
            last_stray: None,
            last_id: 0,
        })
    }

    /// Sends a request whose `Response` comes through `next`, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Sends a request and waits for its answer. What comes meanwhile is kept for `next`.
    pub async fn request(&mut self, method: &str, params: Value) -> Result<RpcResult> {
        let asked = self.send(method, params);
        loop {
            match self.receive().await? {
                Incoming::Response { id, answer } if id == asked => return Ok(answer),
                other => self.backlog.push_back(other),
            }
        }
    }

    /// Like `request`, where a refusal is an error.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let answer = self.request(method, params).await?;
        answer.map_err(|refusal| program_error(format!("{} refused {method}: {}", self.name, refusal.message)))
    }

    /// Null `params` are left out.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(if params.is_null() {
            json!({ "method": method })
        } else {
            json!({ "method": method, "params": params })
        });
    }

    pub fn respond(&mut self, id: Value, result: Value) {
        self.write(json!({ "id": id, "result": result }));
    }

    /// Answers a request that we do not know.
    pub fn refuse(&mut self, id: Value, method: &str) {
        let message = format!("Skilldock does not support {method}.");
        self.write(json!({ "id": id, "error": { "code": METHOD_NOT_FOUND, "message": message } }));
    }

    /// The stall clock runs only in here and in `request`. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Incoming> {
        match self.backlog.pop_front() {
            Some(message) => Ok(message),
            None => self.receive().await,
        }
    }

    /// Takes what came while `request` waited, such as a replayed history.
    pub fn take_backlog(&mut self) -> VecDeque<Incoming> {
        std::mem::take(&mut self.backlog)
    }

    /// While a command of its own runs, a program may be silent for much longer.
    pub fn set_busy(&mut self, busy: bool) {
        self.busy = busy;
    }

    /// Waits for `work`, such as an approval, with no stall clock. It fails if the program ends first.
    pub async fn while_alive<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            done = work => Ok(done),
            _ = self.process.ended() => Err(self.death().await),
        }
    }

    pub fn is_alive(&mut self) -> bool {
        !self.lines.is_closed() && self.process.is_running()
    }

    /// Closes its input, which asks it to end, and then sees to it.
    pub async fn stop(&mut self) {
        self.outgoing = None;
        self.process.end().await;
    }

    /// A program that is gone is noticed in reading.
    fn write(&mut self, mut message: Value) {
        if self.dialect == Dialect::Versioned {
            message["jsonrpc"] = "2.0".into();
        }
        if let Some(outgoing) = &self.outgoing {
            let _ = outgoing.send(format!("{message}\n"));
        }
    }

    async fn receive(&mut self) -> Result<Incoming> {
        let limit = if self.busy { self.stall_timeout * BUSY_STALLS } else { self.stall_timeout };
        let deadline = Instant::now() + limit;
        while Instant::now() < deadline {
            let line = tokio::select! {
                biased;
                line = timeout_at(deadline, self.lines.recv()) => line,
                // A grandchild may still hold the pipe open.
                _ = self.process.ended() => Ok(timeout(LAST_WORDS, self.lines.recv()).await.ok().flatten()),
            };
            match line {
                Ok(Some(Line::Message(message))) => return Ok(message),
                Ok(Some(Line::Stray(text))) => self.last_stray = Some(text),
                Ok(Some(Line::Excessive(what))) => {
                    return Err(program_error(format!("{} sent {what}, and was stopped.", self.name)));
                }
                Ok(None) => return Err(self.death().await),
                Err(_) => break,
            }
        }
        let message = format!(
            "{} gave no answer for {} s, and was stopped. The next turn starts it again.{}",
            self.name,
            limit.as_secs(),
            self.stray_note()
        );
        Err(ApiError::new(ErrorCode::ModelTimeout, message))
    }

    async fn death(&mut self) -> ApiError {
        self.outgoing = None;
        let (status, errors) = self.process.end().await;
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let said = Some(quoted(&errors)).filter(|said| !said.is_empty()).map(|said| format!(" It last said: {said}"));
        let said = said.unwrap_or_else(|| self.stray_note());
        let message = format!("{} ended unexpectedly{status}. The next turn starts it again.{said}", self.name);
        ApiError::new(ErrorCode::ModelUnreachable, message)
    }

    fn stray_note(&self) -> String {
        let note = |text| format!(" Check its command, as it printed something other than its protocol: {text}");
        self.last_stray.as_ref().map(note).unwrap_or_default()
    }
}

/// Reads a message as `T`. Programs send kinds that we do not know, so a mismatch is only logged.
pub(crate) fn read<T: DeserializeOwned>(message: &Value) -> Option<T> {
    let unread = |error: &serde_json::Error| tracing::debug!("a program's message was passed over: {error}");
    T::deserialize(message).inspect_err(unread).ok()
}

/// The items of a list. A missing one has none.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn program_error(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::ModelError, message)
}

/// The end of what a program printed, without its colours.
fn quoted(text: &str) -> String {
    let text = console::strip_ansi_codes(text.trim());
    text[text.ceil_char_boundary(text.len().saturating_sub(QUOTED_BYTES))..].to_owned()
}

async fn write_lines(mut input: ChildStdin, mut unwritten: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = unwritten.recv().await
        && input.write_all(line.as_bytes()).await.is_ok()
    {}
}

async fn read_lines(output: ChildStdout, lines: mpsc::Sender<Line>) {
    let (mut output, limit) = (BufReader::new(output), MAX_LINE_MIB << 20);
    loop {
        let mut bytes = Vec::new();
        let line = match (&mut output).take(limit).read_until(b'\n', &mut bytes).await {
            Ok(0) | Err(_) => return,
            Ok(count) if count as u64 == limit => Line::Excessive(format!("a message of over {MAX_LINE_MIB} MB")),
            Ok(_) if bytes.trim_ascii().is_empty() => continue,
            Ok(_) => read_line(&bytes),
        };
        if lines.send(line).await.is_err() {
            return;
        }
    }
}

fn read_line(bytes: &[u8]) -> Line {
    let stray = || Line::Stray(quoted(&String::from_utf8_lossy(bytes)));
    match serde_json::from_slice(bytes) {
        Ok(value) if nests_too_deep(&value) => {
            Line::Excessive(format!("JSON nested over {MAX_JSON_DEPTH} levels deep"))
        }
        Ok(Value::Object(fields)) => parse(fields).map_or_else(stray, Line::Message),
        _ => stray(),
    }
}

/// The program's request ids can equal ours, so `method` decides first.
fn parse(mut fields: serde_json::Map<String, Value>) -> Option<Incoming> {
    let mut take = |name: &str| fields.remove(name).unwrap_or_default();
    Some(match (take("method"), take("id")) {
        (Value::String(method), Value::Null) => Incoming::Notification { method, params: take("params") },
        (Value::String(method), id) => Incoming::Request { id, method, params: take("params") },
        (_, id) => {
            let answer = match take("error") {
                Value::Null => Ok(take("result")),
                error => Err(RpcError {
                    code: error["code"].as_i64().unwrap_or_default(),
                    message: error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned),
                    data: error["data"].clone(),
                }),
            };
            Incoming::Response { id: id.as_u64()?, answer }
        }
    })
}
