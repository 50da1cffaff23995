use skilldock_protocol::{Receipt, Usage, UsageTotals};
use skilldock_viewmodel::usage::{Measure, cost, day_label, token_details, unpriced_note};

#[test]
fn an_unknown_cost_never_reads_as_zero() {
    let totals = |unpriced_turns, cost_usd| UsageTotals { turns: 3, unpriced_turns, cost_usd, ..Default::default() };
    assert_eq!(cost(&UsageTotals::default()), None);
    assert_eq!(cost(&totals(3, 0.0)), None);
    assert_eq!(cost(&totals(0, 0.0)).unwrap(), "~$0.00");
    assert_eq!(cost(&totals(2, 1.5)).unwrap(), "~$1.50+");
    assert_eq!(unpriced_note(&totals(0, 1.5)), None);
    assert_eq!(unpriced_note(&totals(2, 1.5)).unwrap(), "The cost leaves out 2 of 3 turns, which have no known price.");
}

#[test]
fn a_turns_tokens_name_what_the_cache_did() {
    let details = |cached_input_tokens, cache_write_tokens, estimated| {
        let usage = Usage { input_tokens: 1200, output_tokens: 30, cached_input_tokens, cache_write_tokens, estimated };
        token_details(&Receipt { usage: Some(usage), ..Default::default() }).unwrap()
    };
    assert_eq!(details(0, 0, true), "~1,200 in · ~30 out");
    assert_eq!(details(0, 100, false), "1,200 in (100 written to cache) · 30 out");
    assert_eq!(details(900, 100, false), "1,200 in (900 read from cache, 100 written to cache) · 30 out");
}

#[test]
fn an_axis_has_round_marks_that_hold_the_highest_bar() {
    let marks = |measure: Measure, highest| {
        let top = measure.axis_top(highest);
        [measure.label(top / 2.0), measure.label(top)].join(" ")
    };
    assert_eq!(
        [0.0, 0.07, 12.3].map(|highest| marks(Measure::Cost, highest)),
        ["$0.001 $0.002", "$0.04 $0.08", "$10 $20"]
    );
    assert_eq!([150.0, 1e6, 1e6 + 1.0].map(|highest| marks(Measure::Tokens, highest)), ["100 200", "500k 1M", "1M 2M"]);
}

#[test]
fn days_are_named_by_month() {
    assert_eq!([day_label("2026-03-09", false), day_label("2026-12-31", true)], ["Mar 9", "Dec 31, 2026"]);
    assert_eq!(day_label("2026-13-01", false), "2026-13-01");
}
