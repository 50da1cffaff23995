use skilldock_protocol::{ApiError, ErrorCode};

/// Runs work that may block, such as on the disk, off the async threads. It fails only if the work panics.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))
}
