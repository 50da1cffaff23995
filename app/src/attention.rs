//! Calling back a person who has looked away: by the tab's title and icon, and by a notification.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::SessionId;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::state::AppState;
use crate::ui::{TitleMark, go_to_chat, title_or_default};

#[wasm_bindgen]
extern "C" {
    type Notification;
    #[wasm_bindgen(constructor, catch)]
    fn new(title: &str, options: &JsValue) -> Result<Notification, JsValue>;
    #[wasm_bindgen(static_method_of = Notification, getter, catch)]
    fn permission() -> Result<String, JsValue>;
    #[wasm_bindgen(static_method_of = Notification, js_name = requestPermission)]
    fn request_permission() -> js_sys::Promise;
    #[wasm_bindgen(method, setter)]
    fn set_onclick(this: &Notification, handler: &JsValue);
}

/// The chats that run, each with whether it waits for an answer.
type Running = Vec<(SessionId, bool)>;

/// Follows every chat, since the person may have left this tab on another one.
pub fn follow(app: AppState) {
    let (mark, has_finished) = (RwSignal::new(""), RwSignal::new(false));
    provide_context(TitleMark(mark));
    let running = Memo::new(move |_| -> Running {
        app.sessions.read().iter().filter(|it| it.running).map(|it| (it.session_id.clone(), it.waiting)).collect()
    });
    let is_away = || document().hidden() || document().has_focus() == Ok(false);
    Effect::new(move |before: Option<Running>| {
        let now = running.get();
        let Some(before) = before.filter(|_| is_away()) else { return now };
        for (id, _) in now.iter().filter(|it| it.1 && !before.contains(it)) {
            notify(app, id, "It waits for your answer.");
        }
        for (id, _) in before.iter().filter(|(id, _)| now.iter().all(|(other, _)| other != id)) {
            has_finished.set(true);
            notify(app, id, "Its turn has ended.");
        }
        now
    });
    Effect::new(move || {
        let listeners = ["focus", "visibilitychange"].map(|event| {
            window_event_listener_untyped(event, move |_| {
                has_finished.update(|finished| *finished &= document().hidden())
            })
        });
        on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
    });
    Effect::new(move || {
        let waits = running.read().iter().any(|(_, waits)| *waits);
        let now = if waits {
            "Waiting: "
        } else if has_finished.get() {
            "Done: "
        } else {
            ""
        };
        if now != mark.get_untracked() {
            mark.set(now);
            let icon = document().query_selector("link[rel=icon]").ok().flatten();
            _ = icon.map(|icon| {
                icon.set_attribute("href", if now.is_empty() { "/favicon.svg" } else { "/favicon.svg?news" })
            });
        }
    });
}

fn notify(app: AppState, session_id: &SessionId, news: &str) {
    let title = app
        .sessions
        .read_untracked()
        .iter()
        .find(|it| it.session_id == *session_id)
        .map(|it| title_or_default(&it.title));
    let Some(title) = title.filter(|_| Notification::permission().is_ok_and(|state| state == "granted")) else {
        return;
    };
    // The tag makes one notification of those that several tabs send.
    let options = js_sys::JSON::parse(&serde_json::json!({ "body": news, "tag": session_id }).to_string());
    if let Ok(notification) = options.and_then(|options| Notification::new(&title, &options)) {
        let id = session_id.to_owned();
        notification.set_onclick(&Closure::once_into_js(move || {
            _ = window().focus();
            go_to_chat(&id);
        }));
    }
}

/// The button that asks leave to notify. It shows while a turn runs, until the browser has been given an answer.
#[component]
pub fn NotifyButton(running: Memo<bool>) -> impl IntoView {
    let may_ask = RwSignal::new(false);
    let look = move || _ = may_ask.try_set(Notification::permission().is_ok_and(|state| state == "default"));
    Effect::new(look);
    let ask = move |_| {
        let answer = JsFuture::from(Notification::request_permission());
        spawn_local(async move {
            _ = answer.await;
            look();
        });
    };
    view! {
        <button type="button" class="notify-me" hidden=move || !(may_ask.get() && running.get()) on:click=ask>
            "Notify me when it needs me"
        </button>
    }
    .into_any()
}
