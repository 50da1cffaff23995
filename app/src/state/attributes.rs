//! Changes to a chat's attributes: shown at once, sent in order, and undone if refused.

use std::collections::VecDeque;

use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch};

use super::Chat;
use crate::server_fns::update_attributes;

pub(super) struct SyncedAttributes {
    confirmed: Attributes,
    revision: u64,
    /// The first is on its way to the server.
    pending: VecDeque<AttributesPatch>,
}

impl SyncedAttributes {
    pub fn new(confirmed: Attributes, revision: u64) -> Self {
        Self { confirmed, revision, pending: VecDeque::new() }
    }

    pub fn preview(&self) -> Attributes {
        let mut attributes = self.confirmed.clone();
        self.pending.iter().for_each(|patch| attributes.apply(patch));
        attributes
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Copies come by socket and by HTTP in no fixed order, so an older one is ignored.
    pub fn confirm(&mut self, attributes: Attributes, revision: u64) {
        if revision >= self.revision {
            (self.confirmed, self.revision) = (attributes, revision);
        }
    }

    pub fn is_settled(&self) -> bool {
        self.pending.is_empty()
    }
}

impl Chat {
    pub fn change(self, patch: AttributesPatch) {
        let was_settled = self.synced.read_untracked().is_settled();
        self.synced.write().pending.push_back(patch);
        if was_settled {
            self.spawn(Box::pin(self.send_patches()));
        }
    }

    async fn send_patches(self) {
        let next = move || self.synced.read_untracked().pending.front().cloned();
        while let Some(patch) = next() {
            let answer = update_attributes(self.id(), patch).await;
            self.synced.write().pending.pop_front();
            match answer {
                Ok(session) => self.synced.write().confirm(session.attributes, session.revision),
                Err(error) => {
                    self.error.set(Some(format!("The change was not saved. {error}")));
                    self.give_back_held();
                }
            }
        }
        self.flush();
    }
}
