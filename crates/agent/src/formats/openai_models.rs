//! The list of models as OpenAI gives it, with what compatible servers add.

use serde::Deserialize;
use serde_json::Value;
use skilldock_protocol::Prices;

use super::{Lax, Size};
use crate::{ListedModel, ModelFacts};

#[derive(Default, Deserialize)]
struct Entry {
    id: Lax<String>,
    shutdown_date: Lax<Option<String>>,
    /// The same at OpenRouter.
    expiration_date: Lax<Option<String>>,
    meta: Lax<Meta>,
    max_model_len: Size,
    context_length: Size,
    context_window: Size,
    max_context_length: Size,
    max_input_tokens: Size,
    capabilities: Lax<Capabilities>,
    architecture: Lax<Architecture>,
    pricing: Lax<Option<Pricing>>,
}

/// llama-server's.
#[derive(Default, Deserialize)]
pub(super) struct Meta {
    pub n_ctx: Size,
    n_ctx_train: Size,
}

/// Mistral's.
#[derive(Default, Deserialize)]
struct Capabilities {
    completion_chat: Option<bool>,
}

/// OpenRouter's.
#[derive(Default, Deserialize)]
struct Architecture {
    output_modalities: Option<Vec<String>>,
}

/// OpenRouter's, in US dollars a token.
#[derive(Deserialize)]
struct Pricing {
    prompt: String,
    completion: String,
    input_cache_read: Option<String>,
    input_cache_write: Option<String>,
}

pub(super) fn read(list: &Value) -> serde_json::Result<Vec<ListedModel>> {
    let entries = Vec::<Lax<Entry>>::deserialize(list.get("data").unwrap_or(list))?;
    Ok(entries.into_iter().map(|Lax(entry)| entry).filter(Entry::can_chat).map(Entry::into_model).collect())
}

impl Entry {
    fn can_chat(&self) -> bool {
        let writes = self.architecture.0.output_modalities.as_ref().is_none_or(|all| all.iter().any(|it| it == "text"));
        !self.id.0.is_empty() && writes && self.capabilities.0.completion_chat != Some(false)
    }

    fn into_model(self) -> ListedModel {
        // The size that is being served comes before the size that the model allows.
        let sizes = [
            self.meta.0.n_ctx,
            self.max_model_len,
            self.context_length,
            self.context_window,
            self.max_context_length,
            self.max_input_tokens,
            self.meta.0.n_ctx_train,
        ];
        ListedModel {
            id: self.id.0,
            facts: ModelFacts {
                context_tokens: sizes.into_iter().find_map(Size::tokens),
                prices: self.pricing.0.and_then(Pricing::into_prices),
                ..ModelFacts::default()
            },
            is_retiring: self.shutdown_date.0.or(self.expiration_date.0).is_some(),
        }
    }
}

impl Pricing {
    fn into_prices(self) -> Option<Prices> {
        // A router's price is -1, since it depends on the model that is picked.
        let per_million = |price: String| format!("{price}e6").parse::<f64>().ok().filter(|price| *price >= 0.0);
        Some(Prices {
            input: per_million(self.prompt)?,
            output: per_million(self.completion)?,
            cached_input: self.input_cache_read.and_then(per_million),
            cache_write: self.input_cache_write.and_then(per_million),
        })
    }
}
