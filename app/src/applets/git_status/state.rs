//! The status on show, and the actions that change it, one after another.

use std::cell::RefCell;
use std::collections::BTreeMap;

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{GitAction, GitOutcome, GitSection, RepoStatus, SessionId, calls};
use skilldock_viewmodel::git::commit_blocker;

use super::GitLoader;
use crate::applets::Applet;
use crate::state::DockState;
use crate::storage;
use crate::transport::call;
use crate::ui::{is_focus_lost, select_all};

/// A repository's status, the commit message, and the actions that wait.
#[derive(Clone, Copy)]
pub struct RepoState {
    pub loader: GitLoader,
    pub status: RwSignal<RepoStatus>,
    pub message: RwSignal<String>,
    pub failure: RwSignal<Option<String>>,
    /// What git said of the last commit.
    pub receipt: RwSignal<String>,
    /// The first is under way. Git takes one change of the index at a time.
    pub queue: RwSignal<Vec<GitAction>>,
    pub list: NodeRef<html::Div>,
    /// The session and the path.
    source: StoredValue<(SessionId, String)>,
    dock: DockState,
}

/// What outlives a look at a diff, so that a commit's outcome is still seen.
#[derive(Clone, Default)]
struct Work {
    message: ArcRwSignal<String>,
    failure: ArcRwSignal<Option<String>>,
    receipt: ArcRwSignal<String>,
    queue: ArcRwSignal<Vec<GitAction>>,
}

thread_local! {
    /// By path. The server never draws this applet.
    static WORK: RefCell<BTreeMap<String, Work>> = const { RefCell::new(BTreeMap::new()) };
}

fn work_in(path: &str) -> Work {
    WORK.with_borrow_mut(|all| all.entry(path.to_owned()).or_default().clone())
}

fn draft_key(path: &str) -> String {
    format!("skilldock.commit-message.{path}")
}

impl RepoState {
    pub fn new(applet: Applet) -> Self {
        let link = untrack(|| applet.link.read().anchored(&applet.chat.setup.attributes.read().working_dir));
        let path = link.param("path").map(|path| path.strip_suffix('/').filter(|it| !it.is_empty()).unwrap_or(path));
        let path = path.unwrap_or_default().to_owned();
        let work = work_in(&path);
        work.message.set(storage::read(&draft_key(&path)).unwrap_or_default());
        let seen = work.clone();
        on_cleanup(move || {
            *seen.failure.write_untracked() = None;
            seen.receipt.write_untracked().clear();
        });
        let repo = Self {
            loader: GitLoader::new(applet),
            status: RwSignal::default(),
            message: work.message.into(),
            failure: work.failure.into(),
            receipt: work.receipt.into(),
            queue: work.queue.into(),
            dock: applet.chat.dock,
            list: NodeRef::new(),
            source: StoredValue::new((applet.chat.session.id(), path)),
        };
        let request = move || {
            let (session_id, path) = repo.source.get_value();
            call(calls::LoadGitStatus { session_id, path: path.into() })
        };
        repo.loader.start(request, move |status| repo.show(Some(status)));
        repo
    }

    pub fn set_message(self, message: String) {
        storage::write(&draft_key(&self.source.read_value().1), &message);
        self.message.set(message);
    }

    fn show(self, status: Option<RepoStatus>) {
        if let Some(status) = status.filter(|status| *status != *self.status.read_untracked()) {
            self.preserve_focus();
            self.status.set(status);
        }
    }

    /// If a change removes the focused button, the one that takes its place gets the focus.
    fn preserve_focus(self) -> Option<()> {
        let (list, focused) = (self.list.get_untracked()?, document().active_element()?);
        let buttons = move || select_all(&list, ".git-move");
        let place = buttons().iter().position(|button| button.is_same_node(Some(&focused)))?;
        request_animation_frame(move || {
            if is_focus_lost() {
                let buttons = buttons();
                _ = buttons.get(place).or(buttons.last()).map(|button| button.focus());
            }
        });
        Some(())
    }

    pub fn can_commit(self) -> bool {
        let is_free = self.queue.read().is_empty() && commit_blocker(&self.status.read()).is_none();
        is_free && !self.message.read().trim().is_empty()
    }

    pub fn commit(self) {
        if untrack(|| self.can_commit()) {
            let (staged, listed) = self.status.with_untracked(|it| (it.total(GitSection::Staged), it.staged_files()));
            self.act(GitAction::Commit { message: self.message.get_untracked(), staged, listed });
        }
    }

    pub fn act(self, action: GitAction) {
        if self.queue.read_untracked().contains(&action) {
            return;
        }
        self.failure.set(None);
        self.receipt.set(String::new());
        self.queue.write().push(action);
        if self.queue.read_untracked().len() == 1 {
            spawn_local(self.work(self.source.get_value()));
        }
    }

    async fn work(self, (session_id, path): (SessionId, String)) {
        let work = work_in(&path);
        while let Some(action) = work.queue.with_untracked(|queue| queue.first().cloned()) {
            let request =
                calls::ActOnGit { session_id: session_id.clone(), path: path.clone().into(), action: action.clone() };
            let outcome = call(request).await.unwrap_or_else(|error| GitOutcome { done: false, words: error.message });
            let committed = match action {
                GitAction::Commit { message, .. } if outcome.done => Some(message),
                _ => None,
            };
            if committed.is_some() && storage::read(&draft_key(&path)) == committed {
                storage::write(&draft_key(&path), "");
            }
            let status = call(calls::LoadGitStatus { session_id: session_id.clone(), path: path.clone().into() }).await;
            work.queue.write().remove(0);
            if self.status.is_disposed() {
                self.dock.tool_finished.notify();
            } else {
                self.loader.query.cancel();
                self.show(self.loader.accept(status));
            }
            if let Some(message) = committed {
                let summary = outcome.words.lines().find(|line| line.starts_with('[')).unwrap_or(&outcome.words);
                work.receipt.set(format!("Committed {summary}"));
                if work.message.get_untracked() == message {
                    work.message.set(String::new());
                }
            } else if !outcome.done {
                let is_silent = outcome.words.is_empty();
                let words = if is_silent { "git or a hook refused, and gave no reason." } else { &outcome.words };
                work.failure.set(Some(words.to_owned()));
            }
        }
    }
}
