//! Keeps the end of the transcript in view, unless the reader has scrolled away from it.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlDivElement, ResizeObserver};

/// Scroll positions are fractional, so the very end can measure as a pixel or two short.
const ROUNDING_PX: i32 = 2;
const NEAR_END_PX: i32 = 48;
const ABOVE_SHOWN_PX: i32 = 24;

/// The transcript's scroll position.
#[derive(Clone, Copy)]
pub struct Scroll {
    pub viewport: NodeRef<Div>,
    pub content: NodeRef<Div>,
    /// The reader is far enough from the end to want a way back.
    pub is_away: RwSignal<bool>,
    state: StoredValue<State>,
}

struct State {
    is_following: bool,
    last_top: i32,
    /// The distance from the end to keep when the content next grows.
    anchor: Option<i32>,
}

fn distance_to_end(viewport: &HtmlDivElement) -> i32 {
    viewport.scroll_height() - viewport.client_height() - viewport.scroll_top()
}

impl Scroll {
    pub fn new(starts_at_end: bool) -> Self {
        let scroll = Self {
            viewport: NodeRef::new(),
            content: NodeRef::new(),
            is_away: RwSignal::new(false),
            state: StoredValue::new(State { is_following: starts_at_end, last_top: 0, anchor: None }),
        };
        Effect::new(move || {
            let (Some(viewport), Some(content)) = (scroll.viewport.get(), scroll.content.get()) else { return };
            let callback = Closure::<dyn Fn()>::new(move || scroll.on_resize());
            if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
                observer.observe(&viewport);
                observer.observe(&content);
                StoredValue::new_local(Observing { observer, _callback: callback });
            }
        });
        scroll
    }

    pub fn on_scroll(self) {
        self.adjust(|state, viewport| {
            let (top, distance) = (viewport.scroll_top(), distance_to_end(viewport));
            if top < state.last_top && distance > ROUNDING_PX {
                state.is_following = false;
            } else if top > state.last_top && distance < NEAR_END_PX {
                state.is_following = true;
            }
        });
    }

    pub fn follow(self) {
        self.adjust(|state, viewport| {
            state.is_following = true;
            viewport.set_scroll_top(viewport.scroll_height());
        });
    }

    /// Brings the start of `element` to the top of the view.
    pub fn show(self, element: &Element) {
        self.adjust(|state, viewport| {
            let offset = element.get_bounding_client_rect().top() - viewport.get_bounding_client_rect().top();
            viewport.set_scroll_top(viewport.scroll_top() + offset as i32 - ABOVE_SHOWN_PX);
            (state.is_following, state.anchor) = (distance_to_end(viewport) <= ROUNDING_PX, None);
        });
    }

    /// Stops following the end. Call it before something unfolds in view, so that it is not pushed off the top.
    pub fn stay(self) {
        self.adjust(|state, _| state.is_following = false);
    }

    /// Keeps what is in view in place. Call it before content is added above.
    pub fn hold_place(self) {
        self.adjust(|state, viewport| state.anchor = Some(distance_to_end(viewport)));
    }

    fn on_resize(self) {
        self.adjust(|state, viewport| {
            let end = viewport.scroll_height() - viewport.client_height();
            match state.anchor.take() {
                Some(distance) => viewport.set_scroll_top(end - distance),
                None if state.is_following => viewport.set_scroll_top(viewport.scroll_height()),
                None => {}
            }
            state.is_following = distance_to_end(viewport) <= ROUNDING_PX;
        });
    }

    fn adjust(self, change: impl FnOnce(&mut State, &HtmlDivElement)) {
        let Some(viewport) = self.viewport.try_get_untracked().flatten() else { return };
        let mut state = self.state.write_value();
        change(&mut state, &viewport);
        state.last_top = viewport.scroll_top();
        let is_away = !state.is_following && distance_to_end(&viewport) > NEAR_END_PX;
        if is_away != self.is_away.get_untracked() {
            self.is_away.set(is_away);
        }
    }
}

/// Observes for as long as it is kept.
struct Observing {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for Observing {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
