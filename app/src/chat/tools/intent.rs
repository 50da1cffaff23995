//! What came of a panel's intent, and the ways to go on from there.

use leptos::prelude::*;
use serde_json::{Value, json};
use skilldock_protocol::{
    Block, CORE_PANEL_ID, IntentCall, IntentOption, IntentResult, IntentStatus, SupportedAction, ToolCall, ToolResult,
    TurnKind,
};
use skilldock_viewmodel::format::prose;
use skilldock_viewmodel::intents::{Destination, command_text, fields, intent_label, missing_labels};
use wasm_bindgen::JsCast;

use crate::chat::blocks::Fold;
use crate::parts::part;
use crate::state::Chat;
use crate::ui::{ParamsForm, visible};

/// The place of a call in the transcript.
#[derive(Clone, Copy)]
pub struct CallPosition {
    pub chat: Chat,
    pub seq: u64,
    pub index: usize,
}

impl CallPosition {
    /// Nothing has been called or sent since, so that the call's question is still open.
    fn is_latest(self) -> bool {
        let transcript = self.chat.stream.transcript.read();
        let is_last_call = transcript.turns.last().is_some_and(|turn| {
            let last_call = turn.blocks.iter().rposition(|block| matches!(block, Block::Tool { .. }));
            turn.seq == self.seq && turn.outcome.is_some() && last_call == Some(self.index)
        });
        is_last_call && !self.chat.session.is_replay && transcript.queue.is_empty() && self.chat.outbox.is_empty()
    }

    fn is_persons_call(self) -> bool {
        self.chat.stream.with_turn_untracked(self.seq, |turn| turn.kind == TurnKind::Command).unwrap_or(false)
    }
}

/// Whether the result is a question to the person, which is no failure.
pub fn asks(chat: Chat, result: &IntentResult) -> bool {
    result.status == IntentStatus::Clarify || !missing(chat, result).is_empty()
}

fn missing(chat: Chat, result: &IntentResult) -> Vec<String> {
    let call = result.call.as_ref().filter(|_| result.status == IntentStatus::Invalid);
    call.and_then(|call| chat.app.with_intent(call, |_, intent| missing_labels(&intent.params_schema, &call.params)))
        .unwrap_or_default()
}

/// The panel and intent: where the router sent the call, else where it was addressed.
pub fn heading(chat: Chat, call: &ToolCall, result: Option<Box<IntentResult>>) -> AnyView {
    if result.as_ref().is_some_and(|result| result.status == IntentStatus::Clarify) {
        return view! { <b>"Panels"</b> }.into_any();
    }
    let argument = |name: &str| call.arguments[name].as_str().unwrap_or_default().to_owned();
    let routed = result.and_then(|result| result.call).map(|call| (call.panel_id, call.intent_name));
    let (panel_id, name) = routed.unwrap_or_else(|| (argument("panelId").into(), argument("intentName").into()));
    let list = chat.app.panels.read();
    let panel = list.panels.iter().find(|panel| panel.manifest.panel_id == panel_id);
    let title = panel.map_or(panel_id.as_str(), |panel| &panel.manifest.title);
    let label = panel.and_then(|panel| panel.manifest.intent(&name)).filter(|_| panel_id == CORE_PANEL_ID);
    let label = label.map_or_else(|| name.replace('_', " "), intent_label);
    view! { <b>{visible(title)}</b>" "{visible(&label)} }.into_any()
}

fn words(class: &'static str, text: String) -> AnyView {
    view! { <p class=class dir="auto">{prose(&text)}</p> }.into_any()
}

/// An intent's result, with the ways to go on from it.
pub fn outcome(position: CallPosition, ToolResult { result: text, intent, .. }: ToolResult) -> AnyView {
    let Some(result) = intent else { return words("intent-message problem", text) };
    let missing = missing(position.chat, &result);
    let IntentResult { status, message, view_panel_content, supported_actions, options, call, open, .. } = *result;
    let message = match status {
        _ if !missing.is_empty() => None,
        IntentStatus::Invalid => message.map(|message| words("intent-message problem", message)),
        _ => message.map(|message| words("intent-message", message)),
    };
    let shown_panel = view_panel_content.and(call.as_ref()).map(|call| call.panel_id.clone());
    let mut actions: Vec<AnyView> = options.into_iter().map(|option| option_button(position, option)).collect();
    actions.extend(open.and_then(link));
    actions.extend(
        shown_panel
            .filter(|id| id != CORE_PANEL_ID && !position.chat.session.is_replay)
            .map(|id| dock_button(position.chat, id.into())),
    );
    let actions = (!actions.is_empty()).then(|| view! { <div class="intent-actions">{actions}</div> });
    let form = call.filter(|_| status == IntentStatus::Invalid).map(|call| params_form(position, call, missing));
    (message, supported(supported_actions), actions, form).into_any()
}

fn element(selector: &str) -> Option<web_sys::HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// The control that had the focus is about to go.
fn focus_composer() {
    _ = element(".composer textarea").map(|field| field.focus());
}

fn option_button(position: CallPosition, IntentOption { title, call }: IntentOption) -> AnyView {
    let CallPosition { chat, seq, .. } = position;
    let label = title.clone();
    let choose = move |_| {
        let said = chat.stream.with_turn_untracked(seq, |turn| turn.message.input.text.clone()).unwrap_or_default();
        let named = untrack(|| chat.app.with_intent(&call, |_, intent| intent_label(intent)));
        let command = named.filter(|_| !position.is_persons_call()).unwrap_or(said);
        focus_composer();
        chat.outbox.send_command(format!("{title}: {command}"), call.clone());
    };
    let is_disabled = move || !chat.app.ready.get() || !position.is_latest();
    view! { <button type="button" class="button" disabled=is_disabled on:click=choose>{label}</button> }.into_any()
}

fn link(address: String) -> Option<AnyView> {
    let is_new_tab = Destination::of(&address)? == Destination::NewTab;
    let label = match is_new_tab {
        true => address.clone(),
        false if address.starts_with("/chat/") => "Go to the chat".to_owned(),
        false => "Open".to_owned(),
    };
    let (target, rel) = is_new_tab.then_some(("_blank", "noopener noreferrer")).unzip();
    Some(view! { <a href=address target=target rel=rel>{label}</a> }.into_any())
}

fn dock_button(chat: Chat, panel_id: String) -> AnyView {
    let show = move |_| {
        chat.focus_panel(panel_id.clone());
        // On a narrow screen the dock is a sheet, and only there does its toggle show.
        request_animation_frame(|| {
            if let Some(toggle) = element(".dock-toggle").filter(|toggle| toggle.offset_width() > 0) {
                toggle.click();
            }
        });
    };
    view! {
        <button type="button" class="button" disabled=move || !chat.app.ready.get() on:click=show>
            "Show in the dock"
        </button>
    }
    .into_any()
}

fn supported(actions: Vec<SupportedAction>) -> Option<AnyView> {
    let row = |action: SupportedAction| {
        let name = format!("{} · {}", action.panel_id, action.intent_name);
        view! { <li><code>{name}</code>" "{action.description}</li> }
    };
    (!actions.is_empty()).then(|| {
        view! {
            <Fold class="supported" summary="Supported actions".into_any()>
                <ul class="intent-supported">{actions.iter().cloned().map(row).collect_view()}</ul>
            </Fold>
        }
        .into_any()
    })
}

/// A form for the `missing` params or, if the person's own were refused, for fixing those.
fn params_form(position: CallPosition, call: IntentCall, missing: Vec<String>) -> AnyView {
    let chat = position.chat;
    let Some(schema) = chat.app.with_intent(&call, |_, intent| intent.params_schema.clone()) else {
        return ().into_any();
    };
    let given = if missing.is_empty() { json!({}) } else { call.params.clone() };
    if missing.is_empty() && (!position.is_persons_call() || fields(&schema, &given).is_empty()) {
        return ().into_any();
    }
    let is_cancelled = RwSignal::new(false);
    let is_live = Memo::new(move |_| chat.app.ready.get() && position.is_latest() && !is_cancelled.get());
    let start = call.params.clone();
    // Params that the form does not show may be the model's, so those are still put to the person.
    let shows_all = position.is_persons_call() && given.as_object().is_some_and(|given| given.is_empty());
    let on_submit = Callback::new(move |params: Value| {
        let text = untrack(|| chat.app.with_intent(&call, |panel, intent| command_text(panel, intent, &params)));
        focus_composer();
        let (text, call) =
            (text.unwrap_or_else(|| call.intent_name.to_string()), IntentCall { params, ..call.clone() });
        if shows_all { chat.outbox.send_filled_in(text, call) } else { _ = chat.outbox.send_command(text, call) }
    });
    let on_cancel = Callback::new(move |()| {
        focus_composer();
        is_cancelled.set(true);
    });
    let form = move || {
        if !is_live.get() {
            return (!missing.is_empty()).then(|| words("intent-note", format!("Asked for: {}", missing.join(", "))));
        }
        let takes_focus = untrack(|| chat.draft.is_blank());
        Some(FORM.view(FormProps {
            schema: schema.clone(),
            given: given.clone(),
            start: start.clone(),
            takes_focus,
            on_submit,
            on_cancel,
        }))
    };
    form.into_any()
}

#[derive(Clone)]
struct FormProps {
    schema: Value,
    given: Value,
    start: Value,
    takes_focus: bool,
    on_submit: Callback<Value>,
    on_cancel: Callback<()>,
}

part!(static FORM: Part<FormProps> = form, in dock);

fn form(FormProps { schema, given, start, takes_focus, on_submit, on_cancel }: FormProps) -> AnyView {
    view! { <ParamsForm schema given start takes_focus submit_label="Run" on_submit on_cancel /> }.into_any()
}
