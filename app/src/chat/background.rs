//! The commands that run in the background, above the composer.

use std::time::Duration;

use leptos::prelude::*;
use skilldock_protocol::{BackgroundCommand, Block, calls};

use crate::parts::part;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{ErrorBanner, Icon, IconName, Modal, PageAction, use_query, visible};

const POLL: Duration = Duration::from_secs(2);

part!(static LIST: Part<(Chat, Memo<Vec<BackgroundCommand>>, Trigger)> = |(chat, running, again)| list(chat, running, again), in menus);

/// A row for each, with Log and Stop.
#[component]
pub fn BackgroundCommands(chat: Chat) -> impl IntoView {
    // A subagent may start one too, so any call that ends is a cause to look.
    let calls_ended = Memo::new(move |_| {
        let transcript = chat.stream.transcript.read();
        let is_ended = |block: &&Block| matches!(block, Block::Tool { result: Some(_), .. });
        transcript.turns.last().map(|turn| (turn.seq, turn.blocks.iter().filter(is_ended).count()))
    });
    let again = Trigger::new();
    let listed = use_query(again, move || {
        let has_turns = calls_ended.get().is_some();
        let request = call(calls::ListBackground { session_id: chat.session.id() });
        async move { if has_turns { request.await } else { Ok(Vec::new()) } }
    });
    let running = Memo::new(move |_| {
        listed.get().into_iter().flatten().flatten().filter(|it| it.ending.is_none()).collect::<Vec<_>>()
    });
    let has_any = Memo::new(move |_| !running.read().is_empty());
    (move || has_any.get().then(|| LIST.view((chat, running, again)))).into_any()
}

fn list(chat: Chat, running: Memo<Vec<BackgroundCommand>>, again: Trigger) -> AnyView {
    let poll = set_interval_with_handle(move || again.notify(), POLL);
    on_cleanup(move || poll.into_iter().for_each(|poll| poll.clear()));
    let (action, shown) = (PageAction::new(), RwSignal::new(None));
    let log = move |id, stop| call(calls::BackgroundLog { session_id: chat.session.id(), id, stop });
    let row = move |BackgroundCommand { id, command, .. }| {
        let stop = move |_| action.run("It was not stopped.", log(id, true), move |_| again.notify());
        view! {
            <li>
                <Icon name=IconName::Terminal />
                <code title=command.clone()>{visible(&command)}</code>
                <button type="button" class="button ghost" on:click=move |_| shown.set(Some(id))>"Log"</button>
                <button type="button" class="button ghost" aria-label=format!("Stop {command}") on:click=stop>"Stop"</button>
            </li>
        }
    };
    let dialog = move |id| {
        let text = use_query(again, move || log(id, false));
        view! {
            <Modal title="Log" class="subagent" on_close=Callback::new(move |()| shown.set(None))>
                <pre class="tool-text" tabindex="0">{move || text.get().map(|text| text.unwrap_or_else(|cause| cause))}</pre>
            </Modal>
        }
    };
    view! {
        <ul class="file-cards background-commands" aria-label="Running in the background">
            <For each=move || running.get() key=|command| command.id children=row />
        </ul>
        <ErrorBanner message=action.error />
        {move || shown.get().map(dialog)}
    }
    .into_any()
}
