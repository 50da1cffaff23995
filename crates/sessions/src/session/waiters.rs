//! Waiting, outside a session's task, until something holds of the session.

use skilldock_protocol::{ApiError, ErrorCode};
use tokio::sync::oneshot;

use super::{SessionTask, not_found};
use crate::{Result, SessionHandle};

/// Says whether it is done with.
pub(super) type Condition = Box<dyn FnMut(&SessionTask) -> bool + Send + Sync>;

/// The value that a condition will give.
pub(crate) struct Waiter<T>(oneshot::Receiver<Result<T>>);

impl<T> Waiter<T> {
    /// Fails with `not_found` if the session is deleted first.
    pub async fn wait(self) -> Result<T> {
        self.0.await.unwrap_or_else(|_| Err(ApiError::new(ErrorCode::Internal, "The chat stopped. Try again.")))
    }
}

impl SessionTask {
    /// `check` runs after every step of the session from this one on, so it misses no state. It must be cheap.
    pub(crate) fn when<T: Send + 'static>(
        &mut self,
        check: impl Fn(&SessionTask) -> Option<T> + Send + Sync + 'static,
    ) -> Waiter<T> {
        let (sender, receiver) = oneshot::channel();
        let mut sender = Some(sender);
        self.conditions.push(Box::new(move |task| {
            let found = if task.deleted { Some(Err(not_found(&task.record.id))) } else { check(task).map(Ok) };
            if let Some(found) = found
                && let Some(sender) = sender.take()
            {
                let _ = sender.send(found);
            }
            sender.as_ref().is_none_or(oneshot::Sender::is_closed)
        }));
        Waiter(receiver)
    }

    pub(super) fn check_conditions(&mut self) {
        let mut conditions = std::mem::take(&mut self.conditions);
        conditions.retain_mut(|is_done| !is_done(self));
        self.conditions = conditions;
    }
}

impl SessionHandle<'_> {
    pub(crate) async fn wait_until<T: Send + 'static>(
        self,
        check: impl Fn(&SessionTask) -> Option<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.with_task(|task| task.when(check)).await?.wait().await
    }
}
