//! Extractors that refuse in our own error shape, naming the field at fault.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use skilldock_protocol::limits::MAX_REQUEST_BYTES;
use skilldock_protocol::{ApiError, ErrorCode};

use crate::Failure;

/// A JSON body, whatever its content type says. An empty one counts as `{}`.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        Ok(Self(parse_json(if json.is_empty() { b"{}" } else { json })?))
    }
}

pub(crate) struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => ApiError::invalid(rejection.body_text()),
        })?;
        Ok(Self(bytes))
    }
}

pub(crate) fn too_large() -> ApiError {
    ApiError::new(ErrorCode::TooLarge, format!("A request may hold at most {MAX_REQUEST_BYTES} bytes."))
}

pub(crate) fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, ApiError> {
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(ApiError::invalid("Expected a JSON object."));
    }
    let invalid = |error: &dyn std::fmt::Display| ApiError::invalid(format!("The JSON is not as expected: {error}."));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| invalid(&error))?;
    reader.end().map_err(|error| invalid(&error))?;
    Ok(value)
}

pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let Query(params) = Query::try_from_uri(&parts.uri).map_err(|error| ApiError::invalid(error.body_text()))?;
        Ok(Self(params))
    }
}

/// The `{id}` of the route, or a tuple of all its parameters.
pub(crate) struct Id<T = String>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let Path(id) = Path::from_request_parts(parts, state).await.map_err(|e| ApiError::invalid(e.body_text()))?;
        Ok(Self(id))
    }
}
