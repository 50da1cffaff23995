//! SmolLM2-Instruct, run inside the server: getting its files, and answering with them.

mod catalog;
mod chat;
mod engine;
mod folder;
mod generate;
mod hub;
mod llama;
mod models;
mod sampler;
mod shelf;

pub use hub::HubSettings;
pub use models::BuiltinModels;

/// Every lock here guards a value that is whole at all times, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Writes 8192 as `8,192`.
fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
