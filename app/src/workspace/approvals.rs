//! The header's choice between Ask and Sandboxed, with the folder's trust and every grant in force.

use leptos::prelude::*;
use skilldock_protocol::{ApprovalMode, AttributesPatch, GrantInForce, WorkspaceInfo, calls};

use crate::parts::part;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{
    ErrorBanner, HeaderMenu, Icon, IconName, MenuButton, callout, focus_soon_on, retry_callout, spawn_action,
    use_query, visible,
};

/// Each mode, its name and what it means.
pub const MODES: [(ApprovalMode, &str, &str); 2] = [
    (ApprovalMode::Ask, "Ask", "Every change to a file, and every command, waits for you."),
    (
        ApprovalMode::Sandboxed,
        "Sandboxed",
        "Edits that Undo covers, and commands in the sandbox, run without asking. The network, secrets and settings still ask.",
    ),
];
const CHOSEN_MODE_ID: &str = "chosen-approval-mode";

part!(static DROPDOWN: Part<(Chat, Callback<()>)> = dropdown, in menus);

/// The header's button that names the chat's mode.
#[component]
pub fn ApprovalsMenu(chat: Chat) -> impl IntoView {
    let button = Memo::new(move |_| {
        let is_sandboxed = chat.setup.attributes.read().approval_mode == ApprovalMode::Sandboxed;
        MenuButton {
            icon: IconName::Shield,
            label: if is_sandboxed { "Sandboxed" } else { "Ask" }.to_owned(),
            tooltip: "Choose what runs without asking",
            is_active: is_sandboxed,
            warns: false,
            has_news: false,
            unavailable: None,
        }
    });
    let content = Callback::new(move |close| DROPDOWN.view((chat, close)));
    view! { <HeaderMenu name="Approvals" class="approvals-menu compact" button open=RwSignal::new(false) content prefetch=|| DROPDOWN.prefetch() /> }
        .into_any()
}

fn dropdown((chat, close): (Chat, Callback<()>)) -> AnyView {
    let (again, error) = (chat.app.permissions_changed, RwSignal::new(None));
    let folder = Memo::new(move |_| chat.setup.attributes.read().working_dir.clone());
    let loaded = use_query(again, move || {
        _ = folder.read();
        call(calls::LoadWorkspace { session_id: chat.session.id() })
    });
    let info = Memo::new(move |_| loaded.get().and_then(Result::ok).unwrap_or_default());
    let failure = move || loaded.get()?.err().map(|error| retry_callout(error, again));
    let no_sandbox = move || {
        let text = format!("Commands have no sandbox here, because {}. Each one asks.", info.get().no_sandbox?);
        Some(callout("warning", IconName::Warning, text))
    };
    let own_tools = move || {
        let is_program = chat.setup.agent.read().as_ref()?.is_program();
        let text = "This agent runs commands itself, so they ask in either mode, unless its own settings allow them.";
        is_program.then(|| callout("", IconName::Info, text.to_owned()))
    };
    focus_soon_on(CHOSEN_MODE_ID.to_owned());
    view! {
        <div class="approvals">
            <button type="button" class="icon-button menu-close" aria-label="Close" on:click=move |_| close.run(())>
                <Icon name=IconName::Close />
            </button>
            <fieldset>
                <legend>"In this chat"</legend>
                {Vec::from(MODES.map(|row| mode_row(chat, row)))}
            </fieldset>
            {no_sandbox}
            {own_tools}
            {failure}
            <ErrorBanner message=error />
            <div class="approvals-loaded" hidden=move || !matches!(*loaded.read(), Some(Ok(_)))>
                {trust_section(chat, info, error)}
                {servers_section(chat, info)}
                {grants_section(chat, info, error)}
            </div>
        </div>
    }
    .into_any()
}

fn mode_row(chat: Chat, (mode, name, meaning): (ApprovalMode, &'static str, &'static str)) -> AnyView {
    let is_chosen = move || chat.setup.attributes.read().approval_mode == mode;
    view! {
        <label class="approvals-choice">
            <input
                type="radio"
                name="approval-mode"
                id=move || is_chosen().then_some(CHOSEN_MODE_ID)
                prop:checked=is_chosen
                on:change=move |_| chat.setup.change(AttributesPatch { approval_mode: Some(mode), ..Default::default() })
            />
            <span>{name}<small>{meaning}</small></span>
        </label>
    }
    .into_any()
}

fn trust_section(chat: Chat, info: Memo<WorkspaceInfo>, error: RwSignal<Option<String>>) -> AnyView {
    let save = move |trusted: bool, mode: Option<ApprovalMode>| {
        let request = call(calls::Trust { folder: info.read_untracked().project.clone().into(), trusted, mode });
        spawn_action(error, "That was not saved.", request, drop);
    };
    let remember = move |event| {
        save(true, Some(if event_target_checked(&event) { ApprovalMode::Sandboxed } else { ApprovalMode::Ask }));
    };
    view! {
        <fieldset hidden=move || info.read().project.ends_with(chat.session.id().as_str())>
            <legend>"In "{move || visible(&info.read().project)}</legend>
            <label class="approvals-choice">
                <input
                    type="checkbox"
                    prop:checked=move || info.read().trusted
                    on:change=move |event| save(event_target_checked(&event), None)
                />
                <span>"Trust this project"<small>"Its skills count as your own, and other agents run its hooks and servers."</small></span>
            </label>
            <label class="approvals-choice">
                <input
                    type="checkbox"
                    disabled=move || !info.read().trusted
                    prop:checked=move || info.read().remembered_mode == ApprovalMode::Sandboxed
                    on:change=remember
                />
                <span>"Start new chats here as Sandboxed"<small>"Only a trusted project remembers this."</small></span>
            </label>
        </fieldset>
    }
    .into_any()
}

fn servers_section(chat: Chat, info: Memo<WorkspaceInfo>) -> AnyView {
    let row = move |name: String| {
        let (label, own) = (visible(&name), name.clone());
        let switch = move |event| {
            chat.setup.change(match event_target_checked(&event) {
                true => AttributesPatch { enable_mcp_servers: vec![name.clone()], ..Default::default() },
                false => AttributesPatch { disable_mcp_servers: vec![name.clone()], ..Default::default() },
            });
        };
        let is_on = move || !chat.setup.attributes.read().disabled_mcp_servers.contains(&own);
        view! { <label class="approvals-choice"><input type="checkbox" prop:checked=is_on on:change=switch /><span>{label}</span></label> }
    };
    view! {
        <fieldset hidden=move || info.read().mcp_servers.is_empty() || !chat.setup.runs_own_tools()>
            <legend>"MCP servers in this chat"</legend>
            {move || info.get().mcp_servers.into_iter().map(row).collect_view()}
        </fieldset>
    }
    .into_any()
}

fn grants_section(chat: Chat, info: Memo<WorkspaceInfo>, error: RwSignal<Option<String>>) -> AnyView {
    let row = move |GrantInForce { grant_id, covers, lasting }| {
        let revoke = move |_| {
            let request = call(calls::Revoke { session_id: chat.session.id(), grant_id: grant_id.clone().into() });
            spawn_action(error, "That was not revoked.", request, |()| focus_soon_on(CHOSEN_MODE_ID.to_owned()));
        };
        view! {
            <li>
                <span>{visible(&covers)}<small>{if lasting { "Always, in this project" } else { "In this chat" }}</small></span>
                <button type="button" class="button" aria-label=format!("Revoke {covers}") on:click=revoke>"Revoke"</button>
            </li>
        }
    };
    view! {
        <section>
            <h2>"Allowed without asking"</h2>
            <p hidden=move || info.read().rules == 0>"Your "<a href="/settings#rules">"rules"</a>" apply in every chat."</p>
            <p hidden=move || !info.read().grants.is_empty() || info.read().rules != 0>"Nothing yet. What you allow for the whole chat, or always, is listed here."</p>
            <ul>{move || info.get().grants.into_iter().map(row).collect_view()}</ul>
        </section>
    }
    .into_any()
}
