//! Views whose code is left out of the first load, and fetched when they are first shown.

use std::sync::OnceLock;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_split::SplitLoaderError;

use crate::ui::{Icon, IconName, MessagePage};

const CAUSES: &str = "Skilldock may have stopped, or been updated since this tab was opened.";

/// A function that makes a view from its props.
pub type Draw<Props> = fn(Props) -> AnyView;
/// Gives None on a server that is built without the code.
type Fetch<Props> = fn() -> LocalBoxFuture<'static, Result<Option<Draw<Props>>, SplitLoaderError>>;

/// A view whose code is fetched when it is first needed.
pub struct Part<Props> {
    draw: OnceLock<Draw<Props>>,
    fetch: Fetch<Props>,
}

/// Declares a `Part`. Code that only `$draw` reaches goes into a file named for `$file`, which parts share.
/// Keep the names few: each set of them with code in common gets one more file, and so one more request.
///
/// The server is built without that code and draws only the wait, unless the declaration ends in `and on the server`.
/// The browser must `load` such a part before it hydrates a page that has it.
macro_rules! part {
    ($visibility:vis static $name:ident: Part<$props:ty> = $draw:expr, in $file:ident) => {
        $crate::parts::part!(@ $visibility $name, $props, $draw, $file, false);
    };
    ($visibility:vis static $name:ident: Part<$props:ty> = $draw:expr, in $file:ident and on the server) => {
        $crate::parts::part!(@ $visibility $name, $props, $draw, $file, true);
    };
    (@ $visibility:vis $name:ident, $props:ty, $draw:expr, $file:ident, $is_on_server:literal) => {
        $visibility static $name: $crate::parts::Part<$props> = {
            #[cfg_attr(
                feature = "split",
                leptos::wasm_split::wasm_split($file, wasm_split_path = ::leptos::wasm_split, fallible)
            )]
            fn $file() -> Result<Option<$crate::parts::Draw<$props>>, leptos::wasm_split::SplitLoaderError> {
                Ok(if const { $is_on_server || !cfg!(feature = "ssr") } { Some($draw) } else { None })
            }
            #[cfg(feature = "split")]
            let part = $crate::parts::Part::new(|| Box::pin($file()));
            #[cfg(not(feature = "split"))]
            let part = $crate::parts::Part::new(|| Box::pin(std::future::ready($file())));
            part
        };
    };
}
pub(crate) use part;

impl<Props: Clone + Send + Sync + 'static> Part<Props> {
    pub const fn new(fetch: Fetch<Props>) -> Self {
        Self { draw: OnceLock::new(), fetch }
    }

    /// Fetches the code, and says whether it is there. On the server that is false for a browser-only part.
    pub async fn load(&self) -> bool {
        (self.fetch)().await.ok().flatten().map(|draw| self.draw.set(draw)).is_some()
    }

    /// Starts to fetch the code of a view that is likely to be wanted soon.
    pub fn prefetch(&'static self) {
        spawn_local(async { _ = self.load().await });
    }

    /// The view, once its code has come.
    pub fn view(&'static self, props: Props) -> AnyView {
        self.view_or(props, failure_in_place)
    }

    /// The view as a whole page.
    pub fn page(&'static self, props: Props) -> AnyView {
        self.view_or(props, failure_as_page)
    }

    fn view_or(&'static self, props: Props, failure: Draw<AnyView>) -> AnyView {
        if cfg!(feature = "ssr") {
            self.load().now_or_never();
        }
        match self.draw.get() {
            Some(draw) => untrack(|| draw(props)),
            None => once_loaded(
                Callback::new(move |()| self.load().boxed_local()),
                Callback::new(move |()| self.view(props.clone())),
                failure,
            ),
        }
    }
}

fn once_loaded(
    load: Callback<(), LocalBoxFuture<'static, bool>>,
    draw: Callback<(), AnyView>,
    failure: Draw<AnyView>,
) -> AnyView {
    let loaded = RwSignal::new(None);
    Effect::new(move || {
        if loaded.get().is_none() {
            let loading = load.run(());
            spawn_local(async move { _ = loaded.try_set(Some(loading.await)) });
        }
    });
    let content = move || match loaded.get() {
        None => view! { <div class="loading-bar"></div> }.into_any(),
        Some(true) => draw.run(()),
        Some(false) => failure(
            view! {
                <div class="part-actions">
                    <button type="button" class="button" on:click=move |_| loaded.set(None)>"Try again"</button>
                    <button type="button" class="button" on:click=|_| _ = window().location().reload()>"Reload"</button>
                </div>
            }
            .into_any(),
        ),
    };
    content.into_any()
}

fn failure_in_place(actions: AnyView) -> AnyView {
    view! {
        <div class="callout danger part-failure" role="alert">
            <Icon name=IconName::Warning />
            <p>"This could not be loaded. " {CAUSES}</p>
            {actions}
        </div>
    }
    .into_any()
}

fn failure_as_page(actions: AnyView) -> AnyView {
    view! { <MessagePage title="This page could not be loaded" hint=CAUSES.to_owned()>{actions}</MessagePage> }
        .into_any()
}
