//! What a chat shows before its first message.

mod connect;
mod programs;
mod skills;

use leptos::prelude::*;
use skilldock_protocol::calls;

use self::programs::AgentShortcuts;
use self::skills::StartingSkills;
use crate::parts::part;
use crate::state::{AppState, Chat, SetupState};
use crate::transport::call;
use crate::ui::{Icon, IconName, Query};

const CHATS_OF_A_NEWCOMER: usize = 3;

part!(static CONNECT: Part<SetupState> = connect::ways_to_a_model, in menus);

/// What an empty chat shows.
#[component]
pub fn Welcome(chat: Chat) -> impl IntoView {
    let lacks_model = Memo::new(move |_| chat.app.agents.read().is_empty() || chat.setup.awaits_model.get());
    let content = move || match lacks_model.get() {
        true => view! {
            <h2>"Connect a model to start"</h2>
            <AgentShortcuts setup=chat.setup />
            {CONNECT.view(chat.setup)}
            {import_offer(chat.app)}
        }
        .into_any(),
        false => view! {
            <h2>"What are we working on?"</h2>
            <StartingSkills setup=chat.setup skills=chat.skills />
            {import_offer(chat.app)}
            <AgentShortcuts setup=chat.setup />
        }
        .into_any(),
    };
    view! {
        <div class="empty-state" class:first-run=move || lacks_model.get()>
            <span class="empty-state-mark">
                <Icon name=IconName::Sparkles />
            </span>
            {content}
        </div>
    }
}

/// Until there are a few chats, the way to bring over what other tools have.
fn import_offer(app: AppState) -> AnyView {
    let (tools, query) = (RwSignal::new(Vec::new()), Query::new());
    Effect::new(move || {
        if app.sessions.read_untracked().len() < CHATS_OF_A_NEWCOMER {
            query.run(call(calls::ImportableTools {}), move |answer| tools.set(answer.unwrap_or_default()));
        }
    });
    let link = move || {
        let tools = Some(tools.read().join(", ")).filter(|tools| !tools.is_empty())?;
        Some(view! { <p><a href="/settings/import">{format!("Bring over your set-up from {tools}")}</a></p> })
    };
    link.into_any()
}
