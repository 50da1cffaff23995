//! A button of the chat header with a dropdown, which is a sheet on a phone.

use leptos::ev::KeyboardEvent;
use leptos::html::{Button, Div};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::state::AppState;
use crate::ui::{Icon, IconName, focus, is_composing};

/// One id serves every select, since only one dropdown is open at a time.
const SELECT_POPOVER_ID: &str = "select-popover";

/// What the button of a [`HeaderMenu`] shows.
#[derive(Clone, PartialEq)]
pub struct MenuButton {
    pub icon: IconName,
    pub label: String,
    pub tooltip: &'static str,
    /// Something in the menu is switched on.
    pub is_active: bool,
    /// Something in the menu needs a look, which a warning in place of the icon says.
    pub warns: bool,
    /// Something in the menu has changed, which a dot says.
    pub has_news: bool,
    /// Why the menu does not open.
    pub unavailable: Option<String>,
}

/// A button with a dropdown.
#[component]
pub fn HeaderMenu(
    name: &'static str,
    class: &'static str,
    button: Memo<MenuButton>,
    open: RwSignal<bool>,
    /// Draws the open dropdown, given the way to close it.
    content: Callback<Callback<()>, AnyView>,
    /// Fetches the dropdown's code, when the pointer or the focus comes to the button.
    prefetch: fn(),
    /// The button shows the chosen value, as a select does, and has an icon only to warn.
    #[prop(optional)]
    is_select: bool,
) -> impl IntoView {
    let root = NodeRef::<Div>::new();
    let opener = NodeRef::<Button>::new();
    let shown = Memo::new(move |_| open.get() && button.read().unavailable.is_none());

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
        focus(opener);
    });
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) && shown.get_untracked() {
            event.stop_propagation();
            // Or a dialog around the menu would close too.
            event.prevent_default();
            close.run(());
        }
    };
    let dropdown = move || {
        view! {
            <div class="menu-backdrop" on:click=move |_| close.run(())></div>
            <div
                id=is_select.then_some(SELECT_POPOVER_ID)
                class="menu-popover"
                role="dialog"
                aria-label=name
                tabindex="-1"
            >
                {untrack(|| content.run(close))}
            </div>
        }
        .into_any()
    };
    view! {
        <div
            class=format!("header-menu {class}") node_ref=root
            on:keydown=on_keydown
            on:pointerenter=move |_| prefetch()
            on:focusin=move |_| prefetch()
        >
            <Opener button opener open shown select_name=is_select.then_some(name) />
            {move || button.get().unavailable.map(|reason| view! { <p class="menu-reason">{reason}</p> })}
            {move || shown.get().then(dropdown)}
        </div>
    }
    .into_any()
}

#[component]
fn Opener(
    button: Memo<MenuButton>,
    opener: NodeRef<Button>,
    open: RwSignal<bool>,
    shown: Memo<bool>,
    select_name: Option<&'static str>,
) -> impl IntoView {
    let ready = AppState::current().ready;
    let is_available = move || button.read().unavailable.is_none();
    let is_select = select_name.is_some();
    let icon =
        move || if button.read().warns { Some(IconName::Warning) } else { (!is_select).then(|| button.read().icon) };
    view! {
        <button
            type="button"
            class="button menu-button"
            class:is-active=move || button.read().is_active
            class:warns=move || button.read().warns
            class:has-news=move || button.read().has_news
            node_ref=opener
            title=move || button.with(|button| button.unavailable.clone().unwrap_or_else(|| button.tooltip.to_owned()))
            disabled=move || !ready.get()
            // Unlike `disabled`, this leaves the button focusable, and focus shows the reason.
            aria-disabled=move || (!is_available()).then_some("true")
            role=is_select.then_some("combobox")
            aria-label=select_name
            aria-controls=move || (is_select && shown.get()).then_some(SELECT_POPOVER_ID)
            aria-haspopup="dialog"
            aria-expanded=move || shown.get().to_string()
            on:click=move |_| open.set(is_available() && !open.get_untracked())
        >
            {move || icon().map(|name| view! { <Icon name /> })}
            <span>{move || button.get().label}</span>
            <Icon name=IconName::ChevronDown />
        </button>
    }
    .into_any()
}

/// The dropdown's first row. `children` is its search field.
#[component]
pub fn MenuSearch(count: Signal<String>, close: Callback<()>, children: Children) -> impl IntoView {
    view! {
        <div class="menu-search">
            <Icon name=IconName::Search />
            {children()}
            <span class="menu-count" role="status">{move || count.get()}</span>
            <button type="button" class="icon-button menu-close" aria-label="Close" on:click=move |_| close.run(())>
                <Icon name=IconName::Close />
            </button>
        </div>
    }
    .into_any()
}
