use std::path::PathBuf;
use std::process::{Output, Stdio};

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use skilldock_test_support::ScriptedModel;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{Client, PATIENCE};

pub const TOKEN: &str = "test-token";

/// The binary in a scratch home, with one agent on a scripted model and two skills.
pub struct App {
    pub model: ScriptedModel,
    pub config: Value,
    pub env: Vec<(&'static str, String)>,
    pub link: String,
    pub port: u16,
    child: Option<Child>,
    http: reqwest::Client,
    folder: tempfile::TempDir,
}

impl App {
    pub async fn new() -> Self {
        Self::within(tempfile::tempdir().unwrap()).await
    }

    pub async fn within(folder: tempfile::TempDir) -> Self {
        #[allow(deprecated, reason = "the provider that the product uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let model = ScriptedModel::start().await;
        let app = Self {
            config: json!({"agents": [{
                "agentId": "coding",
                "skillsRoots": ["skills"],
                "chat": {"provider": "openai-compatible", "baseUrl": model.base_url(), "models": ["test-model"]},
            }]}),
            model,
            env: vec![("SKILLDOCK_TOKEN", TOKEN.into())],
            link: String::new(),
            port: 0,
            child: None,
            http: reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap(),
            folder,
        };
        app.write_skill("personal/lists", "Keeps lists.", "Number every item.");
        app.write_skill("notes", "Takes notes.", "Date every note.");
        app
    }

    pub async fn started() -> Self {
        let mut app = Self::new().await;
        app.start().await;
        app
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn write_skill(&self, folder: &str, description: &str, body: &str) {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("skills/{folder}/SKILL.md"),
            &format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"),
        );
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skilldock"));
        command.args(arguments).current_dir(self.path("")).kill_on_drop(true).stdin(Stdio::null());
        command.env_clear().env("HOME", self.path("home")).env("SKILLDOCK_PROBE_URLS", "");
        command.env("SKILLDOCK_AGENT_PATH", "").envs(self.env.clone());
        command
    }

    /// Runs a command that is expected to end by itself.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        tokio::time::timeout(PATIENCE, self.command(arguments).output()).await.unwrap().unwrap()
    }

    pub async fn start(&mut self) {
        self.write("config.json", &format!("{:#}", self.config));
        let log = std::fs::File::options().create(true).append(true).open(self.path("stderr.log")).unwrap();
        let mut command = self.command(&["--config", "config.json", "--data-dir", "data", "--port", "0", "--no-open"]);
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let line = tokio::time::timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap();
        let line = line.unwrap_or_else(|| panic!("the server did not start: {}", self.stderr()));
        self.link = line[line.find("http://").unwrap()..].to_owned();
        self.port = reqwest::Url::parse(&self.link).unwrap().port().unwrap();
        self.child = Some(child);
    }

    pub fn stderr(&self) -> String {
        std::fs::read_to_string(self.path("stderr.log")).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id().unwrap()
    }

    pub async fn kill(&mut self) {
        self.child.take().unwrap().kill().await.unwrap();
    }

    pub async fn terminate(&mut self) -> std::process::ExitStatus {
        let mut child = self.child.take().unwrap();
        Command::new("sh").args(["-c", &format!("kill {}", child.id().unwrap())]).status().await.unwrap();
        tokio::time::timeout(PATIENCE, child.wait()).await.unwrap().unwrap()
    }

    /// A request with no credentials.
    pub fn bare(&self, method: &str, route: &str) -> RequestBuilder {
        let method = Method::from_bytes(method.as_bytes()).unwrap();
        self.http.request(method, format!("http://127.0.0.1:{}{route}", self.port)).timeout(PATIENCE)
    }

    pub async fn call(&self, method: &str, route: &str, body: Value) -> (u16, Value) {
        let request = self.bare(method, route).bearer_auth(TOKEN);
        let response = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    pub async fn ok(&self, method: &str, route: &str, body: Value) -> Value {
        let (status, answer) = self.call(method, route, body).await;
        assert!((200..300).contains(&status), "{method} {route}: {status} {answer}");
        answer
    }

    pub async fn get(&self, route: &str) -> Value {
        self.ok("GET", route, Value::Null).await
    }

    pub async fn new_session(&self) -> String {
        self.ok("POST", "/api/sessions", json!({})).await["sessionId"].as_str().unwrap().to_owned()
    }

    pub async fn patch(&self, session: &str, patch: Value) -> Value {
        self.ok("PATCH", &format!("/api/sessions/{session}/attributes"), patch).await["attributes"].clone()
    }

    pub async fn events(&self, session: &str) -> Vec<Value> {
        self.get(&format!("/api/sessions/{session}/events")).await["events"].as_array().unwrap().clone()
    }

    /// A client in a new session.
    pub async fn chat(&self) -> Client {
        Client::join(self, &self.new_session().await, json!({})).await
    }
}
