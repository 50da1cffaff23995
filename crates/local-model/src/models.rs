//! The state of each size, and the actions that change it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use skilldock_agent::Model;
use skilldock_base::blocking;
use skilldock_protocol::{ApiError, BuiltinAction, BuiltinModel, BuiltinState, ErrorCode, ModelInfo};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::catalog::{CONTEXT_TOKENS, SIZES, Size};
use crate::engine::{Engine, LocalModel};
use crate::folder;
use crate::hub::{self, DownloadError, HubSettings};
use crate::store::{ModelStore, Source};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
const DEFAULT_OUTPUT_TOKENS: u32 = 512;

/// The built-in models: their downloads, and running them.
#[derive(Clone)]
pub struct BuiltinModels(Arc<Shared>);

struct Shared {
    store: Arc<ModelStore>,
    engine: Arc<Engine>,
    hub: HubSettings,
    /// The states that the disk does not tell: downloading and failed.
    activity: Mutex<HashMap<&'static str, BuiltinState>>,
    /// Held for the whole of an action, so that actions take turns.
    downloads: tokio::sync::Mutex<Downloads>,
    /// Held during `on_change`, so that an older list never follows a newer.
    announced_at: Mutex<Instant>,
    on_change: Box<dyn Fn(Vec<BuiltinModel>) + Send + Sync>,
}

type Downloads = HashMap<&'static str, (CancellationToken, JoinHandle<()>)>;

impl BuiltinModels {
    /// Keeps downloads under `folder`, and takes the hub's settings from the environment. It touches no file.
    pub fn new(folder: PathBuf, on_change: impl Fn(Vec<BuiltinModel>) + Send + Sync + 'static) -> Self {
        Self::with_hub(folder, HubSettings::from_env(), on_change)
    }

    pub fn with_hub(
        folder: PathBuf,
        hub: HubSettings,
        on_change: impl Fn(Vec<BuiltinModel>) + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Shared {
            store: Arc::new(ModelStore { root: folder, hub_cache: hub.cache.clone() }),
            engine: Arc::default(),
            hub,
            activity: Mutex::default(),
            downloads: tokio::sync::Mutex::default(),
            announced_at: Mutex::new(Instant::now()),
            on_change: Box::new(on_change),
        }))
    }

    /// Every size, smallest first.
    pub fn list(&self) -> Vec<BuiltinModel> {
        let describe = |size: &Size| BuiltinModel {
            id: size.id.into(),
            size: size.label.into(),
            download_bytes: size.download_bytes(),
            memory_bytes: size.memory_bytes,
            state: self.state(size),
        };
        SIZES.iter().map(describe).collect()
    }

    /// The sizes that can answer, largest first.
    pub fn ready(&self) -> Vec<ModelInfo> {
        let found = SIZES.iter().rev().filter(|size| self.0.store.find(size).is_some());
        found
            .map(|size| ModelInfo { id: size.id.into(), context_tokens: Some(CONTEXT_TOKENS as u32), prices: None })
            .collect()
    }

    /// A download returns once it has started, and tells its outcome through `on_change`.
    pub async fn act(&self, action: BuiltinAction) -> Result<(), ApiError> {
        let mut downloads = self.0.downloads.lock().await;
        match action {
            BuiltinAction::Download { id } => self.start(Size::named(&id)?, &mut downloads),
            BuiltinAction::Pause { id } => stop(Size::named(&id)?, &mut downloads).await,
            BuiltinAction::UseFolder { path } => {
                let folder = PathBuf::from(&path);
                let size = blocking(move || folder::identify(&folder)).await?.map_err(ApiError::invalid)?;
                stop(size, &mut downloads).await;
                self.change_files(size, move |store| store.choose(size, &path)).await?;
            }
            BuiltinAction::Remove { id } => {
                let size = Size::named(&id)?;
                stop(size, &mut downloads).await;
                self.change_files(size, move |store| store.remove(size)).await?;
            }
        }
        Ok(())
    }

    /// Answers with the size that each request names.
    pub fn model(&self, max_output_tokens: Option<u32>) -> Arc<dyn Model> {
        Arc::new(LocalModel {
            store: self.0.store.clone(),
            engine: self.0.engine.clone(),
            max_output_tokens: max_output_tokens.unwrap_or(DEFAULT_OUTPUT_TOKENS) as usize,
        })
    }

    fn state(&self, size: &Size) -> BuiltinState {
        let activity = self.0.activity.lock().get(size.id).cloned();
        match (activity, self.0.store.find(size)) {
            (Some(state @ BuiltinState::Downloading { .. }), _) | (Some(state), None) => state,
            (_, Some(found)) => BuiltinState::Ready {
                folder: found.folder.display().to_string(),
                downloaded: found.source == Source::Downloaded,
            },
            (None, None) => BuiltinState::Absent { kept_bytes: self.0.store.kept_bytes(size) },
        }
    }

    fn start(&self, size: &'static Size, downloads: &mut Downloads) {
        if matches!(self.state(size), BuiltinState::Downloading { .. } | BuiltinState::Ready { .. }) {
            return;
        }
        let (done_bytes, total_bytes) = (self.0.store.kept_bytes(size), size.download_bytes());
        self.announce(size, Some(BuiltinState::Downloading { done_bytes, total_bytes }));
        let cancel = CancellationToken::new();
        downloads.insert(size.id, (cancel.clone(), tokio::spawn(self.clone().download(size, cancel))));
    }

    async fn download(self, size: &'static Size, cancel: CancellationToken) {
        let progress = |done_bytes, total_bytes| {
            if self.0.announced_at.lock().elapsed() >= PROGRESS_INTERVAL {
                self.announce(size, Some(BuiltinState::Downloading { done_bytes, total_bytes }));
            }
        };
        let folder = self.0.store.download_folder(size);
        let outcome = match hub::download(&self.0.hub, size, &folder, &cancel, &progress).await {
            Ok(()) | Err(DownloadError::Paused) => None,
            Err(DownloadError::Refused(message)) => Some(BuiltinState::Failed { message, refused: true }),
            Err(DownloadError::Failed(message)) => Some(BuiltinState::Failed { message, refused: false }),
        };
        self.announce(size, outcome);
    }

    async fn change_files(
        &self,
        size: &'static Size,
        change: impl FnOnce(&ModelStore) -> std::io::Result<()> + Send + 'static,
    ) -> Result<(), ApiError> {
        let store = self.0.store.clone();
        let outcome = blocking(move || change(&store)).await?;
        self.0.engine.unload(size);
        self.announce(size, None);
        let root = self.0.store.root.display();
        outcome.map_err(|error| ApiError::new(ErrorCode::Storage, format!("{root} could not be changed: {error}.")))
    }

    fn announce(&self, size: &'static Size, activity: Option<BuiltinState>) {
        let mut announced_at = self.0.announced_at.lock();
        match activity {
            Some(state) => self.0.activity.lock().insert(size.id, state),
            None => self.0.activity.lock().remove(size.id),
        };
        *announced_at = Instant::now();
        (self.0.on_change)(self.list());
    }
}

/// Returns once the download has let go of its files.
async fn stop(size: &Size, downloads: &mut Downloads) {
    if let Some((cancel, task)) = downloads.get_mut(size.id) {
        cancel.cancel();
        let _ = task.await;
        downloads.remove(size.id);
    }
}
