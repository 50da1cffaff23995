//! `skilldock serve`.

use std::io::ErrorKind;
use std::pin::pin;
use std::process::Stdio;

use anyhow::{Result, anyhow};
use skilldock_cli::{DataFolder, Holder, Instance, PathArgs, StopSignals, TOKEN_VARIABLE};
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

/// Runs the `serve` command.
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
    // Handled, a limit on file size fails the write as a full disk does, instead of ending the process.
    #[cfg(unix)]
    let _file_too_large = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into())?;
    let data = DataFolder::claim(&paths.data_dir).await?;
    let listener = listen(&args.host, args.port).await?;
    let bound = listener.local_addr()?;
    let instance = Instance::start(paths, loaded, &data, &args.host, bound).await?;
    let Instance { services, access, .. } = &instance;

    services.jobs.start().await?;
    let routes = skilldock_api::routes(services.clone())
        .merge(skilldock_api::calls::routes(services.clone()))
        .merge(pages::routes(services.clone())?)
        .layer(CompressionLayer::new())
        .merge(assets::routes());
    let mut stop = StopSignals::listen()?;
    let announcement = data.announce(&Holder::Serve(instance.endpoint()))?;
    if !bound.ip().is_loopback() {
        eprintln!(
            "warning: listening beyond this machine without TLS; put a proxy with TLS in front, and set publicUrl"
        );
    }
    println!("Skilldock is ready: {}", access.link(access.credentials().token()));
    if !args.no_open {
        open_browser(access.link(&access.credentials().issue_launch_token()));
    }

    let mut serving = pin!(instance.serve(listener, routes));
    let served = tokio::select! {
        served = &mut serving => served,
        () = stop.next() => Ok(()),
    };
    // While the port is still ours, so that the record never names another program's.
    drop(announcement);
    services.shut_down().await;
    Ok(served?)
}

async fn listen(host: &str, port: u16) -> Result<TcpListener> {
    TcpListener::bind((host.trim_matches(['[', ']']), port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is in use; stop what is using it, or choose another with --port"),
        _ => anyhow!("cannot listen on {host}:{port}: {error}"),
    })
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
