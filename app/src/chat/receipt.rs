//! What a turn used: one quiet line that unfolds to the figures.

use leptos::prelude::*;
use skilldock_protocol::{Receipt, SkillReceipt, SkillUse, Usage};
use skilldock_viewmodel::format;

use super::blocks::Fold;

/// Past this many skills of one kind, the line counts them instead of naming them.
const NAMED_SKILLS: usize = 4;
const DIGEST_CHARS: usize = 8;

fn use_word(used: SkillUse) -> &'static str {
    match used {
        SkillUse::Inlined => "inlined",
        SkillUse::Read => "read",
        SkillUse::Unread => "unread",
    }
}

fn name_or_count(ids: Vec<&String>, word: &str) -> Vec<String> {
    if ids.len() > NAMED_SKILLS {
        return vec![format!("{} skills {word}", ids.len())];
    }
    ids.iter().map(|id| format!("{id} {word}")).collect()
}

fn estimate_mark(usage: &Usage) -> &'static str {
    if usage.estimated { "~" } else { "" }
}

fn summary_line(receipt: &Receipt) -> String {
    let mut parts = Vec::new();
    for used in [SkillUse::Inlined, SkillUse::Read, SkillUse::Unread] {
        let ids = receipt.skills.iter().filter(|skill| skill.used == used).map(|skill| &skill.id);
        parts.extend(name_or_count(ids.collect(), use_word(used)));
    }
    parts.extend(name_or_count(receipt.missing_skill_ids.iter().collect(), "missing"));
    if let Some(usage) = &receipt.usage {
        let total = format::tokens(usage.input_tokens.saturating_add(usage.output_tokens));
        parts.push(format!("{}{total} tokens", estimate_mark(usage)));
    }
    if parts.is_empty() { "Details".to_owned() } else { parts.join(" · ") }
}

/// Each a label and its value.
fn detail_rows(receipt: &Receipt, model: &str) -> Vec<(String, String)> {
    let mut rows = vec![("Model".to_owned(), model.to_owned())];
    if let Some(usage) = &receipt.usage {
        let mark = estimate_mark(usage);
        let cached = match usage.cached_input_tokens {
            0 => String::new(),
            cached => format!(" ({cached} cached)"),
        };
        rows.push((
            "Tokens".to_owned(),
            format!("{mark}{} in{cached} · {mark}{} out", usage.input_tokens, usage.output_tokens),
        ));
    }
    if receipt.duration_ms > 0 {
        let tenths = receipt.duration_ms.div_ceil(100);
        rows.push(("Time".to_owned(), format!("{}.{} s", tenths / 10, tenths % 10)));
    }
    for SkillReceipt { id, used, tokens, digest } in &receipt.skills {
        let tokens = format::tokens(u64::from(*tokens));
        rows.push((id.clone(), format!("{} · ~{tokens} tokens · SHA-256 {digest:.DIGEST_CHARS$}", use_word(*used))));
    }
    let missing = receipt.missing_skill_ids.iter();
    rows.extend(missing.map(|id| (id.clone(), "no longer on disk, so the turn ran without it".to_owned())));
    rows
}

#[component]
pub fn ReceiptView(receipt: Receipt, model: String) -> impl IntoView {
    let summary = view! { <span>{summary_line(&receipt)}</span> }.into_any();
    let row = |(label, value): (String, String)| view! { <dt>{label}</dt> <dd>{value}</dd> };
    view! {
        <Fold class="receipt" summary>
            <dl>{detail_rows(&receipt, &model).into_iter().map(row).collect_view()}</dl>
        </Fold>
    }
}
