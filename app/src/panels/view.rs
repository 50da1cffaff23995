//! A panel's tab: its actions, its content, and whatever an action has to ask or say.

use leptos::prelude::*;
use skilldock_viewmodel::format::prose;

use super::content::Body;
use super::examples::example_buttons;
use super::items::action_button;
use super::pane::{ClickedAction, Failure, PanelState};
use crate::state::Chat;
use crate::ui::{ConfirmDialog, Confirmation, Icon, IconName, ParamsForm};

/// The content of a panel's tab.
#[component]
pub fn PanelView(chat: Chat, panel_id: String, is_front: Memo<bool>) -> impl IntoView {
    let pane = PanelState::new(chat, panel_id, is_front);
    let has_content = Memo::new(move |_| pane.content.read().is_some());
    let actions = Memo::new(move |_| pane.content.read().as_ref().map(|content| content.actions.clone()));
    let toolbar = move || {
        let actions = actions.get().filter(|actions| !actions.is_empty())?;
        let buttons = actions.into_iter().map(|action| action_button(pane, ClickedAction { action, subject: None }));
        Some(view! { <div class="panel-toolbar">{buttons.collect_view()}</div> }.into_any())
    };
    let form = Memo::new(move |_| pane.form.get());
    view! {
        <div class="panel" node_ref=pane.root tabindex="-1">
            <div class="loading-bar" hidden=move || pane.running.read().is_empty()></div>
            {toolbar}
            <For each=move || form.get() key=ClickedAction::name children=move |request| action_form(pane, request) />
            {move || pane.failure.get().map(|failure| failure_callout(pane, failure))}
            <p class="panel-note" role="status">{move || pane.note.get()}</p>
            {move || if has_content.get() { view! { <Body pane /> }.into_any() } else { placeholder(pane) }}
            <ConfirmAction pane />
        </div>
    }
    .into_any()
}

fn placeholder(pane: PanelState) -> AnyView {
    match pane.manifest.get().filter(|manifest| manifest.view_intent.is_none()) {
        Some(manifest) => {
            let uncover_chat = Callback::new(move |()| pane.chat.dock.sheet_open.set(false));
            let examples = manifest
                .intents
                .iter()
                .map(|intent| example_buttons(pane.chat.outbox, &manifest, intent, uncover_chat));
            let examples = examples.collect_view();
            view! {
                <div class="panel-empty">
                    <p>"Nothing to show yet. Run one of this panel's commands, here or in the chat."</p>
                    <div class="panel-examples">{examples}</div>
                </div>
            }
            .into_any()
        }
        None if pane.failure.read().is_some() => ().into_any(),
        None => view! { <p class="panel-empty"><span class="spinner"></span>"Loading…"</p> }.into_any(),
    }
}

fn action_form(pane: PanelState, request: ClickedAction) -> AnyView {
    let (name, schema) = (request.name(), pane.schema(&request.action));
    let heading = name.clone();
    let on_submit = Callback::new(move |params| pane.submit_form(params));
    let on_cancel = Callback::new(move |()| pane.close_form());
    view! {
        <div class="panel-form" role="group" aria-label=name>
            <h2>{heading}</h2>
            <ParamsForm schema given=request.action.params submit_label=request.action.label on_submit on_cancel />
        </div>
    }
    .into_any()
}

fn failure_callout(pane: PanelState, Failure { message, call }: Failure) -> AnyView {
    // An open form tries again with its own button, and with what has been typed since.
    let in_form =
        call.as_ref().zip(pane.form.get()).is_some_and(|(call, form)| call.intent_name == form.action.intent_name);
    let retry = move |_| match call.clone() {
        Some(call) => pane.run(call),
        None => {
            pane.failure.set(None);
            pane.load();
        }
    };
    view! {
        <div class="callout danger" role="alert">
            <Icon name=IconName::Warning />
            <p>{prose(&message)}</p>
            <button type="button" class="button" hidden=in_form on:click=retry>"Try again"</button>
        </div>
    }
    .into_any()
}

#[component]
fn ConfirmAction(pane: PanelState) -> impl IntoView {
    let request = pane.to_confirm;
    let verb = Signal::derive(move || request.get().map(|request| request.action.label).unwrap_or_default());
    let confirmation = Confirmation::of(request, move |request| pane.proceed(request));
    view! {
        <ConfirmDialog confirmation title=verb verb>
            {move || request.get().and_then(|request| request.action.confirm)}
        </ConfirmDialog>
    }
    .into_any()
}
