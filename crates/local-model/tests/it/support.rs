use std::path::Path;
use std::time::Duration;

use skilldock_agent::{Message, ModelRequest};
use skilldock_local_model::{BuiltinModels, HubSettings};
use skilldock_protocol::{BuiltinAction, BuiltinModel, BuiltinState, ThinkingLevel};
use tokio::sync::mpsc;

pub const SMALLEST: &str = "SmolLM2-135M-Instruct";
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const TIMEOUT: Duration = Duration::from_secs(900);

/// The models of one server, with the changes that it announces.
pub struct Server {
    pub models: BuiltinModels,
    changes: mpsc::UnboundedReceiver<Vec<BuiltinModel>>,
}

impl Server {
    pub fn new(folder: &Path, variables: &[(&str, &str)]) -> Self {
        let lookup = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Self::with_hub(folder, HubSettings::from_variables(lookup))
    }

    pub fn with_hub(folder: &Path, hub: HubSettings) -> Self {
        let (sender, changes) = mpsc::unbounded_channel();
        Self { models: BuiltinModels::with_hub(folder.into(), hub, move |list| drop(sender.send(list))), changes }
    }

    pub fn state(&self) -> BuiltinState {
        self.models.list().remove(0).state
    }

    pub async fn start_download(&mut self) {
        while self.changes.try_recv().is_ok() {}
        self.models.act(BuiltinAction::Download { id: SMALLEST.into() }).await.unwrap();
    }

    /// Gives the state that is announced at the end.
    pub async fn download(&mut self) -> BuiltinState {
        self.start_download().await;
        loop {
            let mut list = tokio::time::timeout(TIMEOUT, self.changes.recv()).await.unwrap().unwrap();
            match list.remove(0).state {
                BuiltinState::Downloading { done_bytes, total_bytes } => assert!(done_bytes <= total_bytes),
                state => return state,
            }
        }
    }

    pub async fn remove(&self) {
        self.models.act(BuiltinAction::Remove { id: SMALLEST.into() }).await.unwrap();
    }
}

pub fn ready(folder: &Path, downloaded: bool) -> BuiltinState {
    BuiltinState::Ready { folder: folder.display().to_string(), downloaded }
}

pub fn question(text: &str) -> ModelRequest {
    ModelRequest {
        model_name: SMALLEST.into(),
        system: String::new(),
        messages: vec![Message::User(text.into())],
        tools: Vec::new(),
        thinking: ThinkingLevel::Auto,
    }
}
