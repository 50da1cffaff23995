//! Full-text search of messages and answers.

use skilldock_protocol::SearchHit;
use skilldock_protocol::limits::MAX_SEARCH_HITS;
use sqlx::{QueryBuilder, Row, Sqlite};

use crate::{Result, Store};

const TRIGRAM: usize = 3;
const CHARS_BEFORE: usize = 32;
const CHARS_AFTER: usize = 100;

impl Store {
    /// What holds every word of `query`, in any case, the newest first.
    pub async fn search(&self, query: &str) -> Result<Vec<SearchHit>> {
        self.repairing(|| self.try_search(query)).await
    }

    async fn try_search(&self, query: &str) -> Result<Vec<SearchHit>> {
        let query = query.replace(char::is_control, " ");
        let words: Vec<&str> = query.split_whitespace().collect();
        let Some(longest) = words.iter().max_by_key(|word| word.len()) else { return Ok(Vec::new()) };
        let (indexed, short): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| word.chars().count() >= TRIGRAM);

        let mut sql = QueryBuilder::<Sqlite>::new(
            "SELECT session_id, iif(json_valid(attributes), attributes ->> 'title', ''), seq, at, body ->> 'type' = 'user_message', body ->> 'text'
             FROM searchable JOIN events USING (session_id, seq) JOIN sessions ON sessions.id = session_id WHERE json_valid(body)",
        );
        if !indexed.is_empty() {
            // Quoted, a word is text and never the index's own syntax.
            let phrases: Vec<String> =
                indexed.iter().map(|word| format!("\"{}\"", word.replace('"', "\"\""))).collect();
            sql.push(" AND searchable.id IN (SELECT rowid FROM search_index WHERE search_index MATCH ");
            sql.push_bind(phrases.join(" ")).push(")");
        }
        for word in short {
            sql.push(" AND iif(json_valid(body), body ->> 'text', '') GLOB ").push_bind(in_any_case(word));
        }
        sql.push(" ORDER BY searchable.id DESC LIMIT ").push_bind(MAX_SEARCH_HITS as i64);

        let rows = sql.build().fetch_all(&self.searcher).await?;
        let hits = rows.iter().map(|row| {
            let (before, matched, after) = excerpt(row.try_get(5)?, longest);
            Ok(SearchHit {
                session_id: row.try_get::<String, _>(0)?.into(),
                title: row.try_get(1)?,
                seq: row.try_get(2)?,
                at: row.try_get(3)?,
                from_person: row.try_get(4)?,
                before,
                matched,
                after,
            })
        });
        hits.collect()
    }
}

/// A pattern for `GLOB` that finds `word` anywhere. SQLite itself knows the cases of ASCII alone.
pub(crate) fn in_any_case(word: &str) -> String {
    let one = |mut letters: Vec<char>| letters.pop().filter(|_| letters.is_empty());
    let either = |letter: char| {
        let upper = one(letter.to_uppercase().collect()).unwrap_or(letter);
        let lower = one(upper.to_lowercase().collect()).unwrap_or(letter);
        let final_form = if upper == 'Σ' { "ς" } else { "" };
        if upper == lower && !"*?[".contains(letter) {
            letter.to_string()
        } else {
            format!("[{letter}{upper}{lower}{final_form}]")
        }
    };
    format!("*{}*", word.chars().map(either).collect::<String>())
}

fn excerpt(text: &str, word: &str) -> (String, String, String) {
    let letters: Vec<char> =
        text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1).collect();
    let wanted: Vec<char> = word.chars().collect();
    let same = |window: &[char]| window.iter().zip(&wanted).all(|(a, b)| a.to_lowercase().eq(b.to_lowercase()));
    let (start, end) =
        letters.windows(wanted.len()).position(same).map_or((0, 0), |start| (start, start + wanted.len()));
    let (from, to) = (start.saturating_sub(CHARS_BEFORE), letters.len().min(end + CHARS_AFTER));
    let before = (from > 0).then_some(&'…').into_iter().chain(&letters[from..start]).collect();
    let after = letters[end..to].iter().chain((to < letters.len()).then_some(&'…')).collect();
    (before, letters[start..end].iter().collect(), after)
}
