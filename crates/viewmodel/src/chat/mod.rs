//! What a browser tab holds of a chat beside its transcript: unconfirmed changes, unsent messages and live output.

mod attributes;
mod live_output;
mod outbox;

pub use attributes::SyncedAttributes;
pub use live_output::LiveOutput;
pub use outbox::{Outbox, Outgoing};
