//! What a kind of program must be able to do.

use std::path::Path;

use async_trait::async_trait;
use skilldock_protocol::{ApiError, ErrorCode, Provider, TurnStatus};
use tokio_util::sync::CancellationToken;

use crate::acp::Acp;
use crate::codex::Codex;
use crate::peer::Peer;
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Launch, Result};

/// The client of one protocol. There is one a session, kept between its turns and dropped after any error.
#[async_trait]
pub(crate) trait Driver: Send {
    /// Starts the program and shakes hands.
    async fn start(launch: &Launch, working_dir: &Path) -> Result<Self>
    where
        Self: Sized;

    /// After `cancel` it has a few seconds to end, and is then dropped with its program.
    async fn run(
        &mut self,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
        cancel: &CancellationToken,
    ) -> Result<TurnStatus>;

    /// Says what was found, in a sentence. Not being signed in is an error.
    async fn check(&mut self) -> Result<String>;

    fn peer(&mut self) -> &mut Peer;
}

pub(crate) async fn start(provider: Provider, launch: &Launch, working_dir: &Path) -> Result<Box<dyn Driver>> {
    match provider {
        Provider::Codex => Ok(Box::new(Codex::start(launch, working_dir).await?)),
        Provider::Acp => Ok(Box::new(Acp::start(launch, working_dir).await?)),
        _ => Err(ApiError::invalid(format!("{} is not a program on this machine.", launch.name))),
    }
}

/// Starts the program in an empty folder, asks whether it could take a turn, and ends it. Says what was found.
pub async fn check(provider: Provider, launch: &Launch) -> Result<String> {
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);
    let launch = Launch { stall_timeout: launch.stall_timeout.min(TIMEOUT), ..launch.clone() };
    let no_folder = |error| ApiError::new(ErrorCode::Internal, format!("No temporary folder can be made: {error}."));
    let folder = tempfile::tempdir().map_err(no_folder)?;
    let mut driver = start(provider, &launch, folder.path()).await?;
    let found = driver.check().await;
    driver.peer().stop().await;
    found.map(|found| [found].into_iter().chain(launch.login_notice).collect::<Vec<_>>().join(" "))
}
