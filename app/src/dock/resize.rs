//! The dock's width, which the person sets and the browser keeps.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html;
use leptos::prelude::*;

use crate::storage;

/// The storage key and the default, for a dock of panels alone and for one with an applet.
const NARROW: (&str, i32) = ("skilldock.dock-width", 360);
const WIDE: (&str, i32) = ("skilldock.applet-width", 580);
const MIN_PX: i32 = 280;
/// What the chat keeps. The stylesheet holds to the same when the window shrinks.
const MIN_CHAT_PX: i32 = 360;
const STEP_PX: i32 = 24;

/// The dock's width and its limit.
#[derive(Clone, Copy)]
pub struct Width {
    pub frame: NodeRef<html::Section>,
    kind: Memo<(&'static str, i32)>,
    px: RwSignal<i32>,
    max_px: RwSignal<i32>,
}

impl Width {
    pub fn new(is_wide: Memo<bool>) -> Self {
        let kind = Memo::new(move |_| if is_wide.get() { WIDE } else { NARROW });
        let width = Self { frame: NodeRef::new(), kind, px: RwSignal::new(NARROW.1), max_px: RwSignal::new(NARROW.1) };
        Effect::new(move || {
            let (key, default_px) = kind.get();
            let kept = storage::read(key).and_then(|text| text.parse::<i32>().ok());
            width.px.set(kept.unwrap_or(default_px).max(MIN_PX));
        });
        width
    }

    pub fn style(self) -> String {
        format!("--dock-width: {}px", self.px.get())
    }

    /// Gives the width on screen, and notes how much room there is.
    fn measure(self) -> i32 {
        let Some(frame) = self.frame.get_untracked() else { return NARROW.1 };
        let room = frame.parent_element().map_or(0, |row| row.client_width());
        self.max_px.set((room - MIN_CHAT_PX).max(MIN_PX));
        self.px.get_untracked().min(self.max_px.get_untracked())
    }

    fn set(self, px: i32) {
        let px = px.clamp(MIN_PX, self.max_px.get_untracked());
        self.px.set(px);
        storage::write(self.kind.get_untracked().0, &px.to_string());
    }
}

/// The edge by which the dock is resized.
#[component]
pub fn ResizeHandle(width: Width) -> impl IntoView {
    // While dragging: where the pointer would be at a width of nothing.
    let origin = RwSignal::new(None::<i32>);
    let start = move |event: PointerEvent| {
        if event.button() == 0 {
            event.prevent_default();
            _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            origin.set(Some(event.client_x() + width.measure()));
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let now = width.measure();
        match event.key().as_str() {
            "ArrowLeft" => width.set(now + STEP_PX),
            "ArrowRight" => width.set(now - STEP_PX),
            "Home" => width.set(MIN_PX),
            "End" => width.set(i32::MAX),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div
            class="dock-handle"
            class:is-dragged=move || origin.read().is_some()
            role="separator"
            tabindex="0"
            aria-label="Resize the dock"
            aria-orientation="vertical"
            aria-valuemin=MIN_PX.to_string()
            aria-valuemax=move || width.max_px.get().max(width.px.get()).to_string()
            aria-valuenow=move || width.px.get().to_string()
            on:focus=move |_| _ = width.measure()
            on:pointerdown=start
            on:pointermove=move |event| _ = origin.get_untracked().map(|origin| width.set(origin - event.client_x()))
            on:lostpointercapture=move |_| origin.set(None)
            on:dblclick=move |_| width.set(width.kind.get_untracked().1)
            on:keydown=on_keydown
        ></div>
    }
    .into_any()
}
