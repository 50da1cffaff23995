//! How a skill has fared in chats, by their receipts.

use leptos::prelude::*;
use skilldock_protocol::{RECORD_PAGE_TURNS, RecordedTurn, RecordedUse, SkillRecord, calls};
use skilldock_viewmodel::format;

use super::SkillPageState;
use crate::transport::call_optional;
use crate::ui::{local_time, title_or_default, use_serial_query};

/// The turns that had the skill.
pub(super) fn record(state: SkillPageState) -> AnyView {
    let SkillPageState { page, key, .. } = state;
    let (number, loaded) = (RwSignal::new(0), RwSignal::new(None::<Result<SkillRecord, String>>));
    let record = Memo::new(move |_| loaded.get());
    let request = move || {
        page.changed.track();
        call_optional(calls::LoadSkillRecord {
            scope: page.scope.get(),
            key: key.get_value().into(),
            page: number.get(),
        })
    };
    use_serial_query(request, move |answer| {
        loaded.set(Some(answer.map(Option::unwrap_or_default).map_err(|cause| cause.to_string())))
    });
    let quiet = |text: String| view! { <p class="skill-quiet">{text}</p> }.into_any();
    let content = move || match record.get() {
        None => quiet("Loading…".to_owned()),
        Some(Err(cause)) => quiet(format!("The record could not be loaded. {cause} Reload to try again.")),
        Some(Ok(record)) if record.offered == 0 => {
            quiet("No turn has had this skill yet. Use it in a chat, and each turn is listed here.".to_owned())
        }
        Some(Ok(record)) => summary(record),
    };
    let pages = move || record.read().iter().flatten().map(|it| it.offered.div_ceil(RECORD_PAGE_TURNS)).sum::<u32>();
    let (is_first, is_last) = (move || number.get() == 0, move || number.get() + 1 >= pages());
    view! {
        <section aria-label="Record">
            <h3>"Record"</h3>
            {content}
            <div class="skill-pages" hidden=move || is_first() && is_last()>
                <button type="button" class="button" disabled=is_first on:click=move |_| *number.write() -= 1>"Newer"</button>
                <span class="skill-quiet">{move || format!("Page {} of {}", number.get() + 1, pages())}</span>
                <button type="button" class="button" disabled=is_last on:click=move |_| *number.write() += 1>"Older"</button>
            </div>
        </section>
    }
    .into_any()
}

fn summary(SkillRecord { offered, read, inlined, unseen, turns }: SkillRecord) -> AnyView {
    let figure = |label: &'static str, count: u32| {
        view! { <div><dt>{label}</dt><dd>{format::count(count as usize)}</dd></div> }.into_any()
    };
    let unseen = (unseen > 0).then(|| {
        let turns = format::counted(unseen as usize, "turn");
        view! { <p class="skill-quiet">{format!("Another program ran {turns} and may have read it without telling.")}</p> }
    });
    view! {
        <dl class="skill-figures">{figure("Offered", offered)} {figure("Read", read)} {figure("Inlined", inlined)}</dl>
        {unseen}
        <ul class="skill-turns">{turns.into_iter().map(row).collect_view()}</ul>
    }
    .into_any()
}

fn row(turn: RecordedTurn) -> AnyView {
    let (class, used) = match turn.used {
        RecordedUse::Inlined => ("badge accent", "Inlined"),
        RecordedUse::Read => ("badge accent", "Read"),
        RecordedUse::Unread => ("badge", "Not read"),
        RecordedUse::Unseen => ("badge", "No read seen"),
    };
    let title = title_or_default(&turn.title);
    let message = if turn.message.trim().is_empty() { title.clone() } else { turn.message };
    view! {
        <li>
            <a href=format!("/chat/{}?at={}", turn.session_id, turn.seq) title=format!("In {title}")>
                <span class="skill-turn-message">{message}</span>
                <span class=class>{used}</span>
                {turn.is_older_version.then(|| view! { <span class="badge warning">"Older version"</span> })}
                <span class="skill-quiet">{local_time(turn.at - turn.at % 60_000)}</span>
            </a>
        </li>
    }
    .into_any()
}
