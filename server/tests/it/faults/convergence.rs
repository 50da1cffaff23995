//! Several clients edit one session at random, and lose their links.

use fastrand::Rng;
use futures::future::join_all;
use serde_json::{Value, json};
use skilldock_protocol::{LiveMessage, ServerMessage, Session};
use skilldock_test_support::{Hold, Reply};

use super::tab::{Tab, assert_holds_exactly};
use super::{SEED, stored_events};
use crate::support::App;

const TABS: usize = 4;
const ACTIONS_PER_TAB: usize = 120;
/// Together they stay under the limit of the queue.
const MESSAGES_PER_TAB: usize = 20;
const SKILLS: [&str; 5] = ["lists", "notes", "tea", "maps", "tides"];
const PANELS: [&str; 3] = ["recent", "quick-links", "taskboard"];

fn some_of(all: &[&'static str], random: &mut Rng) -> Vec<&'static str> {
    let mut chosen: Vec<_> = all.iter().copied().filter(|_| random.bool()).collect();
    random.shuffle(&mut chosen);
    chosen
}

fn random_patch(random: &mut Rng) -> Value {
    match random.u8(0..9) {
        0 => json!({"addSkillIds": some_of(&SKILLS, random)}),
        1 => json!({"removeSkillIds": some_of(&SKILLS, random)}),
        2 => json!({"selectedSkillIds": some_of(&SKILLS, random)}),
        3 => json!({"pinSkillIds": some_of(&SKILLS, random)}),
        4 => json!({"skillMode": random.choice(["reference", "inline"])}),
        5 => json!({"showPanelIds": some_of(&PANELS, random)}),
        6 => json!({"hidePanelIds": some_of(&PANELS, random)}),
        7 => json!({"focusedPanelId": random.choice(PANELS)}),
        _ => json!({"title": format!("Title {}", random.u32(..))}),
    }
}

/// Every answer has begun, and every other one stays open until it is stopped.
fn script_answers(app: &App) -> Vec<Hold> {
    let holds = (0..2 * TABS * MESSAGES_PER_TAB).map(|number| {
        let (reply, hold) = Reply::held();
        app.model.push(reply);
        (0..5).for_each(|word| hold.text(&format!("{number}.{word} ")));
        if number % 2 == 1 {
            hold.finish();
        }
        hold
    });
    holds.collect()
}

async fn act(app: &App, tab: &mut Tab, name: usize, mut random: Rng, answers: &[Hold]) {
    let route = format!("/api/sessions/{}", tab.client.session);
    let mut messages = (0..MESSAGES_PER_TAB).map(|number| format!("{name}: {number}"));
    for _ in 0..ACTIONS_PER_TAB {
        match random.u8(0..16) {
            0..5 => drop(app.patch(&tab.client.session, random_patch(&mut random)).await),
            5..7 => {
                let Some(id) = messages.next() else { continue };
                tab.say(id).await;
            }
            7 => tab.client.send("control", json!({"action": "cancel"})).await,
            8 => {
                let (status, _) = app.call("POST", &format!("{route}/control"), json!({"action": "retry"})).await;
                assert!([204, 409].contains(&status), "{status}");
            }
            9..11 => {
                let word = format!("{} ", random.u16(..));
                answers.iter().for_each(|answer| answer.text(&word));
            }
            11 => tab.reconnect(app).await,
            12 => tab.rejoin().await,
            _ => {
                tab.client.send("ping", json!({})).await;
                while tab.read().await != ServerMessage::Live(LiveMessage::Pong) {}
            }
        }
    }
    tab.read_until(|tab| tab.outbox.is_empty()).await;
}

async fn state_of(app: &App, session: &str) -> Session {
    serde_json::from_value(app.get(&format!("/api/sessions/{session}")).await).unwrap()
}

#[tokio::test]
async fn clients_that_edit_at_random_and_lose_their_links_all_end_in_the_servers_state() {
    let mut random = Rng::with_seed(SEED);
    let mut app = App::new().await;
    SKILLS[2..].iter().for_each(|skill| app.write_skill(skill, "One of several.", "Do it well."));
    app.start().await;
    let answers = script_answers(&app);
    let session = app.new_session().await;
    let mut tabs = join_all((0..TABS).map(|_| Tab::open(&app, &session))).await;

    join_all(tabs.iter_mut().enumerate().map(|(name, tab)| act(&app, tab, name, random.fork(), &answers))).await;
    answers.iter().for_each(Hold::finish);
    let last_seq = state_of(&app, &session).await.last_seq;
    let is_at_rest = |tab: &Tab| tab.transcript.queue.is_empty() && tab.transcript.running_turn().is_none();
    tabs[0].read_until(|tab| tab.transcript.last_seq >= last_seq && is_at_rest(tab)).await;

    let (state, events) = (state_of(&app, &session).await, stored_events(&app, &session).await);
    for tab in &mut tabs {
        tab.read_until(|tab| tab.transcript.last_seq >= state.last_seq && tab.revision >= state.revision).await;
        assert_eq!((&tab.attributes, tab.revision), (&state.attributes, state.revision));
        assert_eq!(tab.events, events);
    }
    assert_holds_exactly(&events, tabs.iter().flat_map(|tab| tab.acknowledged.clone()).collect());
    let resumed: usize = tabs.iter().map(|tab| tab.resumed_answers).sum();
    println!("{} events, {} revisions, {resumed} answers resumed", state.last_seq, state.revision);
    assert!(state.revision > 50 && resumed > 0, "too little happened: {state:?}");

    app.kill().await;
    app.start().await;
    assert_eq!(state_of(&app, &session).await, state);
}
