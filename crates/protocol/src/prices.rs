use serde::{Deserialize, Serialize};

use crate::Usage;

const TOKENS_PER_PRICE: f64 = 1e6;

/// What a model charges, in US dollars a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", expecting = "an object with `input` and `output`")]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    /// For input that is read from the cache. Left out, it is `input`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<f64>,
    /// For input that is written to the cache. Left out, it is `input`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
}

impl Prices {
    /// What `usage` costs, in US dollars.
    pub fn cost(&self, usage: &Usage) -> f64 {
        let Usage { input_tokens, output_tokens, cached_input_tokens, cache_write_tokens, .. } = *usage;
        let fresh = input_tokens.saturating_sub(cached_input_tokens).saturating_sub(cache_write_tokens);
        let parts = [
            (fresh, self.input),
            (cached_input_tokens, self.cached_input.unwrap_or(self.input)),
            (cache_write_tokens, self.cache_write.unwrap_or(self.input)),
            (output_tokens, self.output),
        ];
        parts.into_iter().map(|(tokens, price)| tokens as f64 * price).sum::<f64>() / TOKENS_PER_PRICE
    }
}
