use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

/// Routes behind the access checks. A layer covers only the routes before it, so none can be added to these.
pub struct Guarded(pub(super) Router);

impl Guarded {
    pub async fn serve(self, listener: TcpListener) -> std::io::Result<()> {
        // axum has no other way to list routes. The test of access reads them from this line.
        tracing::trace!(target: "routes", router = ?self.0);
        // Otherwise a small frame can wait 40 ms for the acknowledgement of the one before it.
        axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), self.0).await
    }
}
