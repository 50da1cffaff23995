//! How the server's frames change the open chat.

use leptos::prelude::*;
use skilldock_protocol::{ApiError, ErrorCode, Event, LiveMessage, ServerMessage, SessionId, StoredEvent};

use super::Chat;

impl Chat {
    pub(super) fn receive(self, message: ServerMessage) {
        // Until `session_ready`, frames belong to an earlier visit, and whatever matters is sent again.
        let is_live = |session_id: &SessionId| self.session.has_id(session_id) && self.session.joined.get_untracked();
        let live = match message {
            ServerMessage::Stored(stored) if is_live(&stored.session_id) => return self.fold(stored),
            ServerMessage::Stored(_) => return,
            ServerMessage::Live(live) => live,
        };
        match live {
            LiveMessage::SessionReady { session_id, catalog_version, attributes, revision, .. }
                if self.session.has_id(&session_id) =>
            {
                self.stream.restart();
                self.setup.synced.write().confirm(attributes, revision);
                self.skills.version.set(catalog_version);
                self.session.set_joined(true);
                self.outbox.resend();
            }
            LiveMessage::SessionUpdated { session_id, attributes, revision } if is_live(&session_id) => {
                self.setup.synced.write().confirm(attributes, revision);
            }
            LiveMessage::SkillsChanged { session_id, catalog_version } if is_live(&session_id) => {
                self.skills.version.set(catalog_version);
            }
            LiveMessage::TextDelta { session_id, delta } if is_live(&session_id) => self.stream.push_delta(&delta, ""),
            LiveMessage::ThinkingDelta { session_id, delta } if is_live(&session_id) => {
                self.stream.push_delta("", &delta)
            }
            LiveMessage::ToolOutput { session_id, call_id, delta } if is_live(&session_id) => {
                self.stream.live_output.write().push(call_id, &delta);
            }
            LiveMessage::TurnProgress { session_id, message } if is_live(&session_id) => {
                self.stream.progress.set(Some(message))
            }
            LiveMessage::PanelShown { session_id, panel_id, content } if is_live(&session_id) => {
                self.push_content(panel_id, content);
            }
            LiveMessage::AlreadyAccepted { session_id, client_message_id, .. } if self.session.has_id(&session_id) => {
                self.outbox.remove(&client_message_id);
            }
            // Another tab has answered that approval first, or its turn has ended.
            LiveMessage::Error { call_id: Some(_), error, .. } if error.code == ErrorCode::Conflict => {}
            LiveMessage::Error { session_id, client_message_id, error, .. }
                if session_id.as_ref().is_none_or(|id| self.session.has_id(id)) =>
            {
                self.on_refusal(client_message_id, error);
            }
            _ => {}
        }
    }

    fn on_refusal(self, client_message_id: Option<String>, error: ApiError) {
        if let Some(id) = client_message_id {
            self.outbox.return_to_draft(&id);
            self.session.error.set(Some(format!("The message was not sent. {error}")));
        } else if error.code == ErrorCode::NotFound && !self.session.joined.get_untracked() {
            self.session.gone.set(true);
        } else {
            self.session.error.set(Some(error.message));
        }
    }

    fn fold(self, stored: StoredEvent) {
        if stored.seq <= self.stream.transcript.read_untracked().last_seq {
            return;
        }
        match &stored.event {
            Event::UserMessage { input, .. } => {
                if let Some(id) = &input.client_message_id {
                    self.outbox.remove(id);
                }
            }
            Event::MessageWithdrawn { message_seq } => self.outbox.take_back(*message_seq),
            event => self.stream.advance(event),
        }
        if matches!(&stored.event, Event::TurnSettled(outcome) if outcome.receipt.usage.is_some()) {
            self.learn_models();
        }
        self.follow_command(&stored);
        self.stream.transcript.write().apply(stored);
    }

    /// A service that was down when the page loaded has listed its models by the time that one answers.
    fn learn_models(self) {
        let agent = self.setup.agent.get_untracked();
        if agent.is_some_and(|agent| agent.models.is_empty() && agent.models_unavailable.is_none()) {
            self.app.reload();
        }
    }
}
