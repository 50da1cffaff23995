//! Every limit on panels.

use std::time::Duration;

pub const CUSTOM_PANELS: usize = 100;
pub const MANIFEST_BYTES: usize = 64 * 1024;
pub const INTENTS_PER_PANEL: usize = 32;
pub const EXAMPLES_PER_INTENT: usize = 16;
/// References that fan out multiply the cost of a check.
pub const REFS_PER_SCHEMA: usize = 24;
/// Ids, intent names and panel titles.
pub const NAME_CHARS: usize = 64;
pub const EXAMPLE_CHARS: usize = 200;
pub const DESCRIPTION_CHARS: usize = 500;
pub const PARAMS_BYTES: usize = 64 * 1024;

pub const SERVICE_TIME: Duration = Duration::from_secs(10);
pub const ANSWER_BYTES: usize = 256 * 1024;
pub const MESSAGE_CHARS: usize = 2000;
/// How much of a panel's content, or of the supported actions, the model reads.
pub const MODEL_TEXT_CHARS: usize = 8000;

pub const RECENT_ITEMS: u32 = 50;
pub const LINK_LISTS: usize = 20;
pub const LINKS_PER_LIST: usize = 200;
pub const TASKS: usize = 500;
/// The title of a task, link or recent item.
pub const LABEL_CHARS: usize = 200;
pub const URL_CHARS: usize = 2000;
