//! Changes to a chat's attributes: shown at once, sent in order, and undone if refused.

use std::collections::VecDeque;

use skilldock_protocol::{Attributes, AttributesPatch};

/// The server's copy of a chat's attributes, and this tab's changes that it has yet to confirm.
pub struct SyncedAttributes {
    confirmed: Attributes,
    revision: u64,
    pending: VecDeque<AttributesPatch>,
}

impl SyncedAttributes {
    pub fn new(confirmed: Attributes, revision: u64) -> Self {
        Self { confirmed, revision, pending: VecDeque::new() }
    }

    /// The attributes as they will be once every change is confirmed.
    pub fn preview(&self) -> Attributes {
        let mut attributes = self.confirmed.clone();
        self.pending.iter().for_each(|patch| attributes.apply(patch));
        attributes
    }

    /// The revision of the server's copy.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Takes a copy from the server. Copies come by socket and by HTTP in no fixed order, so an older one is ignored.
    pub fn confirm(&mut self, attributes: Attributes, revision: u64) {
        if revision >= self.revision {
            (self.confirmed, self.revision) = (attributes, revision);
        }
    }

    /// Adds a change behind those that wait.
    pub fn push(&mut self, patch: AttributesPatch) {
        self.pending.push_back(patch);
    }

    /// The change to send now, which is the oldest.
    pub fn next_patch(&self) -> Option<&AttributesPatch> {
        self.pending.front()
    }

    /// Drops the oldest change, once the server has taken or refused it.
    pub fn finish_patch(&mut self) {
        self.pending.pop_front();
    }

    /// Whether no change waits.
    pub fn is_settled(&self) -> bool {
        self.pending.is_empty()
    }
}
