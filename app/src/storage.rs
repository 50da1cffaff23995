//! The origin's `localStorage`. Call it from effects and handlers alone: the server has none.

use leptos::prelude::window;

fn local() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

/// The value under `key`, if there is one.
pub fn read(key: &str) -> Option<String> {
    local()?.get_item(key).ok()?
}

/// Stores a value, or removes the key for an empty one. A full store loses only the copy that would outlive the page.
pub fn write(key: &str, value: &str) {
    if let Some(local) = local() {
        _ = if value.is_empty() { local.remove_item(key) } else { local.set_item(key, value) };
    }
}

/// What follows `prefix` in each key that starts with it.
pub fn keys_after(prefix: &str) -> Vec<String> {
    let Some(local) = local() else { return Vec::new() };
    let rest = |index| Some(local.key(index).ok()??.strip_prefix(prefix)?.to_owned());
    (0..local.length().unwrap_or(0)).filter_map(rest).collect()
}
