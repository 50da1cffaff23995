//! The page at `/library`. The address holds the search, the filters and the page, and the server does the rest.

mod controls;
mod rows;

use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;
use skilldock_protocol::{ApiError, ShelfPage, ShelfQuery, calls};

use super::LibraryPage;
use super::source::{lock_offer, update_all};
use crate::state::AppState;
use crate::transport::{call, first_answer};
use crate::ui::{Icon, IconName, PageTitle, Query, SidebarToggle, retry_callout, use_address_params, with_param};

#[derive(Clone, Copy)]
struct SkillList {
    page: LibraryPage,
    query: Memo<ShelfQuery>,
    /// The last good answer.
    loaded: RwSignal<ShelfPage>,
    failure: RwSignal<Option<String>>,
    loader: Query,
    /// Takes an address, and whether it replaces this one in the history.
    navigate: Callback<(String, bool)>,
}

impl SkillList {
    /// The address of the first page, unless `change` names another.
    fn address(self, change: impl FnOnce(&mut ShelfQuery)) -> String {
        let mut query = ShelfQuery { page: 0, ..self.query.get_untracked() };
        change(&mut query);
        self.page.href(&address_without_folder(&query))
    }
}

fn address_without_folder(ShelfQuery { text, provider, location, state, problems, page }: &ShelfQuery) -> String {
    let page = if *page == 0 { String::new() } else { (page + 1).to_string() };
    [
        ("q", text),
        ("provider", provider),
        ("location", location),
        ("state", state),
        ("problems", problems),
        ("page", &page),
    ]
    .iter()
    .fold("/library".to_owned(), |address, (name, value)| with_param(&address, name, value))
}

/// The library's list of skills.
#[component]
pub fn SkillListPage() -> impl IntoView {
    let (page, param) = (LibraryPage::new(), use_address_params());
    let query = Memo::new(move |_| ShelfQuery {
        text: param("q"),
        provider: param("provider"),
        location: param("location"),
        state: param("state"),
        problems: param("problems"),
        page: param("page").parse::<usize>().unwrap_or(1).saturating_sub(1),
    });
    let first = first_answer(move || {
        call(calls::LoadShelf { scope: page.scope.get_untracked(), query: query.get_untracked() })
    });
    let href = move |path| move || with_param(path, "folder", &page.scope.get().working_dir.unwrap_or_default());
    let (shows_updates, ready) = (RwSignal::new(false), AppState::current().ready);
    view! {
        <PageTitle text="Library" />
        <header class="settings-header shelf-header">
            <SidebarToggle />
            <h1>"Library"</h1>
            <button type="button" class="button" disabled=move || !ready.get() on:click=move |_| shows_updates.set(true)>
                <Icon name=IconName::Refresh />"Update all"
            </button>
            <a class="button" href=href("/library/install")><Icon name=IconName::Download />"Install"</a>
            <a class="button primary" href=href("/library/new")><Icon name=IconName::Plus />"New skill"</a>
        </header>
        <Transition fallback=|| view! { <div class="loading-bar"></div> }>
            {move || Suspend::new(async move {
                let first = first.await;
                view! { <LiveSkillList page query first shows_updates /> }
            })}
        </Transition>
    }
    .into_any()
}

#[component]
fn LiveSkillList(
    page: LibraryPage,
    query: Memo<ShelfQuery>,
    first: Result<ShelfPage, ApiError>,
    shows_updates: RwSignal<bool>,
) -> impl IntoView {
    let (navigate, reconnecting) = (use_navigate(), AppState::current().reconnecting);
    let skills = SkillList {
        page,
        query,
        failure: RwSignal::new(first.as_ref().err().map(ApiError::to_string)),
        loaded: RwSignal::new(first.unwrap_or_default()),
        loader: Query::new(),
        navigate: Callback::new(move |(address, replace): (String, bool)| {
            navigate(&address, NavigateOptions { replace, scroll: false, ..NavigateOptions::default() });
        }),
    };

    Effect::new(move |has_run: Option<()>| {
        page.changed.track();
        let (scope, query) = (page.scope.get(), query.get());
        if has_run.is_none() {
            return;
        }
        skills.loader.run(call(calls::LoadShelf { scope, query }), move |answer| {
            // The socket's return asks again.
            let failure = answer.as_ref().err().filter(|_| !reconnecting.get_untracked());
            skills.failure.set(failure.map(ApiError::to_string));
            _ = answer.map(|answer| skills.loaded.set(answer));
        });
    });
    let failure = move || {
        let cause = skills.failure.get()?;
        Some(retry_callout(format!("The library could not be loaded. {cause}"), page.changed))
    };
    view! {
        <div class="settings shelf" on:keydown=rows::move_focus>
            <div class="column">
                {lock_offer(page)}
                {move || shows_updates.get().then(|| untrack(|| update_all(page, shows_updates)))}
                {controls::search(skills)}
                {controls::filters(skills)}
                {controls::summary(skills)}
                {failure}
                {rows::list(skills)}
            </div>
        </div>
    }
    .into_any()
}
