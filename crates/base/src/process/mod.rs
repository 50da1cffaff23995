//! Child processes that never outlive Skilldock.

#[cfg(feature = "tokio")]
mod child;
mod environment;
mod group;

#[cfg(feature = "tokio")]
pub use child::{Process, Program};
pub use environment::{DESKTOP, inherited_variables, looks_secret};
pub use group::ProcessGroup;

/// The variable that holds the server's access token, which no child inherits.
pub const TOKEN_VARIABLE: &str = "SKILLDOCK_TOKEN";
