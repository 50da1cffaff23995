//! Files on their way to the server, which become the draft's items.

use leptos::prelude::*;
use skilldock_protocol::limits::{MAX_ATTACHMENT_BYTES, MAX_INPUT_ITEMS};
use skilldock_protocol::{Digest, InputItem};
use skilldock_viewmodel::format::counted;
use web_sys::{ClipboardEvent, File, FileList};

use crate::state::Chat;
use crate::transport::upload;

/// The files on their way to the server.
#[derive(Clone, Copy)]
pub struct Uploads {
    chat: Chat,
    /// Each with its number and its file's name.
    pub(super) under_way: RwSignal<Vec<(u32, String)>>,
    /// The number of the one that is being sent, and its percentage.
    pub(super) progress: RwSignal<(u32, u8)>,
    last_number: StoredValue<u32>,
    /// The person has asked to send, and the draft goes when the last upload has ended well.
    holds_send: RwSignal<bool>,
}

impl Uploads {
    pub fn new(chat: Chat) -> Self {
        Self {
            chat,
            under_way: RwSignal::default(),
            progress: RwSignal::default(),
            last_number: StoredValue::new(0),
            holds_send: RwSignal::new(false),
        }
    }

    pub fn is_busy(self) -> bool {
        !self.under_way.read().is_empty()
    }

    pub fn holds_send(self) -> bool {
        self.holds_send.get()
    }

    pub fn send_when_done(self) {
        let is_busy = untrack(|| self.is_busy());
        self.holds_send.set(is_busy);
        if !is_busy {
            self.chat.send_draft();
        }
    }

    pub fn on_paste(self, event: &ClipboardEvent) {
        let Some(data) = event.clipboard_data() else { return };
        let holds = |format| data.get_data(format).is_ok_and(|text| !text.is_empty());
        // Word processors and spreadsheets put a picture of the copied text beside it.
        let is_rich_text = holds("text/html") && holds("text/plain");
        if let Some(files) = data.files().filter(|files| files.length() > 0 && !is_rich_text) {
            event.prevent_default();
            self.attach(&files);
        }
    }

    pub(super) fn attach(self, files: &FileList) {
        let chat = self.chat;
        let taken = chat.draft.items.read_untracked().len() + self.under_way.read_untracked().len();
        let room = MAX_INPUT_ITEMS.saturating_sub(taken);
        let left_out = (files.length() as usize).saturating_sub(room);
        chat.session.error.set((left_out > 0).then(|| {
            format!("A message may have {MAX_INPUT_ITEMS} skills and files. {} did not fit.", counted(left_out, "file"))
        }));
        let begin = |file: File| {
            let number = self.last_number.get_value() + 1;
            self.last_number.set_value(number);
            self.under_way.write().push((number, file.name()));
            (number, file)
        };
        let begun: Vec<_> = (0..files.length()).take(room).filter_map(|index| files.get(index)).map(begin).collect();
        // One after another, so that they keep their order.
        chat.session.spawn(Box::pin(async move {
            for (number, file) in begun {
                if !self.is_cancelled(number) {
                    self.finish(number, &file.name(), self.send(number, &file).await);
                }
            }
        }));
    }

    pub(super) fn cancel(self, number: u32) {
        self.holds_send.set(false);
        self.forget(number);
    }

    /// Leaving the chat takes these signals away, and cancels nothing.
    fn is_cancelled(self, number: u32) -> bool {
        self.under_way.try_read_untracked().is_some_and(|uploads| uploads.iter().all(|upload| upload.0 != number))
    }

    fn forget(self, number: u32) {
        self.under_way.try_update(|uploads| uploads.retain(|upload| upload.0 != number));
    }

    fn finish(self, number: u32, name: &str, result: Result<InputItem, String>) {
        if self.is_cancelled(number) {
            return;
        }
        self.forget(number);
        match result {
            Ok(item) => self.chat.draft.add_item(item),
            Err(reason) => {
                self.holds_send.try_set(false);
                let earlier = self.chat.session.error.get_untracked().map(|earlier| earlier + " ").unwrap_or_default();
                self.chat.session.error.set(Some(format!("{earlier}{name} was not attached. {reason}")));
            }
        }
        if self.holds_send.try_get_untracked() == Some(true) {
            self.send_when_done();
        }
    }

    async fn send(self, number: u32, file: &File) -> Result<InputItem, String> {
        if file.size() > MAX_ATTACHMENT_BYTES as f64 {
            return Err(format!("A file may have {} MB.", MAX_ATTACHMENT_BYTES >> 20));
        }
        let goes_on = move |percent| {
            self.progress.try_set((number, percent));
            !self.is_cancelled(number)
        };
        let address = format!("/api/sessions/{}/attachments", self.chat.session.id());
        let attachment: skilldock_protocol::Attachment = upload(&address, file, goes_on).await?;
        let (name, digest) = (file.name(), Some(Digest::from(attachment.digest)));
        Ok(if attachment.media_type.starts_with("image/") {
            InputItem::Image { name, data: None, digest }
        } else {
            InputItem::File { name, text: None, path: None, digest }
        })
    }
}
