//! Values that are shared for as long as anyone holds them.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub(crate) struct Pool<K, V>(Mutex<Vec<(K, Weak<V>)>>);

impl<K: PartialEq, V> Pool<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// `make` runs while the pool is locked, so it should leave slow work for later.
    pub fn get(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        let mut values = self.0.lock();
        values.retain(|(_, value)| value.strong_count() > 0);
        values.iter().filter(|(known, _)| *known == key).find_map(|(_, value)| value.upgrade()).unwrap_or_else(|| {
            let value = Arc::new(make(&key));
            values.push((key, Arc::downgrade(&value)));
            value
        })
    }
}
