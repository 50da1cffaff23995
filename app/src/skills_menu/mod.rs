//! The Skills button of the chat header, and its dropdown.

mod footer;
mod keys;
mod list;
mod notices;
mod popover;
mod rows;
mod state;

use std::sync::Arc;

use leptos::html::{Button, Div};
use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch, Catalog};
use skilldock_viewmodel::format;
use wasm_bindgen::JsCast;

use crate::icons::{Icon, IconName};
use popover::Popover;
use state::Choices;

const TOOLTIP: &str = "Select skills to attach to this session";

#[component]
pub fn SkillsMenu(
    /// With the changes that the server has yet to confirm.
    #[prop(into)]
    attributes: Signal<Attributes>,
    /// Nothing while it loads.
    #[prop(into)]
    catalog: Signal<Option<Arc<Catalog>>>,
    /// Why the agent offers no skills.
    unavailable: Signal<Option<String>>,
    context_tokens: Signal<Option<u32>>,
    /// The model cannot read a skill for itself, so the chat's mode does not count.
    always_inline: Memo<bool>,
    /// The page is hydrated.
    #[prop(into)]
    ready: Signal<bool>,
    open: RwSignal<bool>,
    on_change: Callback<AttributesPatch>,
) -> impl IntoView {
    let choices = Choices::new(attributes, catalog, always_inline, on_change);
    let root = NodeRef::<Div>::new();
    let button = NodeRef::<Button>::new();
    let available = Memo::new(move |_| unavailable.read().is_none());
    let shown = Memo::new(move |_| open.get() && available.get());
    let count = Memo::new(move |_| choices.selection.read().count());
    let has_missing =
        Memo::new(move |_| available.get() && choices.loaded.get() && !choices.selection.read().missing().is_empty());

    Effect::new(move || {
        if !shown.get() {
            return;
        }
        let close_if_outside = move |event: web_sys::Event| {
            let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
            if root.get_untracked().is_some_and(|root| !root.contains(target.as_ref())) {
                open.set(false);
            }
        };
        let listeners = ["pointerdown", "focusin"].map(|name| window_event_listener_untyped(name, close_if_outside));
        on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
    });
    let close = Callback::new(move |()| {
        open.set(false);
        focus(button.get_untracked().as_deref());
    });

    view! {
        <div
            class="skills-menu"
            node_ref=root
            on:keydown=move |event| {
                if event.key() == "Escape" && !event.is_composing() && shown.get_untracked() {
                    event.stop_propagation();
                    close.run(());
                }
            }
        >
            <button
                type="button"
                class="button skills-button"
                class:has-skills=move || available.get() && count.get() != 0
                class:has-missing=has_missing
                node_ref=button
                title=move || unavailable.get().unwrap_or_else(|| TOOLTIP.to_owned())
                disabled=move || !ready.get()
                // Unlike `disabled`, this leaves the button focusable, and focus shows the reason.
                aria-disabled=move || (!available.get()).then_some("true")
                aria-haspopup="dialog"
                aria-expanded=move || shown.get().to_string()
                on:click=move |_| open.set(available.get_untracked() && !open.get_untracked())
            >
                {move || view! { <Icon name=if has_missing.get() { IconName::Warning } else { IconName::Sparkles } /> }}
                <span>
                    {move || match count.get() {
                        0 => "Skills".to_owned(),
                        count => format!("Skills ({})", format::count(count)),
                    }}
                </span>
                <Icon name=IconName::ChevronDown />
            </button>
            {move || unavailable.get().map(|reason| view! { <p class="skills-reason">{reason}</p> })}
            {move || shown.get().then(|| view! { <Popover choices context_tokens close /> })}
        </div>
    }
}

fn focus(element: Option<&web_sys::HtmlElement>) {
    // An element that cannot take focus leaves it where it was.
    let _ = element.map(web_sys::HtmlElement::focus);
}
