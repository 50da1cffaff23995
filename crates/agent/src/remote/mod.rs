//! Models behind an HTTP API.

mod attempts;
mod catalog;
mod exchange;
mod fault;
mod features;
mod frames;
mod local_servers;
mod ollama;
mod preferences;
mod refusal;
mod service;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use skilldock_protocol::{Provider, Usage, Vendor};
use tokio::sync::mpsc;

use self::attempts::Attempts;
pub use self::catalog::list_models;
pub use self::ollama::is_ollama;
use self::service::Service;
use crate::formats::{self, Feature};
use crate::{Ending, Model, ModelEvent, ModelFacts, ModelFailure, ModelRequest};

/// How to reach a model's service. It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Connection {
    pub provider: Provider,
    /// Whose service it is, where that is known.
    pub vendor: Option<&'static Vendor>,
    /// None for the provider's usual address.
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    /// Names and values. The values are as secret as the key.
    pub headers: Vec<(String, String)>,
    /// How long the service may stay silent.
    pub stall_timeout: Duration,
    /// Those of the model that is asked. Its context is the most that Ollama is asked for.
    pub facts: ModelFacts,
    pub max_output_tokens: Option<u32>,
}

impl Connection {
    /// With no key, and nothing known of the model.
    pub fn new(provider: Provider, base_url: Option<String>, stall_timeout: Duration) -> Self {
        Self {
            provider,
            vendor: Vendor::behind(provider, base_url.as_deref()),
            base_url,
            api_key: None,
            headers: Vec::new(),
            stall_timeout,
            facts: ModelFacts::default(),
            max_output_tokens: None,
        }
    }

    /// Whether the service runs on this machine.
    pub fn is_local(&self) -> bool {
        service::api_root(self).is_ok_and(|(_, root)| skilldock_base::http::is_loopback(&root))
    }
}

/// A model for one turn. It does no I/O yet; a bad address or key shows when the model is asked.
pub fn connect(connection: Connection) -> Arc<dyn Model> {
    Arc::new(RemoteModel { connection, refused_in_turn: Mutex::default() })
}

struct RemoteModel {
    connection: Connection,
    /// What was refused for a reason that lies in this chat, and says nothing of the model.
    refused_in_turn: Mutex<Vec<Feature>>,
}

#[async_trait]
impl Model for RemoteModel {
    fn supports_tools(&self, model_name: &str) -> bool {
        !self.has_refused(Feature::Tools, model_name)
    }

    fn supports_images(&self, model_name: &str) -> bool {
        !self.has_refused(Feature::Images, model_name)
    }

    fn max_tools(&self) -> usize {
        formats::of(self.connection.provider).map_or(0, |format| format.dialect().max_tools)
    }

    fn cost(&self, usage: &Usage) -> Option<f64> {
        self.connection.facts.cost(usage)
    }

    async fn answer(&self, request: &ModelRequest, events: mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure> {
        let service = Service::new(&self.connection)?;
        let context_window = match self.connection.provider {
            Provider::Ollama => Some(ollama::context_window(&service, &self.connection, request, &events).await?),
            _ => None,
        };
        Attempts::new(self, &service, request, context_window).run(&events).await
    }
}

impl RemoteModel {
    fn has_refused(&self, feature: Feature, model_name: &str) -> bool {
        let refused = |service: Service| features::refused_by(&service.origin(model_name)).contains(&feature);
        Service::new(&self.connection).is_ok_and(refused)
    }
}
