//! The document, its routes, and the frame around every page.

use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::components::{Route, Router, Routes};
use leptos_router::{SsrMode, path};

use crate::applets::intercept_links;
use crate::chat::{ChatPage, TURN};
use crate::library::{INSTALL_PAGE, LIBRARY, NEW_SKILL_PAGE, SKILL_PAGE};
use crate::palette::Palette;
use crate::settings::{ConfigProblem, SETTINGS, SettingsRoute};
use crate::sidebar::Sidebar;
use crate::state::AppState;
use crate::ui::{ErrorBanner, NotFound, PageGuard};
use crate::usage::USAGE;

/// The HTML document around the app.
pub fn shell(options: LeptosOptions) -> impl IntoView {
    let asset = |name: &str| format!("/{}/{name}", options.site_pkg_dir);
    let (stylesheet, manifest, icon) =
        (asset(&format!("{}.css", options.output_name)), asset("manifest.webmanifest"), asset("icon-192.png"));
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
                <link rel="icon" type="image/svg+xml" href="/favicon.svg" />
                <link rel="apple-touch-icon" href=icon />
                <link rel="manifest" href=manifest />
                <link rel="stylesheet" href=stylesheet />
                <AutoReload options=options.clone() />
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

/// Fetches what hydrating this page needs, and says whether that worked.
pub async fn load_page_code() -> bool {
    !matches!(document().query_selector(".turn"), Ok(Some(_))) || TURN.load().await
}

/// The sidebar, and the page that the address names.
#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    let app = AppState::provide();
    intercept_links(app);
    crate::attention::follow(app);
    PageGuard::provide();
    view! {
        <Title text="Skilldock" />
        <Router>
            <div class="app">
                <Sidebar />
                <main class="page" inert=move || app.sheet_open.get()>
                    <ConfigProblem />
                    <Routes fallback=|| view! { <NotFound title="Page not found" hint="Nothing lives at this address." /> }>
                        <Route path=path!("/chat/:id") view=ChatPage ssr=SsrMode::Async />
                        <Route path=path!("/library") view=|| LIBRARY.page(()) ssr=SsrMode::Async />
                        <Route path=path!("/library/skill") view=|| SKILL_PAGE.page(()) ssr=SsrMode::Async />
                        <Route path=path!("/library/new") view=|| NEW_SKILL_PAGE.page(()) ssr=SsrMode::Async />
                        <Route path=path!("/library/install") view=|| INSTALL_PAGE.page(()) ssr=SsrMode::Async />
                        <Route path=path!("/settings") view=|| SETTINGS.page(SettingsRoute::Overview) ssr=SsrMode::Async />
                        <Route path=path!("/settings/import") view=|| SETTINGS.page(SettingsRoute::Import) ssr=SsrMode::Async />
                        <Route path=path!("/settings/chats") view=|| SETTINGS.page(SettingsRoute::Chats) ssr=SsrMode::Async />
                        <Route path=path!("/settings/new") view=|| SETTINGS.page(SettingsRoute::NewAgent) ssr=SsrMode::Async />
                        <Route path=path!("/settings/agents/:id") view=|| SETTINGS.page(SettingsRoute::EditAgent) ssr=SsrMode::Async />
                        <Route path=path!("/usage") view=|| USAGE.page(()) ssr=SsrMode::Async />
                    </Routes>
                </main>
                <Palette />
                <div class="toast">
                    <ErrorBanner message=app.error />
                </div>
            </div>
        </Router>
    }
}
