//! What the two sides were given differently.

use leptos::prelude::*;
use skilldock_protocol::{SkillDifference, SkillDifferenceKind as Kind, Turn};

use super::state::Comparison;
use crate::ui::DiffView;

/// Past this many, the rest are counted.
const SHOWN: usize = 50;

/// What the original and the replay were given differently.
#[component]
pub fn Differences(comparison: Comparison) -> impl IntoView {
    let Comparison { chat, seq, replay, differences, .. } = comparison;
    let original_model = chat.stream.with_turn_untracked(seq, |turn| turn.model.clone()).unwrap_or_default();
    let had_auto = |turn: &Turn| turn.outcome.as_ref().is_some_and(|outcome| outcome.receipt.other_skills > 0);
    let had_auto = chat.stream.with_turn_untracked(seq, had_auto).unwrap_or_default();
    let content = move || {
        let (replay, differences) = (replay.read(), differences.read());
        let replayed = replay.as_ref().and_then(|replay| replay.transcript.turns.last());
        if replayed.is_none() && differences.is_empty() {
            return None;
        }
        let title = if replayed.is_some() { "What differs" } else { "Since this answer" };
        let model = replayed.filter(|turn| turn.model != original_model && !turn.model.is_empty());
        let model = model.map(|turn| fact(turn.model.clone(), "other model", "badge"));
        let auto = replay.as_ref().map(|replay| replay.session.attributes.auto_skills).filter(|has| *has != had_auto);
        let auto = auto.map(|has| fact("Auto".to_owned(), if has { "now on" } else { "now off" }, "badge"));
        let remark = match differences.len() {
            0 if model.is_none() && auto.is_none() => "Nothing in the skills or the model.".to_owned(),
            count if count > SHOWN => format!("and {} more", count - SHOWN),
            _ => String::new(),
        };
        let shown = || differences.iter().take(SHOWN);
        let view = view! {
            <section class="compare-differences" aria-label=title tabindex="0">
                <div class="compare-facts">
                    <h3>{title}</h3>
                    {model}
                    {auto}
                    {shown().map(skill_fact).collect_view()}
                    <span class="compare-note">{remark}</span>
                </div>
                {shown().filter_map(edit).collect_view()}
            </section>
        };
        Some(view.into_any())
    };
    content.into_any()
}

fn fact(name: String, words: &'static str, class: &'static str) -> AnyView {
    view! { <span class="compare-fact"><strong>{name}</strong>" "<span class=class>{words}</span></span> }.into_any()
}

fn skill_fact(SkillDifference { id, kind }: &SkillDifference) -> AnyView {
    let (words, class) = match kind {
        Kind::Added => ("added", "badge success"),
        Kind::Removed => ("removed", "badge danger"),
        Kind::Inlined => ("now inlined", "badge"),
        Kind::NotInlined => ("no longer inlined", "badge"),
        Kind::Edited(_) => ("text changed", "badge warning"),
    };
    fact(id.clone(), words, class)
}

fn edit(SkillDifference { id, kind }: &SkillDifference) -> Option<AnyView> {
    let Kind::Edited(hunks) = kind else { return None };
    let (name, hunks) = (format!("{id}/SKILL.md"), Some(hunks.clone()).filter(|hunks| !hunks.is_empty())?);
    Some(view! { <div class="compare-edit"><code>{name}</code><DiffView hunks split=false /></div> }.into_any())
}
