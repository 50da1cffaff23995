//! Limits on a turn and on what a model's service may send.

use std::time::Duration;

/// Requests to the model in one turn, unless the agent sets its own limit.
pub const MAX_STEPS: u32 = 50;
/// How full the context may get before older turns are summarised.
pub const COMPACT_AT_PERCENT: u64 = 80;
/// What an image is taken to cost, whatever its size.
pub const IMAGE_TOKENS: u64 = 1500;
pub const MAX_CALLS_PER_ANSWER: usize = 128;
/// The text, thinking and tool arguments of one answer.
pub const MAX_ANSWER_BYTES: usize = 2 * MIB;
/// One line of a stream.
pub const MAX_LINE_BYTES: usize = 4 * MIB;
/// A whole stream, framing included.
pub const MAX_STREAM_BYTES: usize = 128 * MIB;
/// A response that is not streamed, such as a list of models.
pub const MAX_DOCUMENT_BYTES: usize = 16 * MIB;
pub const MAX_ERROR_BYTES: usize = 64 * 1024;
/// For how many stall timeouts a stream may send nothing but keep-alives.
pub const KEEP_ALIVE_STALLS: u32 = 4;
/// The waits before each retry, unless the service names its own.
pub const BACK_OFF: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
pub const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
/// For asking a service about its models.
pub const LOOKUP_TIMEOUT: Duration = Duration::from_secs(8);

pub(crate) const MIB: usize = 1024 * 1024;
