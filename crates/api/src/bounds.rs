//! The limits that hold for every request and frame, whatever it asks for.

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::Value;
use skilldock_protocol::limits::{
    MAX_ADDRESS_BYTES, MAX_ATTACHMENT_BYTES, MAX_HEADER_BYTES, MAX_JSON_DEPTH, MAX_REQUEST_BYTES, nests_too_deep,
};
use skilldock_protocol::{ApiError, ErrorCode};

use crate::extract::unexpected_json;
use crate::{Failure, unique_keys};

/// Refuses by the head where that is enough, so that the body is never read.
pub(crate) async fn check_request(request: Request, next: Next) -> Result<Response, Response> {
    let refuse = |status: StatusCode, message: String| (status, Failure::new(ErrorCode::TooLarge, message));
    if request.uri().path_and_query().is_some_and(|address| address.as_str().len() > MAX_ADDRESS_BYTES) {
        let message = format!("An address may have at most {MAX_ADDRESS_BYTES} bytes.");
        return Err(refuse(StatusCode::URI_TOO_LONG, message).into_response());
    }
    let headers = request.headers();
    if headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum::<usize>() > MAX_HEADER_BYTES {
        let message = format!("A request's headers may have at most {MAX_HEADER_BYTES} bytes in all.");
        return Err(refuse(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, message).into_response());
    }
    let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let path = request.uri().path();
    let is_upload =
        path == "/api/archives" || path.strip_prefix("/api/sessions/").is_some_and(|it| it.ends_with("/attachments"));
    let limit = if is_upload { MAX_ATTACHMENT_BYTES as usize } else { MAX_REQUEST_BYTES };
    if length.is_some_and(|length| length > limit) {
        return Err(Failure::from(too_large(limit)).into_response());
    }
    Ok(next.run(request).await)
}

/// Checks the size and the JSON of a body, for a route that reads it with none of our extractors.
pub async fn with_checked_body(request: Request) -> Result<Request, ApiError> {
    let (head, body) = request.into_parts();
    let json = read_body(body, MAX_REQUEST_BYTES).await?;
    if !json.is_empty() {
        read_json(&json)?;
    }
    Ok(Request::from_parts(head, json.into()))
}

pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes, ApiError> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large(limit)),
        Err(error) => Err(ApiError::invalid(format!("The body cannot be read: {error}."))),
    }
}

pub(crate) fn too_large(limit: usize) -> ApiError {
    ApiError::new(ErrorCode::TooLarge, format!("A request may hold at most {limit} bytes."))
}

pub(crate) fn read_json(json: &[u8]) -> Result<Value, ApiError> {
    match unique_keys::from_slice(json) {
        Ok(value) if !nests_too_deep(&value) => Ok(value),
        // serde_json tells its own limit from other faults by the text alone.
        Err(error) if !error.to_string().starts_with("recursion limit") => Err(unexpected_json(&error)),
        _ => Err(ApiError::invalid(format!("JSON may be nested at most {MAX_JSON_DEPTH} levels deep."))),
    }
}
