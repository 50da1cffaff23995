use axum::Json;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use skilldock_protocol::{ApiError, ErrorCode};
use utoipa::ToSchema;

/// What a route gives: JSON, or a failure.
pub(crate) type Answer<T> = Result<Json<T>, Failure>;

/// The body of every HTTP error.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    error: ApiError,
}

impl Failure {
    /// Makes a failure, whose status follows from its code.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ApiError::new(code, message).into()
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self { error }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        use ErrorCode::*;
        let status = match self.error.code {
            InvalidRequest | UnsupportedProtocol => StatusCode::BAD_REQUEST,
            Unauthorized => StatusCode::UNAUTHORIZED,
            Forbidden => StatusCode::FORBIDDEN,
            NotFound => StatusCode::NOT_FOUND,
            MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Conflict => StatusCode::CONFLICT,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            UnknownAgent | UnknownModel | UnknownSkill | SkillsUnavailable | InvalidManifest => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            QueueFull => StatusCode::TOO_MANY_REQUESTS,
            ModelAuth | ModelUnreachable | ModelRateLimited | ModelTimeout | ContextOverflow | ModelError
            | PanelUnreachable | Network => StatusCode::BAD_GATEWAY,
            Storage => StatusCode::SERVICE_UNAVAILABLE,
            Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(self)).into_response()
    }
}

pub(crate) async fn method_not_allowed(method: Method, uri: Uri) -> Failure {
    Failure::new(ErrorCode::MethodNotAllowed, format!("{} does not take {method}.", uri.path()))
}
