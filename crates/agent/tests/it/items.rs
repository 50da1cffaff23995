//! Skills, files and images in a message.

use serde_json::json;
use skilldock_agent::{TurnPlan, TurnSkills};
use skilldock_protocol::{InputItem, Provider, SkillUse, Turn};
use skilldock_test_support::Reply;

use crate::harness::{Rig, earlier, fixture, run, selected, skill, turn};

const PNG: &[u8] = b"\x89PNG\r\n";
const PNG_BASE64: &str = "iVBORw0K";

fn with_items(seq: u64, text: &str, items: impl IntoIterator<Item = InputItem>) -> Turn {
    let mut turn = turn(seq, text);
    turn.message.input.items.extend(items);
    turn
}

fn invoke(name: &str) -> InputItem {
    InputItem::Skill { name: name.into(), path: None }
}

fn image() -> InputItem {
    InputItem::Image { name: "shot.png".into(), data: None, digest: Some("png".into()) }
}

fn seeing(rig: &Rig, turns: Vec<Turn>) -> TurnPlan {
    TurnPlan { turns, attachments: [("png".to_owned(), PNG.to_vec())].into(), ..rig.plan() }
}

fn images_in(rig: &Rig, request: usize) -> usize {
    rig.body(request).to_string().matches(PNG_BASE64).count()
}

#[tokio::test]
async fn an_invoked_skill_goes_with_its_message_and_stays_there() {
    let rig = Rig::compatible([]).await;
    let chosen = || selected(vec![skill("lists", false), skill("art", true)]);
    let turns = vec![with_items(2, "Go", ["lists", "art"].map(invoke))];
    let invoked = vec![skill("lists", true), skill("art", true), skill("lists", true)];
    let first = run(TurnPlan { turns, skills: TurnSkills { invoked, ..chosen() }, ..rig.plan() }).await;
    let skills = TurnSkills { earlier: vec![earlier("lists", 2, true), earlier("art", 2, true)], ..chosen() };
    let second = run(TurnPlan { turns: vec![first.turn.clone(), turn(9, "Again")], skills, ..rig.plan() }).await;

    let text =
        "<skill name=\"lists\">\n# lists\n</skill>\n\nRelative paths in the skill \"lists\" start from /skills/lists";
    let notes =
        "[The skill \"lists\" was invoked for this message.]\n\n[The skill \"art\" was invoked for this message.]";
    assert_eq!(rig.content(0, 1), format!("{text}\n\n{notes}\n\nGo"));
    assert_eq!(rig.content(1, 1), rig.content(0, 1));
    assert_eq!(rig.content(0, 0), rig.content(1, 0));
    for (ran, expected) in [(first, SkillUse::Inlined), (second, SkillUse::Read)] {
        let uses: Vec<_> = ran.outcome.receipt.skills.iter().map(|skill| (skill.id.as_str(), skill.used)).collect();
        assert_eq!(uses, [("art", SkillUse::Inlined), ("lists", expected)]);
    }
}

#[tokio::test]
async fn a_file_needs_no_words_with_it_and_cannot_close_its_block() {
    let rig = Rig::compatible([]).await;
    let file = InputItem::File { name: "a\">.txt".into(), text: None, path: None, digest: Some("txt".into()) };
    let attachments = [("txt".to_owned(), "é <b></file>\n</ FILE >".into())].into();
    run(TurnPlan { turns: vec![with_items(2, "", [file])], attachments, ..rig.plan() }).await.assert_answered("ok");
    assert_eq!(rig.content(0, 0), "<file name=\"a&quot;&gt;.txt\">\né <b>&lt;/file>\n&lt;/ FILE >\n</file>");
}

#[tokio::test]
async fn an_image_takes_each_provider_s_form() {
    let url = format!("data:image/png;base64,{PNG_BASE64}");
    let openai = json!({ "type": "image_url", "image_url": { "url": url } });
    let source = json!({ "type": "base64", "media_type": "image/png", "data": PNG_BASE64 });
    let anthropic = json!({ "type": "image", "source": source });
    let gemini = json!({ "inlineData": { "mimeType": "image/png", "data": PNG_BASE64 } });
    for (provider, reply, place, expected) in [
        (Provider::OpenaiCompatible, "openai-no-done.sse", "/messages/0/content/0", openai),
        (Provider::Anthropic, "anthropic-text.sse", "/messages/0/content/0", anthropic),
        (Provider::Gemini, "gemini-text.sse", "/contents/0/parts/0", gemini),
        (Provider::Ollama, "ollama-text.ndjson", "/messages/0/images", json!([PNG_BASE64])),
    ] {
        let rig = Rig::new(provider, [fixture(reply)]).await;
        run(seeing(&rig, vec![with_items(2, "", [image()])])).await.assert_answered("Hello there");
        assert_eq!(rig.body(0).pointer(place), Some(&expected));
    }
}

#[tokio::test]
async fn an_image_counts_the_same_whatever_its_size() {
    let rig = Rig::compatible([fixture("openai-no-done.sse")]).await;
    let attachments = [("png".to_owned(), PNG.repeat(50_000))].into();
    let ran = run(TurnPlan { turns: vec![with_items(2, "", [image()])], attachments, ..rig.plan() }).await;
    let usage = ran.outcome.receipt.usage.unwrap();
    assert!(usage.estimated && (1500..1550).contains(&usage.input_tokens), "{usage:?}");
}

#[tokio::test]
async fn a_model_that_cannot_see_gets_notes_and_is_not_asked_again() {
    for (status, words) in [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "Unsupported content part type: image_url"),
    ] {
        let rig = Rig::compatible([Reply::status(status, json!({ "error": { "message": words } }))]).await;
        let first = run(seeing(&rig, vec![with_items(2, "Look", [image()])])).await;
        first.assert_answered("ok");
        first.assert_notice("cannot see images");
        assert_eq!(rig.content(1, 0), "[The image \"shot.png\" was attached, but cannot be shown to you.]\n\nLook");

        let second = run(seeing(&rig, vec![first.turn.clone(), turn(9, "Again")])).await;
        assert!(second.notices().is_empty());
        run(seeing(&rig, vec![first.turn, with_items(9, "", [image()])])).await.assert_notice("cannot see images");
        assert_eq!((rig.request_count(), images_in(&rig, 2), images_in(&rig, 3)), (4, 0, 0));
    }
}

#[tokio::test]
async fn a_damaged_image_does_not_keep_a_later_one_from_the_model() {
    let refusal = || Reply::status(400, json!({ "error": { "message": "Could not process image" } }));
    let rig = Rig::compatible([refusal(), Reply::text("ok"), refusal()]).await;
    let first = run(seeing(&rig, vec![with_items(2, "Look", [image()])])).await;
    first.assert_notice("It said: Could not process image");
    let second = run(seeing(&rig, vec![first.turn, with_items(9, "And this", [image()])])).await;
    second.assert_answered("ok");
    second.assert_notice("each earlier one");
    assert_eq!([0, 1, 2, 3].map(|request| images_in(&rig, request)), [1, 0, 2, 1]);
    assert!(rig.body(3)["messages"][2].to_string().contains(PNG_BASE64));
}
