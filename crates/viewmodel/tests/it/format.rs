use skilldock_viewmodel::format::{counted, estimated_cost, price, tokens};

#[test]
fn token_counts_are_short() {
    let counts = [0, 999, 1000, 1249, 1250, 32_768, 99_960, 131_072, 999_499, 999_500, 2_500_000];
    let shown = ["0", "999", "1k", "1.2k", "1.3k", "32.8k", "100k", "131k", "999k", "1M", "2.5M"];
    assert_eq!(counts.map(tokens), shown);
}

#[test]
fn counts_agree_with_their_noun() {
    assert_eq!([0, 1, 10_005].map(|number| counted(number, "skill")), ["0 skills", "1 skill", "10,005 skills"]);
}

#[test]
fn a_small_cost_keeps_its_digits() {
    let costs = [0.0, 0.000_04, 0.000_81, 0.009_99, 0.042, 0.0999, 0.5, 1234.567];
    let shown = ["~$0.00", "<$0.0001", "~$0.0008", "~$0.010", "~$0.042", "~$0.10", "~$0.50", "~$1,234.57"];
    assert_eq!(costs.map(estimated_cost), shown);
    assert_eq!([3.0, 2.5, 0.075, 0.0375].map(price), ["$3", "$2.50", "$0.075", "$0.0375"]);
}

#[test]
fn names_in_backticks_get_quotation_marks_and_a_lone_backtick_stays() {
    assert_eq!(skilldock_viewmodel::format::prose("No `a` or `b c`, nor ` d"), "No “a” or “b c”, nor ` d");
}
