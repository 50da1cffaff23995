//! The Skills button of the chat header, and its dropdown.

mod footer;
mod keys;
mod list;
mod notices;
mod popover;
mod rows;
mod state;

use std::sync::Arc;

use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch, Catalog};
use skilldock_viewmodel::format;

use crate::header_menu::{HeaderMenu, MenuButton};
use crate::icons::IconName;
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
    open: RwSignal<bool>,
    on_change: Callback<AttributesPatch>,
) -> impl IntoView {
    let choices = Choices::new(attributes, catalog, always_inline, on_change);
    let button = Memo::new(move |_| {
        let (unavailable, selection) = (unavailable.get(), choices.selection.read());
        let count = selection.count();
        MenuButton {
            icon: IconName::Sparkles,
            label: if count == 0 { "Skills".to_owned() } else { format!("Skills ({})", format::count(count)) },
            tooltip: TOOLTIP,
            is_active: unavailable.is_none() && count != 0,
            warns: unavailable.is_none() && choices.loaded.get() && !selection.missing().is_empty(),
            unavailable,
        }
    });
    let content = Callback::new(move |close| view! { <Popover choices context_tokens close /> }.into_any());
    view! { <HeaderMenu name="Skills" class="skills-menu" button open content /> }.into_any()
}

fn focus(element: Option<&web_sys::HtmlElement>) {
    // An element that cannot take focus leaves it where it was.
    let _ = element.map(web_sys::HtmlElement::focus);
}
