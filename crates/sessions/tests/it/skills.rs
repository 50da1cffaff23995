//! Auto, skills that last, and skills that reach one another.

use serde_json::{Value, json};
use skilldock_protocol::{ApprovalMode, Block, Decision, TextInput, Turn, all_into};
use skilldock_test_support::{Reply, ScriptedModel};

use crate::support::{Chat, input, results};

fn read(id: &str) -> (&'static str, Value) {
    ("read_skill", json!({"id": id}))
}

fn uses(turn: &Turn) -> Vec<String> {
    let skills = turn.outcome.as_ref().unwrap().receipt.skills.iter();
    skills.map(|it| format!("{} {:?}{}", it.id, it.used, if it.earlier { " earlier" } else { "" })).collect()
}

fn notices(turn: &Turn) -> String {
    let notices = turn.blocks.iter().filter_map(|block| match block {
        Block::Notice { message } => Some(message.as_str()),
        _ => None,
    });
    notices.collect()
}

#[tokio::test]
async fn a_new_chat_offers_every_open_skill_until_a_selection_narrows_it() {
    let mut chat = Chat::new().await;
    let secret = ("deploy", "Deploys.\ndisable-model-invocation: true", "DEPLOY");
    chat.add_skills(&[("tone", "Sets the tone.", "Be warm."), ("lists", "Keeps lists.", "Sort them."), secret]).await;
    let turn = chat.turn("Hello", &[read("tone"), read("deploy")]).await;
    let (system, _) = chat.sent();
    assert_eq!(
        ["- lists:", "- notes:", "- tone:", "- deploy:"].map(|line| system.contains(line)),
        [true, true, true, false]
    );
    assert_eq!((uses(&turn), turn.outcome.as_ref().unwrap().receipt.other_skills), (vec!["tone Read".to_owned()], 2));
    assert_eq!(results(&turn)[1], "Only the user can bring in the skill `deploy`, by typing $deploy.");
    assert!(chat.session().skill_version(turn.seq, "tone").await.unwrap().text.contains("Be warm."));
    chat.turn("More", &[]).await;
    assert_eq!(chat.sent().0, system);

    assert!(!chat.patch(json!({"addSkillIds": ["notes"]})).await);
    let turn = chat.turn("Again", &[read("lists")]).await;
    assert!(
        results(&turn)[0].starts_with("There is no selected skill `lists`.") && !chat.sent().0.contains("- lists:")
    );
    assert_eq!(uses(&turn), ["notes Unread", "tone Read earlier"]);
    assert!(chat.patch(json!({"selectedSkillIds": [], "autoSkills": true})).await);
    assert!(!chat.patch(json!({"selectedSkillIds": []})).await);
}

#[tokio::test]
async fn past_the_budget_the_best_matches_go_with_each_message_and_the_rest_can_be_found() {
    let model = ScriptedModel::start().await;
    let config = json!({"baseUrl": model.base_url(), "models": ["test-model"], "contextTokens": 20_000});
    let mut chat = Chat::with(model, config).await;
    let names: Vec<String> = (0..200).map(|number| format!("chore-{number}")).collect();
    let mut skills: Vec<_> = names.iter().map(|name| (name.as_str(), "Does a household chore.", "Do it.")).collect();
    skills.extend([("billing", "Refunds invoices.", "Refund."), ("bread", "Bakes sourdough.", "Knead.")]);
    chat.add_skills(&skills).await;

    let turn = chat.turn("Refund this invoice", &[("find_skills", json!({"query": "sourdough"})), read("bread")]).await;
    let (system, first) = chat.sent();
    assert!(!system.contains("chore") && first.contains("- billing: Refunds invoices. (SKILL: "), "{first}");
    assert!(results(&turn)[0].starts_with("- bread: Bakes sourdough. (SKILL: "));
    assert_eq!((uses(&turn), turn.outcome.unwrap().receipt.other_skills), (vec!["bread Read".to_owned()], 202));
    chat.turn("Now a household chore", &[]).await;
    let (next_system, next) = chat.sent();
    assert!(next_system == system && next.starts_with(&first));
    assert_eq!(next.matches("- chore-").count(), 5);
}

#[tokio::test]
async fn a_model_without_tools_gets_the_skill_that_fits_and_keeps_it() {
    let model = ScriptedModel::start().await;
    let config = json!({"baseUrl": model.base_url(), "models": ["test-model"], "supportsTools": false});
    let mut chat = Chat::with(model, config).await;
    chat.add_skills(&[("billing", "Refunds invoices for customers.", "Ask for the number.")]).await;
    assert!(uses(&chat.turn("Good morning", &[]).await).is_empty());
    assert!(!chat.sent().0.contains("billing"));
    assert_eq!(uses(&chat.turn("Refund this customer's invoice", &[]).await), ["billing Inlined"]);
    assert_eq!(uses(&chat.turn("It is 4711", &[]).await), ["billing Read earlier"]);
    assert_eq!(chat.sent().1.matches("Ask for the number.").count(), 1);
}

#[tokio::test]
async fn an_invoked_or_read_skill_lasts_with_its_files_until_it_is_taken_out() {
    let mut chat = Chat::new().await;
    chat.write("skills/plan/steps.md", "STEPS");
    chat.add_skills(&[("plan", "Plans.", "Plan $ARGUMENTS, then use set:tone."), ("tone", "Tones.", "Be warm.")]).await;
    chat.patch(json!({"selectedSkillIds": []})).await;
    assert_eq!(uses(&chat.turn("/plan a trip", &[]).await), ["plan Inlined"]);
    chat.add_skills(&[("plan", "Plans.", "Changed, but still use set:tone.")]).await;
    let steps = ("read", json!({"path": chat.path("skills/plan/steps.md")}));
    let turn = chat.turn("To Lyon", &[read("set:tone"), read("notes")]).await;
    assert_eq!(uses(&turn), ["plan Read earlier", "tone Read"]);
    assert!(results(&turn)[1].starts_with("There is no selected skill `notes`"));
    assert_eq!(results(&chat.turn("Go on", std::slice::from_ref(&steps)).await), ["STEPS"]);
    assert!(chat.sent().1.contains("Plan a trip, then") && chat.sent().1.contains("Be warm."));

    let before = chat.transcript().await.turns[1].seq;
    chat.patch(json!({"dismissSkillIds": ["plan", "tone"]})).await;
    let turn = chat.turn("Forget it", &[steps]).await;
    assert!(uses(&turn).is_empty() && results(&turn)[0].contains("outside the project folder"));
    assert!(!chat.sent().1.contains("Plan a trip") && !chat.sent().1.contains("Be warm."));
    assert!(chat.session().fork(Some(before)).await.unwrap().attributes.dismissed_skills.is_empty());
    chat.turn("/plan again", &[]).await;
    assert_eq!(uses(&chat.turn("Yes", &[]).await), ["plan Read earlier"]);
}

#[tokio::test]
async fn a_selected_skill_that_was_read_leaves_with_the_selection() {
    let mut chat = Chat::new().await;
    chat.patch(json!({"selectedSkillIds": ["notes"]})).await;
    chat.turn("One", &[read("notes")]).await;
    assert_eq!(uses(&chat.turn("Two", &[]).await), ["notes Read earlier"]);
    chat.patch(json!({"removeSkillIds": ["notes"]})).await;
    assert!(uses(&chat.turn("Three", &[]).await).is_empty());
}

#[tokio::test]
async fn a_plugins_files_and_folders_reach_the_model_and_its_commands() {
    let mut chat = Chat::new().await;
    chat.write("skills/kit/.claude-plugin/plugin.json", "{}");
    chat.write("skills/kit/shared.md", "SHARED");
    chat.write("skills/kit/.env", "KEY=1");
    chat.write("skills/loose.md", "LOOSE");
    chat.add_skills(&[("kit/skills/tally", "Tallies.", "See ${CLAUDE_PLUGIN_ROOT}/shared.md")]).await;
    chat.set_mode(ApprovalMode::Sandboxed).await;
    let file = |file: &str| ("read_skill", json!({"id": "tally", "file": file}));
    let shell = |command: String| ("shell", json!({"command": command}));
    let made = [
        read("tally"),
        file("../../shared.md"),
        shell("cat $CLAUDE_PLUGIN_ROOT/shared.md; basename $CLAUDE_SKILL_DIR".into()),
        file("../../.env"),
        file("../../../loose.md"),
        shell(format!("wc -l {}", chat.path("skills/notes/SKILL.md").display())),
    ];
    let turn = chat.turn("Tally", &made).await;
    let got = results(&turn);
    assert!(got[0].ends_with(&format!("See {}", chat.path("skills/kit/shared.md").display())));
    assert_eq!(got[1..3], ["SHARED", "SHAREDtally"]);
    assert!(got[3].contains("usually holds secrets") && got[4].contains("outside the skill's folder"));
    assert_eq!(uses(&turn), ["tally Read"]);
    let printed = shell(format!("cat {}", chat.path("skills/notes/SKILL.md").display()));
    assert_eq!(uses(&chat.turn("Notes", &[printed]).await), ["tally Read earlier", "notes Read"]);
}

#[tokio::test]
async fn a_skills_command_line_runs_only_once_it_is_allowed() {
    let mut chat = Chat::new().await;
    chat.add_skills(&[("state", "Shows.", "Now: !`touch ran; echo $((6 * 7))` End.")]).await;
    for (by_model, decision) in
        [(false, Decision::Deny), (true, Decision::Deny), (false, Decision::Once), (true, Decision::Once)]
    {
        chat.start_another().await;
        if by_model {
            chat.model.push(Reply::tool_call("read_skill", json!({"id": "state"})));
        }
        chat.say(if by_model { "Show it" } else { "/state" }).await;
        let request = chat.until("approval_request").await;
        assert!(request.to_string().contains("touch ran") && !chat.path("work/ran").exists());
        chat.answer(&request, decision).await.unwrap();
        chat.ended_turn().await;
        chat.turn("And now?", &[]).await;
        let has_run = std::fs::remove_file(chat.path("work/ran")).is_ok();
        assert_eq!([has_run, chat.sent().1.contains("Now: 42 End.")], [decision == Decision::Once; 2]);
    }
}

#[tokio::test]
async fn the_person_is_told_why_a_skill_is_missing_and_when_it_is_another_copy() {
    let mut chat = Chat::new().await;
    chat.add_skills(&[("a/off", "A.", "A"), ("a/broken", "B.", "B"), ("a/gone", "C.", "C"), ("a/twin", "D.", "D")])
        .await;
    let gone = chat.session().library().await.unwrap().find("gone").unwrap().key.clone();
    let skill_ids = Some(vec!["off".to_owned(), "broken".to_owned(), gone, "twin".to_owned()]);
    chat.send(TextInput { skill_ids: skill_ids.map(all_into), ..input("One") }).await.unwrap();
    assert_eq!(notices(&chat.ended_turn().await), "");

    std::fs::rename(chat.path("skills/a/off/SKILL.md"), chat.path("skills/a/off/.SKILL.md")).unwrap();
    std::fs::remove_dir_all(chat.path("skills/a/gone")).unwrap();
    chat.write("skills/a/broken/SKILL.md", "---\nname: broken\n");
    chat.add_skills(&[("twin", "E.", "E")]).await;
    let said = notices(&chat.turn("Two", &[]).await);
    for expected in [
        "skill off, which is disabled. Enable it",
        "skill broken, which is unreadable. The frontmatter is never closed.",
        "skill gone, which is no longer on disk.",
        &format!("The skill twin is now the copy at {}, in place of", chat.path("skills/twin/SKILL.md").display()),
    ] {
        assert!(said.contains(expected), "{said}");
    }
    assert_eq!(chat.session().missing_skills().await.unwrap().len(), 3);
}
