//! `GET /ws`: commands in, events out. A turn belongs to its session, so closing the socket stops nothing.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures::StreamExt;
use futures::stream::SplitStream;
use skilldock_protocol::limits::{MAX_REQUEST_BYTES, MAX_SESSIONS_PER_SOCKET};
use skilldock_protocol::{
    ApiError, ClientMessage, ErrorCode, LiveMessage, PROTOCOL_VERSION, SOCKET_PROTOCOL, SessionId,
};
use skilldock_service::Services;
use skilldock_sessions::{Feed, FeedEnd, RunSpec, frame};
use tokio::task::{AbortHandle, JoinSet};

use crate::Failure;
use crate::bounds::too_large;
use crate::connections::ConnectionPermit;
use crate::extract::parse_json;
use crate::outbox::Outbox;

const READ_BUFFER_BYTES: usize = 8 * 1024;
/// Up to here an oversized frame gets an `error`; past it the socket is closed unread.
const CLOSING_FRAME_BYTES: usize = 4 * MAX_REQUEST_BYTES;

pub(crate) async fn upgrade(
    State(services): State<Arc<Services>>,
    permit: ConnectionPermit,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Failure> {
    let upgrade = upgrade.map_err(|rejection| ApiError::invalid(rejection.body_text()))?;
    let upgrade = upgrade.protocols([SOCKET_PROTOCOL]).read_buffer_size(READ_BUFFER_BYTES);
    Ok(upgrade.max_message_size(CLOSING_FRAME_BYTES).on_upgrade(|socket| async {
        let _permit = permit;
        let (sink, stream) = socket.split();
        let (outbox, writer) = Outbox::open(sink);
        let client = Client { services, outbox, pumps: JoinSet::new(), joined: HashMap::new(), watching: false };
        // The reader is always run to its end, so that messages sent just before a close are not dropped.
        client.read(stream).await;
        writer.abort();
    }))
}

struct Client {
    services: Arc<Services>,
    outbox: Outbox,
    /// Dropped with the client, which ends them all.
    pumps: JoinSet<Option<()>>,
    joined: HashMap<SessionId, AbortHandle>,
    watching: bool,
}

impl Client {
    async fn read(mut self, mut stream: SplitStream<WebSocket>) {
        while let Some(Ok(received)) = stream.next().await {
            let message = match received {
                Message::Text(text) if text.len() > MAX_REQUEST_BYTES => Err(too_large(MAX_REQUEST_BYTES)),
                Message::Text(text) => parse_json(text.as_bytes()),
                Message::Binary(_) => Err(ApiError::invalid("Frames are JSON text, not binary.")),
                Message::Ping(_) | Message::Pong(_) | Message::Close(_) => continue,
            };
            let (session_id, client_message_id, call_id) = message.as_ref().map(subject).unwrap_or_default();
            let handled = match message {
                Ok(message) => self.handle(message).await,
                Err(error) => Err(error),
            };
            if let Err(error) = handled {
                self.say(LiveMessage::Error { session_id, client_message_id, call_id, error }).await;
            }
        }
    }

    async fn handle(&mut self, message: ClientMessage) -> Result<(), ApiError> {
        match message {
            ClientMessage::Hello { protocol_version: PROTOCOL_VERSION, session_id, after_seq, catalog_version } => {
                self.join(session_id, after_seq.unwrap_or(0), catalog_version.map(String::from)).await?;
            }
            ClientMessage::Hello { protocol_version, .. } => {
                let message =
                    format!("This server speaks protocol version {PROTOCOL_VERSION}, not {protocol_version}.");
                return Err(ApiError::new(ErrorCode::UnsupportedProtocol, message));
            }
            ClientMessage::Leave { session_id } => self.leave(&session_id).await,
            ClientMessage::Watch => {
                if !std::mem::replace(&mut self.watching, true) {
                    self.pumps.spawn(pump(self.services.sessions.watch(), self.outbox.clone()));
                }
            }
            ClientMessage::TextInput { session_id, input } => {
                let client_message_id = input.client_message_id.clone().unwrap_or_default();
                let accepted = self.services.sessions.open(&session_id).send(input).await?;
                if accepted.repeated {
                    self.say(LiveMessage::AlreadyAccepted { session_id, client_message_id, message_seq: accepted.seq })
                        .await;
                }
            }
            ClientMessage::Run { session_id, approvals, input } => {
                let spec = RunSpec { input, approvals, ..RunSpec::default() };
                let run = self.services.sessions.open(&session_id).start_run(spec).await?;
                let outbox = self.outbox.clone();
                while self.pumps.try_join_next().is_some() {}
                self.pumps.spawn(async move {
                    let (session_id, error) = (Some(session_id), run.finish().await.err()?);
                    let failure = LiveMessage::Error { session_id, client_message_id: None, call_id: None, error };
                    outbox.send(frame(failure)).await
                });
            }
            ClientMessage::Control { session_id, action, message_seq } => {
                self.services.sessions.open(&session_id).control(action, message_seq).await?;
            }
            ClientMessage::ApprovalResponse { session_id, call_id, decision, reason } => {
                self.services.sessions.open(&session_id).answer_approval(call_id.into(), decision, reason).await?;
            }
            ClientMessage::Seen { session_id } => self.services.sessions.open(&session_id).mark_read().await?,
            ClientMessage::Ping => self.say(LiveMessage::Pong).await,
        }
        Ok(())
    }

    async fn join(
        &mut self,
        session_id: SessionId,
        after_seq: u64,
        catalog_version: Option<String>,
    ) -> Result<(), ApiError> {
        self.leave(&session_id).await;
        if self.joined.len() >= MAX_SESSIONS_PER_SOCKET {
            let message = format!("A socket may be in {MAX_SESSIONS_PER_SOCKET} sessions at once. Leave one first.");
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        let joined = self.services.sessions.open(&session_id).join(catalog_version).await?;
        self.say(joined.ready).await;
        let mut sent_through = after_seq;
        while sent_through < joined.last_seq {
            let events = self.services.sessions.open(&session_id).missed_events(sent_through, joined.last_seq).await?;
            sent_through = events.last().map_or(joined.last_seq, |stored| stored.seq);
            for stored in events {
                if self.outbox.send(frame(stored)).await.is_none() {
                    return Ok(());
                }
            }
        }
        for message in joined.unfinished {
            self.say(message).await;
        }
        self.joined.insert(session_id, self.pumps.spawn(pump(joined.feed, self.outbox.clone())));
        Ok(())
    }

    async fn leave(&mut self, session_id: &SessionId) {
        if let Some(pump) = self.joined.remove(session_id) {
            pump.abort();
            // A frame of the old visit that came after the next `session_ready` would be doubled.
            while !pump.is_finished() && self.pumps.join_next().await.is_some() {}
        }
        while self.pumps.try_join_next().is_some() {}
    }

    async fn say(&self, message: LiveMessage) {
        self.outbox.send(frame(message)).await;
    }
}

async fn pump(mut feed: Feed, outbox: Outbox) -> Option<()> {
    loop {
        match feed.next().await {
            Ok(frame) => outbox.send(frame).await?,
            Err(FeedEnd::FellBehind) => return outbox.close_as_behind(),
            Err(FeedEnd::Finished) => return None,
        }
    }
}

/// The session, the message and the call that an error about `message` should name.
fn subject(message: &ClientMessage) -> (Option<SessionId>, Option<String>, Option<String>) {
    match message {
        ClientMessage::TextInput { session_id, input } | ClientMessage::Run { session_id, input, .. } => {
            (Some(session_id.clone()), input.client_message_id.clone(), None)
        }
        ClientMessage::ApprovalResponse { session_id, call_id, .. } => {
            (Some(session_id.clone()), None, Some(call_id.to_string()))
        }
        ClientMessage::Hello { session_id, .. }
        | ClientMessage::Leave { session_id }
        | ClientMessage::Seen { session_id }
        | ClientMessage::Control { session_id, .. } => (Some(session_id.clone()), None, None),
        ClientMessage::Watch | ClientMessage::Ping => (None, None, None),
    }
}
