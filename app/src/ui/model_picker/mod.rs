//! A choice of one model among hundreds: a button that names it, and a dropdown with a search.

mod dropdown;

use leptos::prelude::*;
use skilldock_protocol::ModelInfo;

use crate::parts::part;
use crate::ui::{HeaderMenu, IconName, MenuButton};

const NOT_LISTED: &str = "This model is still chosen, but its service no longer lists it.";

/// One row of the picker.
#[derive(Clone, PartialEq)]
pub struct ModelOption {
    pub label: String,
    /// Empty where all rows are of one agent.
    pub agent_id: String,
    pub model: ModelInfo,
    /// False for a chosen model that its service no longer lists.
    pub is_listed: bool,
}

impl ModelOption {
    pub fn new(model: ModelInfo) -> Self {
        Self { label: model.id.clone(), agent_id: String::new(), model, is_listed: true }
    }

    /// A model of which nothing is known but its id.
    pub fn named(id: String) -> Self {
        Self::new(ModelInfo { id, context_tokens: None, prices: None })
    }

    /// The row that leaves the choice to someone else. Its id is empty.
    pub fn automatic(label: &str) -> Self {
        Self { label: label.to_owned(), ..Self::named(String::new()) }
    }
}

/// The models of a picker, and which is chosen.
#[derive(Clone, PartialEq)]
pub struct ModelChoices {
    pub options: Vec<ModelOption>,
    /// A place in `options`.
    pub chosen: Option<usize>,
    /// Why nothing can be chosen.
    pub unavailable: Option<String>,
}

impl ModelChoices {
    /// The choice among one agent's models.
    pub fn new(options: Vec<ModelOption>, chosen: Option<String>, unavailable: Option<String>) -> Self {
        Self::of_agents(options, "", chosen, unavailable)
    }

    /// The choice among several agents' models. A `chosen` id that its agent lacks comes first, marked as not listed.
    pub fn of_agents(
        mut options: Vec<ModelOption>,
        agent_id: &str,
        chosen: Option<String>,
        unavailable: Option<String>,
    ) -> Self {
        let chosen = chosen.map(|id| {
            options.iter().position(|option| option.agent_id == agent_id && option.model.id == id).unwrap_or_else(
                || {
                    options.insert(0, ModelOption { is_listed: false, ..ModelOption::named(id) });
                    0
                },
            )
        });
        Self { options, chosen, unavailable }
    }
}

#[derive(Clone, Copy)]
struct Props {
    choices: Memo<ModelChoices>,
    on_choose: Callback<ModelOption>,
    close: Callback<()>,
}

part!(static DROPDOWN: Part<Props> = dropdown::dropdown, in menus);

/// A select for one model among hundreds.
#[component]
pub fn ModelPicker(
    label: &'static str,
    choices: Memo<ModelChoices>,
    on_choose: Callback<ModelOption>,
) -> impl IntoView {
    let button = Memo::new(move |_| {
        let ModelChoices { options, chosen, unavailable } = &*choices.read();
        let chosen = chosen.and_then(|place| options.get(place));
        let warns = unavailable.is_none() && chosen.is_some_and(|chosen| !chosen.is_listed);
        MenuButton {
            icon: IconName::Warning,
            label: chosen.map_or("No model", |chosen| &chosen.label).to_owned(),
            tooltip: if warns { NOT_LISTED } else { label },
            is_active: false,
            warns,
            has_news: false,
            unavailable: unavailable.clone(),
        }
    });
    let content = Callback::new(move |close| DROPDOWN.view(Props { choices, on_choose, close }));
    let open = RwSignal::new(false);
    view! { <HeaderMenu name=label class="model-picker" is_select=true button open content prefetch=|| DROPDOWN.prefetch() /> }
        .into_any()
}
