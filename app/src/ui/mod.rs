//! What the features share: controls, dialogs, and the two ways to call the server. It imports no feature.

mod action;
mod callout;
mod clock;
mod confirm;
mod diff;
mod editor;
mod field;
mod file_button;
mod folder_diff;
mod header_menu;
mod icons;
mod keyboard;
mod links;
mod markdown;
mod message_page;
mod modal;
mod model_picker;
mod note;
mod params_form;
mod patch;
mod query;
mod second_click;
mod sidebar_toggle;
mod text;
mod title;
mod unsaved;
mod visible;

pub use action::{PageAction, spawn_action};
pub use callout::{ErrorBanner, callout, ignored_row, retry_callout};
pub use clock::{local_time, time_zone};
pub use confirm::{ConfirmDialog, Confirmation, DiscardDialog};
pub use diff::{DiffView, LayoutSwitch, Switch};
pub use editor::{Editor, TextSource};
pub use field::{SelectField, TextAreaField, TextField, select_options};
pub use file_button::file_button;
pub use folder_diff::{FolderDiff, changes_view};
pub use header_menu::{HeaderMenu, MenuButton, MenuSearch};
pub use icons::{Icon, IconName};
pub use keyboard::{
    focus, focus_soon, focus_soon_on, is_composing, is_focus_lost, is_send_key, is_touch, is_wide, select_all,
};
pub use links::{clicked_address, follow_link, go_to_chat, new_chat, use_address_params, with_param};
pub use markdown::{CopyButton, ImageSession, Markdown, StreamingMarkdown, warm_up_markdown};
pub use message_page::{MessagePage, NotFound};
pub use modal::Modal;
pub use model_picker::{ModelChoices, ModelOption, ModelPicker};
pub use note::Note;
pub use params_form::ParamsForm;
pub use patch::{PatchView, diff_counts};
pub use query::{Query, use_query, use_serial_query};
pub use second_click::ignore_second_clicks;
pub use sidebar_toggle::SidebarToggle;
pub use text::{LongText, marked, mirrored, show_more};
pub use title::{PageTitle, TitleInput, TitleMark, title_or_default};
pub use unsaved::PageGuard;
pub use visible::visible;
