mod catalogue;
mod files;
#[cfg(unix)]
mod git;
mod highlight;
mod text;
