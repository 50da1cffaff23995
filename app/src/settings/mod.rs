//! The pages beneath `/settings`.

mod agent_form;
mod agents;
mod chats;
mod connection;
mod folders;
mod form;
mod import;
mod mcp;
mod models;
mod overview;
mod rules;
mod section;
mod service;

pub use self::service::{OTHER, Service};

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use skilldock_protocol::{Settings, calls};
use skilldock_viewmodel::format::prose;

use crate::parts::part;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Icon, IconName, MessagePage, PageTitle, Query, SidebarToggle};
use agent_form::AgentForm;

/// A page beneath `/settings`.
#[derive(Clone, Copy)]
pub enum SettingsRoute {
    Overview,
    NewAgent,
    EditAgent,
    Import,
    Chats,
}

part!(pub static SETTINGS: Part<SettingsRoute> = page, in pages);

fn page(route: SettingsRoute) -> AnyView {
    with_settings(match route {
        SettingsRoute::Overview => {
            |settings| view! { <Frame title="Settings"><overview::Overview settings /></Frame> }.into_any()
        }
        SettingsRoute::NewAgent => |settings| {
            view! { <Frame title="Add agent" nested=true><AgentForm settings agent=None /></Frame> }.into_any()
        },
        SettingsRoute::Import => |_| view! { <Frame title="Import" nested=true>{import::page()}</Frame> }.into_any(),
        SettingsRoute::Chats => |_| view! { <Frame title="Old chats" nested=true>{chats::page()}</Frame> }.into_any(),
        SettingsRoute::EditAgent => |settings| {
            let params = use_params_map();
            let id = move || params.read().get("id");
            view! { <For each=id key=String::clone children=move |id| edit_agent(settings, &id) /> }.into_any()
        },
    })
}

fn edit_agent(settings: Memo<Settings>, id: &str) -> AnyView {
    let found = settings.read_untracked().agents.iter().find(|agent| agent.agent_id == id).cloned();
    match found {
        Some(agent) => {
            view! { <Frame title="Edit agent" nested=true><AgentForm settings agent=Some(agent) /></Frame> }.into_any()
        }
        None => view! {
            <MessagePage title="Agent not found" hint="It has been removed, or the link is wrong.".to_owned()>
                <a class="button primary" href="/settings">"Go to Settings"</a>
            </MessagePage>
        }
        .into_any(),
    }
}

/// Builds `page` once, with settings that follow the config file.
fn with_settings(page: fn(Memo<Settings>) -> AnyView) -> AnyView {
    let AppState { agents_changed, reconnecting, error, .. } = AppState::current();
    let loaded = RwSignal::new(None::<Result<Settings, String>>);
    let settings = Memo::new(move |_| loaded.get().and_then(Result::ok).unwrap_or_default());
    let outcome = Memo::new(move |_| loaded.get().map(|answer| answer.map(drop)));
    let query = Query::new();
    let load = move || {
        query.run(call(calls::LoadSettings {}), move |answer| match answer {
            // What is on the page stays, since it may be a form that is half filled in.
            Err(cause) if outcome.get_untracked() == Some(Ok(())) => {
                if !reconnecting.get_untracked() {
                    error.set(Some(format!("The settings shown may be out of date. {cause}")));
                }
            }
            answer => loaded.set(Some(answer.map_err(|cause| cause.message))),
        });
    };
    // `reconnecting` is set each time the socket opens, and until then changes go unheard.
    Effect::new(move |has_run: Option<()>| {
        agents_changed.track();
        if !reconnecting.get() || has_run.is_none() {
            load();
        }
    });

    let show = move |outcome: Option<Result<(), String>>| match outcome {
        None => view! { <div class="loading-bar"></div> }.into_any(),
        Some(Ok(())) => page(settings),
        Some(Err(hint)) => view! {
            <MessagePage title="The settings could not be loaded" hint>
                <button type="button" class="button primary" on:click=move |_| load()>"Try again"</button>
            </MessagePage>
        }
        .into_any(),
    };
    view! { <For each=move || [outcome.get()] key=Option::clone children=show /> }.into_any()
}

#[component]
fn Frame(title: &'static str, #[prop(optional)] nested: bool, children: Children) -> impl IntoView {
    let way_back = nested.then(|| {
        view! {
            <a href="/settings">"Settings"</a>
            <Icon name=IconName::ChevronRight />
        }
    });
    view! {
        <PageTitle text=title />
        <header class="settings-header">
            <SidebarToggle />
            {way_back}
            <h1>{title}</h1>
        </header>
        <div class="settings">
            <div class="column">{children()}</div>
        </div>
    }
}

/// Says, on every page, that the config file as it now is has been refused.
#[component]
pub fn ConfigProblem() -> impl IntoView {
    let app = AppState::current();
    let banner = move || {
        app.config_problem.get().map(|problem| {
            view! {
                <div class="config-problem" role="alert">
                    <Icon name=IconName::Warning />
                    <p>
                        <strong>"The last edit of the config file is not in force."</strong>
                        " Skilldock goes on with the last good config until the file is fixed."
                        <span>{prose(&problem)}</span>
                    </p>
                </div>
            }
        })
    };
    view! {
        <Transition>
            {move || Suspend::new(async move {
                app.loaded().await;
                banner
            })}
        </Transition>
    }
}
