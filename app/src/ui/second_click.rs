//! A double click acts once, and never on what has moved under the pointer.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, MouseEvent};

/// Makes a double click act once. Call it once. A button within `[data-repeats]` may be pressed as fast as one likes.
pub fn ignore_second_clicks() {
    let mut first: Option<Element> = None;
    let listener = Closure::<dyn FnMut(MouseEvent)>::new(move |event: MouseEvent| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let control = target.and_then(|target| target.closest("button, a").ok()?);
        if event.detail() <= 1 {
            first = control;
        } else if control
            .is_some_and(|it| first.as_ref() != Some(&it) || it.matches("button:not([data-repeats] *)") == Ok(true))
        {
            event.prevent_default();
            event.stop_immediate_propagation();
        }
    });
    _ = window().add_event_listener_with_callback_and_bool("click", listener.into_js_value().unchecked_ref(), true);
}
