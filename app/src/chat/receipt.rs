//! What a turn used: one quiet line that unfolds to the figures.

use std::collections::BTreeMap;

use leptos::prelude::*;
use skilldock_protocol::{Receipt, SkillDelivery, SkillReceipt, SkillUse, calls, skill_label};
use skilldock_viewmodel::{format, usage};

use super::blocks::Fold;
use super::records::{SKILL_DIALOG, change_badge};
use crate::state::SessionState;
use crate::transport::call;
use crate::ui::Query;

/// Past this many skills of one kind, the line counts them instead of naming them.
const NAMED_SKILLS: usize = 4;
const NOT_USED: &str = "not used";
const DIGEST_CHARS: usize = 8;

/// Another program may read a skill in ways that we cannot see, and we do not see what it gives its model.
fn use_words(skill: &SkillReceipt, delegated: bool) -> &'static str {
    match (skill.used, skill.delivery) {
        _ if skill.earlier => "read earlier",
        (SkillUse::Inlined, Some(SkillDelivery::Native)) => "sent as a native skill",
        (SkillUse::Inlined, Some(SkillDelivery::Text)) => "sent as text",
        (SkillUse::Inlined, Some(SkillDelivery::Resource)) => "sent as a resource",
        (SkillUse::Read, Some(SkillDelivery::Listed)) => "listed and read",
        (SkillUse::Unread, Some(SkillDelivery::Listed)) => "listed, no read seen",
        (SkillUse::Inlined | SkillUse::Unread, None) if delegated => "not known to be sent",
        (SkillUse::Unread, _) if delegated => "no read seen",
        (SkillUse::Inlined, _) => "inlined",
        (SkillUse::Read, _) => "read",
        (SkillUse::Unread, _) => NOT_USED,
    }
}

fn name_or_count(ids: Vec<&String>, word: &str) -> Vec<String> {
    if ids.len() > NAMED_SKILLS {
        return vec![format!("{} skills {}", ids.len(), if word == NOT_USED { "on offer" } else { word })];
    }
    ids.iter().map(|id| format!("{} {word}", skill_label(id))).collect()
}

fn summary_line(receipt: &Receipt) -> String {
    let mut parts = Vec::new();
    let mut groups = BTreeMap::<_, Vec<&String>>::new();
    for skill in &receipt.skills {
        groups.entry((skill.used, use_words(skill, receipt.delegated))).or_default().push(&skill.id);
    }
    for ((_, words), ids) in groups {
        parts.extend(name_or_count(ids, words));
    }
    parts.extend(name_or_count(receipt.missing_skill_ids.iter().collect(), "missing"));
    if receipt.other_skills > 0 {
        let noun = if receipt.skills.is_empty() { "skill" } else { "other skill" };
        parts.push(format!("{} on offer", format::counted(receipt.other_skills as usize, noun)));
    }
    if let Some(usage) = &receipt.usage {
        let total = format::tokens(usage.input_tokens.saturating_add(usage.output_tokens));
        parts.push(format!("{}{total} tokens", if usage.estimated { "~" } else { "" }));
    }
    parts.extend(receipt.cost_usd.map(format::estimated_cost));
    if parts.is_empty() { "Details".to_owned() } else { parts.join(" · ") }
}

/// Each a label and its value.
fn detail_rows(receipt: &Receipt, model: &str) -> Vec<(String, String)> {
    let mut rows = vec![("Model".to_owned(), model.to_owned())];
    rows.extend(usage::token_details(receipt).map(|details| ("Tokens".to_owned(), details)));
    rows.extend(
        receipt.cost_usd.map(|cost| ("Cost".to_owned(), format!("{}, estimated", format::estimated_cost(cost)))),
    );
    if receipt.duration_ms > 0 {
        let tenths = receipt.duration_ms.div_ceil(100);
        rows.push(("Time".to_owned(), format!("{}.{} s", tenths / 10, tenths % 10)));
    }
    let missing = receipt.missing_skill_ids.iter();
    rows.extend(missing.map(|id| (skill_label(id).to_owned(), "missing, so the turn ran without it".to_owned())));
    if !receipt.matched_skill_ids.is_empty() {
        rows.push(("Best matches".to_owned(), receipt.matched_skill_ids.join(", ")));
    }
    rows
}

/// The line that says what a turn used.
#[component]
pub fn ReceiptView(session: SessionState, seq: u64, receipt: Receipt, model: String, unfolded: bool) -> impl IntoView {
    let summary = view! { <span>{summary_line(&receipt)}</span> }.into_any();
    let opened = RwSignal::new(None::<SkillReceipt>);
    let on_close = Callback::new(move |()| opened.set(None));
    let row = |(label, value): (String, String)| view! { <dt>{label}</dt> <dd>{value}</dd> };
    view! {
        <Fold class="receipt" open=RwSignal::new(unfolded) summary>
            <dl>
                {detail_rows(&receipt, &model).into_iter().map(row).collect_view()}
                {skill_rows(session, seq, &receipt, opened)}
            </dl>
        </Fold>
        {move || opened.get().map(|skill| SKILL_DIALOG.view((session, seq, skill, on_close)))}
    }
    .into_any()
}

/// Made again each time that the receipt unfolds, so that it tells of the files as they are then.
fn skill_rows(session: SessionState, seq: u64, receipt: &Receipt, opened: RwSignal<Option<SkillReceipt>>) -> AnyView {
    let skills = &receipt.skills;
    let now = RwSignal::new(Ok(Vec::new()));
    if !skills.is_empty() {
        let id = session.id();
        Query::new().run(call(calls::SkillsNow { session_id: id, turn_seq: seq }), move |answer| now.set(answer));
    }
    let row = |(index, skill): (usize, SkillReceipt)| {
        let tokens = format::tokens(u64::from(skill.tokens));
        let facts = format!(
            "{} · ~{tokens} tokens · SHA-256 {:.DIGEST_CHARS$} ",
            use_words(&skill, receipt.delegated),
            skill.digest
        );
        let id = skill_label(&skill.id).to_owned();
        view! {
            <dt>
                <button
                    type="button"
                    title="Show the text that this turn had"
                    on:click=move |_| opened.set(Some(skill.clone()))
                >
                    {id}
                </button>
            </dt>
            <dd>{facts}{move || change_badge(now.read().as_ref().ok()?.get(index).copied())}</dd>
        }
    };
    let failure = move || {
        let message = format!("not checked for changes. {}", now.read().as_ref().err()?);
        Some(view! { <dt>"Files"</dt> <dd>{message}</dd> })
    };
    (skills.iter().cloned().enumerate().map(row).collect_view(), failure).into_any()
}
