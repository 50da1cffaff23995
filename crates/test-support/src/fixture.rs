//! A scratch folder with a config, and an HTTP client for the server that a test starts in it.

use std::path::PathBuf;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::{Client, PATIENCE, ScriptedModel};

/// The access token of every server that a test starts.
pub const TOKEN: &str = "test-token";

/// A folder with two skills, and a config with one agent on a scripted model.
pub struct Fixture {
    pub model: ScriptedModel,
    pub config: Value,
    /// Where the server listens, once it has started.
    pub port: u16,
    http: reqwest::Client,
    folder: tempfile::TempDir,
}

impl Fixture {
    pub async fn within(folder: tempfile::TempDir) -> Self {
        let model = ScriptedModel::start().await;
        let fixture = Self {
            config: json!({"agents": [{
                "agentId": "coding",
                "skillsRoots": ["skills"],
                // So that each test says which skills its chat has.
                "autoSkills": false,
                "chat": {"provider": "openai-compatible", "baseUrl": model.base_url(), "models": ["test-model"]},
            }]}),
            model,
            port: 0,
            http: skilldock_base::http::client(|builder| builder.no_proxy().tls_certs_only([])).unwrap(),
            folder,
        };
        fixture.write_skill("personal/lists", "Keeps lists.", "Number every item.");
        fixture.write_skill("notes", "Takes notes.", "Date every note.");
        fixture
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
