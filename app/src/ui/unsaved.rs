//! The question before a link, Back or a step within a page loses what was typed there.

use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;
use skilldock_viewmodel::intents::Destination;
use wasm_bindgen::JsValue;

use crate::ui::{Confirmation, clicked_address, follow_link};

/// A guard that holds a link, Back or another step while a page has unsaved text.
#[derive(Clone, Copy)]
pub struct PageGuard {
    pub unsaved: RwSignal<bool>,
    held: RwSignal<Option<Arc<dyn Fn() + Send + Sync>>>,
}

impl PageGuard {
    /// Makes the guard. Call it before the router is made, since listeners of the window run in order.
    pub fn provide() {
        let guard = Self { unsaved: RwSignal::new(false), held: RwSignal::new(None) };
        provide_context(guard);
        let here = StoredValue::new(None);
        Effect::new(move || here.set_value(guard.unsaved.get().then(|| window().location().href().ok()).flatten()));
        window_event_listener(ev::click, move |event| {
            if let Some(address) = guard.unsaved.get_untracked().then(|| clicked_address(&event)).flatten() {
                event.prevent_default();
                guard.ask(move || _ = follow_link(&address, Destination::Page));
            }
        });
        window_event_listener(ev::popstate, move |event| {
            if let Some(here) = here.get_value().filter(|_| guard.unsaved.get_untracked()) {
                event.stop_immediate_propagation();
                _ = window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&here)));
                guard.ask(|| _ = window().history().and_then(|history| history.back()));
            }
        });
        window_event_listener_untyped("beforeunload", move |event| {
            if guard.unsaved.get_untracked() {
                event.prevent_default();
            }
        });
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// Takes the step now, or once the person has agreed to lose what is unsaved.
    pub fn ask(self, step: impl Fn() + Send + Sync + 'static) {
        if self.unsaved.get_untracked() { self.held.set(Some(Arc::new(step))) } else { step() }
    }

    /// The question for a step that is held. `on_discard` must end whatever set `unsaved`.
    pub fn confirmation(self, on_discard: impl Fn() + Send + Sync + 'static) -> Confirmation {
        Confirmation::of(self.held, move |step| {
            self.unsaved.set(false);
            on_discard();
            step();
        })
    }
}
