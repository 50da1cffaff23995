//! The page at `/settings`.

use leptos::prelude::*;
use skilldock_protocol::Settings;

use super::agents::{Agents, JustSaved};
use super::section::Section;
use super::{mcp, rules};
use crate::builtin::BuiltinModels;
use crate::state::AppState;
use crate::ui::{Icon, IconName, callout};

/// The sections of the page at `/settings`.
#[component]
pub fn Overview(settings: Memo<Settings>) -> impl IntoView {
    let builtin_models = AppState::current().builtin_models;
    let warnings = move || {
        let warnings = settings.read().warnings.clone();
        warnings.into_iter().map(|warning| callout("warning", IconName::Warning, warning)).collect_view()
    };
    view! {
        <JustSaved settings />
        <Section title="Agents" about="An agent is a model, its instructions and the skills that it can use.">
            <Agents settings />
        </Section>
        <Section title="MCP servers" about="Their tools join every chat's own. A chat can switch them off under the shield in its header.">
            {mcp::servers()}
        </Section>
        {rules::section(settings)}
        <Section title="Other tools" about="Bring over the MCP servers, instructions and rules of Claude Code, Codex, Gemini CLI, opencode and Cursor.">
            <a class="button" href="/settings/import"><Icon name=IconName::Download />"Import"</a>
        </Section>
        <Show when=move || !builtin_models.read().is_empty()>
            <Section
                title="Built-in model"
                about="SmolLM2 runs on this machine with no key. It is small, and meant for trying things out."
            >
                <BuiltinModels />
            </Section>
        </Show>
        <Section title="Old chats" about="Find chats by their title or age, and delete many at once. Pinned chats are left out.">
            <a class="button" href="/settings/chats"><Icon name=IconName::Trash />"Find old chats"</a>
        </Section>
        <Section title="Files" about="You can edit the config file by hand. Changes apply without a restart.">
            <dl class="paths">
                <dt>"Config file"</dt>
                <dd><code>{move || settings.read().config_file.clone()}</code></dd>
                <dt>"Your instructions"</dt>
                <dd><code>{move || settings.read().instructions_file.clone()}</code></dd>
                <dt>"Data folder"</dt>
                <dd><code>{move || settings.read().data_dir.clone()}</code></dd>
            </dl>
            {warnings}
        </Section>
    }
}
