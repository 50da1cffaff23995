//! A chat on the page: its states, and joining and leaving its session.

use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use skilldock_protocol::{ChatSnapshot, ClientMessage, PROTOCOL_VERSION, calls};
use skilldock_viewmodel::chat::SyncedAttributes;

use super::{
    AppState, DockState, DraftState, OutboxState, SessionState, SetupState, SkillsState, StreamState, mark_document,
};
use crate::socket;
use crate::transport::call;
use crate::ui::PageAction;

/// All the states of one chat. A view that needs only one or two of them takes those.
#[derive(Clone, Copy)]
pub struct Chat {
    pub app: AppState,
    pub session: SessionState,
    pub stream: StreamState,
    pub setup: SetupState,
    pub skills: SkillsState,
    pub draft: DraftState,
    pub outbox: OutboxState,
    pub dock: DockState,
    /// Whether no message has been sent, or is on its way.
    pub is_empty: Memo<bool>,
    /// The turn whose comparison is open.
    pub compared_turn: RwSignal<Option<u64>>,
}

impl Chat {
    /// Makes this the open chat until the calling component is removed.
    pub fn open(app: AppState, snapshot: ChatSnapshot) -> Self {
        let chat = Self::owned(app, snapshot, false);
        Effect::new(move || {
            untrack(|| {
                chat.draft.restore();
                let is_listed = move || app.sessions.read().iter().any(|it| chat.session.has_id(&it.session_id));
                chat.draft.pass_between_new_chats(Signal::derive(move || chat.is_empty.get() && !is_listed()));
                chat.outbox.restore();
                app.open_chat.get_value().inspect(|previous| previous.leave());
                app.open_chat.set_value(Some(chat));
                app.open_draft.set_value(Some(chat.draft));
                chat.join();
            });
            let guard = chat.session.keep_alive();
            on_cleanup(move || {
                if app.open_chat.get_value().is_some_and(|open| open.session.is(chat.session)) {
                    chat.leave();
                }
                drop(guard);
            });
        });
        Effect::new(move || chat.skills.load(chat.setup));
        Effect::new(move || app.chat_folder.set(chat.setup.attributes.read().working_dir.clone()));
        chat
    }

    /// Follows a replay beside the open chat, until the calling component is removed. The server never renders one.
    pub fn open_replay(app: AppState, snapshot: ChatSnapshot) -> Self {
        let chat = Self::owned(app, snapshot, true);
        app.replays.write_value().push(chat);
        chat.join();
        let (guard, session_id) = (chat.session.keep_alive(), chat.session.id());
        on_cleanup(move || {
            app.replays.write_value().retain(|replay| !replay.session.is(chat.session));
            // The session may have been opened again already.
            if !app.replays.read_value().iter().any(|replay| replay.session.has_id(&session_id)) {
                socket::send(&ClientMessage::Leave { session_id });
            }
            drop(guard);
        });
        chat
    }

    /// The signals get an owner of their own, so that work in flight can finish after the view has gone.
    fn owned(app: AppState, snapshot: ChatSnapshot, is_replay: bool) -> Self {
        let parent = app.owner.get_value().and_then(|owner| owner.upgrade());
        let owner = parent.map_or_else(Owner::new, |parent| parent.child());
        let chat = owner.with(|| Self::new(app, snapshot, is_replay, owner.downgrade()));
        on_cleanup(move || drop(owner));
        chat
    }

    fn new(app: AppState, snapshot: ChatSnapshot, is_replay: bool, owner: WeakOwner) -> Self {
        let ChatSnapshot { session, transcript, earlier_turns, catalog_version, selected_skills } = snapshot;
        let synced = RwSignal::new(SyncedAttributes::new(session.attributes, session.revision));
        let session = SessionState::new(session.summary.session_id, is_replay, owner);
        let stream = StreamState::new(session, transcript, earlier_turns);
        let draft = DraftState::new(session, app.open_draft);
        let outbox = OutboxState::new(draft, stream.transcript, synced);
        let setup = SetupState::new(outbox, synced, app.agents);
        Self {
            app,
            session,
            stream,
            setup,
            skills: SkillsState::new(catalog_version, selected_skills),
            draft,
            outbox,
            dock: DockState::new(session, setup.attributes),
            is_empty: Memo::new(move |_| {
                let transcript = stream.transcript.read();
                transcript.turns.is_empty() && transcript.queue.is_empty() && outbox.is_empty()
            }),
            compared_turn: RwSignal::new(None),
        }
    }

    pub(super) fn join(self) {
        socket::send(&ClientMessage::Hello {
            protocol_version: PROTOCOL_VERSION,
            session_id: self.session.id(),
            after_seq: Some(self.stream.transcript.read_untracked().last_seq),
            catalog_version: Some(self.skills.version.get_untracked().into()),
        });
    }

    fn leave(self) {
        socket::send(&ClientMessage::Leave { session_id: self.session.id() });
        self.app.open_chat.set_value(None);
        self.app.open_draft.set_value(None);
        mark_document("data-joined", None);
    }

    /// Has the server search again for skills and models.
    pub fn refresh(self, action: PageAction) {
        let (request, version, app) =
            (call(calls::Refresh { session_id: self.session.id() }), self.skills.version, self.app);
        // The agents are the whole page's, so they are reloaded even if the person has left the chat.
        let request = async move { request.await.map(|()| app.reload()) };
        action.run("Skills and models were not refreshed.", request, move |()| version.notify());
    }
}
