//! The Skills button of the chat header, and its dropdown.

mod auto;
mod changes;
mod footer;
mod keys;
mod list;
mod notices;
mod popover;
mod presets;
mod rows;
mod state;

use std::sync::Arc;

use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch, Catalog};
use skilldock_viewmodel::format;

use crate::parts::part;
use crate::state::{Chat, picker_of};
use crate::ui::{HeaderMenu, IconName, MenuButton};
use changes::SkillChanges;
use popover::Popover;
use presets::Presets;
use state::SkillChoices;

const TOOLTIP: &str = "Select the skills for this chat";
const CHANGED_TOOLTIP: &str = "A selected skill has changed since this chat last used it";

part!(static POPOVER: Part<(SkillChoices, Presets, Signal<Option<u32>>, Callback<()>)> =
    |(choices, presets, context_tokens, close)| view! { <Popover choices presets context_tokens close /> }.into_any(), in menus);

/// The Skills button of a chat's header or of a comparison.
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
    /// The chat whose `catalog` this is. Its skills are marked when they change.
    #[prop(optional)]
    chat: Option<Chat>,
) -> impl IntoView {
    let changes = SkillChanges::follow(chat, open);
    let picker = chat.map_or_else(|| picker_of(catalog), |chat| chat.skills.picker);
    let choices = SkillChoices::new(attributes, catalog, picker, always_inline, on_change, changes);
    let presets = Presets::follow(attributes, choices, open);
    let button = Memo::new(move |_| {
        let (unavailable, selection) = (unavailable.get(), choices.selection.read());
        let (count, is_auto) = (selection.count(), unavailable.is_none() && choices.auto.get());
        MenuButton {
            icon: IconName::Sparkles,
            label: match count {
                _ if is_auto => "Skills: Auto".to_owned(),
                0 => "Skills".to_owned(),
                _ => format!("Skills ({})", format::count(count)),
            },
            tooltip: if changes.any() { CHANGED_TOOLTIP } else { TOOLTIP },
            has_news: unavailable.is_none() && changes.any(),
            is_active: is_auto || unavailable.is_none() && count != 0,
            warns: unavailable.is_none() && choices.loaded.get() && !selection.missing().is_empty(),
            unavailable,
        }
    });
    let content = Callback::new(move |close| POPOVER.view((choices, presets, context_tokens, close)));
    view! { <HeaderMenu name="Skills" class="skills-menu" button open content prefetch=|| POPOVER.prefetch() /> }
        .into_any()
}
