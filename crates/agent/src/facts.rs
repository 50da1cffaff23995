//! What is known of a model: from the config, from its service's list, or from the bundled table.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use skilldock_protocol::{Prices, Usage, Vendor};

/// Made by `scripts/update-model-table`.
const TABLE: &str = include_str!("../data/models.json");

/// Each field is None where it is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelFacts {
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub prices: Option<Prices>,
    pub long_prompt: Option<LongPrompt>,
    pub thinks: Option<bool>,
    pub thinks_by_default: Option<bool>,
    /// It takes a level of effort, and not a budget of tokens.
    pub thinks_adaptively: Option<bool>,
    pub thinking_off: Option<ThinkingOff>,
}

/// Other prices, for the whole of a request whose input is longer than `above_tokens`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LongPrompt {
    pub above_tokens: u64,
    pub prices: Prices,
}

/// How a model's thinking is switched off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ThinkingOff {
    Usual,
    /// With Anthropic's `between_tools`.
    BetweenTools,
    Impossible,
}

/// A chat model as its service lists it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ListedModel {
    pub id: String,
    pub facts: ModelFacts,
    /// The service has announced its end.
    pub is_retiring: bool,
}

#[derive(Deserialize)]
struct Table {
    /// By the vendor's id, then the model's.
    models: HashMap<String, HashMap<String, ModelFacts>>,
}

impl ModelFacts {
    /// What the bundled table says. A dated name has the facts of the plain one, unless it has its own.
    pub fn bundled(vendor: &Vendor, model_name: &str) -> Self {
        static PARSED: LazyLock<Table> = LazyLock::new(|| serde_json::from_str(TABLE).expect("a tested table"));
        let Some(models) = PARSED.models.get(vendor.id) else { return Self::default() };
        let name = model_name.trim_start_matches("models/");
        models.get(name).or_else(|| models.get(without_date(name)?)).copied().unwrap_or_default()
    }

    /// These facts, with the gaps filled from `other`.
    pub fn or(self, other: Self) -> Self {
        let priced = if self.prices.is_some() { self } else { other };
        Self {
            context_tokens: self.context_tokens.or(other.context_tokens),
            max_output_tokens: self.max_output_tokens.or(other.max_output_tokens),
            prices: priced.prices,
            long_prompt: priced.long_prompt,
            thinks: self.thinks.or(other.thinks),
            thinks_by_default: self.thinks_by_default.or(other.thinks_by_default),
            thinks_adaptively: self.thinks_adaptively.or(other.thinks_adaptively),
            thinking_off: self.thinking_off.or(other.thinking_off),
        }
    }

    /// What one request costs, in US dollars.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        let long = self.long_prompt.filter(|long| usage.input_tokens > long.above_tokens);
        Some(long.map(|long| long.prices).or(self.prices)?.cost(usage))
    }
}

/// Takes `-20250929` or `-2025-09-29` off the end.
fn without_date(name: &str) -> Option<&str> {
    let (stem, date) = name.rsplit_once("-20")?;
    let digits = date.replace('-', "");
    (digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
}
