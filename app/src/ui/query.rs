//! Reading from the server, so that a slow answer never overwrites a newer one or reaches a view that has gone.

use std::fmt::Display;

use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

type Task = LocalBoxFuture<'static, ()>;

/// A series of requests for one thing, of which only the newest one's answer counts.
#[derive(Clone, Copy)]
pub struct Query {
    newest: StoredValue<u32>,
    loading: RwSignal<bool>,
}

impl Query {
    pub fn new() -> Self {
        Self { newest: StoredValue::new(0), loading: RwSignal::new(false) }
    }

    /// A query that counts as loading from the start, so that the wait shows before its first request has begun.
    pub fn pending() -> Self {
        Self { newest: StoredValue::new(0), loading: RwSignal::new(true) }
    }

    /// Whether the newest request has yet to be answered.
    pub fn is_loading(self) -> bool {
        self.loading.get()
    }

    /// Gives the answer of `request` to `show`, unless another request has begun or the view has gone.
    pub fn run<T>(self, request: impl Future<Output = T> + 'static, show: impl FnOnce(T) + 'static) {
        self.run_after(0, request, show);
    }

    /// Runs a request after a pause, such as one in the typing. If another begins meanwhile, it is never sent.
    pub fn run_after<T>(
        self,
        pause_ms: u32,
        request: impl Future<Output = T> + 'static,
        show: impl FnOnce(T) + 'static,
    ) {
        let number = self.restart(true);
        let task = async move {
            let answer = request.await;
            if self.finish(number) {
                show(answer);
            }
        };
        self.spawn(number, pause_ms, Box::pin(task));
    }

    /// Drops the answer of any request under way.
    pub fn cancel(self) {
        self.restart(false);
    }

    fn restart(self, is_loading: bool) -> u32 {
        self.loading.try_set(is_loading);
        let number = self.newest.try_get_value().map_or(0, |newest| newest + 1);
        self.newest.try_set_value(number);
        number
    }

    fn spawn(self, number: u32, pause_ms: u32, task: Task) {
        spawn_local(async move {
            if pause_ms > 0 {
                TimeoutFuture::new(pause_ms).await;
            }
            if pause_ms == 0 || self.is_newest(number) {
                task.await;
            }
        });
    }

    fn is_newest(self, number: u32) -> bool {
        self.newest.try_get_value() == Some(number)
    }

    fn finish(self, number: u32) -> bool {
        self.is_newest(number) && self.loading.try_set(false).is_none()
    }
}

/// The newest answer to `request`, or None before the first. It asks again when `again` fires or a signal that
/// `request` reads changes.
pub fn use_query<T, E, F>(again: Trigger, request: impl Fn() -> F + 'static) -> Memo<Option<Result<T, String>>>
where
    T: Clone + PartialEq + Send + Sync + 'static,
    E: Display,
    F: Future<Output = Result<T, E>> + 'static,
{
    let (query, answer) = (Query::new(), RwSignal::new(None));
    Effect::new(move || {
        again.track();
        query.run(request(), move |result| answer.set(Some(result.map_err(|error| error.to_string()))));
    });
    Memo::new(move |_| answer.get())
}

/// Gives every answer of `request` to `show`, and asks again when a signal that `request` reads changes.
///
/// Requests never overlap, and changes during one make one more. So a server that is slower than a poll still answers.
pub fn use_serial_query<F: Future + 'static>(
    request: impl Fn() -> F + 'static,
    show: impl Fn(F::Output) + Copy + 'static,
) {
    let query = Query::new();
    run_serially(
        query,
        Box::new(move || {
            let request = request();
            Box::new(move |after| {
                query.run(request, move |answer| {
                    show(answer);
                    after();
                })
            })
        }),
    );
}

/// A request that is ready to run. It takes what to do once its answer is shown.
type Prepared = Box<dyn FnOnce(Box<dyn FnOnce()>)>;

fn run_serially(query: Query, prepare: Box<dyn Fn() -> Prepared>) {
    let (again, is_due) = (Trigger::new(), StoredValue::new(false));
    Effect::new(move || {
        again.track();
        // Preparing it is what reads the signals, even if it must wait.
        let run = prepare();
        let is_busy = query.loading.get_untracked();
        is_due.set_value(is_busy);
        if !is_busy {
            run(Box::new(move || {
                if is_due.try_get_value() == Some(true) {
                    again.notify();
                }
            }));
        }
    });
}
