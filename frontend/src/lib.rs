//! The entry point of the page in the browser.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(async {
        if skilldock_app::load_page_code().await {
            // Never `hydrate_lazy`: the build takes the code for it out.
            leptos::mount::hydrate_body(skilldock_app::App);
        }
    });
}
