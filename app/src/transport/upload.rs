//! Sending a file. The browser streams it from disk, and only this older interface tells how far it has come.

use futures::channel::oneshot;
use js_sys::Function;
use serde::de::DeserializeOwned;
use skilldock_protocol::SECRET_HEADER;
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::{ErrorBody, from_json, secret_or_sign_in};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = XMLHttpRequest)]
    type Request;
    #[wasm_bindgen(constructor, js_class = XMLHttpRequest)]
    fn new() -> Request;
    #[wasm_bindgen(method)]
    fn open(this: &Request, method: &str, address: &str);
    #[wasm_bindgen(method, js_name = setRequestHeader)]
    fn set_header(this: &Request, name: &str, value: &str);
    #[wasm_bindgen(method)]
    fn send(this: &Request, body: &File);
    #[wasm_bindgen(method)]
    fn abort(this: &Request);
    #[wasm_bindgen(method, getter)]
    fn status(this: &Request) -> u16;
    #[wasm_bindgen(method, getter, js_name = responseText)]
    fn text(this: &Request) -> String;
    #[wasm_bindgen(method, getter)]
    fn upload(this: &Request) -> web_sys::EventTarget;
    #[wasm_bindgen(method, setter)]
    fn set_onloadend(this: &Request, handler: &JsValue);

    type Progress;
    #[wasm_bindgen(method, getter)]
    fn loaded(this: &Progress) -> f64;
}

/// Posts a file, and gives the reply. `goes_on` is told the percentage sent, and can cancel.
pub async fn upload<T: DeserializeOwned>(
    address: &str,
    file: &File,
    goes_on: impl Fn(u8) -> bool + 'static,
) -> Result<T, String> {
    let (request, size, (ended, end)) = (Request::new(), file.size().max(1.0), oneshot::channel());
    let to_abort: Request = JsValue::clone(&request).unchecked_into();
    let on_progress = Closure::<dyn Fn(Progress)>::new(move |progress: Progress| {
        if !goes_on((progress.loaded() * 100.0 / size) as u8) {
            to_abort.abort();
        }
    });
    request.open("POST", address);
    request.set_header(SECRET_HEADER, &secret_or_sign_in().unwrap_or_default());
    _ = request.upload().add_event_listener_with_callback("progress", on_progress.as_ref().unchecked_ref::<Function>());
    request.set_onloadend(&Closure::once_into_js(move || _ = ended.send(())));
    request.send(file);
    _ = end.await;
    match request.status() {
        0 => Err("It is a folder or could not be read, or the server could not be reached.".to_owned()),
        200 => from_json(&request.text()).map_err(|error| error.to_string()),
        status => Err(from_json(&request.text())
            .map_or(format!("The server answered {status}."), |it: ErrorBody| it.error.message)),
    }
}
