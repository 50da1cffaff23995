//! Starts a session's task when it is first needed, and hands it work in order.

use std::collections::HashMap;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use skilldock_protocol::{ApiError, ErrorCode, SessionId};
use tokio::sync::{mpsc, oneshot};

use crate::session::{self, Deletion, SessionTask};
use crate::{Result, SessionHandle, Sessions};

/// Work for a session's task. It is given the error instead when the session cannot be opened.
pub(crate) type Request = Box<dyn for<'a> FnOnce(Result<&'a mut SessionTask>) -> BoxFuture<'a, ()> + Send>;
pub(crate) type Requests = mpsc::UnboundedReceiver<Request>;

/// Requests are sent under the lock, so a task that finds its queue empty under it can leave without losing one.
#[derive(Default)]
pub(crate) struct TaskRegistry {
    tasks: Mutex<HashMap<SessionId, mpsc::UnboundedSender<Request>>>,
}

impl TaskRegistry {
    /// The sessions that have a task.
    pub fn open_ids(&self) -> Vec<SessionId> {
        self.tasks.lock().keys().cloned().collect()
    }

    /// Takes a task out, unless work is waiting for it.
    pub fn retire(&self, session_id: &SessionId, requests: &Requests) -> bool {
        let mut tasks = self.tasks.lock();
        let idle = requests.is_empty();
        if idle {
            tasks.remove(session_id);
        }
        idle
    }
}

impl SessionHandle<'_> {
    /// Runs `work` in the session's task. It finishes even if the caller goes away.
    pub(crate) async fn in_task<T, Work>(self, work: Work) -> Result<T>
    where
        T: Send + 'static,
        Work: for<'a> FnOnce(&'a mut SessionTask) -> BoxFuture<'a, Result<T>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.sessions.dispatch(
            self.id,
            Box::new(move |task| {
                Box::pin(async move {
                    let _ = reply.send(match task {
                        Ok(task) => work(task).await,
                        Err(error) => Err(error),
                    });
                })
            }),
        );
        answer.await.unwrap_or_else(|_| Err(ApiError::new(ErrorCode::Internal, "The chat stopped. Try again.")))
    }

    /// Like [`Self::in_task`], for work that waits for nothing.
    pub(crate) async fn with_task<T: Send + 'static>(
        self,
        work: impl FnOnce(&mut SessionTask) -> T + Send + 'static,
    ) -> Result<T> {
        self.in_task(|task| Box::pin(std::future::ready(Ok(work(task))))).await
    }
}

impl Sessions {
    /// Ends the task of a session whose row is gone, if it has one.
    pub(crate) fn end_deleted(&self, session_id: SessionId) {
        if self.registry.tasks.lock().contains_key(&session_id) {
            let sessions = self.clone();
            self.runtime.spawn(async move {
                sessions.open(&session_id).in_task(|task| Box::pin(task.delete(Deletion::Single))).await
            });
        }
    }

    fn dispatch(&self, session_id: &SessionId, request: Request) {
        let mut tasks = self.registry.tasks.lock();
        let request = match tasks.get(session_id) {
            Some(task) => match task.send(request) {
                Ok(()) => return,
                // The task panicked; a new one reads the session back from the database.
                Err(unsent) => unsent.0,
            },
            None => request,
        };
        let (sender, requests) = mpsc::unbounded_channel();
        let _ = sender.send(request);
        tasks.insert(session_id.to_owned(), sender);
        self.runtime.spawn(session::run(self.clone(), session_id.to_owned(), requests));
    }
}
