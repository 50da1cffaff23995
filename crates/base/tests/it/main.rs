#[cfg(unix)]
mod git;
#[cfg(unix)]
mod permissions;
mod text;
