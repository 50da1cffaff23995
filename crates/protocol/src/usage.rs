//! What turns have used and cost, added up.

use serde::{Deserialize, Serialize};

use crate::{Receipt, SkillUse};

/// The sum over some turns. A turn whose receipt has neither tokens nor a cost is not among them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageTotals {
    pub turns: u64,
    /// The turns with no known price, which `costUsd` leaves out.
    pub unpriced_turns: u64,
    /// The turns whose tokens come from the text's size, since the provider gave no figures.
    pub estimated_turns: u64,
    /// All that the models read, cached or not.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was read from a provider's cache.
    pub cached_input_tokens: u64,
    /// The part of the input that was written to it.
    pub cache_write_tokens: u64,
    /// An estimate in US dollars, for the turns with a known price alone.
    pub cost_usd: f64,
}

impl UsageTotals {
    /// The totals of one turn.
    pub fn of(receipt: &Receipt) -> Self {
        if receipt.usage.is_none() && receipt.cost_usd.is_none() {
            return Self::default();
        }
        let usage = receipt.usage.clone().unwrap_or_default();
        Self {
            turns: 1,
            unpriced_turns: receipt.cost_usd.is_none().into(),
            estimated_turns: usage.estimated.into(),
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            cached_input_tokens: usage.cached_input_tokens,
            cache_write_tokens: usage.cache_write_tokens,
            cost_usd: receipt.cost_usd.unwrap_or_default(),
        }
    }

    /// Tokens in and out.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// The cost, or None if no turn has a known price. An unknown cost must never pass for zero.
    pub fn known_cost(&self) -> Option<f64> {
        (self.turns > self.unpriced_turns).then_some(self.cost_usd)
    }
}

impl std::ops::AddAssign for UsageTotals {
    /// Token counts saturate, since a service may report any figure.
    fn add_assign(&mut self, other: Self) {
        self.turns += other.turns;
        self.unpriced_turns += other.unpriced_turns;
        self.estimated_turns += other.estimated_turns;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_input_tokens = self.cached_input_tokens.saturating_add(other.cached_input_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.cost_usd += other.cost_usd;
    }
}

impl Receipt {
    /// The ids of the skills whose text is known to have reached the model.
    pub fn used_skill_ids(&self) -> impl Iterator<Item = &str> {
        let used = self.skills.iter().filter(|skill| match skill.used {
            SkillUse::Inlined => !self.delegated || skill.delivery.is_some(),
            SkillUse::Read => true,
            SkillUse::Unread => false,
        });
        used.map(|skill| skill.id.as_str())
    }
}

/// Which turns a [`UsageReport`] covers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase")]
pub struct UsageQuery {
    /// How many days to cover, the last of which is today. Left out, all time.
    pub days: Option<u32>,
    /// The IANA time zone in which days begin, such as `Europe/Paris`. Left out, UTC.
    pub time_zone: Option<String>,
}

/// What the turns of a period used, in all chats.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub total: UsageTotals,
    /// Every day of the period, the oldest first. All time begins on the day of the first turn.
    pub by_day: Vec<DayUsage>,
    /// The highest cost first, and then the most tokens.
    pub by_model: Vec<ModelUsage>,
    /// In the same order. A turn counts in full for each skill that it read or inlined.
    pub by_skill: Vec<SkillUsage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DayUsage {
    /// As `YYYY-MM-DD`.
    pub day: String,
    #[serde(flatten)]
    pub totals: UsageTotals,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelUsage {
    pub model: String,
    #[serde(flatten)]
    pub totals: UsageTotals,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillUsage {
    pub skill_id: String,
    #[serde(flatten)]
    pub totals: UsageTotals,
}
