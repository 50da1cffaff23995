//! The catalogue of applets, and what the built-in ones do on disk.

pub mod browse;
pub mod catalogue;
pub mod git;
pub mod highlight;
pub mod image;
pub mod preview;
pub mod text;
