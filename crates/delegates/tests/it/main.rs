//! Turns handed to a shell script that speaks a little ACP.
#![cfg(unix)]

mod acp;
mod failures;
mod support;
