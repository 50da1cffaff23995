//! The plumbing that many crates need, each piece once. It knows nothing of skills, agents or sessions.

#[cfg(feature = "tokio")]
mod blocking;
pub mod diff;
mod digest;
pub mod git;
#[cfg(feature = "http")]
pub mod http;
pub mod permissions;
pub mod process;
pub mod project;
pub mod text;
mod threads;

#[cfg(feature = "tokio")]
pub use blocking::blocking;
pub use digest::sha256_hex;
pub use threads::file_threads;
