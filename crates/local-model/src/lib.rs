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
mod store;

pub use hub::HubSettings;
pub use models::BuiltinModels;

/// Writes 8192 as `8,192`.
fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
