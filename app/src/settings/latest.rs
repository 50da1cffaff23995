//! Keeps a slow answer from overwriting a newer one.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Latest(StoredValue<u32>);

impl Latest {
    pub fn new() -> Self {
        Self(StoredValue::new(0))
    }

    /// Gives the ticket of a new request, which makes all earlier ones stale.
    pub fn begin(self) -> u32 {
        *self.0.write_value() += 1;
        self.0.get_value()
    }

    /// False too once the view is gone.
    pub fn is(self, ticket: u32) -> bool {
        self.0.try_get_value() == Some(ticket)
    }
}
