//! Models behind an HTTP API.

mod catalog;
mod exchange;
mod fault;
mod features;
mod frames;
mod service;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use skilldock_protocol::{ApiError, ErrorCode, ThinkingLevel};
use tokio::sync::mpsc;

pub use self::catalog::{is_ollama, list_models};
use self::exchange::Exchange;
use self::fault::{Fault, SHORTEN};
use self::features::{Feature, blames_images};
use self::service::Service;
use crate::formats::{self, BodyOptions, ollama};
use crate::limits::BACK_OFF;
use crate::{Api, Ending, Model, ModelEvent, ModelFailure, ModelRequest};

#[derive(Clone)]
pub struct Connection {
    pub provider: Api,
    /// None for the provider's usual address.
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    /// How long the service may stay silent.
    pub stall_timeout: Duration,
    /// The most context to ask Ollama for. Other services fix the size themselves.
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
}

impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Connection")
            .field("provider", &self.provider)
            .field("address", &service::shown_address(self))
            .field("has_key", &self.api_key.is_some())
            .finish_non_exhaustive()
    }
}

/// Does no I/O; a bad address or key shows when the model is asked.
pub fn connect(connection: Connection) -> Arc<dyn Model> {
    Arc::new(RemoteModel { connection })
}

struct RemoteModel {
    connection: Connection,
}

#[async_trait]
impl Model for RemoteModel {
    fn supports_tools(&self, model_name: &str) -> bool {
        !self.has_refused(Feature::Tools, model_name)
    }

    fn supports_images(&self, model_name: &str) -> bool {
        !self.has_refused(Feature::Images, model_name)
    }

    async fn answer(&self, request: &ModelRequest, events: mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure> {
        let service = &Service::new(&self.connection)?;
        let origin = &service.origin(&request.model_name);
        let context_window = self.context_window(service, request).await?;
        let thinking = Feature::Thinking(request.thinking);
        let optional = [thinking, Feature::ReasoningReplay, Feature::UsageOption];
        let body_without = |dropped: &[Feature]| {
            let options = BodyOptions {
                origin,
                thinking: if dropped.contains(&thinking) { ThinkingLevel::Auto } else { request.thinking },
                max_output_tokens: self.connection.max_output_tokens,
                context_window,
                ask_for_usage: !dropped.contains(&Feature::UsageOption),
                replay_reasoning: !dropped.contains(&Feature::ReasoningReplay),
            };
            formats::body(service.provider, request, &options)
        };
        let mut dropped: Vec<_> = optional.into_iter().filter(|feature| feature.was_refused_by(origin)).collect();
        let mut newly_dropped = Vec::new();
        let mut back_off = BACK_OFF.into_iter().zip(1..);
        let stall = self.connection.stall_timeout;
        let model_name = &request.model_name;
        let mut exchange = Exchange { service, model_name, stall, events: &events, has_output: false };
        let mut is_new_body = true;
        loop {
            if dropped.contains(&thinking) {
                let notice = "This model does not accept the chosen thinking level, so it ran with its default.";
                exchange.tell(ModelEvent::Notice(notice.to_owned())).await;
            }
            let body = body_without(&dropped);
            if std::mem::take(&mut is_new_body) {
                exchange
                    .tell(ModelEvent::Request { url: service.shown_chat_url(model_name), body: body.clone() })
                    .await;
            }
            let fault = match exchange.run(&body).await {
                Ok(ending) => {
                    // Only success shows that these were the cause.
                    newly_dropped.into_iter().for_each(|feature: Feature| feature.remember_refusal(origin));
                    return Ok(ending);
                }
                Err(fault) if exchange.has_output => return Err(fault.explain(service).into()),
                Err(fault) => fault,
            };
            let mut asked_wait = None;
            if let Fault::Refused(refusal) = &fault {
                if !request.tools.is_empty() && Feature::Tools.is_refused_by(refusal) {
                    Feature::Tools.remember_refusal(origin);
                    return Err(ModelFailure::ToolsRefused);
                }
                let was_sent = |feature: Feature| body_without(&[&dropped[..], &[feature]].concat()) != body;
                if let Some(feature) = optional.into_iter().find(|&it| it.is_refused_by(refusal) && was_sent(it)) {
                    dropped.push(feature);
                    newly_dropped.push(feature);
                    is_new_body = true;
                    continue;
                }
                let takes_no_images = Feature::Images.is_refused_by(refusal);
                if request.image_tokens() > 0 && (takes_no_images || blames_images(refusal)) {
                    if takes_no_images {
                        Feature::Images.remember_refusal(origin);
                    }
                    return Err(ModelFailure::ImagesRefused { service_said: refusal.said(service) });
                }
                asked_wait = refusal.retry_after;
            }
            let Some((cause, (wait, retry))) = fault.passing_cause().zip(back_off.next()) else {
                return Err(fault.explain(service).into());
            };
            let wait = asked_wait.unwrap_or(wait);
            let progress = format!("{cause}. Retrying in {} s ({retry} of {}).", wait.as_secs_f32(), BACK_OFF.len());
            exchange.tell(ModelEvent::Progress(progress)).await;
            tokio::time::sleep(wait).await;
        }
    }
}

impl RemoteModel {
    fn has_refused(&self, feature: Feature, model_name: &str) -> bool {
        Service::new(&self.connection).is_ok_and(|service| feature.was_refused_by(&service.origin(model_name)))
    }

    /// Ollama alone has to be told how much context to allocate.
    async fn context_window(&self, service: &Service, request: &ModelRequest) -> Result<Option<u32>, ApiError> {
        if service.provider != Api::Ollama {
            return Ok(None);
        }
        let allowed = catalog::ollama_context(service, &request.model_name).await;
        let limit = allowed.into_iter().chain(self.connection.context_tokens).min();
        let tokens = request.estimated_tokens();
        if let Some(limit) = limit.filter(|&limit| tokens > u64::from(limit)) {
            let message =
                format!("The conversation is about {tokens} tokens, and the context holds {limit}. {SHORTEN}");
            return Err(ApiError::new(ErrorCode::ContextOverflow, message));
        }
        Ok(Some(ollama::context_window(request, self.connection.max_output_tokens, limit)))
    }
}
