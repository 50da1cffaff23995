//! One turn in a new chat. The server runs it and answers its approvals, and this prints its frames.

use std::process::ExitCode;

use anyhow::{Result, bail};
use skilldock_protocol::{
    ApprovalPolicy, ClientMessage, ControlAction, Event, LiveMessage, ServerMessage, SessionId, TurnStatus,
};

use super::message::Message;
use super::report::Report;
use crate::StopSignals;
use crate::client::Client;
use crate::holder::Endpoint;

pub struct Turn<'a> {
    pub message: Message,
    pub allow: bool,
    pub report: Report<'a>,
    pub stop: &'a mut StopSignals,
}

impl Turn<'_> {
    pub async fn run(mut self, endpoint: Endpoint) -> Result<ExitCode> {
        let client = Client::new(endpoint)?;
        let session_id = client.create_session(&self.message.session).await?;
        let mut accepted = false;
        let status = self.follow(&client, &session_id, &mut accepted).await;
        self.report.end_answer();
        if !accepted {
            // The refusal is the error to tell.
            let _ = client.delete_session(&session_id).await;
        }
        let completed = status? == TurnStatus::Completed && !self.report.command_failed();
        Ok(if completed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn follow(&mut self, client: &Client, id: &SessionId, accepted: &mut bool) -> Result<TurnStatus> {
        let input = self.stop.interrupt(self.message.input(client, id)).await?;
        let mut socket = self.stop.interrupt(client.join(id)).await?;
        let approvals = if self.allow { ApprovalPolicy::Allow } else { ApprovalPolicy::Deny };
        socket.send(ClientMessage::Run { session_id: id.to_owned(), approvals, input }).await?;
        let mut cancelled = false;
        loop {
            let frame = tokio::select! {
                frame = socket.next() => frame?,
                () = self.stop.next() => {
                    if std::mem::replace(&mut cancelled, true) {
                        bail!("interrupted again, before the turn had stopped");
                    }
                    let action = ControlAction::Cancel;
                    socket.send(ClientMessage::Control { session_id: id.to_owned(), action, message_seq: None }).await?;
                    continue;
                }
            };
            self.report.frame(&frame);
            match serde_json::from_str::<ServerMessage>(&frame) {
                Ok(ServerMessage::Stored(stored)) => {
                    *accepted = true;
                    self.report.event(&stored.event);
                    match stored.event {
                        Event::TurnSettled(outcome) => return Ok(outcome.status),
                        Event::ApprovalRequest(request) => self.report.approval(&request, self.allow),
                        _ => {}
                    }
                }
                Ok(ServerMessage::Live(LiveMessage::Error { error, .. })) if !*accepted => return Err(error.into()),
                Ok(ServerMessage::Live(LiveMessage::SessionDeleted { .. })) => bail!("the chat was deleted"),
                Ok(ServerMessage::Live(live)) => self.report.live(&live),
                // A newer server may send kinds of frame that this version does not know.
                Err(_) => {}
            }
        }
    }
}
