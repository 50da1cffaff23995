//! `skilldock exec`: one turn, as a client of the folder's server or of one that it starts for itself.

mod console;
mod message;
mod report;
mod turn;

use std::process::ExitCode;

use anyhow::Result;

use self::console::Console;
use self::message::{Message, MessageArgs};
use self::report::Report;
use self::turn::Turn;
use crate::backend::with_backend;
use crate::{PathArgs, StopSignals};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: PathArgs,
    #[command(flatten)]
    message: MessageArgs,
    /// Allow every command, edit and tool call that asks for approval; otherwise each is denied
    #[arg(long)]
    allow: bool,
    /// Print the socket's events, one JSON object a line, in place of the answer
    #[arg(long)]
    json: bool,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    // Before the folder is claimed, since the prompt may be piped from another `exec`.
    let message = Message::read(args.message)?;
    let mut stop = StopSignals::listen()?;
    let console = Console::open();
    let run = async |endpoint, stop: &mut StopSignals| {
        Turn { message, allow: args.allow, report: Report::new(&console, args.json), stop }.run(endpoint).await
    };
    let status = with_backend(args.paths, &mut stop, &|text| console.warn(text), run).await;
    let printed = stop.interrupt(console.close()).await;
    status.and_then(|status| printed.map(|()| status))
}
