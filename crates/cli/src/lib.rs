//! The commands other than `serve`, one a file.

pub mod doctor;
mod output;
mod path_args;

pub use path_args::PathArgs;
