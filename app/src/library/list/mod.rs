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
use crate::transport::call;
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
    let href = move |path| move || with_param(path, "folder", &page.scope.get().working_dir.unwrap_or_default());
    let shows_updates = RwSignal::new(false);
    view! {
        <PageTitle text="Library" />
        <header class="settings-header shelf-header">
            <SidebarToggle />
            <h1>"Library"</h1>
            <button type="button" class="button" on:click=move |_| shows_updates.set(true)>
                <Icon name=IconName::Refresh />"Update all"
            </button>
            <a class="button" href=href("/library/install")><Icon name=IconName::Download />"Install"</a>
            <a class="button primary" href=href("/library/new")><Icon name=IconName::Plus />"New skill"</a>
        </header>
        {live_list(page, query, shows_updates)}
    }
    .into_any()
}

fn live_list(page: LibraryPage, query: Memo<ShelfQuery>, shows_updates: RwSignal<bool>) -> AnyView {
    let (navigate, reconnecting) = (use_navigate(), AppState::current().reconnecting);
    let skills = SkillList {
        page,
        query,
        failure: RwSignal::new(None),
        loaded: RwSignal::default(),
        loader: Query::new(),
        navigate: Callback::new(move |(address, replace): (String, bool)| {
            navigate(&address, NavigateOptions { replace, scroll: false, ..NavigateOptions::default() });
        }),
    };
    let is_answered = RwSignal::new(false);
    Effect::new(move |has_run: Option<()>| {
        page.changed.track();
        // A change waits for the first answer, which a stream of them would otherwise keep dropping.
        if has_run.is_some() && !is_answered.get() {
            return;
        }
        skills.loader.run(call(calls::LoadShelf { scope: page.scope.get(), query: query.get() }), move |answer| {
            let is_first = !is_answered.get_untracked();
            // The socket's return asks again.
            let failure = answer.as_ref().err().filter(|_| is_first || !reconnecting.get_untracked());
            skills.failure.set(failure.map(ApiError::to_string));
            _ = answer.map(|answer| skills.loaded.set(answer));
            if is_first {
                is_answered.set(true);
            }
        });
    });
    let content = move || match is_answered.get() {
        true => untrack(|| column(skills, shows_updates)),
        false => view! { <div class="loading-bar"></div> }.into_any(),
    };
    content.into_any()
}

fn column(skills: SkillList, shows_updates: RwSignal<bool>) -> AnyView {
    let page = skills.page;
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
