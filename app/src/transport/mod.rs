//! How calls reach the server: over HTTP with the page's secret, or in-process while the server draws the page.

mod upload;

pub use self::upload::upload;

use futures::future::BoxFuture;
use futures::{Sink, Stream};
use leptos::prelude::{Resource, window};
use leptos::server::codee::{Decoder, Encoder};
use leptos::server_fn::Bytes;
use leptos::server_fn::client::{Client, browser::BrowserClient};
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use leptos::server_fn::request::browser::BrowserRequest;
use leptos::server_fn::response::{ClientRes, browser::BrowserResponse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skilldock_protocol::calls::Call;
use skilldock_protocol::{ApiError, ErrorCode, READ_KEY_CHARS, SECRET_HEADER, SECRET_STORAGE_KEY};

use crate::storage;

/// Asks the server. Only the JSON of the call and of its reply is generic, which keeps the page small.
#[cfg(not(feature = "ssr"))]
pub async fn call<C: Call>(call: C) -> Result<C::Reply, ApiError> {
    let unreadable = |error: serde_json::Error| ApiError::new(ErrorCode::Internal, error.to_string());
    let reply = post_call(C::NAME, serde_json::to_vec(&call).map_err(unreadable)?).await?;
    serde_json::from_slice(&reply).map_err(unreadable)
}

/// Gives the body of the answer. The future is boxed, so that no caller's own holds a copy of it.
#[cfg(not(feature = "ssr"))]
fn post_call(name: &str, json: Vec<u8>) -> BoxFuture<'static, Result<Bytes, ApiError>> {
    use leptos::server_fn::request::ClientReq;

    const JSON: &str = "application/json";
    let route = [skilldock_protocol::calls::ROUTE_PREFIX, name].concat();
    Box::pin(async move {
        let request = <BrowserRequest as ClientReq<ErrorBody>>::try_new_post_bytes(&route, JSON, JSON, json.into())?;
        let response = SecretClient::send(request).await?;
        let is_ok = ClientRes::<ErrorBody>::status(&response) == 200;
        let body = ClientRes::<ErrorBody>::try_into_bytes(response).await?;
        if is_ok { Ok(body) } else { Err(ErrorBody::de(body).error) }
    })
}

/// Asks the server that is drawing the page.
#[cfg(feature = "ssr")]
pub async fn call<C: Call>(call: C) -> Result<C::Reply, ApiError> {
    let Dispatcher(dispatch) = leptos::prelude::expect_context();
    let reply = dispatch(C::KIND, Box::new(call)).await?;
    Ok(*reply.downcast().expect("a call is answered with its own reply type"))
}

/// The context through which the server answers calls in-process. It is all that the page knows of the back end.
#[cfg(feature = "ssr")]
#[derive(Clone)]
pub struct Dispatcher(pub std::sync::Arc<Dispatch>);

#[cfg(feature = "ssr")]
type Dispatch =
    dyn Fn(skilldock_protocol::calls::CallKind, Erased) -> BoxFuture<'static, Result<Erased, ApiError>> + Send + Sync;

#[cfg(feature = "ssr")]
type Erased = Box<dyn std::any::Any + Send>;

/// Like [`call`], but gives none for what does not exist: an old link is an ordinary thing to open.
pub async fn call_optional<C: Call>(request: C) -> Result<Option<C::Reply>, ApiError> {
    match call(request).await {
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// The body of every HTTP error. It is the error of server functions too, so that all refusals are read the same way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: ApiError,
}

impl From<ApiError> for ErrorBody {
    fn from(error: ApiError) -> Self {
        Self { error }
    }
}

impl From<ErrorBody> for ApiError {
    fn from(body: ErrorBody) -> Self {
        body.error
    }
}

impl std::fmt::Display for ErrorBody {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.error.fmt(formatter)
    }
}

impl FromServerFnError for ErrorBody {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(cause: ServerFnErrorErr) -> Self {
        match cause {
            ServerFnErrorErr::Request(_) => ApiError::new(ErrorCode::Network, "The server could not be reached."),
            ServerFnErrorErr::Args(_) | ServerFnErrorErr::MissingArg(_) => ApiError::unreadable(cause.to_string()),
            // On the server, what cannot be read is a request.
            ServerFnErrorErr::Deserialization(_) if cfg!(feature = "ssr") => ApiError::unreadable(cause.to_string()),
            _ => ApiError::new(ErrorCode::Internal, cause.to_string()),
        }
        .into()
    }
}

/// Reads JSON as calls do. Each other way into serde_json puts every type's reader in the page again.
/// The server has no socket, storage or first answer to read, so it is built without the readers.
pub fn from_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    if const { cfg!(feature = "ssr") } {
        return Err(serde::de::Error::custom("only the browser reads JSON"));
    }
    serde_json::from_slice(json.as_bytes())
}

/// The answer that a view waits for. If the server draws the view, it hands this to the browser.
pub type FirstAnswer<T> = Resource<Result<T, ApiError>, JsonCodec>;

/// Makes a [`FirstAnswer`] from a call.
pub fn first_answer<T, Answer>(call: impl Fn() -> Answer + Send + Sync + 'static) -> FirstAnswer<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    Answer: Future<Output = Result<T, ApiError>> + Send + 'static,
{
    Resource::new_with_options(|| (), move |()| call(), false)
}

/// The JSON encoding in which a [`FirstAnswer`] reaches the browser.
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

/// The page's secret. Without one nothing can be read or written, so the person is sent to sign in.
pub fn secret_or_sign_in() -> Option<String> {
    let secret = storage::read(SECRET_STORAGE_KEY);
    if secret.is_none() {
        go_to_sign_in();
    }
    secret
}

/// An address of ours, with a query, as a link or an image needs it: those can send no header. Only for the browser.
pub fn with_read_key(address: &str) -> String {
    let secret = storage::read(SECRET_STORAGE_KEY).unwrap_or_default();
    let joint = if address.contains('?') { '&' } else { '?' };
    format!("{address}{joint}key={}", secret.get(..READ_KEY_CHARS).unwrap_or_default())
}

fn go_to_sign_in() {
    _ = window().location().replace("/sign-in");
}

/// The browser's `fetch`, with the page's secret on every request.
pub struct SecretClient;

impl Client<ErrorBody> for SecretClient {
    type Request = BrowserRequest;
    type Response = BrowserResponse;

    async fn send(request: BrowserRequest) -> Result<BrowserResponse, ErrorBody> {
        let secret = secret_or_sign_in().ok_or_else(|| ApiError::new(ErrorCode::Unauthorized, "Sign in to go on."))?;
        request.headers().set(SECRET_HEADER, &secret);
        let response = <BrowserClient as Client<ErrorBody>>::send(request).await?;
        if ClientRes::<ErrorBody>::status(&response) == 401 {
            go_to_sign_in();
        }
        Ok(response)
    }

    fn open_websocket(
        path: &str,
    ) -> impl Future<
        Output = Result<
            (impl Stream<Item = Result<Bytes, Bytes>> + Send + 'static, impl Sink<Bytes> + Send + 'static),
            ErrorBody,
        >,
    > + Send {
        <BrowserClient as Client<ErrorBody>>::open_websocket(path)
    }

    fn spawn(future: impl Future<Output = ()> + Send + 'static) {
        <BrowserClient as Client<ErrorBody>>::spawn(future);
    }
}
