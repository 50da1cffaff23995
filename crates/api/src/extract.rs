//! Extractors that refuse in our own error shape, naming the field at fault.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skilldock_protocol::limits::MAX_REQUEST_BYTES;
use skilldock_protocol::{ApiError, SessionId};

use crate::bounds::{read_body, read_json};
use crate::{Failure, unique_keys};

/// A JSON body, whatever its content type says. An empty one counts as `{}`.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        Ok(Self(parse_json(json_of(&bytes))?))
    }
}

/// A panel's manifest. It has limits of its own, which refuse it as they would a file.
pub(crate) struct Manifest(pub Value);

impl<S: Send + Sync> FromRequest<S> for Manifest {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        Ok(Self(unique_keys::from_slice(object(json_of(&bytes))?).map_err(|error| unexpected_json(&error))?))
    }
}

pub(crate) struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        Ok(Self(read_body(request.into_body(), MAX_REQUEST_BYTES).await?))
    }
}

pub(crate) fn json_of(body: &[u8]) -> &[u8] {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    if json.is_empty() { b"{}" } else { json }
}

/// Reads a call of the page. Its fields are made by our own code, so a refusal need not give their paths.
pub(crate) fn parse_call<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_value(read_json(object(json_of(body))?)?).map_err(|error| unexpected_json(&error))
}

pub(crate) fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, ApiError> {
    serde_path_to_error::deserialize(read_json(object(json)?)?).map_err(|error| unexpected_json(&error))
}

fn object(json: &[u8]) -> Result<&[u8], ApiError> {
    if json.trim_ascii_start().starts_with(b"{") { Ok(json) } else { Err(ApiError::invalid("Expected a JSON object.")) }
}

pub(crate) fn unexpected_json(error: &dyn std::fmt::Display) -> ApiError {
    ApiError::unreadable(format!("The JSON is not as expected: {error}."))
}

pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let Query(params) = Query::try_from_uri(&parts.uri).map_err(|error| ApiError::unreadable(error.body_text()))?;
        Ok(Self(params))
    }
}

/// The parameter of the route, or a tuple of all its parameters.
pub(crate) struct Id<T = SessionId>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let Path(id) = Path::from_request_parts(parts, state).await.map_err(|e| ApiError::unreadable(e.body_text()))?;
        Ok(Self(id))
    }
}
