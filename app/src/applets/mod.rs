//! Applets: small tools that a link opens in the dock.

mod context;
mod custom;
mod file_browser;
mod frame;
mod gate;
mod git_diff;
mod git_status;
mod help;
mod image_viewer;
mod jobs;
mod latest;
mod links;
mod menu;
mod note;
mod text_editor;

pub use context::Applet;
pub use frame::{AppletFrame, tab_title};
pub use jobs::clock::{local_time, zone as time_zone};
pub use latest::keep_loading;
pub use links::{UnsavedDialog, clicked_address, follow_address, take_over_links};
pub use menu::AppletsMenu;
pub use note::Note;
