//! `skilldock serve`.

use std::io::ErrorKind;
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use axum::serve::ListenerExt;
use skilldock_api::{Access, Credentials};
use skilldock_cli::{DataFolder, PathArgs, TOKEN_VARIABLE};
use skilldock_jobs::Jobs;
use skilldock_roster::Roster;
use skilldock_sessions::Hub;
use tokio::net::TcpListener;
use tower_http::compression::CompressionLayer;

use crate::{assets, pages};

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    paths: PathArgs,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

#[tokio::main]
pub async fn run(args: ServeArgs) -> Result<()> {
    if let Some(file) = args.paths.missing_config() {
        eprintln!("warning: the config file {} does not exist; saving in Settings will make it", file.display());
    }
    let paths = args.paths.resolve()?;
    let loaded = skilldock_config::load(&paths.config_file)?;
    for warning in &loaded.warnings {
        eprintln!("warning: {warning}");
    }
    let data = DataFolder::claim(&paths.data_dir)?;
    let listener = listen(&args.host, args.port).await?;
    let bound = listener.local_addr()?;
    let roster = Roster::open(paths, loaded, Some(bound.port())).await;
    let hub = Hub::start(roster.clone(), &data.database()?).await?;
    let public_url = Box::new(move || roster.public_url());
    let access = Arc::new(Access::new(Credentials::new(data.token()?), &args.host, bound, public_url));

    let jobs = Jobs::start(hub.clone()).await?;
    let pages = pages::routes(hub.clone(), jobs.clone())?;
    let dynamic = skilldock_api::routes(hub.clone()).merge(pages).layer(CompressionLayer::new());
    let routes = skilldock_api::guard(dynamic.merge(assets::routes()), access.clone());
    let stop = stop_signal()?;
    if !bound.ip().is_loopback() {
        eprintln!(
            "warning: listening beyond this machine without TLS; put a proxy with TLS in front, and set publicUrl"
        );
    }
    println!("Skilldock is ready: {}", access.link(access.credentials().token()));
    if !args.no_open {
        open_browser(access.link(&access.credentials().issue_launch_token()));
    }

    // Otherwise a small frame can wait 40 ms for the acknowledgement of the one before it.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes) => served?,
        () = stop => {}
    }
    jobs.stop().await;
    hub.shut_down().await;
    Ok(())
}

async fn listen(host: &str, port: u16) -> Result<TcpListener> {
    TcpListener::bind((host.trim_matches(['[', ']']), port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is in use; stop what is using it, or choose another with --port"),
        _ => anyhow!("cannot listen on {host}:{port}: {error}"),
    })
}

/// Listens from this call on, so that a signal sent as soon as the link is printed is not missed.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot listen for signals")?;
    let mut terminate = signal(SignalKind::terminate()).context("cannot listen for signals")?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c().context("cannot listen for signals")?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// A machine with no browser is no fault: the link is printed as well.
fn open_browser(link: String) {
    std::thread::spawn(move || {
        open::commands(link).into_iter().any(|mut command| {
            command.env_remove(TOKEN_VARIABLE).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            command.status().is_ok_and(|status| status.success())
        })
    });
}
