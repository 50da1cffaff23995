//! Panels on the page: the header's menu of them, and what each shows in the dock.

mod content;
mod examples;
mod items;
mod menu;
mod pane;
mod view;

pub use menu::PanelsMenu;
pub use view::PanelView;
