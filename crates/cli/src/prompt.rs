//! Asking the person at the terminal.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use inquire::ui::RenderConfig;
use inquire::{Confirm, InquireError};

/// Whether someone is there to answer, and has not said `--yes`.
pub fn may_ask(yes: bool) -> bool {
    !yes && io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a yes or a no. Escape and Ctrl+C end the command.
pub fn ask(question: &str, default: bool) -> Result<bool> {
    match Confirm::new(question).with_default(default).with_render_config(style()).prompt() {
        Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => bail!("Cancelled."),
        answer => Ok(answer?),
    }
}

/// Whether standard error, where questions are drawn, takes colour.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}

/// The look of every question.
pub fn style<'a>() -> RenderConfig<'a> {
    if has_colour() { RenderConfig::default_colored() } else { RenderConfig::empty() }
}
