mod builtin;
mod manifests;
mod routing;
mod services;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use skilldock_panels::{Caller, Panels, Routed, Router};
use skilldock_protocol::{ApiError, IntentCall, IntentPermission, IntentResult};
use skilldock_store::Store;
use tempfile::TempDir;

struct Fixture {
    panels: Panels,
    store: Store,
    allowed_hosts: Arc<Mutex<Vec<String>>>,
    data: TempDir,
}

impl Fixture {
    async fn new() -> Self {
        Self::over(TempDir::new().unwrap()).await
    }

    async fn over(data: TempDir) -> Self {
        let store = Store::open(&data.path().join("test.db")).await.unwrap();
        let allowed_hosts = Arc::new(Mutex::new(Vec::new()));
        let hosts = allowed_hosts.clone();
        let read_hosts = Box::new(move || hosts.lock().unwrap().clone());
        let panels = Panels::open(store.clone(), data.path().join("panels"), read_hosts).await.unwrap();
        Self { panels, store, allowed_hosts, data }
    }

    async fn restart(self) -> Self {
        self.store.close().await;
        Self::over(self.data).await
    }

    /// Routes and runs, as a click does.
    async fn try_run(&self, panel: &str, intent: &str, params: Value) -> Result<IntentResult, ApiError> {
        let registry = self.panels.registry().await;
        let router = Router { registry: &registry, visible: &[], focused: None, limit: IntentPermission::Write };
        match router.route_call(call(panel, intent, params), Caller::Person) {
            Routed::Run { call, .. } => self.panels.run("session-1", &call).await,
            Routed::Answer(result) => Ok(result),
        }
    }

    async fn run(&self, panel: &str, intent: &str, params: Value) -> IntentResult {
        self.try_run(panel, intent, params).await.unwrap()
    }

    async fn say(&self, panel: &str, intent: &str, params: Value) -> String {
        self.run(panel, intent, params).await.message.unwrap()
    }
}

fn call(panel: &str, intent: &str, params: Value) -> IntentCall {
    IntentCall { panel_id: panel.into(), intent_name: intent.into(), params }
}

fn weather() -> Value {
    json!({
        "panelId": "weather", "panelType": "weather", "title": "Weather", "version": "1.0",
        "endpoint": "http://127.0.0.1:4100",
        "intents": [{
            "name": "forecast", "description": "Show the forecast", "examples": ["show the weather"],
            "paramsSchema": { "type": "object", "properties": { "city": { "type": "string" } } },
            "handler": "api:/api/panels/weather/forecast", "permission": "read",
        }],
    })
}

fn weather_with(pointer: &str, value: Value) -> Value {
    let mut manifest = weather();
    *manifest.pointer_mut(pointer).unwrap() = value;
    manifest
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
