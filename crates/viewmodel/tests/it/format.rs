use skilldock_viewmodel::format::{counted, tokens};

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
