//! One of people's own applets, in a frame that can reach nothing but the bridge.

mod bridge;

use std::time::Duration;

use leptos::prelude::*;
use skilldock_viewmodel::format::counted;

use self::bridge::Bridge;
use super::Applet;
use crate::ui::{Icon, IconName};

/// So that a click meant for the applet cannot land on Send.
const SEND_DELAY: Duration = Duration::from_millis(600);

/// One of the person's own applets, with a Reload button.
#[component]
pub fn CustomApplet(applet: Applet) -> impl IntoView {
    let loads = RwSignal::new(0_u32);
    view! {
        <div class="applet custom-applet">
            // Keyed, so that each load gets a new element: a frame keeps the name that it started with.
            <For each=move || [loads.get()] key=|load| *load children=move |_| view! { <Frame applet /> } />
            <div class="custom-applet-foot">
                <Icon name=IconName::Shield />
                <span>"Your own applet, in a sandbox"</span>
                <button type="button" class="button ghost" on:click=move |_| *loads.write() += 1>
                    <Icon name=IconName::Refresh />
                    "Reload"
                </button>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Frame(applet: Applet) -> impl IntoView {
    let (bridge, slug) = (Bridge::new(applet), applet.slug());
    view! {
        <iframe
            node_ref=bridge.frame
            sandbox="allow-scripts"
            name=bridge.frame_name()
            title=format!("The {slug} applet")
            src=format!("/api/applets/{slug}/document")
        ></iframe>
        <div aria-live="polite">
            {move || bridge.question.get().map(|(_, text)| view! { <SendQuestion bridge text /> })}
        </div>
    }
    .into_any()
}

#[component]
fn SendQuestion(bridge: Bridge, text: String) -> impl IntoView {
    let is_early = RwSignal::new(true);
    set_timeout(move || _ = is_early.try_set(false), SEND_DELAY);
    let size = counted(text.lines().count(), "line");
    view! {
        <div class="custom-applet-question" role="group" aria-label="Message from the applet">
            <p><strong>"Send this to the agent as your message?"</strong><span>{size}</span></p>
            <pre tabindex="0">{text}</pre>
            <div>
                <button
                    type="button"
                    class="button primary"
                    disabled=is_early
                    on:click=move |_| bridge.answer_question(true)
                >
                    "Send"
                </button>
                <button type="button" class="button" on:click=move |_| bridge.answer_question(false)>"Don’t send"</button>
            </div>
        </div>
    }
    .into_any()
}
