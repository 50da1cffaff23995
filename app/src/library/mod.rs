//! The pages beneath `/library`.

mod drift;
mod list;
mod skill;
mod source;

use leptos::prelude::*;
use skilldock_protocol::{LibraryScope, PathText};
use skilldock_viewmodel::format;

use crate::parts::part;
use crate::state::AppState;
use crate::ui::{Icon, IconName, PageTitle, SidebarToggle, use_address_params, with_param};
use list::SkillListPage;
use skill::{NewSkillPage, SkillPage};
use source::InstallPage;

part!(pub static LIBRARY: Part<()> = |()| view! { <SkillListPage /> }.into_any(), in pages);
part!(pub static SKILL_PAGE: Part<()> = |()| view! { <SkillPage /> }.into_any(), in pages);
part!(pub static NEW_SKILL_PAGE: Part<()> = |()| view! { <NewSkillPage /> }.into_any(), in pages);
part!(pub static INSTALL_PAGE: Part<()> = |()| view! { <InstallPage /> }.into_any(), in pages);

/// What every page of the library shares.
#[derive(Clone, Copy)]
pub struct LibraryPage {
    pub scope: Memo<LibraryScope>,
    /// Fires when skills change on disk. Notify it after a write.
    pub changed: Trigger,
}

impl LibraryPage {
    /// Reads the project folder from the address. Each page calls this once.
    pub fn new() -> Self {
        let param = use_address_params();
        let working_dir = move || Some(param("folder")).filter(|folder| !folder.trim().is_empty());
        Self {
            scope: Memo::new(move |_| LibraryScope { working_dir: working_dir().map(PathText::from) }),
            changed: AppState::current().library_changed,
        }
    }

    pub fn skill_href(self, key: &str) -> String {
        self.href(&with_param("/library/skill", "key", key))
    }

    /// `path`, which may have a query, for the same project folder.
    pub fn href(self, path: &str) -> String {
        let folder = self.scope.try_get_untracked().and_then(|scope| scope.working_dir);
        with_param(path, "folder", &folder.unwrap_or_default())
    }
}

/// The frame of a page beneath the list.
#[component]
pub fn LibraryFrame(#[prop(into)] title: Signal<String>, children: Children) -> impl IntoView {
    let list = LibraryPage::new().href("/library");
    view! {
        <PageTitle text=title />
        <header class="settings-header library-header">
            <SidebarToggle />
            <a href=list>"Library"</a>
            <Icon name=IconName::ChevronRight />
            <h1>{move || title.try_get()}</h1>
        </header>
        <div class="settings library">
            <div class="column">{children()}</div>
        </div>
    }
    .into_any()
}

/// What a skill needs that is missing here.
fn needs(needs: Vec<String>) -> Option<AnyView> {
    let rows: Vec<_> = needs.into_iter().map(|need| view! { <li>{need}</li> }).collect();
    let view = (!rows.is_empty()).then(|| {
        view! { <section class="skill-needs" aria-label="Missing here"><strong>"Missing here"</strong><ul>{rows}</ul></section> }
    });
    view.map(IntoAny::into_any)
}

/// What the library calls a location, a state or a choice of problems.
fn label(value: &str) -> String {
    match value {
        "custom" => format::provider(value),
        "differs" => "Copies differ".to_owned(),
        "any" => "With problems".to_owned(),
        "none" => "No problems".to_owned(),
        _ => format::capitalised(value),
    }
}
