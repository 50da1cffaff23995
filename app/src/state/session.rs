//! What all the states of a chat share.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use leptos::task::spawn_local;
use skilldock_protocol::SessionId;

use super::mark_document;

/// The server's session behind a chat: which it is, and how this tab stands with it.
#[derive(Clone, Copy)]
pub struct SessionState {
    /// Whether the session has answered `hello` on the socket that is open now.
    pub joined: RwSignal<bool>,
    /// Whether the server no longer has the session.
    pub gone: RwSignal<bool>,
    /// The error above the composer.
    pub error: RwSignal<Option<String>>,
    /// Whether it is a replay, which is shown beside the open chat and takes no messages.
    pub is_replay: bool,
    id: StoredValue<SessionId>,
    owner: StoredValue<WeakOwner>,
}

impl SessionState {
    pub(super) fn new(id: SessionId, is_replay: bool, owner: WeakOwner) -> Self {
        Self {
            joined: RwSignal::new(false),
            gone: RwSignal::new(false),
            error: RwSignal::new(None),
            is_replay,
            id: StoredValue::new(id),
            owner: StoredValue::new(owner),
        }
    }

    pub fn id(self) -> SessionId {
        self.id.get_value()
    }

    pub fn has_id(self, session_id: &SessionId) -> bool {
        *self.id.read_value() == *session_id
    }

    /// Whether both are one opening of the session. A chat that is opened again gets new signals.
    pub(super) fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    /// The path of the chat's page.
    pub fn path(self) -> String {
        format!("/chat/{}", self.id())
    }

    /// Whether the address names this chat, which stays on the page for a moment after it has gone elsewhere.
    pub fn is_addressed(self) -> bool {
        window().location().pathname().is_ok_and(|path| path == self.path())
    }

    /// A guard that keeps the chat's signals alive until it is dropped.
    pub fn keep_alive(self) -> Option<Owner> {
        self.owner.get_value().upgrade()
    }

    /// Runs `task` to its end, and keeps the chat's signals alive until then.
    pub fn spawn(self, task: LocalBoxFuture<'static, ()>) {
        let guard = self.keep_alive();
        spawn_local(task.map(move |()| drop(guard)));
    }

    pub(super) fn set_joined(self, joined: bool) {
        self.joined.set(joined);
        if !self.is_replay {
            mark_document("data-joined", joined.then(|| self.id()).as_deref());
        }
    }
}
