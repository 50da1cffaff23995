//! Chats and turns that outgrow the model's context.

use serde_json::json;
use skilldock_agent::{TurnEvent, TurnPlan, TurnSkill, TurnSkills};
use skilldock_protocol::{ErrorCode, SkillUse, Turn, TurnStatus};
use skilldock_test_support::Reply;

use crate::harness::{Rig, answered, earlier, fixture, fixture_text, read, run, run_watching, selected, skill, turn};

const CONTEXT: u32 = 10_000;

fn words(word: &str, tokens: usize) -> String {
    word.repeat(tokens * 4 / word.len())
}

/// Past the mark, with a first turn that one request can summarise.
fn long_chat() -> Vec<Turn> {
    vec![answered(2, "First", &words("old ", 4500)), answered(4, "Second", "Recent"), turn(6, &words("new ", 3700))]
}

fn plan(rig: &Rig, turns: Vec<Turn>) -> TurnPlan {
    TurnPlan { turns, context_tokens: Some(CONTEXT), system_prompt: "Be brief.".into(), ..rig.plan() }
}

fn overflow() -> Reply {
    Reply::status(400, fixture_text("openai-overflow.json"))
}

fn sent(rig: &Rig, request: usize, text: &str) -> bool {
    rig.body(request).to_string().contains(text)
}

#[tokio::test]
async fn older_turns_give_way_to_a_summary_and_recent_ones_stay() {
    let rig = Rig::compatible([Reply::text("The gist.")]).await;
    let ran = run(plan(&rig, long_chat())).await;
    ran.assert_answered("ok");
    assert_eq!(ran.compactions(), [(2, "The gist.")]);
    assert_eq!(ran.progress, ["Summarising earlier turns to make room…"]);
    let receipt = &ran.outcome.receipt;
    assert_eq!((receipt.usage.as_ref().unwrap().input_tokens, receipt.context_tokens, ran.requests.len()), (20, 15, 2));
    assert!(sent(&rig, 0, "old old") && !sent(&rig, 0, "Recent") && rig.body(0).get("tools").is_none());
    assert!(rig.content(1, 1).ends_with("The gist.\n</summary>\n\nSecond"), "{}", rig.content(1, 1));
    assert!(!sent(&rig, 1, "old old"));
    assert_eq!([rig.content(1, 0), rig.content(1, 2)], ["Be brief.", "Recent"]);

    let next = run(plan(&rig, [&long_chat()[..2], &[ran.turn, turn(9, "More")]].concat())).await;
    assert!(next.compactions().is_empty());
    assert_eq!(rig.content(2, 1), rig.content(1, 1));
}

#[tokio::test]
async fn skills_that_were_read_or_invoked_outlive_each_summary() {
    let rig = Rig::compatible([read("lists"), read("gone"), Reply::text(&words("old ", 4500))]).await;
    let skills = vec![skill("lists", false), skill("notes", false), skill("art", true)];
    let first =
        run(TurnPlan { skills: selected([skills.clone(), vec![skill("gone", false)]].concat()), ..rig.plan() }).await;
    let earlier = vec![earlier("lists", first.turn.seq, false), earlier("tone", first.turn.seq, true)];
    let skills = TurnSkills { earlier, ..selected(skills) };
    let mut turns = vec![first.turn];
    for (seq, summary) in [(4, "First gist."), (6, "Second gist.")] {
        rig.server.push(Reply::text(summary));
        let history = [turns.clone(), vec![turn(seq, &words("new ", 4200))]].concat();
        let ran = run(TurnPlan { skills: skills.clone(), ..plan(&rig, history) }).await;
        assert_eq!(ran.compactions(), [(seq - 2, summary)]);
        let opening = rig.content(rig.request_count() - 1, 1);
        assert!(opening.contains("<skill name=\"lists\">\nText of lists"));
        assert_eq!((opening.matches("<skill ").count(), opening.matches("gist.").count()), (2, 1));
        assert!(opening.contains("<skill name=\"tone\">"));
        assert_eq!(ran.outcome.receipt.skills[1].used, SkillUse::Read);
        turns.push(ran.turn);
    }
    assert!(sent(&rig, 5, "First gist.") && !sent(&rig, 5, "old old"));
    assert!(rig.content(6, 0).contains("<skill name=\"art\">\n# art\n</skill>"));
}

#[tokio::test]
async fn the_provider_s_count_outweighs_a_low_estimate() {
    for (context_tokens, expected) in [(7900, 0), (8100, 1)] {
        let rig = Rig::compatible([Reply::text(&words("密", 4000))]).await;
        let mut first = rig.run().await.turn;
        first.outcome.as_mut().unwrap().receipt.context_tokens = context_tokens;
        assert_eq!(run(plan(&rig, vec![first, turn(4, "More")])).await.compactions().len(), expected);
    }
}

#[tokio::test]
async fn a_history_larger_than_the_context_is_summarised_in_pieces() {
    let rig = Rig::compatible(["Gist 1", "Gist 2", "Gist 3"].map(Reply::text)).await;
    let ran = run(plan(&rig, vec![answered(2, "First", &words("語", 14_000)), turn(4, "More")])).await;
    ran.assert_answered("ok");
    assert_eq!(ran.compactions(), [(2, "Gist 3")]);
    assert!(sent(&rig, 1, "Gist 1") && sent(&rig, 2, "Gist 2"));
    let counts = [0, 1, 2].map(|request| rig.content(request, 1).matches('語').count());
    assert_eq!(counts.iter().sum::<usize>(), 14_000 * 4 / 3);
    assert!(counts.iter().all(|count| count * 3 / 4 <= CONTEXT as usize / 2), "{counts:?}");
}

#[tokio::test]
async fn a_refusal_for_length_brings_a_summary_in_pieces_that_the_model_takes() {
    let rig = Rig::compatible([overflow(), overflow(), Reply::text("Half.")]).await;
    let turns = vec![answered(2, "First", &words("old ", 4000)), turn(4, &words("new ", 5000))];
    let ran = run(TurnPlan { turns, ..rig.plan() }).await;
    ran.assert_answered("ok");
    assert_eq!(ran.compactions().len(), 1);
    assert!(rig.content(2, 1).len() < rig.content(1, 1).len() * 2 / 3 && sent(&rig, 3, "Half."));
    assert!(!sent(&rig, rig.request_count() - 1, "old old"));
}

#[tokio::test]
async fn nothing_is_summarised_when_that_cannot_help() {
    let chat = |older, newest| vec![answered(2, "First", &words("old ", older)), turn(4, &words("new ", newest))];
    let rig = Rig::compatible([overflow(), overflow()]).await;
    assert_eq!(run(plan(&rig, chat(3000, 11_000))).await.error().code, ErrorCode::ContextOverflow);
    assert_eq!(run(TurnPlan { turns: chat(10, 50_000), ..rig.plan() }).await.error().code, ErrorCode::ContextOverflow);
    let skills = vec![TurnSkill { text: words("big ", 8500), ..skill("big", true) }];
    run(TurnPlan { skills: selected(skills), ..plan(&rig, chat(100, 10)) }).await.assert_answered("ok");
    run(plan(&rig, vec![turn(2, &words("new ", 9000))])).await.assert_answered("ok");
    assert_eq!(rig.request_count(), 4);
}

#[tokio::test]
async fn a_failed_summary_is_said_once_and_loses_nothing() {
    for failure in [Reply::status(400, "No"), Reply::text(" "), fixture("openai-cut.sse")] {
        let rig = Rig::compatible([failure, read("lists")]).await;
        let ran = run(plan(&rig, long_chat())).await;
        ran.assert_answered("ok");
        ran.assert_notice("could not be summarised");
        assert!(ran.compactions().is_empty() && sent(&rig, 2, "old old"));
        assert_eq!(rig.request_count(), 3);
    }
}

#[tokio::test]
async fn a_summary_can_be_stopped() {
    let (reply, hold) = Reply::held();
    hold.text("The gi");
    let rig = Rig::compatible([reply]).await;
    let ran = run_watching(plan(&rig, long_chat()), |event, cancel| {
        if matches!(event, TurnEvent::Progress(_)) {
            cancel.cancel();
        }
    })
    .await;
    assert_eq!((ran.outcome.status, ran.turn.blocks, ran.requests.len()), (TurnStatus::Interrupted, Vec::new(), 1));
}

#[tokio::test]
async fn a_long_turn_loses_its_oldest_results_but_no_skill() {
    let fetch = |id: &str| Reply::tool_call("read_skill", json!({ "id": id, "bytes": 7000 }));
    let calls = || ["lists", "file", "file", "file", "file"].map(fetch);
    let known = Rig::compatible(calls()).await;
    let unknown = Rig::compatible(calls().into_iter().chain([overflow()])).await;
    for (rig, context_tokens) in [(known, Some(CONTEXT)), (unknown, None)] {
        let ran = run(TurnPlan { context_tokens, ..rig.plan() }).await;
        ran.assert_answered("ok");
        ran.assert_notice("oldest tool results");
        let whole =
            [2, 4, 6, 8, 10].map(|message| rig.content(rig.request_count() - 1, message).starts_with("Text of"));
        assert!(matches!(whole, [true, false, false, _, true]), "{whole:?}");
        assert!(ran.calls().iter().all(|(_, result)| result.result.len() > 7000));
    }
}
