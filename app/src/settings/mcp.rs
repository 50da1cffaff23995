//! The list of MCP servers, and the form that adds some.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{McpAction, McpServerInfo, McpState, calls};
use skilldock_viewmodel::format::{counted, prose, tokens};

use crate::state::AppState;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, ErrorBanner, Icon, IconName, PageAction, Query, TextAreaField, TextField,
    focus_soon_on, retry_callout, spawn_action, use_query,
};

const EXAMPLE: &str = r#"{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-mcp"]}}}"#;
const RECHECK_MS: u32 = 1000;

/// The MCP servers' section of Settings.
pub fn servers() -> AnyView {
    let (app, again, to_remove) = (AppState::current(), Trigger::new(), RwSignal::new(None::<String>));
    let loaded = use_query(again, move || {
        app.agents_changed.track();
        call(calls::ListMcpServers {})
    });
    let servers = Memo::new(move |_| loaded.get().and_then(Result::ok).unwrap_or_default());
    let names = move || servers.read().iter().map(|server| server.name.clone()).collect::<Vec<_>>();
    let row = move |name: String| {
        let server = Memo::new(move |_| servers.read().iter().find(|it| it.name == name).cloned().unwrap_or_default());
        row(server, again, to_remove)
    };
    let confirmation = Confirmation::of(to_remove, move |name| {
        let request = call(calls::ActOnMcpServer { name, action: McpAction::Remove });
        spawn_action(app.error, "It was not removed.", request, drop);
    });
    // Nothing announces that a start has ended.
    let recheck = Query::new();
    Effect::new(move || {
        again.track();
        if servers.read().iter().any(|server| server.state == McpState::Starting) {
            recheck.run_after(RECHECK_MS, async {}, move |()| again.notify());
        }
    });
    view! {
        {move || loaded.get()?.err().map(|cause| retry_callout(cause, again))}
        <ul class="agent-list mcp-list" aria-label="MCP servers" hidden=move || servers.read().is_empty()>
            <For each=names key=String::clone children=row />
        </ul>
        {add_form(again)}
        <ConfirmDialog confirmation title=Signal::derive(move || format!("Remove {}?", to_remove.get().unwrap_or_default())) verb="Remove">
            "Its entry leaves the config, with the keys and the sign-in that Skilldock keeps for it."
        </ConfirmDialog>
    }
    .into_any()
}

fn row(server: Memo<McpServerInfo>, again: Trigger, to_remove: RwSignal<Option<String>>) -> AnyView {
    let (work, name) = (PageAction::new(), move || server.read_untracked().name.clone());
    let act =
        move |action| work.run("", call(calls::ActOnMcpServer { name: name(), action }), move |()| again.notify());
    let sign_in = move |_| {
        let request = call(calls::McpSignIn { name: name(), origin: location().origin().unwrap_or_default() });
        work.run("", request, |address| _ = location().assign(&address));
    };
    let is = move |state| server.read().state == state;
    let state = move || match server.read().state {
        _ if work.is_busy() => ("badge", "Working…"),
        McpState::Idle => ("badge", "Starts when needed"),
        McpState::Off => ("badge", "Off"),
        McpState::Starting => ("badge", "Starting…"),
        McpState::Ready => ("badge success", "Connected"),
        McpState::NeedsSignIn => ("badge warning", "Needs a sign-in"),
        McpState::Failed => ("badge danger", "Failed"),
        McpState::Skipped => ("badge danger", "Left out"),
    };
    let tools = move || {
        let McpServerInfo { tools, tokens: cost, .. } = server.get();
        let summary = format!("{}, about {} tokens in each request", counted(tools.len(), "tool"), tokens(cost.into()));
        is(McpState::Ready)
            .then(|| view! { <details class="hint"><summary>{summary}</summary>{tools.join(", ")}</details> })
    };
    view! {
        <li>
            <div class="agent-text">
                <h3>{name()}</h3>
                <span class=move || state().0 role="status">{move || state().1}</span>
                <p class="hint"><code>{move || server.read().target.clone()}</code></p>
                {tools}
                {move || server.get().error.map(|error| view! { <p class="hint">"Last error: "{prose(&error)}</p> })}
                <ErrorBanner message=work.error />
            </div>
            <button type="button" class="button primary" hidden=move || !is(McpState::NeedsSignIn) on:click=sign_in>"Sign in"</button>
            <button type="button" class="button" hidden=move || !server.read().is_signed_in || is(McpState::NeedsSignIn) on:click=move |_| act(McpAction::SignOut)>"Sign out"</button>
            <button type="button" class="button" hidden=move || is(McpState::Off) || is(McpState::Skipped) on:click=move |_| act(McpAction::Test)>"Test"</button>
            <button type="button" class="button" hidden=move || is(McpState::Skipped) on:click=move |_| act(McpAction::Switch(untrack(|| is(McpState::Off))))>
                {move || if is(McpState::Off) { "Switch on" } else { "Switch off" }}
            </button>
            <button type="button" class="icon-button" title="Remove" aria-label=format!("Remove {}", name()) on:click=move |_| to_remove.set(Some(name()))>
                <Icon name=IconName::Trash />
            </button>
        </li>
    }
    .into_any()
}

fn add_form(again: Trigger) -> AnyView {
    let (app, work, is_open) = (AppState::current(), PageAction::new(), RwSignal::new(false));
    let (snippet, name) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let request = call(calls::AddMcpServers { snippet: snippet.get_untracked(), name: name.get_untracked() });
        work.run("Nothing was added.", request, move |added| {
            is_open.set(false);
            [snippet, name].iter().for_each(|field| field.set(String::new()));
            for name in added {
                let test = call(calls::ActOnMcpServer { name, action: McpAction::Test });
                spawn_action(app.error, "The server was not tested.", test, move |()| again.notify());
            }
        });
    };
    let open = move |_| {
        is_open.set(true);
        focus_soon_on("mcp-snippet".to_owned());
    };
    view! {
        <button type="button" class="button" hidden=is_open on:click=open><Icon name=IconName::Plus />"Add server"</button>
        <form class="mcp-form" hidden=move || !is_open.get() on:submit=add>
            <TextAreaField id="mcp-snippet" label="Its entry, as JSON or TOML, or its address" value=snippet placeholder=EXAMPLE required=true />
            <TextField id="mcp-name" label="Server name" value=name hint="Needed only if the entry has none." />
            <ErrorBanner message=work.error />
            <div class="source-actions">
                <button type="submit" class="button primary">"Add and test"</button>
                <button type="button" class="button" on:click=move |_| is_open.set(false)>"Cancel"</button>
                <span class="source-note">"An entry's command runs on this machine, outside the sandbox."</span>
            </div>
        </form>
    }
    .into_any()
}
