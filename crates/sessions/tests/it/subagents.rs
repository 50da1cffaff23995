//! `task`, and skills that ask for a subagent.

use serde_json::{Value, json};
use skilldock_protocol::{ControlAction, Decision, TurnStatus, subagent_id};
use skilldock_test_support::{Recorded, Reply, ScriptedModel, system_prompt};

use crate::support::{Chat, answer, results, status, within};

fn tool_names(request: &Recorded) -> Vec<&str> {
    request.body["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

fn task(prompt: &str) -> (&'static str, Value) {
    ("task", json!({"prompt": prompt}))
}

#[tokio::test]
async fn a_subagent_starts_fresh_asks_in_its_parents_chat_and_its_cost_counts() {
    let model = ScriptedModel::start().await;
    let config = json!({"baseUrl": model.base_url(), "models": ["test-model"], "prices": {"input": 1e6, "output": 0}});
    let mut chat = Chat::with(model, config).await;
    chat.model.push(Reply::tool_call("task", json!({"prompt": "Write it down", "skills": ["notes"]})));
    chat.script_write("note.txt");
    chat.model.push(Reply::text("Written."));
    chat.say("A private word").await;
    let request = chat.until("approval_request").await;
    assert_eq!(request["name"], "write");
    chat.answer(&request, Decision::Once).await.unwrap();
    let turn = chat.ended_turn().await;

    assert_eq!(results(&turn), ["Written."]);
    let requests = chat.model.requests();
    assert!(
        system_prompt(&requests[1]).contains("Date every note.")
            && !requests[1].body.to_string().contains("private word")
    );
    assert!(!tool_names(&requests[1]).iter().any(|name| ["task", "ask_user"].contains(name)));
    let outcome = turn.outcome.unwrap();
    let own =
        chat.sessions.open(&subagent_id(&chat.id, turn.seq, "call_1")).transcript().await.unwrap().turns.remove(0);
    let own_cost = own.outcome.unwrap().receipt.cost_usd.unwrap();
    assert!(own_cost > 0.0 && outcome.receipt.cost_usd.unwrap() > own_cost, "{:?}", outcome.receipt);
    assert!(outcome.changes.is_some() && chat.path("work/note.txt").exists());
    assert_eq!(chat.sessions.list_sessions().await.unwrap().len(), 1);

    let fork_id = chat.session().fork(None).await.unwrap().summary.session_id;
    let in_fork = chat.sessions.open(&subagent_id(&fork_id, turn.seq, "call_1")).transcript().await.unwrap();
    assert_eq!(answer(&in_fork.turns[0]), "Written.");
}

#[tokio::test]
async fn four_run_at_once_and_stop_ends_them_all() {
    let mut chat = Chat::new().await;
    chat.model.push(Reply::tool_calls(&["a", "b", "c", "d", "e", "f"].map(task)));
    let mut holds: Vec<_> = (0..5).map(|_| chat.hold()).collect();
    chat.say("Go").await;
    chat.model.wait_for_requests(5).await;
    holds.remove(0).finish();
    chat.model.wait_for_requests(6).await;
    chat.control(ControlAction::Cancel, None).await.unwrap();
    let turn = chat.ended_turn().await;
    assert_eq!(status(&turn), TurnStatus::Interrupted);
    let mut started = 0;
    for call in 1..=6 {
        let id = subagent_id(&chat.id, turn.seq, &format!("call_{call}"));
        // Any of the six may be the one that was left waiting.
        let Ok(mut joined) = chat.sessions.open(&id).join(None).await else { continue };
        started += 1;
        while chat.sessions.open(&id).transcript().await.unwrap().running_turn().is_some() {
            within(joined.feed.next()).await.unwrap();
        }
    }
    assert_eq!((started, chat.model.requests().len()), (5, 6));
}

#[tokio::test]
async fn a_forked_skill_runs_as_its_plugins_agent_with_no_more_than_its_tools() {
    let mut chat = Chat::new().await;
    chat.write("skills/kit/.claude-plugin/plugin.json", "{}");
    chat.write(
        "skills/kit/agents/scout.md",
        "\u{feff}---\r\nname: scout\r\ndescription: Looks.\r\ntools: Read, Grep\r\n---\r\nOnly look.",
    );
    chat.write(
        "skills/kit/skills/survey/SKILL.md",
        "---\ndescription: Surveys.\ncontext: fork\nagent: scout\n---\nSurvey $ARGUMENTS.",
    );
    chat.add_skills(&[]).await;
    chat.model.push(Reply::text("Two rooms."));
    chat.turn("/survey the house", &[]).await;

    let own = &chat.model.requests()[0];
    assert!(system_prompt(own).contains("Only look.") && own.body.to_string().contains("Survey the house."));
    assert_eq!(tool_names(own), ["read_skill", "read", "search"]);
    let parents = chat.sent().1;
    assert!(parents.contains("Two rooms.") && !parents.contains("Survey the house."), "{parents}");

    let turn = chat.turn("Again", &[("task", json!({"prompt": "x", "agentType": "nobody"}))]).await;
    assert!(results(&turn)[0].contains("choose from: scout, general-purpose"), "{:?}", results(&turn));
}
