//! The page: Leptos views and server functions.

mod applets;
mod attention;
mod builtin;
mod chat;
mod compare;
mod dock;
mod evals;
mod library;
mod palette;
mod panels;
mod parts;
pub mod server_fns;
mod settings;
mod shell;
mod sidebar;
mod skills_menu;
mod socket;
mod state;
mod storage;
mod transport;
mod ui;
mod usage;
mod workspace;

pub use shell::{App, load_page_code, shell};
#[cfg(feature = "ssr")]
pub use transport::Dispatcher;

/// Fails to compile unless `erase-views` has switched on Leptos's erased views.
const _: fn(()) -> leptos::prelude::AnyView = leptos::tachys::view::any_view::IntoMaybeErased::into_maybe_erased;
