//! Applets: small tools that a link opens in the dock.

mod context;
mod custom;
mod file_browser;
mod file_preview;
mod frame;
mod gate;
mod git_diff;
mod git_status;
mod help;
mod image_viewer;
mod jobs;
mod links;
mod menu;
mod text_editor;

pub use context::Applet;
pub use frame::{AppletFrame, tab_title};
pub use links::{UnsavedDialog, follow_address, intercept_links};
pub use menu::AppletsMenu;
