//! One task a session: orders commands, stores events and broadcasts them.
