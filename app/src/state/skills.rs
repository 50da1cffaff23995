//! The skills that a chat can choose from.

use std::sync::Arc;

use leptos::prelude::*;
use skilldock_protocol::{Catalog, ErrorCode, Skill};
use skilldock_viewmodel::picker::Picker;

use super::{Chat, SetupState};
use crate::server_fns::load_catalog;

/// The index of a catalogue, made when it is first read. It costs more to compare than to pass on.
pub fn picker_of(catalog: Signal<Option<Arc<Catalog>>>) -> Memo<Arc<Picker>> {
    Memo::new_with_compare(move |_| Arc::new(Picker::new(catalog.get().unwrap_or_default())), |_, _| true)
}

/// A chat's catalogue of skills, and its dropdown.
#[derive(Clone, Copy)]
pub struct SkillsState {
    /// The catalogue, once it is loaded.
    pub catalog: RwSignal<Option<Arc<Catalog>>>,
    pub picker: Memo<Arc<Picker>>,
    /// The skills that were selected when the chat opened. They stand in for the catalogue until that is loaded.
    pub first_selected: StoredValue<Vec<Skill>>,
    pub menu_open: RwSignal<bool>,
    /// The catalogue's version on the server.
    pub(super) version: RwSignal<String>,
}

impl SkillsState {
    pub(super) fn new(version: String, selected: Vec<Skill>) -> Self {
        let catalog = RwSignal::new(None);
        Self {
            catalog,
            picker: picker_of(catalog.into()),
            first_selected: StoredValue::new(selected),
            menu_open: RwSignal::new(false),
            version: RwSignal::new(version),
        }
    }

    /// Fetches the catalogue if the one held is out of date, and again after a reconnect if that failed.
    pub(super) fn load(self, setup: SetupState) {
        let (session, version, is_offered) = (setup.session, self.version.get(), setup.offers_skills());
        let is_held = self.catalog.read_untracked().as_ref().is_some_and(|catalog| catalog.version == version);
        if is_held || !is_offered || !session.joined.get() {
            return;
        }
        session.spawn(Box::pin(async move {
            let answer = load_catalog(session.id(), version.clone()).await;
            match answer {
                _ if *self.version.read_untracked() != version => {}
                Ok(catalog) => self.catalog.set(Some(Arc::new(catalog))),
                Err(failure) if failure.error.code == ErrorCode::Network => {}
                Err(error) => session.error.set(Some(format!("The skills could not be loaded. {error}"))),
            }
        }));
    }
}

impl Chat {
    /// The catalogue, which is empty until it is loaded and for an agent that takes no skills.
    pub fn offered_catalog(self) -> Arc<Catalog> {
        self.skills.catalog.get().filter(|_| self.setup.offers_skills()).unwrap_or_default()
    }
}
