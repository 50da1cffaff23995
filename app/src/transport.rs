//! How server functions travel: the page's secret goes out, and an `ApiError` comes back.

use futures::{Sink, Stream};
use leptos::prelude::window;
use leptos::server_fn::Bytes;
use leptos::server_fn::client::{Client, browser::BrowserClient};
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use leptos::server_fn::request::{ClientReq, browser::BrowserRequest};
use leptos::server_fn::response::{ClientRes, browser::BrowserResponse};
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
