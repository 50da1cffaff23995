//! Types that cross the wire, and the fold from events to a transcript.

mod agent;
mod approval;
mod builtin;
mod code;
mod content;
mod error;
mod event;
mod input;
pub mod limits;
mod session;
mod settings;
mod skill;
mod socket;
mod tokens;
mod transcript;

pub use agent::*;
pub use approval::*;
pub use builtin::*;
pub use code::*;
pub use content::*;
pub use error::*;
pub use event::*;
pub use input::*;
pub use session::*;
pub use settings::*;
pub use skill::*;
pub use socket::*;
pub use tokens::*;
pub use transcript::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
