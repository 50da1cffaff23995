//! The `skilldock` program.

// Leptos's view types nest deeply where `erase_components` is not set, as in a release build.
#![recursion_limit = "512"]

mod assets;
mod backend;
mod data_folder;
mod pages;
mod serve;
#[cfg(not(feature = "embed"))]
mod stylesheet;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use skilldock_cli::doctor;
use tracing_subscriber::EnvFilter;

#[derive(Parser)]
#[command(name = "skilldock", version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Start the server and print its link (the default)
    Serve(serve::ServeArgs),
    /// Check the config, the data folder, the skill folders and the model connections
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let filter = EnvFilter::try_from_env("SKILLDOCK_LOG").unwrap_or_else(|_| EnvFilter::new("warn,sqlx=error"));
    let coloured = std::io::stderr().is_terminal();
    tracing_subscriber::fmt().with_env_filter(filter).with_ansi(coloured).with_writer(std::io::stderr).init();
    let result = match arguments.command.unwrap_or(Command::Serve(arguments.serve)) {
        Command::Serve(args) => serve::run(args).map(|()| ExitCode::SUCCESS),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions { shell } => Ok(print_completions(shell)),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    // Made in memory, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "skilldock", &mut script);
    let _ = std::io::stdout().write_all(&script);
    ExitCode::SUCCESS
}
