//! The order in which `@` offers files.

use std::cmp::Reverse;

use frizbee::{CaseMatching, Config, Matcher};

const MAX_RESULTS: usize = 20;
const MAX_QUERY_BYTES: usize = 256;

/// The paths that fit `query`, the best first. A match in the file's name comes before one in its folders.
pub fn rank_paths(paths: Vec<String>, query: &str) -> Vec<String> {
    let query = query.trim().trim_start_matches("./");
    if query.len() > MAX_QUERY_BYTES {
        return Vec::new();
    }
    let mut matcher = Matcher::new(query, &Config::default().casing(CaseMatching::Ignore).max_typos(Some(0)));
    let mut ranked: Vec<_> = paths
        .into_iter()
        .filter_map(|path| {
            let in_path = matcher.match_one(path.as_str(), 0)?.score;
            let in_name = matcher.match_one(path.rsplit('/').next()?, 0).map(|found| found.score);
            Some((Reverse((in_name.is_some(), in_name.unwrap_or(in_path))), path.matches('/').count(), path))
        })
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MAX_RESULTS).map(|(.., path)| path).collect()
}
