//! The `skilldock` program.

mod assets;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;
mod pages;
mod serve;
#[cfg(not(feature = "embed"))]
mod stylesheet;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use skilldock_cli::UsageError;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(Parser)]
#[command(name = "skilldock", version, about, propagate_version = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto, display_order = 900)]
    color: ColorChoice,
    /// The same as --color never
    #[arg(long, global = true, display_order = 901)]
    no_color: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Start the server and print its link (the default)
    Serve(serve::ServeArgs),
    #[command(flatten)]
    Other(skilldock_cli::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let arguments = parse_arguments();
    match arguments.color {
        _ if arguments.no_color => anstream::ColorChoice::Never,
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
    start_log();
    let result = match arguments.command.unwrap_or(Command::Serve(arguments.serve)) {
        Command::Serve(args) => {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            memory::give_back_when_quiet();
            serve::run(args).map(|()| ExitCode::SUCCESS)
        }
        Command::Other(command) => {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            if !command.runs_long() {
                memory::grow_in_large_steps();
            }
            command.run()
        }
        Command::Completions { shell } => Ok(print_completions(shell)),
    };
    result.unwrap_or_else(|error| {
        // An error may quote a skill's text, and the stream drops any escapes in it.
        let _ = writeln!(anstream::StripStream::new(std::io::stderr()), "error: {error:#}");
        if error.is::<UsageError>() { ExitCode::from(2) } else { ExitCode::FAILURE }
    })
}

fn start_log() {
    let wanted = std::env::var("SKILLDOCK_LOG").ok().and_then(|targets| targets.parse().ok());
    // rmcp's own messages can quote an address that holds a key.
    let usual = [("sqlx", LevelFilter::ERROR), ("rmcp", LevelFilter::OFF)];
    let targets = wanted.unwrap_or_else(|| Targets::new().with_default(LevelFilter::WARN).with_targets(usual));
    let coloured = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    let log = tracing_subscriber::fmt::layer().with_ansi(coloured).with_writer(std::io::stderr);
    // It would report a failed write with `eprintln!`, which panics when the log's disk is full.
    tracing_subscriber::registry().with(log.log_internal_errors(false)).with(targets).init();
}

/// The server's options may stand without `serve`, but not before a command, which would not see them.
fn parse_arguments() -> Arguments {
    let mut command = Arguments::command().color(colour_of_help());
    let matches = command.get_matches_mut();
    let is_given =
        |option: &&clap::Arg| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    let own_options = command
        .get_arguments()
        .filter(|option| !option.is_global_set() && matches.try_contains_id(option.get_id().as_str()).is_ok());
    let misplaced = own_options.filter(is_given).find_map(clap::Arg::get_long).map(str::to_owned);
    if let (Some(option), Some(name)) = (misplaced, matches.subcommand_name()) {
        command
            .error(ErrorKind::ArgumentConflict, format!("--{option} cannot come before the command `{name}`"))
            .exit();
    }
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Help and usage errors are printed while the arguments are parsed, too early for the parsed option.
fn colour_of_help() -> ColorChoice {
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let choice = words.iter().enumerate().find_map(|(index, word)| match word.as_str() {
        "--no-color" => Some(ColorChoice::Never),
        "--color" => words.get(index + 1)?.parse().ok(),
        _ => word.strip_prefix("--color=")?.parse().ok(),
    });
    choice.unwrap_or_default()
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    // Made in memory, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "skilldock", &mut script);
    let _ = std::io::stdout().write_all(&script);
    ExitCode::SUCCESS
}
