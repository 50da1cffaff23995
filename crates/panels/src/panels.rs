//! Keeping the registry up to date, and running intents.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use skilldock_base::blocking;
use skilldock_base::text::one_line;
use skilldock_protocol::{ApiError, ErrorCode, IntentCall, IntentPermission, IntentResult, Panel, PanelSource};
use skilldock_store::{RecentItem, Store, StoreError};
use tokio::sync::{Mutex, broadcast};

use crate::builtin::{self, RECENT_ID, RecentKind};
use crate::files::{self, ManifestFile};
use crate::limits::{LABEL_CHARS, RECENT_ITEMS, URL_CHARS};
use crate::manifest::Entry;
use crate::registry::Registry;
use crate::service;
use crate::text::{clipped, safe_href};

/// How often the folder is looked at while nobody asks for the registry.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// What has changed among the panels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PanelChange {
    Registry,
    /// What the panel with this id holds.
    Content(String),
}

/// All panels: keeps their registry up to date, and runs their intents. A clone shares them.
#[derive(Clone)]
pub struct Panels(Arc<Shared>);

struct Shared {
    store: Store,
    folder: PathBuf,
    allowed_hosts: Box<dyn Fn() -> Vec<String> + Send + Sync>,
    changes: broadcast::Sender<PanelChange>,
    loaded: Mutex<Loaded>,
    /// Built-in intents read before they write, so they take turns.
    builtin_turn: Mutex<()>,
}

/// The registry and what it was built from.
#[derive(Default)]
struct Loaded {
    registry: Arc<Registry>,
    files: Vec<ManifestFile>,
    allowed_hosts: Vec<String>,
    /// Lists or registered manifests have changed in the store.
    stale: bool,
}

impl Panels {
    pub async fn open(
        store: Store,
        folder: PathBuf,
        allowed_hosts: Box<dyn Fn() -> Vec<String> + Send + Sync>,
    ) -> Result<Self, ApiError> {
        let loaded = Mutex::new(Loaded { stale: true, ..Loaded::default() });
        let changes = broadcast::channel(256).0;
        let panels =
            Self(Arc::new(Shared { store, folder, allowed_hosts, changes, loaded, builtin_turn: Mutex::new(()) }));
        panels.refresh(&mut *panels.0.loaded.lock().await).await?;
        tokio::spawn(watch_manifests(Arc::downgrade(&panels.0)));
        Ok(panels)
    }

    /// As the folder and the allowed hosts are now.
    pub async fn registry(&self) -> Arc<Registry> {
        let mut loaded = self.0.loaded.lock().await;
        if let Err(error) = self.refresh(&mut loaded).await {
            tracing::warn!("The panels could not be reloaded: {error}");
        }
        loaded.registry.clone()
    }

    /// Replaces a panel that was registered with the same id.
    pub async fn register(&self, manifest: Value) -> Result<Panel, ApiError> {
        let refuse = |reason: String| ApiError::new(ErrorCode::InvalidManifest, reason);
        let text = manifest.to_string();
        let entry = Entry::read(manifest, PanelSource::Registered, &(self.0.allowed_hosts)()).map_err(refuse)?;
        let mut loaded = self.0.loaded.lock().await;
        self.refresh(&mut loaded).await?;
        match loaded.registry.entry(entry.id()).map(|present| present.panel.source) {
            None => loaded.registry.check_room().map_err(refuse)?,
            Some(PanelSource::Registered) => {}
            Some(_) => return Err(refuse(self.comes_from_file(entry.id()))),
        }
        loaded.stale = true;
        self.0.store.save_panel_manifest(entry.id(), &text).await?;
        self.refresh(&mut loaded).await?;
        Ok(entry.panel)
    }

    pub async fn remove(&self, panel_id: &str) -> Result<(), ApiError> {
        let mut loaded = self.0.loaded.lock().await;
        let removed = self.0.store.delete_panel_manifest(panel_id).await?;
        loaded.stale |= removed;
        self.refresh(&mut loaded).await?;
        match loaded.registry.entry(panel_id).map(|entry| entry.panel.source) {
            _ if removed => Ok(()),
            None => Err(no_panel(panel_id)),
            Some(PanelSource::Builtin) => {
                Err(ApiError::invalid(format!("`{panel_id}` is built in and cannot be removed.")))
            }
            Some(_) => Err(ApiError::new(ErrorCode::Conflict, self.comes_from_file(panel_id))),
        }
    }

    pub fn changes(&self) -> broadcast::Receiver<PanelChange> {
        self.0.changes.subscribe()
    }

    /// Runs a call that is routed and permitted already, of any panel but core.
    pub async fn run(&self, session_id: &str, call: &IntentCall) -> Result<IntentResult, ApiError> {
        let registry = self.registry().await;
        let panel = &registry.entry(&call.panel_id).ok_or_else(|| no_panel(&call.panel_id))?.panel;
        let intent = panel.manifest.intent(&call.intent_name).ok_or_else(|| builtin::no_intent(call))?;
        let outcome = if panel.source == PanelSource::Builtin {
            let _turn = self.0.builtin_turn.lock().await;
            let outcome = builtin::run(&self.0.store, session_id, call).await;
            if builtin::changes_registry(call) {
                self.0.loaded.lock().await.stale = true;
                self.registry().await;
            }
            outcome
        } else {
            service::call(&panel.manifest, intent, session_id, &call.params, &(self.0.allowed_hosts)()).await
        };
        let mut result = outcome?;
        if intent.permission == IntentPermission::Write {
            self.announce(PanelChange::Content(call.panel_id.to_string()));
        }
        result.call.get_or_insert_with(|| call.clone());
        Ok(result)
    }

    /// Puts it first in Recent.
    pub async fn note_opened(&self, kind: RecentKind, label: String, href: String) {
        let Some(href) = safe_href(&href).filter(|href| href.len() <= URL_CHARS) else { return };
        let item = RecentItem { kind: kind.name().into(), label: clipped(&one_line(&label), LABEL_CHARS), href };
        self.announce_recent(self.0.store.note_opened(&item, RECENT_ITEMS).await);
    }

    pub async fn forget_opened(&self, href_prefix: &str) {
        self.announce_recent(self.0.store.forget_opened(href_prefix).await);
    }

    fn announce_recent(&self, changed: Result<bool, StoreError>) {
        match changed {
            Ok(true) => self.announce(PanelChange::Content(RECENT_ID.into())),
            Ok(false) => {}
            Err(error) => tracing::warn!("The recent items could not be saved: {error}"),
        }
    }

    fn announce(&self, change: PanelChange) {
        // It fails only when nobody listens.
        let _ = self.0.changes.send(change);
    }

    fn comes_from_file(&self, panel_id: &str) -> String {
        format!("`{panel_id}` comes from a file in {}. Edit or delete that file.", self.0.folder.display())
    }

    async fn refresh(&self, loaded: &mut Loaded) -> Result<(), ApiError> {
        let folder = self.0.folder.clone();
        let files = blocking(move || files::list(&folder)).await?;
        let allowed_hosts = (self.0.allowed_hosts)();
        if !loaded.stale && files == loaded.files && allowed_hosts == loaded.allowed_hosts {
            return Ok(());
        }
        let lists = self.0.store.link_lists().await?;
        let registered = self.0.store.panel_manifests().await?;
        let before = loaded.registry.list();
        *loaded = blocking(move || {
            let registry = Arc::new(Registry::build(&lists, registered, &files, &allowed_hosts));
            Loaded { registry, files, allowed_hosts, stale: false }
        })
        .await?;
        let after = loaded.registry.list();
        for ignored in after.ignored.iter().filter(|ignored| !before.ignored.contains(ignored)) {
            tracing::warn!("The panel manifest {} is ignored. {}", ignored.source, ignored.reason);
        }
        if after != before {
            self.announce(PanelChange::Registry);
        }
        Ok(())
    }
}

async fn watch_manifests(shared: Weak<Shared>) {
    loop {
        tokio::time::sleep(LOOK_INTERVAL).await;
        let Some(shared) = shared.upgrade() else { return };
        Panels(shared).registry().await;
    }
}

fn no_panel(panel_id: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("There is no panel `{panel_id}`."))
}
