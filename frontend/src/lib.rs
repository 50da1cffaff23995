//! The entry point of the page in the browser.

// View types nest deeply where `erase_components` is not set, as in a release build.
#![recursion_limit = "512"]

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(skilldock_app::App);
}
