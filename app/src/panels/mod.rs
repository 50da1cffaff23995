//! Panels on the page: the header's menu of them, and what each shows in the dock.

mod content;
mod examples;
pub mod form;
mod items;
mod menu;
mod pane;
mod view;

pub use menu::{PanelsMenu, ignored_row};
pub use view::PanelView;
