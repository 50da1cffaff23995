//! One panel in the dock: what it shows now, and the calls that change that.

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Value, json};
use skilldock_protocol::{
    IntentCall, IntentResult, IntentStatus, PanelAction, PanelBody, PanelContent, PanelManifest, SessionId, calls,
};
use skilldock_viewmodel::intents::{Destination, lacks_params};

use crate::state::Chat;
use crate::transport::call;
use crate::ui::{follow_link, is_focus_lost, select_all};

/// An action that was clicked, with the text of its item if it has one.
#[derive(Clone, PartialEq)]
pub struct ClickedAction {
    pub action: PanelAction,
    pub subject: Option<String>,
}

impl ClickedAction {
    pub fn name(&self) -> String {
        let label = &self.action.label;
        self.subject.as_ref().map_or_else(|| label.clone(), |subject| format!("{label}: {subject}"))
    }
}

/// A call that failed.
#[derive(Clone)]
pub struct Failure {
    pub message: String,
    /// The action to try again. Without one, it was the view that failed.
    pub call: Option<IntentCall>,
}

/// What one panel in the dock shows, and its calls under way.
#[derive(Clone, Copy)]
pub struct PanelState {
    pub chat: Chat,
    pub manifest: Memo<Option<PanelManifest>>,
    pub root: NodeRef<html::Div>,
    pub content: RwSignal<Option<PanelContent>>,
    pub failure: RwSignal<Option<Failure>>,
    /// What the last action said, where it showed nothing.
    pub note: RwSignal<Option<String>>,
    pub to_confirm: RwSignal<Option<ClickedAction>>,
    /// It lives apart from the content, so that a refresh leaves what was typed alone.
    pub form: RwSignal<Option<ClickedAction>>,
    /// The actions under way.
    pub running: RwSignal<Vec<IntentCall>>,
    id: StoredValue<String>,
    /// Calls are numbered as they start, so that a slow answer never replaces a later one.
    started: StoredValue<u32>,
    shown: StoredValue<u32>,
}

impl PanelState {
    pub fn new(chat: Chat, panel_id: String, is_front: Memo<bool>) -> Self {
        let id = StoredValue::new(panel_id);
        let pane = Self {
            chat,
            manifest: Memo::new(move |_| chat.app.manifest(&id.read_value())),
            root: NodeRef::new(),
            content: RwSignal::new(None),
            failure: RwSignal::new(None),
            note: RwSignal::new(None),
            to_confirm: RwSignal::new(None),
            form: RwSignal::new(None),
            running: RwSignal::default(),
            id,
            started: StoredValue::new(0),
            shown: StoredValue::new(0),
        };
        let revision = Memo::new(move |_| chat.app.panel_revision(&id.read_value()));
        let offers = Memo::new(move |_| chat.dock.pushed_count(&id.read_value()));
        Effect::new(move || {
            _ = offers.read();
            let (revision, is_front, is_known) = (revision.get(), is_front.get(), pane.manifest.read().is_some());
            if is_known {
                untrack(|| pane.sync(revision, is_front));
            }
        });
        pane
    }

    fn sync(self, revision: u32, is_front: bool) {
        let offered_at = self.chat.dock.take_pushed(&self.id.read_value()).map(|(content, revision)| {
            self.show(self.next_number(), content);
            revision
        });
        if !is_front {
            self.to_confirm.set(None);
        } else if offered_at != Some(revision) {
            self.load();
        }
    }

    fn next_number(self) -> u32 {
        *self.started.write_value() += 1;
        self.started.get_value()
    }

    fn call(self, intent_name: String, params: Value) -> IntentCall {
        IntentCall { panel_id: self.id.get_value().into(), intent_name: intent_name.into(), params }
    }

    pub fn load(self) {
        let Some(intent) = self.manifest.get_untracked().and_then(|manifest| manifest.view_intent) else { return };
        let (number, answer) = (self.next_number(), ask(self.chat.session.id(), self.call(intent, json!({}))));
        spawn_local(async move {
            let answer = answer.await;
            if self.shown.try_get_value().is_none_or(|shown| shown > number) {
                return;
            }
            match answer {
                Ok(IntentResult { view_panel_content: Some(content), .. }) => self.show(number, content),
                Ok(IntentResult { message, .. }) => self.show(number, text_content(message)),
                // The reconnect loads it again.
                Err(_) if self.chat.app.reconnecting.get_untracked() => {}
                Err(message) => self.failure.set(Some(Failure { message, call: None })),
            }
        });
    }

    fn show(self, number: u32, content: PanelContent) {
        if number < self.shown.get_value() {
            return;
        }
        self.shown.set_value(number);
        if self.failure.read_untracked().as_ref().is_some_and(|failure| failure.call.is_none()) {
            self.failure.set(None);
        }
        if self.content.read_untracked().as_ref() != Some(&content) {
            self.preserve_focus(None);
            self.content.set(Some(content));
        }
    }

    pub fn focus(self) {
        self.chat.focus_panel(self.id.get_value());
    }

    pub fn schema(self, action: &PanelAction) -> Value {
        let manifest = self.manifest.get_untracked();
        manifest.and_then(|panel| Some(panel.intent(&action.intent_name)?.params_schema.clone())).unwrap_or_default()
    }

    pub fn begin(self, request: ClickedAction) {
        self.focus();
        if request.action.confirm.is_some() { self.to_confirm.set(Some(request)) } else { self.proceed(request) }
    }

    pub fn proceed(self, request: ClickedAction) {
        if lacks_params(&self.schema(&request.action), &request.action.params) {
            self.failure.set(None);
            self.form.set(Some(request));
        } else {
            self.run(self.call(request.action.intent_name, request.action.params));
        }
    }

    pub fn submit_form(self, params: Value) {
        if let Some(ClickedAction { action, .. }) = self.form.get_untracked() {
            self.run(self.call(action.intent_name, params));
        }
    }

    pub fn close_form(self) {
        self.preserve_focus(self.form.get_untracked().map(|request| request.name()));
        self.form.set(None);
        self.failure.set(None);
    }

    pub fn run(self, call: IntentCall) {
        // A double click must not add a thing twice.
        if self.running.read_untracked().contains(&call) {
            return;
        }
        self.running.write().push(call.clone());
        self.preserve_focus(None);
        self.failure.set(None);
        self.note.set(None);
        let (number, answer) = (self.next_number(), ask(self.chat.session.id(), call.clone()));
        spawn_local(async move {
            let answer = answer.await;
            if self.running.try_update(|running| running.retain(|other| *other != call)).is_some() {
                match answer {
                    Ok(result) => self.finish(number, &call, result),
                    Err(message) => self.failure.set(Some(Failure { message, call: Some(call) })),
                }
            }
        });
    }

    fn finish(self, number: u32, call: &IntentCall, result: IntentResult) {
        if self.form.read_untracked().as_ref().is_some_and(|form| form.action.intent_name == call.intent_name) {
            self.close_form();
        }
        let other_panel = result.call.map(|routed| routed.panel_id).filter(|id| *id != call.panel_id);
        match (other_panel, result.view_panel_content) {
            (Some(panel_id), _) => self.chat.focus_panel(panel_id.into()),
            (None, Some(content)) => self.show(number, content),
            (None, None) => {
                self.note.set(result.message);
                self.load();
            }
        }
        if let Some(address) = result.open
            && let Some(destination) = Destination::of(&address)
        {
            _ = follow_link(&address, destination);
        }
    }

    /// Call before a change. If it removes the focused control, the focus goes to the control called `name`,
    /// by default to its namesake, or else to the panel.
    fn preserve_focus(self, name: Option<String>) {
        let Some(root) = self.root.get_untracked() else { return };
        let Some(focused) = document().active_element().filter(|element| root.contains(Some(element))) else { return };
        let name = name.or_else(|| focused.get_attribute("aria-label"));
        request_animation_frame(move || {
            if is_focus_lost() {
                let controls = select_all(&root, "[aria-label]");
                let namesake = controls.iter().find(|control| control.get_attribute("aria-label") == name);
                _ = namesake.unwrap_or(&root).focus();
            }
        });
    }
}

/// Anything but `done` is an error, given in words for the person.
async fn ask(session_id: SessionId, intent: IntentCall) -> Result<IntentResult, String> {
    let result = call(calls::UsePanel { session_id, call: intent }).await.map_err(|error| error.to_string())?;
    match result.status {
        IntentStatus::Done => Ok(result),
        _ => Err(result.message.unwrap_or_else(|| "The panel could not do that.".to_owned())),
    }
}

fn text_content(message: Option<String>) -> PanelContent {
    let body = PanelBody::Text { text: message.unwrap_or_default() };
    PanelContent { body, empty_text: None, actions: Vec::new() }
}
