//! The sizes on offer.

use skilldock_protocol::{ApiError, ErrorCode};

pub const PUBLISHER: &str = "HuggingFaceTB";
pub const CONTEXT_TOKENS: usize = 8192;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

pub struct Size {
    pub id: &'static str,
    pub label: &'static str,
    pub hidden_size: usize,
    pub layers: usize,
    /// In the order of `FILES`.
    pub file_bytes: [u64; 3],
    /// With a conversation of some 2,000 tokens.
    pub memory_bytes: u64,
}

/// Smallest first.
pub static SIZES: [Size; 3] = [
    Size {
        id: "SmolLM2-135M-Instruct",
        label: "135M",
        hidden_size: 576,
        layers: 30,
        file_bytes: [861, 2_104_556, 269_060_552],
        memory_bytes: 500_000_000,
    },
    Size {
        id: "SmolLM2-360M-Instruct",
        label: "360M",
        hidden_size: 960,
        layers: 32,
        file_bytes: [846, 2_104_556, 723_674_912],
        memory_bytes: 1_100_000_000,
    },
    Size {
        id: "SmolLM2-1.7B-Instruct",
        label: "1.7B",
        hidden_size: 2048,
        layers: 24,
        file_bytes: [908, 2_104_556, 3_422_777_952],
        memory_bytes: 4_500_000_000,
    },
];

impl Size {
    pub fn named(id: &str) -> Result<&'static Self, ApiError> {
        SIZES.iter().find(|size| size.id == id).ok_or_else(|| {
            let known = SIZES.each_ref().map(|size| size.id).join(", ");
            ApiError::new(ErrorCode::UnknownModel, format!("No built-in model is named \"{id}\". Choose from {known}."))
        })
    }

    pub fn download_bytes(&self) -> u64 {
        self.file_bytes.iter().sum()
    }
}
