//! Fan-out in which a client that stops reading costs bounded memory and slows nobody.

use std::sync::Arc;

use parking_lot::Mutex;
use skilldock_protocol::{LiveMessage, ServerMessage};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

const MAX_UNREAD_BYTES: usize = 8 * 1024 * 1024;
/// Counted for each frame beside its text, for the queue's own bookkeeping.
const FRAME_OVERHEAD_BYTES: usize = 64;

/// A server message as JSON, made once for all clients.
pub type Frame = Arc<str>;

/// Writes a server message as a frame.
pub fn frame(message: impl Into<ServerMessage>) -> Frame {
    serde_json::to_string(&message.into()).expect("wire types have string keys alone").into()
}

/// One client's end of a broadcaster.
pub struct Feed {
    frames: mpsc::UnboundedReceiver<(Frame, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
}

/// Why a feed gives no more frames.
#[derive(Debug, PartialEq, Eq)]
pub enum FeedEnd {
    /// Nothing more will ever come, as when the session is deleted.
    Finished,
    /// Frames were dropped. The client must join again from its last `seq`.
    FellBehind,
}

impl Feed {
    pub async fn next(&mut self) -> Result<Frame, FeedEnd> {
        match self.frames.recv().await {
            Some((frame, _room)) => Ok(frame),
            None if self.room.is_closed() => Err(FeedEnd::FellBehind),
            None => Err(FeedEnd::Finished),
        }
    }
}

/// Tells the clients that watch of changes which belong to no one session. A clone reaches the same clients.
#[derive(Clone, Default)]
pub struct Announcer(Arc<Mutex<Broadcaster>>);

impl Announcer {
    /// Adds a client.
    pub fn subscribe(&self) -> Feed {
        self.0.lock().subscribe()
    }

    /// Sends a message to every client.
    pub fn send(&self, message: LiveMessage) {
        self.0.lock().send(message);
    }
}

struct Listener {
    frames: mpsc::UnboundedSender<(Frame, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
}

#[derive(Default)]
pub(crate) struct Broadcaster {
    listeners: Vec<Listener>,
}

impl Broadcaster {
    pub fn subscribe(&mut self) -> Feed {
        self.remove_closed();
        let (sender, frames) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(MAX_UNREAD_BYTES));
        self.listeners.push(Listener { frames: sender, room: room.clone() });
        Feed { frames, room }
    }

    pub fn send(&mut self, message: impl Into<ServerMessage>) {
        if self.listeners.is_empty() {
            return;
        }
        let frame = frame(message);
        // Capped, so that one huge frame does not by itself drop a client that is keeping up.
        let cost = (frame.len() + FRAME_OVERHEAD_BYTES).min(MAX_UNREAD_BYTES / 4) as u32;
        self.listeners.retain(|listener| match listener.room.clone().try_acquire_many_owned(cost) {
            Ok(room) => listener.frames.send((frame.clone(), room)).is_ok(),
            Err(_) => {
                listener.room.close();
                false
            }
        });
    }

    pub fn is_empty(&mut self) -> bool {
        self.remove_closed();
        self.listeners.is_empty()
    }

    fn remove_closed(&mut self) {
        self.listeners.retain(|listener| !listener.frames.is_closed());
    }
}
