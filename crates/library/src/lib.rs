mod copies;
pub mod create;
mod folder_diff;
mod shelf;
pub mod skill;
pub mod source;
mod suggest;

pub use copies::{copies_of, copy_over, preview_copy};
pub use folder_diff::{diff_files, diff_folders, same_content};
pub use shelf::Shelf;
pub use suggest::Suggester;
