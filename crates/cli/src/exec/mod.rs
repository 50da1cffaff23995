//! `skilldock exec`: one turn, as a client of the folder's server or of one that it starts for itself.

mod client;
mod console;
mod message;
mod report;
mod turn;

use std::fs::canonicalize;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use skilldock_config::Paths;
use tokio::net::TcpListener;

use self::console::Console;
use self::message::{Message, MessageArgs};
use self::report::Report;
use self::turn::Turn;
use crate::data_folder::Claim;
use crate::{DataFolder, Holder, Instance, PathArgs, StopSignals};

/// How long a server may take to start or stop, during which it has the folder and no address.
const SERVER_TIMEOUT: Duration = Duration::from_secs(30);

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
    let turn = Turn { message, allow: args.allow, report: Report::new(&console, args.json), stop: &mut stop };
    let status = run_anywhere(args.paths, turn, &console).await;
    let printed = stop.interrupt(console.close()).await;
    status.and_then(|status| printed.map(|()| status))
}

async fn run_anywhere(paths: PathArgs, turn: Turn<'_>, console: &Console) -> Result<ExitCode> {
    let (names_config, missing_config) = (paths.names_config(), paths.missing_config());
    let paths = paths.resolve()?;
    match turn.stop.interrupt(DataFolder::claim_or_find(&paths.data_dir, SERVER_TIMEOUT)).await? {
        Claim::Served(endpoint) => {
            if names_config && !is_same_file(&paths.config_file, Path::new(&endpoint.config_file)) {
                console.warn(&format!(
                    "--config does not apply: the server that has this data folder uses {}. \
                     To run apart from it, choose another folder with --data-dir.",
                    endpoint.config_file
                ));
            }
            turn.run(endpoint).await
        }
        Claim::Ours(data) => match missing_config {
            Some(file) => bail!("the config file {} does not exist", file.display()),
            None => run_alone(paths, &data, turn, console).await,
        },
    }
}

/// The server has no page and runs no jobs. It listens because external agents reply by HTTP.
async fn run_alone(paths: Paths, data: &DataFolder, turn: Turn<'_>, console: &Console) -> Result<ExitCode> {
    let _announcement = data.announce(&Holder::Exec)?;
    let loaded = skilldock_config::load(&paths.config_file)?;
    loaded.warnings.iter().for_each(|warning| console.warn(&warning.to_string()));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on 127.0.0.1")?;
    let instance = Instance::start(paths, loaded, data, "127.0.0.1", listener.local_addr()?).await?;
    let status = tokio::select! {
        Err(error) = instance.serve(listener, skilldock_api::routes(instance.services.clone())) => Err(error.into()),
        status = turn.run(instance.endpoint()) => status,
    };
    instance.services.shut_down().await;
    status
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || canonicalize(one).is_ok_and(|one| canonicalize(other).is_ok_and(|other| one == other))
}
