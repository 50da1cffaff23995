use std::any::Any;

use skilldock_protocol::{ApiError, ErrorCode};
use tokio::task::JoinHandle;

type Erased = Box<dyn Any + Send>;

/// Runs work that may block, such as on the disk, off the async threads. It fails only if the work panics.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ApiError> {
    match spawn(Box::new(|| Box::new(work()))).await {
        Ok(result) => Ok(*result.downcast().expect("the result has the work's type")),
        Err(error) => Err(ApiError::new(ErrorCode::Internal, error.to_string())),
    }
}

/// Takes one type of work, since tokio's code for a task would otherwise be compiled for each of hundreds of callers.
fn spawn(work: Box<dyn FnOnce() -> Erased + Send>) -> JoinHandle<Erased> {
    tokio::task::spawn_blocking(work)
}
