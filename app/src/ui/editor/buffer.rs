//! The text being edited, and how it is kept in step with the file.

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::limits::MAX_EDITOR_BYTES;
use skilldock_protocol::{ApiError, TextComparison, TextFile, TextInfo, TextReply, TextRequest};
use skilldock_viewmodel::format;

use super::draft::{self, EditorDraft, SetAside};

/// Takes the editor's requests to its file.
pub type TextSource = Callback<TextRequest, LocalBoxFuture<'static, Result<TextReply, ApiError>>>;

/// A way to end a conflict.
#[derive(Clone, Copy)]
pub enum Resolution {
    Merge,
    KeepMine,
    UseDisk,
}

/// The version on disk and the editor's have both left the base.
#[derive(Clone, PartialEq)]
pub struct Conflict {
    pub comparison: TextComparison,
    /// The editor's text when they were compared.
    mine: String,
}

/// The text in the editor, and the version of the file that it came from.
#[derive(Clone, Copy)]
pub struct Buffer {
    source: TextSource,
    /// The version that the text was edited from. It keeps its text when the file is deleted.
    pub base: RwSignal<TextFile>,
    pub text: RwSignal<String>,
    /// Fires when the text changes other than by typing.
    pub replaced: Trigger,
    pub is_open: RwSignal<bool>,
    pub is_saving: RwSignal<bool>,
    pub conflict: RwSignal<Option<Conflict>>,
    pub set_aside: RwSignal<Option<SetAside>>,
    pub notice: RwSignal<Option<String>>,
    /// Why the file cannot be read just now.
    pub problem: RwSignal<Option<String>>,
    pub save_error: RwSignal<Option<String>>,
    /// Jobs take turns, so that a read never overtakes a save.
    turn: StoredValue<Arc<Mutex<()>>>,
    is_check_queued: StoredValue<bool>,
}

impl Buffer {
    pub fn new(source: TextSource) -> Self {
        Self {
            source,
            base: RwSignal::default(),
            text: RwSignal::default(),
            replaced: Trigger::new(),
            is_open: RwSignal::default(),
            is_saving: RwSignal::default(),
            conflict: RwSignal::default(),
            set_aside: RwSignal::default(),
            notice: RwSignal::default(),
            problem: RwSignal::default(),
            save_error: RwSignal::default(),
            turn: StoredValue::default(),
            is_check_queued: StoredValue::default(),
        }
    }

    /// Looks for a newer version of the file.
    pub fn check(self) {
        if !std::mem::replace(&mut *self.is_check_queued.write_value(), true) {
            self.queue(async move {
                self.is_check_queued.set_value(false);
                self.sync().await
            });
        }
    }

    pub fn save(self) {
        self.queue(async move {
            self.is_saving.set(true);
            self.save_error.set(None);
            let outcome = self.write().await?;
            self.save_error.set(outcome.err().map(|reason| format!("Not saved. {reason}")));
            self.is_saving.set(false);
            Some(())
        });
    }

    /// Ends a conflict. Nothing is written until the next save.
    pub fn resolve(self, choice: Resolution) {
        self.queue(async move {
            while matches!(choice, Resolution::Merge) && self.is_conflict_outdated() {
                self.compare().await?;
            }
            let TextComparison { disk, merged, overlaps, .. } = self.conflict.get_untracked()?.comparison;
            let mine = self.text.get_untracked();
            let (kept, name, given_up) = match choice {
                Resolution::Merge => (merged, "Your version from before the merge", mine),
                Resolution::KeepMine => (mine, "The disk's version", disk.text.clone()),
                Resolution::UseDisk => (disk.text.clone(), "Your version", mine),
            };
            let has_markers = matches!(choice, Resolution::Merge) && overlaps > 0;
            self.notice.set(has_markers.then(|| {
                let places = format::counted(overlaps, "place");
                format!("The changes overlap in {places}. Choose between the lines marked with <<<<<<< and >>>>>>>.")
            }));
            self.set_aside.set(Some(SetAside { name: name.to_owned(), text: given_up }));
            self.replace(kept);
            self.base.set(disk);
            self.conflict.set(None);
            self.save_error.set(None);
            Some(())
        });
    }

    /// Swaps the text with the one that was set aside, so that this too can be taken back.
    pub fn restore(self) {
        if let Some(SetAside { text, .. }) = self.set_aside.get_untracked() {
            let name = "The text from before restoring".to_owned();
            self.set_aside.set(Some(SetAside { name, text: self.text.get_untracked() }));
            self.notice.set(None);
            self.replace(text);
        }
    }

    /// Goes back to the last version that was read or saved.
    pub fn revert(self) {
        self.set_aside.set(Some(SetAside { name: "Your version".to_owned(), text: self.text.get_untracked() }));
        self.notice.set(None);
        self.save_error.set(None);
        self.replace(self.base.read_untracked().text.clone());
        self.check();
    }

    /// A job gives None to stop early, as it must once the editor is closed.
    fn queue(self, job: impl Future<Output = Option<()>> + 'static) {
        let turn = self.turn.get_value();
        spawn_local(async move {
            let _turn = turn.lock().await;
            if !self.text.is_disposed() {
                job.await;
            }
        });
    }

    /// None if the editor was closed meanwhile.
    async fn ask(self, request: TextRequest) -> Option<Result<TextReply, String>> {
        let reply = match self.source.run(request).await {
            Ok(TextReply::Refused(reason)) => Err(reason),
            reply => reply.map_err(|error| error.to_string()),
        };
        (!self.text.is_disposed()).then_some(reply)
    }

    /// Like `ask`, but a failure is shown until a request succeeds.
    async fn ask_or_show_problem(self, request: TextRequest) -> Option<TextReply> {
        let reply = self.ask(request).await?;
        let problem = reply.as_ref().err().cloned();
        if *self.problem.read_untracked() != problem {
            self.problem.set(problem);
        }
        reply.ok()
    }

    async fn sync(self) -> Option<()> {
        let known = match &*self.conflict.read_untracked() {
            Some(conflict) => Some(conflict.comparison.disk.info.version.clone()),
            None => self.is_open.get_untracked().then(|| self.base.read_untracked().info.version.clone()),
        };
        let must_compare = match self.ask_or_show_problem(TextRequest::Read { known }).await? {
            TextReply::File(disk) => {
                if !self.is_open.get_untracked() {
                    self.open(&disk);
                }
                !self.adopt(&disk)
            }
            _ => self.is_conflict_outdated(),
        };
        if must_compare { self.compare().await } else { Some(()) }
    }

    fn open(self, disk: &TextFile) {
        let fresh = || EditorDraft { base: disk.clone(), text: disk.text.clone(), set_aside: None };
        let EditorDraft { base, text, set_aside } = draft::read(&disk.info.path).unwrap_or_else(fresh);
        if text != base.text && text != disk.text {
            self.notice.set(Some("Your unsaved changes from last time are back.".to_owned()));
        }
        self.base.set(base);
        self.text.set(text);
        self.set_aside.set(set_aside);
        self.is_open.set(true);
    }

    /// Makes `disk` the base, unless both sides have changed.
    fn adopt(self, disk: &TextFile) -> bool {
        let (base, text) = (self.base.get_untracked(), self.text.get_untracked());
        if !disk.info.exists() {
            self.base
                .set(TextFile { info: TextInfo { format: base.info.format.clone(), ..disk.info.clone() }, ..base });
        } else if disk.text == base.text || disk.text == text {
            self.base.set(disk.clone());
        } else if text == base.text {
            self.replace(disk.text.clone());
            self.base.set(disk.clone());
        } else {
            return false;
        }
        self.conflict.set(None);
        true
    }

    async fn compare(self) -> Option<()> {
        let (base, mine) = (self.base.read_untracked().text.clone(), self.text.get_untracked());
        let TextReply::Compared(comparison) =
            self.ask_or_show_problem(TextRequest::Compare { base, mine: mine.clone() }).await?
        else {
            return None;
        };
        if !self.adopt(&comparison.disk) {
            self.conflict.set(Some(Conflict { comparison, mine }));
        }
        Some(())
    }

    fn is_conflict_outdated(self) -> bool {
        self.conflict.read_untracked().as_ref().is_some_and(|conflict| conflict.mine != *self.text.read_untracked())
    }

    async fn write(self) -> Option<Result<(), String>> {
        // A version can be stale and yet hold the same text, which is worth a second try.
        for _ in 0..2 {
            if self.conflict.read_untracked().is_some() {
                break;
            }
            let (text, TextFile { text: saved, info }) = (self.text.get_untracked(), self.base.get_untracked());
            if text == saved && info.exists() {
                return Some(Ok(()));
            }
            if text.chars().count() > MAX_EDITOR_BYTES {
                return Some(Err(format!("The text is over the editor's limit of {} MB.", MAX_EDITOR_BYTES >> 20)));
            }
            let request = TextRequest::Save { text: text.clone(), version: info.version, format: info.format };
            match self.ask(request).await? {
                Ok(TextReply::Saved(info)) => {
                    // What was typed since then still differs from this base, so it stays unsaved.
                    self.base.set(TextFile { text, info });
                    self.notice.set(None);
                    return Some(Ok(()));
                }
                Ok(_) => _ = self.sync().await,
                Err(reason) => return Some(Err(reason)),
            }
            if self.text.is_disposed() {
                return None;
            }
        }
        Some(Err("The file has changed on disk.".to_owned()))
    }

    fn replace(self, text: String) {
        if *self.text.read_untracked() != text {
            self.text.set(text);
            self.replaced.notify();
        }
    }
}
