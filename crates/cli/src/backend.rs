//! The back end for a command: the data folder's server, or one that the command starts for itself.

use std::fs::canonicalize;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::net::TcpListener;

use crate::data_folder::Claim;
use crate::holder::Endpoint;
use crate::{DataFolder, Holder, Instance, PathArgs, StopSignals};

/// How long a server may take to start or stop, during which it has the folder and no address.
const SERVER_TIMEOUT: Duration = Duration::from_secs(30);

/// A server of the command's own has no page and runs no jobs. It listens because external agents reply by HTTP.
pub async fn with_backend(
    paths: PathArgs,
    stop: &mut StopSignals,
    warn: &dyn Fn(&str),
    work: impl AsyncFnOnce(Endpoint, &mut StopSignals) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let (names_config, missing_config) = (paths.names_config(), paths.missing_config());
    let paths = paths.resolve()?;
    let data = match stop.interrupt(DataFolder::claim_or_find(&paths.data_dir, SERVER_TIMEOUT)).await? {
        Claim::Served(endpoint) => {
            if names_config && !is_same_file(&paths.config_file, Path::new(&endpoint.config_file)) {
                warn(&format!(
                    "--config does not apply: the server that has this data folder uses {}. \
                     To run apart from it, choose another folder with --data-dir.",
                    endpoint.config_file
                ));
            }
            return work(endpoint, stop).await;
        }
        Claim::Ours(data) => data,
    };
    if let Some(file) = missing_config {
        bail!("the config file {} does not exist", file.display());
    }
    let _announcement = data.announce(&Holder::Exec)?;
    let loaded = skilldock_config::load(&paths.config_file)?;
    loaded.warnings.iter().for_each(|warning| warn(&warning.to_string()));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on 127.0.0.1")?;
    let instance = Instance::start(paths, loaded, &data, "127.0.0.1", listener.local_addr()?).await?;
    let routes =
        skilldock_api::routes(instance.services.clone()).merge(skilldock_api::calls::routes(instance.services.clone()));
    let status = tokio::select! {
        Err(error) = instance.serve(listener, routes) => Err(error.into()),
        status = work(instance.endpoint(), stop) => status,
    };
    instance.services.shut_down().await;
    status
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || canonicalize(one).is_ok_and(|one| canonicalize(other).is_ok_and(|other| one == other))
}
