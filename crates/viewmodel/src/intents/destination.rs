//! Where an intent's `open` leads.

use crate::markdown::{is_allowed, is_same_origin};

/// Where a link opens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// One of the page's own routes.
    Page,
    NewTab,
}

impl Destination {
    /// Where an address opens, or None if it may not become a link.
    pub fn of(address: &str) -> Option<Self> {
        let is_route = is_same_origin(address) && !address.starts_with("/api/");
        is_allowed(address).then_some(if is_route { Self::Page } else { Self::NewTab })
    }
}
