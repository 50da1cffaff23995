use skilldock_protocol::{ModelInfo, Prices};
use skilldock_viewmodel::models::{facts, search};

#[test]
fn a_search_needs_every_word_and_puts_an_exact_name_first() {
    let names = ["openai/gpt-5-mini", "anthropic/claude-sonnet-4-5", "openai/gpt-5", "Qwen/Qwen3:8b"];
    for (query, expected) in [
        (" ", vec![0, 1, 2, 3]),
        ("gpt-5", vec![2, 0]),
        ("4.5 SONNET", vec![1]),
        ("qwen3 8b", vec![3]),
        ("gpt sonnet", vec![]),
    ] {
        assert_eq!(search(names, query), expected, "{query}");
    }
}

#[test]
fn a_row_says_only_what_is_known() {
    let row = |context_tokens, prices: Option<(f64, f64)>| {
        let prices = prices.map(|(input, output)| Prices { input, output, ..Default::default() });
        facts(&ModelInfo { id: "m".into(), context_tokens, prices })
    };
    assert_eq!(row(None, None), "");
    assert_eq!(row(Some(200_000), None), "200k context");
    assert_eq!(row(Some(200_000), Some((2.5, 15.0))), "200k context · $2.50 in, $15 out");
    assert_eq!(row(None, Some((0.0, 0.0))), "free");
}
