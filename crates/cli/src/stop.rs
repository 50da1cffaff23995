//! Ctrl+C, and a request to terminate.

use anyhow::{Context, Result};

/// Listens from the moment that it is made, so that a signal sent before `next` is awaited is not missed.
pub struct StopSignals {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
    #[cfg(windows)]
    signals: [tokio::signal::windows::CtrlC; 1],
}

impl StopSignals {
    pub fn listen() -> Result<Self> {
        let listen = || -> std::io::Result<Self> {
            #[cfg(unix)]
            let signals = {
                use tokio::signal::unix::{SignalKind, signal};
                [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
            };
            #[cfg(windows)]
            let signals = [tokio::signal::windows::ctrl_c()?];
            Ok(Self { signals })
        };
        listen().context("cannot listen for signals")
    }

    pub async fn next(&mut self) {
        futures::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }

    /// Gives up `work` at a signal.
    pub(crate) async fn interrupt<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.next() => anyhow::bail!("interrupted"),
            done = work => done,
        }
    }
}
