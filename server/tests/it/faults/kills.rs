//! SIGKILL at random moments, while clients send over the socket and REST.

use std::time::Duration;

use fastrand::Rng;
use futures::future::join_all;
use serde_json::json;
use skilldock_protocol::{Event, TurnStatus};
use tokio::sync::watch;

use super::tab::{Tab, assert_holds_exactly, message};
use super::{SEED, assert_database_is_sound, query, stored_events};
use crate::support::{App, PATIENCE};

const KILLS: usize = 100;
const SESSIONS_AT_ONCE: usize = 3;
/// Then new sessions take over, since long ones make a development build slow.
const KILLS_PER_SESSION: usize = 10;
/// A sender waits while this many messages are queued, which keeps the queue from filling.
const BACKLOG: usize = 20;

/// One session's two senders.
struct Senders {
    session: String,
    tab: Tab,
    rest: RestSender,
}

#[derive(Default)]
struct RestSender {
    acknowledged: Vec<(String, u64)>,
    /// Messages that were stored though the kill took their acknowledgement.
    repeats: usize,
}

impl RestSender {
    /// Until it is acknowledged, the next message is the same one.
    async fn send(&mut self, app: &App, session: &str) -> bool {
        let id = format!("rest {}", self.acknowledged.len());
        let answer = app.ok("POST", &format!("/api/sessions/{session}/messages"), message(&id)).await;
        self.acknowledged.push((id, answer["seq"].as_u64().unwrap()));
        self.repeats += usize::from(answer["repeated"] == true);
        answer["repeated"] == false
    }
}

impl Senders {
    async fn new(app: &App) -> Self {
        let session = app.new_session().await;
        Self { tab: Tab::open(app, &session).await, rest: RestSender::default(), session }
    }

    /// Never ends. `fresh` counts the messages that this run of the server has accepted.
    async fn send_for_ever(&mut self, app: &App, fresh: &watch::Sender<usize>) {
        let Self { session, tab, rest } = self;
        let (queued, mut backlog) = watch::channel(usize::MAX);
        let over_the_socket = async {
            let joined_at_seq = tab.client.ready["lastSeq"].as_u64().unwrap();
            tab.client.send("control", json!({"action": "resume"})).await;
            tab.read_until(|tab| tab.transcript.last_seq >= joined_at_seq).await;
            loop {
                queued.send_replace(tab.transcript.queue.len());
                if tab.outbox.is_empty() && tab.transcript.queue.len() < BACKLOG {
                    tab.say(format!("socket {}", tab.acknowledged.len())).await;
                }
                let before = tab.acknowledged.len();
                tab.read().await;
                let is_fresh = tab.acknowledged[before..].iter().any(|(_, seq)| *seq > joined_at_seq);
                fresh.send_modify(|count| *count += usize::from(is_fresh));
            }
        };
        let over_rest = async {
            loop {
                backlog.wait_for(|queued| *queued < BACKLOG).await.unwrap();
                let is_fresh = rest.send(app, session).await;
                fresh.send_modify(|count| *count += usize::from(is_fresh));
            }
        };
        tokio::join!(over_the_socket, over_rest);
    }

    /// Gives how many turns are marked as interrupted.
    async fn settle_and_check(mut self, app: &App) -> usize {
        self.rest.send(app, &self.session).await;
        self.tab.read_until(|tab| tab.outbox.is_empty()).await;
        let (first, seq) = &self.rest.acknowledged[0];
        let again = app.ok("POST", &format!("/api/sessions/{}/messages", self.session), message(first)).await;
        assert_eq!(again, json!({"seq": seq, "repeated": true}));

        let events = stored_events(app, &self.session).await;
        assert_eq!(events[..self.tab.events.len()], self.tab.events, "a kill took back what a client had seen");
        assert_holds_exactly(&events, [self.tab.acknowledged, self.rest.acknowledged].concat());
        let statuses = events.iter().filter_map(|stored| match &stored.event {
            Event::TurnSettled(outcome) => Some(outcome.status),
            _ => None,
        });
        let statuses: Vec<TurnStatus> = statuses.collect();
        assert!(!statuses.contains(&TurnStatus::Error), "{events:#?}");
        statuses.iter().filter(|status| **status == TurnStatus::Interrupted).count()
    }
}

/// Half the kills follow an acknowledgement at once, which is when one given too early would show.
async fn kill_amid_traffic(app: &mut App, all: &mut [Senders], random: &mut Rng) {
    let (accepted, delay) = (random.usize(1..=12), random.bool().then(|| Duration::from_millis(random.u64(0..30))));
    let (fresh, mut count) = watch::channel(0);
    let moment = async {
        tokio::time::timeout(PATIENCE, count.wait_for(|count| *count >= accepted)).await.unwrap().unwrap();
        if let Some(delay) = delay {
            tokio::time::sleep(delay).await;
        }
    };
    tokio::select! {
        _ = join_all(all.iter_mut().map(|senders| senders.send_for_ever(app, &fresh))) => unreachable!(),
        () = moment => {}
    }
    app.kill().await;
}

#[tokio::test]
async fn a_hundred_kills_lose_no_acknowledged_message_and_double_none() {
    let mut random = Rng::with_seed(SEED);
    let mut app = App::started().await;
    let (mut kills_in_a_turn, mut kills_with_unacknowledged, mut repeats) = (0, 0, 0);
    let (mut cut_turns, mut interrupted) = (0, 0);
    for _ in 0..KILLS / KILLS_PER_SESSION {
        let mut all = join_all((0..SESSIONS_AT_ONCE).map(|_| Senders::new(&app))).await;
        for _ in 0..KILLS_PER_SESSION {
            kill_amid_traffic(&mut app, &mut all, &mut random).await;
            let running = query(&app, "SELECT id FROM sessions WHERE checkpoint IS NOT NULL").await;
            let running = all.iter().filter(|senders| running.contains(&senders.session)).count();
            kills_in_a_turn += usize::from(running > 0);
            cut_turns += running;
            kills_with_unacknowledged += usize::from(all.iter().any(|senders| !senders.tab.outbox.is_empty()));
            app.start().await;
            join_all(all.iter_mut().map(|senders| senders.tab.reconnect(&app))).await;
        }
        for senders in all {
            repeats += senders.rest.repeats;
            interrupted += senders.settle_and_check(&app).await;
        }
    }
    app.kill().await;
    assert_database_is_sound(&app).await;

    let landed = format!(
        "{kills_in_a_turn} kills fell in a turn and {kills_with_unacknowledged} on an unacknowledged message; \
         {cut_turns} turns were cut, and {repeats} messages over REST were stored but not acknowledged"
    );
    println!("{landed}");
    assert!(kills_in_a_turn >= KILLS / 2 && kills_with_unacknowledged >= KILLS / 2, "{landed}");
    assert_eq!(interrupted, cut_turns);
    assert!(!app.stderr().contains("panicked"), "{}", app.stderr());
}
