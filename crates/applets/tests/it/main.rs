mod catalogue;
mod files;
#[cfg(unix)]
mod git;
mod text;
