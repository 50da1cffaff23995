//! `skilldock mcp`.

mod entry_file;
mod extension;
mod listing;
mod preset;
mod refresh;
mod resources;
mod served;
mod server;
mod tools;
mod transport;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use skilldock_config::{Paths, PresetFile};
use skilldock_skills::State;

use self::served::ServedSkills;
use crate::UsageError;
use crate::discovery_args::{FilterArgs, SourceArgs};
use crate::output::{counted, note};

const DEFAULT_PORT: u16 = 3001;

#[derive(clap::Args)]
pub struct Args {
    /// How clients connect: stdio or http
    #[arg(long, value_enum, default_value_t = Transport::Stdio)]
    transport: Transport,
    /// The same as --transport http
    #[arg(long, conflicts_with = "transport")]
    http: bool,
    /// The port for HTTP, on 127.0.0.1; 0 takes a free one [default: 3001]
    #[arg(long)]
    port: Option<u16>,
    /// Serve exactly the skills of this preset, and follow changes to it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["include", "exclude"])]
    preset: Option<String>,
    /// Where the presets and the token for HTTP are kept [default: skilldock in the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print the roots and filters on standard error, at the start and at each refresh
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Transport {
    /// Standard input and output, for a client that starts the program
    Stdio,
    /// Streamable HTTP at /mcp, with the token in mcp-token
    Http,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let over_http = args.http || args.transport == Transport::Http;
    ensure!(over_http || args.port.is_none(), UsageError("--port needs --transport http".to_owned()));
    let filter = args.filters.filter(State::Enabled)?;
    let on_update: fn(&ServedSkills) = if args.debug { print_debug } else { |_| {} };
    let sources = args.sources.sources()?;
    let (live, updates): (Box<dyn Send>, _) = match args.preset {
        Some(name) => {
            let data_dir = data_dir(args.data_dir.clone())?;
            let (watcher, updates) = preset::follow(sources, PresetFile::in_folder(&data_dir), name, on_update)?;
            (Box::new(watcher), updates)
        }
        None => {
            let (live, updates) = refresh::follow(sources, filter, on_update);
            (Box::new(live), updates)
        }
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let served = if over_http {
        runtime.block_on(transport::http(updates, args.port.unwrap_or(DEFAULT_PORT), args.data_dir))
    } else {
        runtime.block_on(transport::stdio(updates, live))
    };
    // Dropping the runtime would wait for a read of standard input that may never end.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}

fn data_dir(given: Option<PathBuf>) -> std::io::Result<PathBuf> {
    given.map_or_else(|| Paths::resolve(None, None).map(|paths| paths.data_dir), Ok)
}

fn print_debug(all_served: &ServedSkills) {
    for root in all_served.library.roots() {
        let holds = if root.exists { counted(root.skill_count, "skill") } else { "missing".to_owned() };
        note(&format!("root: {} ({holds})", root.path));
    }
    if let Some(filter) = &all_served.filter {
        note(&format!("filters: {filter}"));
    }
    note(&format!("serving {}", counted(all_served.skills.len(), "skill")));
}
