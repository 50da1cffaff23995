//! Limits on input. `docs/reference/limits.md` lists them.

use serde_json::Value;

/// A socket frame or a request body.
pub const MAX_REQUEST_BYTES: usize = 4 * 1024 * 1024;
/// A request's path and query.
pub const MAX_ADDRESS_BYTES: usize = 48 * 1024;
/// The names and values of a request's headers, in all.
pub const MAX_HEADER_BYTES: usize = 128 * 1024;
/// The one body that is read without access. It holds an address, encoded once more.
pub const MAX_SIGN_IN_BYTES: usize = 256 * 1024;
pub const MAX_SOCKETS: usize = 10_000;
/// Half of what serde_json reads, so that a value can still be read once it is stored inside an event.
pub const MAX_JSON_DEPTH: usize = 64;
/// An id or a name. Never lower it: stored messages, jobs and evals are read under it too.
pub const MAX_ID_BYTES: usize = 1024;
/// A path. Never lower it, for the same reason as [`MAX_ID_BYTES`].
pub const MAX_PATH_BYTES: usize = 4096;
pub const MAX_API_KEY_BYTES: usize = 64 * 1024;
pub const MAX_MESSAGE_BYTES: usize = 1024 * 1024;
pub const MAX_CLIENT_MESSAGE_ID_BYTES: usize = 256;
pub const MAX_QUEUED_MESSAGES: usize = 100;
pub const MAX_ATTACHMENT_BYTES: u64 = 100 << 20;
pub const MAX_DENIAL_REASON_CHARS: usize = 2000;
pub const MAX_TITLE_CHARS: usize = 200;
pub const MAX_SESSIONS_PER_SOCKET: usize = 256;
pub const EVENTS_PER_PAGE: usize = 1000;
/// Longer code is shown without colours.
pub const MAX_HIGHLIGHT_BYTES: usize = 256 * 1024;
pub const MAX_INPUT_ITEMS: usize = 20;
pub const MAX_IMAGE_BYTES: usize = 3 * 1024 * 1024;
pub const MAX_VIEWED_IMAGE_BYTES: u64 = 64 * 1024 * 1024;
pub const MAX_TEXT_FILE_BYTES: usize = 256 * 1024;
/// A file in the editor. As JSON, its text can take nearly four times this.
pub const MAX_EDITOR_BYTES: usize = MAX_REQUEST_BYTES / 4;
pub const MAX_ITEM_NAME_CHARS: usize = 1024;
pub const MAX_SEARCH_CHARS: usize = 200;
pub const MAX_SEARCH_HITS: usize = 50;
pub const MAX_LISTED_FOLDERS: usize = 100;
pub const MAX_PRESETS: usize = 100;
pub const MAX_PRESET_SKILLS: usize = 200;
pub const MAX_PRESET_NAME_CHARS: usize = 60;
pub const MAX_JOBS: usize = 100;
pub const MAX_JOB_PROMPT_BYTES: usize = 32 * 1024;
pub const MAX_CRON_BYTES: usize = 256;
pub const MIN_JOB_INTERVAL_SECONDS: u64 = 5;
pub const MAX_JOB_INTERVAL_DAYS: u64 = 366;
/// A run that has waited this long for an approval fails.
pub const JOB_APPROVAL_MINUTES: u64 = 15;
/// Older runs leave a job's history. Their chats stay.
pub const JOB_RUNS_KEPT: u32 = 50;
/// In each section of a repository's status.
pub const MAX_GIT_LISTED_FILES: usize = 5000;
/// Skills are suggested for this much of the start of a draft.
pub const SUGGESTION_DRAFT_CHARS: usize = 20_000;

pub const SHELF_ROWS_PER_PAGE: usize = 50;
/// The longest period that a report of usage takes as a number of days.
pub const MAX_USAGE_DAYS: u32 = 3660;

/// Whether `value` has more than [`MAX_JSON_DEPTH`] levels of objects and lists.
pub fn nests_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|item| exceeds(item, levels - 1)),
            Value::Object(fields) => levels == 0 || fields.values().any(|field| exceeds(field, levels - 1)),
            _ => false,
        }
    }
    exceeds(value, MAX_JSON_DEPTH)
}
