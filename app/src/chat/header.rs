//! The chat's title and the choices that shape its next turn.

use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{AgentInfo, AttributesPatch, Name, ThinkingLevel};

use super::context_meter::ContextMeter;
use super::cost::ChatCost;
use super::history::ExportMenu;
use super::select::{QuietSelect, SelectChoices};
use crate::applets::AppletsMenu;
use crate::dock::{Dock, DockToggle};
use crate::panels::PanelsMenu;
use crate::skills_menu::SkillsMenu;
use crate::state::{AppState, Chat, SetupState};
use crate::ui::{Icon, IconName, ModelChoices, ModelOption, ModelPicker, PageAction, SidebarToggle, TitleInput};
use crate::workspace::{ApprovalsMenu, ProjectControls};

/// Each level, its value and its name.
pub const THINKING_LEVELS: [(ThinkingLevel, &str, &str); 7] = [
    (ThinkingLevel::Auto, "auto", "Auto"),
    (ThinkingLevel::Off, "off", "Off"),
    (ThinkingLevel::Low, "low", "Low"),
    (ThinkingLevel::Medium, "medium", "Medium"),
    (ThinkingLevel::High, "high", "High"),
    (ThinkingLevel::Xhigh, "xhigh", "Extra high"),
    (ThinkingLevel::Max, "max", "Max"),
];
const NO_AGENT: &str = "This chat has no agent to answer it.";

/// The bar above a chat.
#[component]
pub fn Header(chat: Chat, title: Memo<String>, dock: Dock) -> impl IntoView {
    let Chat { setup, stream, .. } = chat;
    let skills_unavailable = Signal::derive(move || match &*setup.agent.read() {
        Some(agent) => agent.skills_unavailable.clone(),
        None => Some(NO_AGENT.to_owned()),
    });
    view! {
        <header class="chat-header" inert=move || chat.dock.sheet_open.get()>
            <SidebarToggle />
            <ChatTitle setup title />
            <div class="chat-controls">
                <AgentSelect setup />
                <ModelSelect setup />
                <Show when=move || !setup.is_builtin.get()>
                    <ThinkingSelect setup />
                </Show>
                <ProjectControls chat />
                <ApprovalsMenu chat />
                <RefreshButton chat />
                <div class="chat-figures">
                    <ContextMeter stream setup />
                    <ChatCost stream />
                </div>
            </div>
            <div class="chat-menus">
                <SkillsMenu
                    chat
                    attributes=setup.attributes
                    catalog=chat.skills.catalog
                    unavailable=skills_unavailable
                    context_tokens=Signal::derive(move || setup.model.read().as_ref()?.context_tokens)
                    always_inline=setup.is_builtin
                    open=chat.skills.menu_open
                    on_change=Callback::new(move |patch| setup.change(patch))
                />
                <PanelsMenu chat />
                <AppletsMenu chat />
                <ExportMenu session=chat.session is_empty=chat.is_empty />
                <DockToggle dock />
            </div>
        </header>
    }
    .into_any()
}

fn models_unavailable(setup: SetupState) -> Option<String> {
    setup.agent.read().as_ref().map_or_else(|| Some(NO_AGENT.to_owned()), |agent| agent.models_unavailable.clone())
}

#[component]
fn ChatTitle(setup: SetupState, title: Memo<String>) -> impl IntoView {
    let ready = AppState::current().ready;
    let renaming = RwSignal::new(false);
    let opener = NodeRef::<html::Button>::new();
    let on_done = Callback::new(move |title: Option<String>| {
        renaming.set(false);
        if title.is_some() {
            setup.change(AttributesPatch { title, ..Default::default() });
        }
    });
    view! {
        <div class="chat-title">
            <h1 class:visually-hidden=move || renaming.get()>
                <button
                    node_ref=opener
                    type="button"
                    title="Rename this chat"
                    disabled=move || !ready.get() || renaming.get()
                    on:click=move |_| renaming.set(true)
                >
                    {move || title.get()}
                </button>
            </h1>
            {move || renaming.get().then(|| view! { <TitleInput title=title.get_untracked() on_done opener /> })}
        </div>
    }
}

#[component]
fn AgentSelect(setup: SetupState) -> impl IntoView {
    let app = AppState::current();
    let choices = Memo::new(move |_| {
        let agents = app.agents.read();
        let options = agents.iter().map(|agent| (agent.agent_id.clone(), agent.display_name.clone())).collect();
        let unavailable = agents.is_empty().then(|| "No agent is set up yet.".to_owned());
        SelectChoices::new(options, setup.attributes.read().agent_id.clone(), unavailable)
    });
    let on_choose = Callback::new(move |id: String| {
        setup.change(AttributesPatch { agent_id: Some(id.into()), ..Default::default() })
    });
    view! { <QuietSelect label="Agent" choices on_choose /> }
}

#[component]
fn ModelSelect(setup: SetupState) -> impl IntoView {
    let choices = Memo::new(move |_| {
        let models = setup.agent.get().map(|agent| agent.models).unwrap_or_default();
        if models.is_empty() && setup.agent.read().as_ref().is_some_and(|agent| agent.is_external || agent.is_program())
        {
            let own = vec![ModelOption::automatic("Its own model")];
            return ModelChoices::new(own, Some(String::new()), models_unavailable(setup));
        }
        let chosen = setup.attributes.read().model.clone().or_else(|| Some(models.first()?.id.clone()));
        let advice = match setup.is_builtin.get() {
            true => "No size of the built-in model has been downloaded yet.",
            false => "No models were found. Refresh to look again.",
        };
        let none_found = models.is_empty().then(|| advice.to_owned());
        let options = models.into_iter().map(ModelOption::new).collect();
        ModelChoices::new(options, chosen, models_unavailable(setup).or(none_found))
    });
    let on_choose = Callback::new(move |option: ModelOption| {
        setup.change(AttributesPatch {
            model: Some(option.model.id).filter(|id| !id.is_empty()).map(Name::from),
            ..Default::default()
        });
    });
    view! { <ModelPicker label="Model" choices on_choose /> }
}

#[component]
fn ThinkingSelect(setup: SetupState) -> impl IntoView {
    let choices = Memo::new(move |_| {
        let chosen = setup.attributes.read().thinking_level;
        let value = THINKING_LEVELS.iter().find(|(level, ..)| *level == chosen).map_or("", |(_, name, _)| name);
        let options = THINKING_LEVELS.iter().map(|&(_, name, label)| (name.to_owned(), label.to_owned())).collect();
        // A program takes a level even where it chooses the model.
        let takes_level = setup.agent.read().as_ref().is_some_and(AgentInfo::is_program);
        SelectChoices::new(options, value.to_owned(), models_unavailable(setup).filter(|_| !takes_level))
    });
    let on_choose = Callback::new(move |value: String| {
        let level = THINKING_LEVELS.iter().find(|(_, name, _)| *name == value);
        setup.change(AttributesPatch { thinking_level: level.map(|(level, ..)| *level), ..Default::default() });
    });
    view! { <QuietSelect label="Thinking" prefix="Thinking " choices on_choose /> }
}

#[component]
fn RefreshButton(chat: Chat) -> impl IntoView {
    let refreshing = PageAction::reporting_to(chat.session.error);
    view! {
        <button
            type="button"
            class="icon-button refresh"
            aria-label="Refresh"
            title="Look again for skills and models"
            aria-busy=move || refreshing.is_busy().then_some("true")
            disabled=move || !chat.app.ready.get() || chat.setup.agent.read().is_none()
            on:click=move |_| chat.refresh(refreshing)
        >
            <Icon name=IconName::Refresh />
        </button>
    }
}
