//! How server functions travel: the page's secret goes out, and an `ApiError` comes back.

use futures::{Sink, Stream};
use leptos::prelude::{Resource, window};
use leptos::server::codee::{Decoder, Encoder};
use leptos::server_fn::Bytes;
use leptos::server_fn::client::{Client, browser::BrowserClient};
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use leptos::server_fn::request::{ClientReq, browser::BrowserRequest};
use leptos::server_fn::response::{ClientRes, browser::BrowserResponse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{ApiError, Attachment, ErrorCode, SECRET_HEADER, SECRET_STORAGE_KEY};

use crate::storage;

/// Has the shape of every HTTP error, so that a refusal by the access checks is read the same way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallError {
    pub error: ApiError,
}

impl From<ApiError> for CallError {
    fn from(error: ApiError) -> Self {
        Self { error }
    }
}

impl std::fmt::Display for CallError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.error.fmt(formatter)
    }
}

impl FromServerFnError for CallError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(cause: ServerFnErrorErr) -> Self {
        match cause {
            ServerFnErrorErr::Request(_) => ApiError::new(ErrorCode::Network, "The server could not be reached."),
            ServerFnErrorErr::Args(_) | ServerFnErrorErr::MissingArg(_) => ApiError::invalid(cause.to_string()),
            _ => ApiError::new(ErrorCode::Internal, cause.to_string()),
        }
        .into()
    }
}

/// Reads JSON as server functions do. Each other way into serde_json puts every type's reader in the page again.
pub fn from_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_slice(json.as_bytes())
}

/// An answer that the server draws the page with, and then hands to the browser.
pub type FirstAnswer<T> = Resource<Result<T, CallError>, JsonCodec>;

pub fn first_answer<T, Call>(call: impl Fn() -> Call + Send + Sync + 'static) -> FirstAnswer<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    Call: Future<Output = Result<T, CallError>> + Send + 'static,
{
    Resource::new_with_options(|| (), move |()| call(), false)
}

pub struct JsonCodec;

impl<T: Serialize> Encoder<T> for JsonCodec {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> serde_json::Result<String> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for JsonCodec {
    type Error = serde_json::Error;
    type Encoded = str;

    fn decode(json: &str) -> serde_json::Result<T> {
        from_json(json)
    }
}

/// The page's secret. Without one nothing can be written, so the person is sent to sign in.
pub fn secret_or_sign_in() -> Option<String> {
    let secret = storage::read(SECRET_STORAGE_KEY);
    if secret.is_none() {
        go_to_sign_in();
    }
    secret
}

fn go_to_sign_in() {
    _ = window().location().replace("/sign-in");
}

/// Stores an image or a text file, for a message of the session to name by its digest.
pub async fn upload(session_id: &str, bytes: Vec<u8>) -> Result<Attachment, CallError> {
    let request = <BrowserRequest as ClientReq<CallError>>::try_new_post_bytes(
        &format!("/api/sessions/{session_id}/attachments"),
        "application/octet-stream",
        "application/json",
        bytes.into(),
    )?;
    let response = SecretClient::send(request).await?;
    let is_stored = ClientRes::<CallError>::status(&response) == 200;
    let body = ClientRes::<CallError>::try_into_bytes(response).await?;
    if !is_stored {
        return Err(CallError::de(body));
    }
    serde_json::from_slice(&body).map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()).into())
}

/// The browser's `fetch`, with the page's secret on every request.
pub struct SecretClient;

impl Client<CallError> for SecretClient {
    type Request = BrowserRequest;
    type Response = BrowserResponse;

    async fn send(request: BrowserRequest) -> Result<BrowserResponse, CallError> {
        let secret = secret_or_sign_in().ok_or_else(|| ApiError::new(ErrorCode::Unauthorized, "Sign in to go on."))?;
        request.headers().set(SECRET_HEADER, &secret);
        let response = <BrowserClient as Client<CallError>>::send(request).await?;
        if ClientRes::<CallError>::status(&response) == 401 {
            go_to_sign_in();
        }
        Ok(response)
    }

    fn open_websocket(
        path: &str,
    ) -> impl Future<
        Output = Result<
            (impl Stream<Item = Result<Bytes, Bytes>> + Send + 'static, impl Sink<Bytes> + Send + 'static),
            CallError,
        >,
    > + Send {
        <BrowserClient as Client<CallError>>::open_websocket(path)
    }

    fn spawn(future: impl Future<Output = ()> + Send + 'static) {
        <BrowserClient as Client<CallError>>::spawn(future);
    }
}
