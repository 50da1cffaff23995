//! The page's one WebSocket, kept open for as long as the page lives.

use std::cell::RefCell;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use gloo_timers::callback::{Interval, Timeout};
use leptos::prelude::{document, window};
use skilldock_protocol::{ClientMessage, SOCKET_PROTOCOL, SOCKET_SECRET_PREFIX, ServerMessage};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WebSocket};

use crate::transport::{from_json, secret_or_sign_in};

/// A link that stays silent from one beat to the next, although pinged, counts as dead.
const HEARTBEAT_MS: u32 = 10_000;
const FIRST_RETRY_MS: u32 = 250;
const LONGEST_RETRY_MS: u32 = 5_000;

thread_local! {
    static SOCKET: RefCell<Option<WebSocket>> = const { RefCell::new(None) };
}

/// What happens on the socket.
pub enum SocketEvent {
    Opened,
    Message(Box<ServerMessage>),
    /// `failures` counts the losses since the socket was last open.
    Lost {
        failures: u32,
    },
}

#[derive(Clone)]
enum Input {
    Opened,
    Frame(String),
    Closed,
    Heartbeat,
    /// A good moment to connect: the back-off is over, the network is back or the tab is shown.
    Wake,
}

/// Sends a frame, and says whether the socket was open.
pub fn send(message: &ClientMessage) -> bool {
    SOCKET.with_borrow(|socket| {
        let open = socket.as_ref().filter(|socket| socket.ready_state() == WebSocket::OPEN);
        open.zip(serde_json::to_string(message).ok())
            .is_some_and(|(socket, frame)| socket.send_with_str(&frame).is_ok())
    })
}

/// Connects, and connects again after every loss. It never returns.
pub async fn run(report: impl Fn(SocketEvent)) {
    let (sender, mut inputs) = unbounded();
    let emit = |input: Input| {
        let sender = sender.clone();
        move || _ = sender.unbounded_send(input.clone())
    };
    let frames = sender.clone();
    let handlers = Handlers {
        open: Closure::new(emit(Input::Opened)),
        close: Closure::new(emit(Input::Closed)),
        message: Closure::new(move |event: MessageEvent| {
            if let Some(frame) = event.data().as_string() {
                _ = frames.unbounded_send(Input::Frame(frame));
            }
        }),
    };
    let _heartbeat = Interval::new(HEARTBEAT_MS, emit(Input::Heartbeat));
    let wake = Closure::<dyn Fn()>::new(emit(Input::Wake));
    _ = window().add_event_listener_with_callback("online", wake.as_ref().unchecked_ref());
    _ = document().add_event_listener_with_callback("visibilitychange", wake.as_ref().unchecked_ref());

    let mut _retry: Option<Timeout> = None;
    let mut failures = 0;
    let mut is_silent = false;
    handlers.connect();
    while let Some(input) = inputs.next().await {
        match input {
            Input::Opened => {
                (failures, is_silent) = (0, false);
                report(SocketEvent::Opened);
            }
            Input::Frame(frame) => {
                is_silent = false;
                // A later server may send frames that this page does not know.
                if let Ok(message) = from_json(&frame) {
                    report(SocketEvent::Message(Box::new(message)));
                }
            }
            Input::Heartbeat if !is_silent => {
                is_silent = true;
                send(&ClientMessage::Ping);
            }
            Input::Heartbeat | Input::Closed => {
                disconnect();
                let delay = (FIRST_RETRY_MS << failures.min(8)).min(LONGEST_RETRY_MS);
                _retry = Some(Timeout::new(delay, emit(Input::Wake)));
                (failures, is_silent) = (failures + 1, false);
                report(SocketEvent::Lost { failures });
            }
            Input::Wake if SOCKET.with_borrow(Option::is_none) => {
                is_silent = false;
                handlers.connect();
            }
            Input::Wake => _ = send(&ClientMessage::Ping),
        }
    }
}

/// The callbacks that each new socket gets.
struct Handlers {
    open: Closure<dyn Fn()>,
    message: Closure<dyn Fn(MessageEvent)>,
    close: Closure<dyn Fn()>,
}

impl Handlers {
    fn connect(&self) {
        let Some(secret) = secret_or_sign_in() else { return };
        let location = window().location();
        let scheme = if location.protocol().is_ok_and(|protocol| protocol == "https:") { "wss" } else { "ws" };
        let url = format!("{scheme}://{}/ws", location.host().unwrap_or_default());
        let protocols = js_sys::Array::of2(&SOCKET_PROTOCOL.into(), &format!("{SOCKET_SECRET_PREFIX}{secret}").into());
        // A failure here is noticed by the heartbeat, like any other silence.
        if let Ok(socket) = WebSocket::new_with_str_sequence(&url, &protocols) {
            socket.set_onopen(Some(self.open.as_ref().unchecked_ref()));
            socket.set_onmessage(Some(self.message.as_ref().unchecked_ref()));
            socket.set_onclose(Some(self.close.as_ref().unchecked_ref()));
            SOCKET.set(Some(socket));
        }
    }
}

fn disconnect() {
    if let Some(socket) = SOCKET.take() {
        socket.set_onopen(None);
        socket.set_onmessage(None);
        socket.set_onclose(None);
        _ = socket.close();
    }
}
