//! Starts a session's task when it is first needed, and hands it work in order.

use std::collections::HashMap;

use futures::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use skilldock_protocol::{ApiError, ErrorCode, SessionId};
use tokio::sync::{mpsc, oneshot};

use crate::session::{self, Deletion, SessionTask};
use crate::{Result, Sessions};

/// Work for a session's task. It is given the error instead when the session cannot be opened.
pub(crate) type Request = Box<dyn for<'a> FnOnce(Result<&'a mut SessionTask>) -> BoxFuture<'a, ()> + Send>;
pub(crate) type Requests = mpsc::UnboundedReceiver<Request>;

/// Requests are sent under the lock, so a task that finds its queue empty under it can leave without losing one.
#[derive(Default)]
pub(crate) struct TaskRegistry {
    tasks: Mutex<HashMap<SessionId, mpsc::UnboundedSender<Request>>>,
}

impl TaskRegistry {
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

impl Sessions {
    /// Runs `work` in the session's task. It finishes even if the caller goes away.
    pub(crate) async fn in_session<T, Work>(&self, session_id: &SessionId, work: Work) -> Result<T>
    where
        T: Send + 'static,
        Work: for<'a> FnOnce(&'a mut SessionTask) -> BoxFuture<'a, Result<T>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.dispatch(
            session_id,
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

    /// Ends the task of a session whose row is gone, if it has one.
    pub(crate) fn end_deleted(&self, session_id: SessionId) {
        if self.registry.tasks.lock().contains_key(&session_id) {
            let sessions = self.clone();
            self.runtime.spawn(async move {
                sessions.in_session(&session_id, |task| Box::pin(task.delete(Deletion::Single))).await
            });
        }
    }

    pub(crate) async fn in_open_sessions(&self, work: for<'a> fn(&'a mut SessionTask) -> BoxFuture<'a, Result<()>>) {
        let open: Vec<SessionId> = self.registry.tasks.lock().keys().cloned().collect();
        join_all(open.iter().map(|id| self.in_session(id, work))).await;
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
