//! Keeps what a git applet shows up to date, and tells why there is nothing to show.

use std::time::Duration;

use leptos::prelude::*;
use skilldock_protocol::{ApiError, GitView, calls};
use skilldock_viewmodel::files::folder_href;

use crate::applets::Applet;
use crate::applets::help::failure;
use crate::transport::call;
use crate::ui::{Note, Query, spawn_action};

const POLL: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq)]
enum Phase {
    Loading,
    Ready,
    NoRepository,
    Elsewhere(String),
    Failed(String),
}

/// The polling of a git applet, and the reason when it has nothing to show.
#[derive(Clone, Copy)]
pub struct GitLoader {
    applet: Applet,
    phase: RwSignal<Phase>,
    again: Trigger,
    pub query: Query,
}

impl GitLoader {
    pub fn new(applet: Applet) -> Self {
        Self { applet, phase: RwSignal::new(Phase::Loading), again: Trigger::new(), query: Query::new() }
    }

    /// Loads now, whenever a signal that `request` reads changes, and on each refresh.
    pub fn start<T, F>(self, request: impl Fn() -> F + 'static, show: impl Fn(T) + Copy + 'static)
    where
        F: Future<Output = Result<GitView<T>, ApiError>> + 'static,
    {
        self.applet.poll(POLL);
        Effect::new(move |before: Option<()>| {
            self.applet.refresh.track();
            // A repository that is slower than the poll must still get to answer.
            if before.is_some() && !untrack(|| self.query.is_loading()) {
                self.again.notify();
            }
        });
        Effect::new(move || {
            self.again.track();
            self.query.run(request(), move |answer| _ = self.accept(answer).map(show));
        });
    }

    pub fn accept<T>(self, answer: Result<GitView<T>, ApiError>) -> Option<T> {
        let (phase, value) = match answer {
            Ok(GitView::Ready(value)) => (Phase::Ready, Some(value)),
            Ok(GitView::NoRepository) => (Phase::NoRepository, None),
            Ok(GitView::Elsewhere(folder)) => (Phase::Elsewhere(folder), None),
            // The page already says that it is reconnecting.
            Err(_) if self.applet.chat.app.reconnecting.get_untracked() => return None,
            Err(error) => (Phase::Failed(error.to_string()), None),
        };
        if self.phase.get_untracked() != phase {
            self.phase.set(phase);
        }
        value
    }

    pub fn is_ready(self) -> bool {
        self.phase.get() == Phase::Ready
    }

    pub fn wait(self) {
        self.phase.set(Phase::Loading);
    }

    pub fn note(self) -> AnyView {
        match self.phase.get() {
            Phase::Ready => ().into_any(),
            Phase::Loading => {
                view! { <div class="applet-note" role="status"><span class="spinner"></span>"Asking git…"</div> }
                    .into_any()
            }
            Phase::NoRepository => no_repository(self.applet.param("path").unwrap_or_default()),
            Phase::Elsewhere(folder) => self.offer_to_allow(folder),
            Phase::Failed(cause) => {
                failure("This cannot be shown", cause, Callback::new(move |()| self.again.notify()))
            }
        }
    }

    fn offer_to_allow(self, folder: String) -> AnyView {
        let hint =
            format!("It keeps its history or its files in {folder}. Nothing from there is shown until you allow it.");
        let chat = self.applet.chat;
        let allow = move |_| {
            let request = call(calls::AllowFolder { session_id: chat.session.id(), folder: folder.clone().into() });
            spawn_action(chat.app.error, "", request, move |_| self.again.notify());
        };
        view! {
            <Note title="This repository reaches outside the allowed folders" hint>
                <button type="button" class="button" on:click=allow>"Allow that folder"</button>
            </Note>
        }
        .into_any()
    }
}

fn no_repository(path: String) -> AnyView {
    let hint = format!("{path} is not in a repository's work tree. Run git init there to start one.");
    view! { <Note title="Not a git repository" hint><a class="button" href=folder_href(&path)>"Browse its files"</a></Note> }
        .into_any()
}
