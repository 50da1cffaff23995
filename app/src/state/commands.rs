//! Telling commands from messages, and going where their results lead.

use leptos::prelude::*;
use skilldock_protocol::{Event, StoredEvent};
use skilldock_viewmodel::intents::{Command, Destination, is_command, suggest_commands};

use super::Chat;
use crate::ui::follow_link;

impl Chat {
    /// Whether the draft is for a model, and there is none yet.
    pub fn draft_awaits_model(self) -> bool {
        let is_command = || {
            let (list, attributes) = (self.app.panels.read(), self.setup.attributes.read());
            self.draft.items.read().is_empty()
                && is_command(&list.panels, &attributes.visible_panel_ids, &self.draft.text.read())
        };
        self.setup.awaits_model.get() && !is_command()
    }

    /// The commands that fit `text`, of those that the agent may run.
    pub fn commands_for(self, text: &str) -> Vec<Command> {
        let (list, attributes) = (self.app.panels.read(), self.setup.attributes.read());
        let limit = self.setup.agent.read().as_ref().map(|agent| agent.panel_permission).unwrap_or_default();
        let mut commands = suggest_commands(&list.panels, &attributes.visible_panel_ids, text);
        commands.retain(|command| command.permission <= limit);
        commands
    }

    /// Sends the draft, if something can answer it.
    pub fn send_draft(self) {
        if untrack(|| !self.draft.is_blank() && !self.draft_awaits_model()) {
            self.outbox.send(self.draft.take());
        }
    }

    /// Allows a filled-in command and opens what an intent asks for, in the tab that sent the message alone.
    pub(super) fn follow_command(self, stored: &StoredEvent) {
        match &stored.event {
            Event::ToolResult(result) => {
                self.dock.tool_finished.notify();
                let Some(address) = result.intent.as_ref().and_then(|intent| intent.open.as_ref()) else { return };
                if let Some(destination) = Destination::of(address).filter(|_| self.outbox.started_turn()) {
                    // The result's card has the same link.
                    _ = follow_link(address, destination);
                }
            }
            Event::ApprovalRequest(request) if request.caution.is_none() => {
                self.outbox.allow_if_filled_in(&request.call_id)
            }
            Event::TurnSettled(_) => self.outbox.end_turn(),
            _ => {}
        }
    }
}
