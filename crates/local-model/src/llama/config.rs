//! The model's dimensions, from its `config.json`.

use std::path::Path;

use serde::Deserialize;

/// The same in every size.
pub const HEAD_SIZE: usize = 64;

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub num_key_value_heads: usize,
    pub vocab_size: usize,
    pub rms_norm_eps: f32,
    pub rope_theta: f32,
    tie_word_embeddings: bool,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, String> {
        let config: Self = serde_json::from_str(&crate::folder::read_text(path)?).map_err(|error| error.to_string())?;
        let is_supported = config.tie_word_embeddings
            && config.num_attention_heads > 0
            && config.num_attention_heads.checked_mul(HEAD_SIZE) == Some(config.hidden_size)
            && config.num_attention_heads.is_multiple_of(config.num_key_value_heads)
            && config.intermediate_size.is_multiple_of(HEAD_SIZE);
        if is_supported { Ok(config) } else { Err("it describes a model other than SmolLM2".into()) }
    }
}
