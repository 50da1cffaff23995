//! Asking for one answer until it comes: without what the service refuses, and again after a passing fault.

use serde_json::Value;
use skilldock_protocol::ThinkingLevel;
use tokio::sync::mpsc;

use super::RemoteModel;
use super::exchange::{Exchange, Passed};
use super::fault::Fault;
use super::features::{self, blames_images, refused_tools};
use super::refusal::Refusal;
use super::service::Service;
use crate::formats::{BodyOptions, Feature, Origin, WireFormat};
use crate::limits::BACK_OFF;
use crate::{Ending, ModelEvent, ModelFailure, ModelRequest, ThinkingOff};

pub(super) struct Attempts<'a> {
    model: &'a RemoteModel,
    service: &'a Service,
    request: &'a ModelRequest,
    origin: Origin,
    context_window: Option<u32>,
    refused: Vec<Feature>,
}

impl<'a> Attempts<'a> {
    pub fn new(
        model: &'a RemoteModel,
        service: &'a Service,
        request: &'a ModelRequest,
        context_window: Option<u32>,
    ) -> Self {
        let origin = service.origin(&request.model_name);
        let mut refused = features::refused_by(&origin);
        refused.extend(model.refused_in_turn.lock().iter());
        if model.connection.facts.thinking_off == Some(ThinkingOff::Impossible) {
            refused.push(Feature::Thinking(ThinkingLevel::Off));
        }
        Self { model, service, request, origin, context_window, refused }
    }

    pub async fn run(mut self, events: &mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure> {
        let (service, model_name) = (self.service, &self.request.model_name);
        let stall = self.model.connection.stall_timeout;
        let mut exchange = Exchange { service, model_name, stall, events, notice: None, passed: Passed::Nothing };
        let known = self.refused.len();
        let mut back_off = BACK_OFF.into_iter().zip(1..);
        let mut is_new_body = true;
        loop {
            let (format, body) = (self.format(&self.refused), self.body(&self.refused));
            if std::mem::take(&mut is_new_body) {
                let url = service.shown_url(&format.chat_path(model_name));
                exchange.tell(ModelEvent::Request { url, body: body.clone() }).await;
            }
            exchange.notice = self.thinking_notice();
            let fault = match exchange.run(format, &body).await {
                Ok(ending) => {
                    // Only success shows that these were the cause.
                    self.refused[known..].iter().for_each(|&feature| self.remember(feature));
                    return Ok(ending);
                }
                Err(fault) => fault,
            };
            let may_repeat = if matches!(fault, Fault::Slipped(_)) { Passed::Thinking } else { Passed::Nothing };
            if exchange.passed > may_repeat {
                return Err(fault.explain(service).into());
            }
            let mut asked_wait = None;
            if let Fault::Refused(refusal) = &fault {
                if let Some(refused) = self.after(refusal, &body)? {
                    self.refused = refused;
                    is_new_body = true;
                    continue;
                }
                asked_wait = refusal.retry_after;
            }
            let Some((cause, (wait, retry))) = fault.passing_cause().zip(back_off.next()) else {
                return Err(fault.explain(service).into());
            };
            let wait = asked_wait.unwrap_or(wait);
            let seconds = (wait.as_secs_f32() * 10.0).round() / 10.0;
            let progress = format!("{cause}. Retrying in {seconds} s ({retry} of {}).", BACK_OFF.len());
            exchange.tell(ModelEvent::Progress(progress)).await;
            tokio::time::sleep(wait).await;
        }
    }

    /// The features to do without next. It fails with what only the turn can change: its tools or its images.
    fn after(&self, refusal: &Refusal, body: &Value) -> Result<Option<Vec<Feature>>, ModelFailure> {
        let level = self.level(&self.refused);
        let service_said = || refusal.said(self.service);
        if !self.request.tools.is_empty() && features::blames(refusal, Feature::Tools, level) {
            self.remember(Feature::Tools);
            return Err(ModelFailure::ToolsRefused);
        }
        let takes_no_images = features::blames(refusal, Feature::Images, level);
        if self.request.image_tokens() > 0 && takes_no_images {
            self.remember(Feature::Images);
            return Err(ModelFailure::ImagesRefused { service_said: service_said() });
        }
        let tools = refused_tools(refusal, &self.request.tools);
        if !tools.is_empty() {
            return Err(ModelFailure::SchemaRefused { tools, service_said: service_said() });
        }
        let mut suspects = features::optional(level).into_iter().filter(|&it| features::blames(refusal, it, level));
        match suspects.find_map(|feature| self.without(feature, body)) {
            None if self.request.image_tokens() > 0 && blames_images(refusal) => {
                Err(ModelFailure::ImagesRefused { service_said: service_said() })
            }
            refused => Ok(refused),
        }
    }

    /// None when `body` does not have the feature. Several thinking levels may give one body, and then all of them go.
    fn without(&self, mut feature: Feature, body: &Value) -> Option<Vec<Feature>> {
        let mut refused = self.refused.clone();
        loop {
            refused.push(feature);
            if self.body(&refused) != *body {
                return Some(refused);
            }
            feature = match (feature, self.level(&refused)) {
                (Feature::Thinking(_), level) if level != ThinkingLevel::Auto => Feature::Thinking(level),
                _ => return None,
            };
        }
    }

    fn remember(&self, feature: Feature) {
        match feature {
            Feature::SignedThinking => self.model.refused_in_turn.lock().push(feature),
            _ => features::remember_refusal(&self.origin, feature),
        }
    }

    /// At a vendor's own address the first format is known to be there, so a 404 has another cause.
    fn format(&self, refused: &[Feature]) -> &'static dyn WireFormat {
        let connection = &self.model.connection;
        let is_elsewhere = connection.vendor.is_none_or(|vendor| !vendor.is_at(connection.base_url.as_deref()));
        let fallback = self.service.format.fallback().filter(|_| is_elsewhere && refused.contains(&Feature::OwnFormat));
        fallback.unwrap_or(self.service.format)
    }

    fn body(&self, refused: &[Feature]) -> Value {
        let connection = &self.model.connection;
        let options = BodyOptions {
            origin: &self.origin,
            facts: &connection.facts,
            quirks: connection.vendor.map_or(&[], |vendor| vendor.quirks),
            refused,
            thinking: self.level(refused),
            max_output_tokens: connection.max_output_tokens,
            context_window: self.context_window,
        };
        self.format(refused).body(self.request, &options)
    }

    /// The chosen level, or the nearest that was not refused.
    fn level(&self, refused: &[Feature]) -> ThinkingLevel {
        let nearest = |level: &ThinkingLevel| match level {
            ThinkingLevel::Off => Some(ThinkingLevel::Low),
            ThinkingLevel::Max => Some(ThinkingLevel::Xhigh),
            ThinkingLevel::Xhigh => Some(ThinkingLevel::High),
            _ => None,
        };
        let mut levels = std::iter::successors(Some(self.request.thinking), nearest);
        levels.find(|&level| !refused.contains(&Feature::Thinking(level))).unwrap_or(ThinkingLevel::Auto)
    }

    fn thinking_notice(&self) -> Option<String> {
        let used = match self.level(&self.refused) {
            level if level == self.request.thinking => return None,
            ThinkingLevel::Low => "Low",
            ThinkingLevel::High => "High",
            ThinkingLevel::Xhigh => "Extra high",
            _ => "its default",
        };
        Some(format!("This model does not accept the chosen thinking level, so it ran with {used}."))
    }
}
