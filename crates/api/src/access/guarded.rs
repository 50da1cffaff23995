use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::serve::ListenerExt;
use skilldock_protocol::calls::CallKind;
use tokio::net::TcpListener;
use tracing::Instrument;

/// Routes behind the access checks. A layer covers only the routes before it, so none can be added to these.
pub struct Guarded(pub(super) Router);

impl Guarded {
    /// Answers requests until the listener fails.
    pub async fn serve(self, listener: TcpListener) -> std::io::Result<()> {
        // Otherwise a small frame can wait 40 ms for the acknowledgement of the one before it.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, self.0.layer(from_fn(in_span))).await
    }
}

/// The span names the route's pattern and never the address, which can hold a token or what was searched for.
async fn in_span(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    let named = request.uri().path().strip_prefix(skilldock_protocol::calls::ROUTE_PREFIX);
    let call = CallKind::ALL.iter().map(|(name, _)| *name).find(|name| named == Some(name));
    let span = tracing::info_span!("request", method = %request.method(), route, call);
    let started = std::time::Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    tracing::debug!(parent: &span, status = response.status().as_u16(), elapsed = ?started.elapsed(), "answered");
    response
}
