//! What a turn costs.

use skilldock_agent::{LongPrompt, ModelFacts};
use skilldock_protocol::{Prices, Provider, VENDORS};

use crate::harness::{Rig, fixture, vendor};

const PRICES: Prices = Prices { input: 4.0, output: 20.0, cached_input: Some(0.5), cache_write: Some(5.0) };

#[tokio::test]
async fn each_request_is_priced_with_its_cache_reads_and_writes() {
    // Each of the two requests has 10 fresh tokens, 60 read, 30 written and 20 of output.
    let (usual, doubled) = (2.0 * (40.0 + 30.0 + 150.0 + 400.0), 2.0 * (80.0 + 30.0 + 150.0 + 800.0));
    let long = |above_tokens| Some(LongPrompt { above_tokens, prices: Prices { input: 8.0, output: 40.0, ..PRICES } });
    for (provider, format) in [(Provider::Anthropic, "anthropic"), (Provider::Openai, "responses")] {
        for (prices, long_prompt, millionths) in
            [(None, None, None), (Some(PRICES), long(100), Some(usual)), (Some(PRICES), long(99), Some(doubled))]
        {
            let mut rig = Rig::new(provider, ["call", "text"].map(|it| fixture(&format!("{format}-{it}.sse")))).await;
            rig.connection.facts = ModelFacts { prices, long_prompt, ..ModelFacts::default() };
            let receipt = rig.run().await.outcome.receipt;
            assert_eq!(receipt.cost_usd.map(|cost| (cost * 1e6).round()), millionths, "{format}");
            assert_eq!(receipt.usage.map(|it| (it.cached_input_tokens, it.cache_write_tokens)), Some((120, 60)));
        }
    }
}

#[test]
fn the_table_knows_dated_names_and_no_other_vendor_s_models() {
    let plain = ModelFacts::bundled(vendor("openai"), "gpt-6-sol");
    assert!(plain.context_tokens.is_some() && plain.prices.is_some());
    assert_eq!(ModelFacts::bundled(vendor("openai"), "gpt-6-sol-2031-01-02"), plain);
    assert_eq!(ModelFacts::bundled(vendor("openai"), "gpt-6-sol-mini"), ModelFacts::default());
    let priced = VENDORS.iter().filter(|vendor| ModelFacts::bundled(vendor, "openai/gpt-oss-20b").prices.is_some());
    assert_eq!(priced.map(|vendor| vendor.id).collect::<Vec<_>>(), ["groq"]);
}

#[test]
fn a_configured_price_also_replaces_the_price_of_long_prompts() {
    let bundled = ModelFacts::bundled(vendor("openai"), "gpt-6-sol");
    assert!(bundled.long_prompt.is_some());
    let facts = ModelFacts { prices: Some(PRICES), ..ModelFacts::default() }.or(bundled);
    assert_eq!((facts.prices, facts.long_prompt, facts.context_tokens), (Some(PRICES), None, bundled.context_tokens));
}
