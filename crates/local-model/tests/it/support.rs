use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use skilldock_local_model::{BuiltinModels, HubSettings};
use skilldock_protocol::{BuiltinAction, BuiltinModel, BuiltinState};
use tokio::sync::{OnceCell, mpsc};

pub const SMALLEST: &str = "SmolLM2-135M-Instruct";
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const TIMEOUT: Duration = Duration::from_secs(900);

/// The models of one server, with the changes that it announces.
pub struct Server {
    pub models: BuiltinModels,
    changes: mpsc::UnboundedReceiver<Vec<BuiltinModel>>,
}

impl Server {
    pub fn new(folder: &Path, variables: &[(&str, &str)]) -> Self {
        let lookup = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Self::with_hub(folder, HubSettings::from_variables(lookup))
    }

    fn with_hub(folder: &Path, hub: HubSettings) -> Self {
        let (sender, changes) = mpsc::unbounded_channel();
        Self { models: BuiltinModels::with_hub(folder.into(), hub, move |list| drop(sender.send(list))), changes }
    }

    pub fn state(&self) -> BuiltinState {
        self.models.list().remove(0).state
    }

    pub async fn start_download(&mut self) {
        while self.changes.try_recv().is_ok() {}
        self.models.act(BuiltinAction::Download { id: SMALLEST.into() }).await.unwrap();
    }

    /// Gives the state that is announced at the end.
    pub async fn download(&mut self) -> BuiltinState {
        self.start_download().await;
        loop {
            let mut list = tokio::time::timeout(TIMEOUT, self.changes.recv()).await.unwrap().unwrap();
            match list.remove(0).state {
                BuiltinState::Downloading { done_bytes, total_bytes } => assert!(done_bytes <= total_bytes),
                state => return state,
            }
        }
    }

    pub async fn remove(&self) {
        self.models.act(BuiltinAction::Remove { id: SMALLEST.into() }).await.unwrap();
    }
}

pub fn ready(folder: &Path, downloaded: bool) -> BuiltinState {
    BuiltinState::Ready { folder: folder.display().to_string(), downloaded }
}

/// The folder of the real 135M model, downloaded once for all runs. Without it, the test is reported as skipped.
pub async fn real_model() -> Option<PathBuf> {
    static FOLDER: OnceCell<Result<PathBuf, String>> = OnceCell::const_new();
    let fetch = async || {
        let caches = std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let caches = caches.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
        let mut server = Server::with_hub(&caches.join("skilldock/test-models"), HubSettings::from_env());
        let is_ready = matches!(server.state(), BuiltinState::Ready { .. });
        match if is_ready { server.state() } else { server.download().await } {
            BuiltinState::Ready { folder, .. } => Ok(folder.into()),
            BuiltinState::Failed { message, .. } => Err(message),
            state => panic!("the download ended as {state:?}"),
        }
    };
    let found = FOLDER.get_or_init(fetch).await.clone();
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // The harness hides `eprintln!` for a test that passes.
    found.inspect_err(|why| std::io::stderr().write_all(format!("SKIPPED {test}: {why}\n").as_bytes()).unwrap()).ok()
}
