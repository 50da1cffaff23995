//! Every panel at one moment.

use serde_json::Value;
use skilldock_protocol::{IgnoredManifest, PanelList, PanelManifest, PanelSource};
use skilldock_store::LinkList;

use crate::builtin;
use crate::files::ManifestFile;
use crate::limits::CUSTOM_PANELS;
use crate::manifest::Entry;
use crate::text::folded;

/// The panels at one moment, and the manifests that were ignored.
#[derive(Default)]
pub struct Registry {
    pub(crate) entries: Vec<Entry>,
    ignored: Vec<IgnoredManifest>,
}

impl Registry {
    pub(crate) fn build(
        link_lists: &[LinkList],
        registered: Vec<(String, String)>,
        files: &[ManifestFile],
        allowed_hosts: &[String],
    ) -> Self {
        let mut registry = Self::default();
        for manifest in builtin::manifests(link_lists) {
            let id = manifest["panelId"].as_str().unwrap_or_default().to_owned();
            registry.add(id, PanelSource::Builtin, Ok(manifest), allowed_hosts);
        }
        for (id, text) in registered {
            let manifest = serde_json::from_str(&text).map_err(|error| format!("It is not valid JSON: {error}."));
            registry.add(id, PanelSource::Registered, manifest, allowed_hosts);
        }
        for file in files {
            registry.add(file.path.display().to_string(), PanelSource::File, file.read(), allowed_hosts);
        }
        registry
    }

    pub fn list(&self) -> PanelList {
        PanelList {
            panels: self.entries.iter().map(|entry| entry.panel.clone()).collect(),
            ignored: self.ignored.clone(),
        }
    }

    pub fn panel(&self, id: &str) -> Option<&PanelManifest> {
        self.entry(id).map(|entry| &entry.panel.manifest)
    }

    pub(crate) fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.id() == id)
    }

    /// Its title, with its id if another panel has that title too.
    pub(crate) fn label(&self, entry: &Entry) -> String {
        let title = folded(entry.title());
        if self.entries.iter().any(|other| other.id() != entry.id() && folded(other.title()) == title) {
            return format!("{} ({})", entry.title(), entry.id());
        }
        entry.title().to_owned()
    }

    pub(crate) fn check_room(&self) -> Result<(), String> {
        let custom = self.entries.iter().filter(|entry| entry.panel.source != PanelSource::Builtin).count();
        if custom < CUSTOM_PANELS {
            Ok(())
        } else {
            Err(format!("There can be at most {CUSTOM_PANELS} custom panels."))
        }
    }

    fn add(&mut self, origin: String, source: PanelSource, manifest: Result<Value, String>, allowed_hosts: &[String]) {
        let entry = self.check_room().and(manifest).and_then(|manifest| Entry::read(manifest, source, allowed_hosts));
        let reason = match entry {
            Ok(entry) if self.entry(entry.id()).is_none() => return self.entries.push(entry),
            Ok(entry) => format!("Another panel has the `panelId` {:?}.", entry.id()),
            Err(reason) => reason,
        };
        self.ignored.push(IgnoredManifest { source: origin, reason });
    }
}
