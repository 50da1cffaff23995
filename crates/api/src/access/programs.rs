//! The checks for a listener that only programs use: no cookie, no sign-in page and no open route.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use skilldock_protocol::ErrorCode;

use super::addresses::Foreign;
use super::{Access, Credentials, Guarded};
use crate::Failure;
use crate::bounds::check_request;

impl Access {
    /// Opens `routes` only to requests that are addressed to `bound` and carry `token` or `other` as their bearer.
    pub fn guard_for_programs(routes: Router, token: String, other: Option<String>, bound: SocketAddr) -> Guarded {
        let access =
            Self::new(Credentials::new(token).also_accepting(other), &bound.ip().to_string(), bound, Box::new(|| None));
        Guarded(routes.layer(from_fn(check_request)).layer(from_fn_with_state(Arc::new(access), check)))
    }
}

async fn check(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if let Err(foreign) = access.addresses.check(request.headers()) {
        let message = match foreign {
            Foreign::Host => "This server does not answer to that Host. Use the address that it printed.",
            Foreign::Origin => "Requests from another Origin are refused.",
        };
        return Failure::new(ErrorCode::Forbidden, message).into_response();
    }
    if !access.credentials.admit_bearer(request.headers()) {
        let failure = Failure::new(ErrorCode::Unauthorized, "Send the token as `Authorization: Bearer TOKEN`.");
        return ([(header::WWW_AUTHENTICATE, "Bearer")], failure).into_response();
    }
    next.run(request).await
}
