//! The Llama forward pass, shaped for one conversation on a CPU.

mod attention;
mod config;
mod kernels;
mod product;
mod weights;

use std::path::Path;

use crate::catalog::{CONFIG, WEIGHTS};
use attention::{KvCache, Rotation};
pub use config::Config;
use config::HEAD_SIZE;
use kernels::{add, rms_norm, swiglu, widen};
use weights::{Matrix, Weights};

pub const EMBEDDING: &str = "model.embed_tokens.weight";

pub struct Llama {
    config: Config,
    weights: Weights,
    /// One for each layer.
    memories: Vec<KvCache>,
    /// The tokens that the memories hold.
    tokens: Vec<u32>,
}

/// The error says how the files are damaged.
pub type Result<T> = std::result::Result<T, String>;

impl Llama {
    pub fn load(folder: &Path) -> Result<Self> {
        let config = Config::read(&folder.join(CONFIG)).map_err(|why| format!("{CONFIG}: {why}"))?;
        let weights = Weights::load(&folder.join(WEIGHTS)).map_err(|why| format!("{WEIGHTS}: {why}"))?;
        let memories = (0..config.num_hidden_layers).map(|_| KvCache::new(config.num_key_value_heads)).collect();
        Ok(Self { memories, config, weights, tokens: Vec::new() })
    }

    /// Forgets all but what it has read of the start of `prompt`, and tells how many tokens that is.
    pub fn keep_prefix(&mut self, prompt: &[u32]) -> usize {
        let shared = self.tokens.iter().zip(prompt).take_while(|(known, new)| known == new).count();
        self.tokens.truncate(shared);
        shared
    }

    /// Reads more tokens and gives the state after the last, or none as soon as that is no longer wanted.
    pub fn read(&mut self, tokens: &[u32], is_wanted: &(dyn Fn() -> bool + Sync)) -> Result<Option<Vec<f32>>> {
        // From inside the pool, handing out work needs no thread to be woken.
        rayon::scope(|_| {
            let embedding = self.embedding()?;
            let mut states = Vec::new();
            for &token in tokens {
                states.extend(embedding.row(token as usize)?.iter().map(|&value| widen(value)));
            }
            let start = self.tokens.len();
            let rotation = Rotation::new(start..start + tokens.len(), self.config.rope_theta);
            for layer in 0..self.memories.len() {
                if !is_wanted() {
                    return Ok(None);
                }
                self.run_layer(layer, &mut states, &rotation)?;
            }
            self.tokens.extend(tokens);
            Ok(Some(states.split_off(states.len() - self.config.hidden_size)))
        })
    }

    /// The score of each token to come after `state`.
    pub fn logits(&self, state: &[f32]) -> Result<Vec<f32>> {
        let scales = self.weights.values("model.norm.weight", &[self.config.hidden_size])?;
        let embedding = self.embedding()?;
        Ok(rayon::scope(|_| embedding.apply(&rms_norm(state, scales, self.config.rms_norm_eps))))
    }

    fn embedding(&self) -> Result<Matrix<'_>> {
        self.weights.matrix(EMBEDDING, self.config.vocab_size, self.config.hidden_size)
    }

    fn run_layer(&mut self, layer: usize, states: &mut [f32], rotation: &Rotation) -> Result<()> {
        let Self { config, weights, memories, tokens } = self;
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let key_width = config.num_key_value_heads * HEAD_SIZE;
        let name = |part: &str| format!("model.layers.{layer}.{part}.weight");
        let project = |part, rows, columns, inputs: &[f32]| {
            weights.matrix(&name(part), rows, columns).map(|matrix| matrix.apply(inputs))
        };
        let norm = |part, states: &[f32]| {
            weights.values(&name(part), &[hidden]).map(|scales| rms_norm(states, scales, config.rms_norm_eps))
        };

        let normed = norm("input_layernorm", states)?;
        let queries = project("self_attn.q_proj", hidden, hidden, &normed)?;
        let queries = rotation.apply(queries, (HEAD_SIZE as f32).sqrt().recip());
        let keys = rotation.apply(project("self_attn.k_proj", key_width, hidden, &normed)?, 1.0);
        let values = project("self_attn.v_proj", key_width, hidden, &normed)?;
        let seen = memories[layer].attend(tokens.len(), &queries, &keys, &values);
        add(states, &project("self_attn.o_proj", hidden, hidden, &seen)?);

        let normed = norm("post_attention_layernorm", states)?;
        let mut gates = project("mlp.gate_proj", inner, hidden, &normed)?;
        swiglu(&mut gates, &project("mlp.up_proj", inner, hidden, &normed)?);
        add(states, &project("mlp.down_proj", hidden, inner, &gates)?);
        Ok(())
    }
}
