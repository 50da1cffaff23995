//! What waits to be written to one socket. It is bounded in bytes, since one frame may hold megabytes.

use std::sync::Arc;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures::SinkExt;
use futures::stream::SplitSink;
use skilldock_sessions::Frame;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

const ROOM_BYTES: usize = 256 * 1024;

/// None closes the socket.
type Entry = Option<(Frame, OwnedSemaphorePermit)>;

#[derive(Clone)]
pub(crate) struct Outbox {
    entries: mpsc::UnboundedSender<Entry>,
    room: Arc<Semaphore>,
}

impl Outbox {
    /// Also gives the task that writes.
    pub fn open(sink: SplitSink<WebSocket, Message>) -> (Self, JoinHandle<Result<(), axum::Error>>) {
        let (entries, waiting) = mpsc::unbounded_channel();
        (Self { entries, room: Arc::new(Semaphore::new(ROOM_BYTES)) }, tokio::spawn(write(sink, waiting)))
    }

    /// Waits for room; a frame larger than all of it goes alone. None once nothing more can be written.
    pub async fn send(&self, frame: Frame) -> Option<()> {
        let room = self.room.clone().acquire_many_owned(frame.len().min(ROOM_BYTES) as u32).await.ok()?;
        self.entries.send(Some((frame, room))).ok()
    }

    /// Closes the socket after the frames that wait.
    pub fn close_as_behind(&self) -> Option<()> {
        self.entries.send(None).ok()
    }
}

async fn write(
    mut sink: SplitSink<WebSocket, Message>,
    mut waiting: mpsc::UnboundedReceiver<Entry>,
) -> Result<(), axum::Error> {
    while let Some(Some((frame, _room))) = waiting.recv().await {
        sink.feed(Message::text(&*frame)).await?;
        if waiting.is_empty() {
            sink.flush().await?;
        }
    }
    let reason = "fell behind; say hello again with afterSeq".into();
    sink.send(Message::Close(Some(CloseFrame { code: close_code::AGAIN, reason }))).await
}
