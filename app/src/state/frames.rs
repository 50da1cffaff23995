//! How the server's frames change the open chat.

use leptos::prelude::*;
use skilldock_protocol::{ApiError, ErrorCode, Event, LiveMessage, ServerMessage, StoredEvent, TurnStatus, Unfinished};

use super::Chat;
use super::calls::LiveOutput;

impl Chat {
    pub(super) fn receive(self, message: ServerMessage) {
        // Until `session_ready`, frames belong to an earlier visit, and whatever matters is sent again.
        let is_live = |session_id: &str| self.has_id(session_id) && self.joined.get_untracked();
        let live = match message {
            ServerMessage::Stored(stored) if is_live(&stored.session_id) => return self.fold(stored),
            ServerMessage::Stored(_) => return,
            ServerMessage::Live(live) => live,
        };
        match live {
            LiveMessage::SessionReady { session_id, catalog_version, attributes, revision, .. }
                if self.has_id(&session_id) =>
            {
                // What is on screen stays until the server has sent it again, so that nothing jumps.
                self.incoming.set_value(Unfinished::default());
                self.live_output.set(LiveOutput::default());
                self.synced.write().confirm(attributes, revision);
                self.catalog_version.set(catalog_version);
                self.set_joined(true);
                self.resend_outbox();
            }
            LiveMessage::SessionUpdated { session_id, attributes, revision } if is_live(&session_id) => {
                self.synced.write().confirm(attributes, revision);
            }
            LiveMessage::SkillsChanged { session_id, catalog_version } if is_live(&session_id) => {
                self.catalog_version.set(catalog_version);
            }
            LiveMessage::TextDelta { session_id, delta } if is_live(&session_id) => {
                self.incoming.write_value().text.push_str(&delta);
                self.show_incoming_next_frame();
            }
            LiveMessage::ThinkingDelta { session_id, delta } if is_live(&session_id) => {
                self.incoming.write_value().thinking.push_str(&delta);
                self.show_incoming_next_frame();
            }
            LiveMessage::ToolOutput { session_id, call_id, delta } if is_live(&session_id) => {
                self.live_output.write().push(call_id, &delta);
            }
            LiveMessage::TurnProgress { session_id, message } if is_live(&session_id) => {
                self.progress.set(Some(message))
            }
            LiveMessage::PanelShown { session_id, panel_id, content } if is_live(&session_id) => {
                self.offer_content(panel_id, content);
            }
            LiveMessage::AlreadyAccepted { session_id, client_message_id, .. } if self.has_id(&session_id) => {
                self.take_from_outbox(&client_message_id);
            }
            LiveMessage::Error { session_id, client_message_id, error }
                if session_id.as_deref().is_none_or(|id| self.has_id(id)) =>
            {
                self.on_refusal(client_message_id, error);
            }
            _ => {}
        }
    }

    fn on_refusal(self, client_message_id: Option<String>, error: ApiError) {
        if let Some(id) = client_message_id {
            self.return_to_draft(&id);
            self.error.set(Some(format!("The message was not sent. {error}")));
        } else if error.code == ErrorCode::NotFound && !self.joined.get_untracked() {
            self.gone.set(true);
        } else if error.code != ErrorCode::ApprovalNotPending {
            self.error.set(Some(error.message));
        }
    }

    fn fold(self, stored: StoredEvent) {
        if stored.seq <= self.transcript.read_untracked().last_seq {
            return;
        }
        match &stored.event {
            Event::UserMessage { input, .. } => {
                if let Some(id) = &input.client_message_id {
                    self.take_from_outbox(id);
                }
            }
            Event::MessageWithdrawn { .. } => {}
            event => {
                self.incoming.write_value().apply(event);
                self.show_incoming();
                self.progress.set(None);
                self.announcement.set(announcement(event));
            }
        }
        self.follow_intent(&stored);
        self.transcript.write().apply(stored);
    }

    fn show_incoming(self) {
        self.unfinished.set(self.incoming.get_value());
    }

    fn show_incoming_next_frame(self) {
        if self.progress.read_untracked().is_some() {
            self.progress.set(None);
        }
        if !std::mem::replace(&mut *self.is_frame_requested.write_value(), true) {
            let owner = self.owner.get_value().upgrade();
            request_animation_frame(move || {
                self.is_frame_requested.set_value(false);
                self.show_incoming();
                drop(owner);
            });
        }
    }
}

fn announcement(event: &Event) -> &'static str {
    match event {
        Event::ApprovalRequest(_) => "A tool call waits for your approval.",
        Event::TurnSettled(outcome) => match outcome.status {
            TurnStatus::Completed => "The answer is complete.",
            TurnStatus::Interrupted => "The answer was cut short.",
            TurnStatus::Error => "The answer failed.",
        },
        _ => "",
    }
}
