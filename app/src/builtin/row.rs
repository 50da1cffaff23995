//! One size of the built-in model, and what can be done with it now.

use leptos::prelude::*;
use skilldock_protocol::{BuiltinAction, BuiltinModel, BuiltinState, calls};

use crate::state::AppState;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, ErrorBanner, Icon, IconName, spawn_action};

/// In the decimal units that Hugging Face shows: `271 MB`, `3.4 GB`.
fn bytes(count: u64) -> String {
    match (count + 500_000) / 1_000_000 {
        megabytes @ 0..1000 => format!("{megabytes} MB"),
        megabytes => format!("{:.1} GB", megabytes as f64 / 1000.0),
    }
}

/// What a row's main button does. It stays one button, so that it keeps the focus.
#[derive(Clone, Copy, PartialEq)]
enum RowAction {
    Download,
    Resume,
    Pause,
    TryAgain,
    Remove,
}

impl RowAction {
    fn after(state: &BuiltinState) -> Self {
        match state {
            BuiltinState::Absent { kept_bytes: 0 } => Self::Download,
            BuiltinState::Absent { .. } => Self::Resume,
            BuiltinState::Downloading { .. } => Self::Pause,
            BuiltinState::Failed { .. } => Self::TryAgain,
            BuiltinState::Ready { .. } => Self::Remove,
        }
    }

    fn face(self) -> (IconName, &'static str) {
        match self {
            Self::Download => (IconName::Download, "Download"),
            Self::Resume => (IconName::Download, "Resume"),
            Self::Pause => (IconName::Pause, "Pause"),
            Self::TryAgain => (IconName::Refresh, "Try again"),
            Self::Remove => (IconName::Trash, "Remove"),
        }
    }

    fn action(self, id: String) -> BuiltinAction {
        match self {
            Self::Download | Self::Resume | Self::TryAgain => BuiltinAction::Download { id },
            Self::Pause => BuiltinAction::Pause { id },
            Self::Remove => BuiltinAction::Remove { id },
        }
    }
}

/// The row of one size. `first` is the model as it was when the row was made, and only its state changes.
#[component]
pub fn ModelRow(first: BuiltinModel) -> impl IntoView {
    let AppState { builtin_models: models, ready, .. } = AppState::current();
    let BuiltinModel { id, size, download_bytes, memory_bytes, state } = first;
    let is_smallest = models.read_untracked().first().is_some_and(|smallest| smallest.id == id);
    let name = format!("SmolLM2 {size}");
    let (id, size) = (StoredValue::new(id), StoredValue::new(size));
    let state = Memo::new(move |_| {
        models.read().iter().find(|model| model.id == *id.read_value()).map_or(&state, |model| &model.state).clone()
    });
    let step = Memo::new(move |_| RowAction::after(&state.read()));
    let error = RwSignal::new(None);
    let run = Callback::new(move |action| {
        error.set(None);
        spawn_action(error, "", call(calls::ActOnBuiltin { action }), |()| {});
    });

    let asking = RwSignal::new(None);
    let confirmation = Confirmation::of(asking, move |()| run.run(RowAction::Remove.action(id.get_value())));
    let press = move |_| match state.get_untracked() {
        BuiltinState::Ready { downloaded: true, .. } => asking.set(Some(())),
        _ => run.run(step.get_untracked().action(id.get_value())),
    };

    let progress = Memo::new(move |_| match *state.read() {
        BuiltinState::Absent { kept_bytes: kept @ 1.. } => Some((kept, download_bytes)),
        BuiltinState::Downloading { done_bytes, total_bytes } => Some((done_bytes, total_bytes)),
        _ => None,
    });
    let percent = move || progress.get().and_then(|(done, total)| (done * 100).checked_div(total)).unwrap_or(0);
    let figures = move || {
        let (done, total) = progress.get()?;
        let status = if step.get() == RowAction::Resume { "Paused".to_owned() } else { format!("{}%", percent()) };
        Some(format!("{} of {} · {status}", bytes(done), bytes(total)))
    };
    let detail = move || match state.get() {
        BuiltinState::Failed { message, refused } => {
            Some(view! { <Failure message refused is_smallest run /> }.into_any())
        }
        BuiltinState::Ready { folder, downloaded: false } => Some(
            view! { <p class="builtin-source">"From " <code>{folder}</code> ". Remove leaves the files there."</p> }
                .into_any(),
        ),
        _ => None,
    };
    let is_ready = move || step.get() == RowAction::Remove;

    view! {
        <li>
            <ConfirmDialog confirmation title="Remove this model?" verb="Remove">"To use it again, you would have to download it again."</ConfirmDialog>
            <div class="builtin-head">
                <div class="builtin-name">
                    <strong>{name}</strong>
                    <span class="badge success" hidden=move || !is_ready()>"Ready"</span>
                    <p>
                        <span>{format!("{} download ·", bytes(download_bytes))}</span>
                        " "
                        <span>{format!("{} of memory", bytes(memory_bytes))}</span>
                    </p>
                </div>
                <button
                    type="button"
                    class="icon-button"
                    aria-label=format!("Remove {}", size.get_value())
                    title="Remove what has been downloaded"
                    hidden=move || step.get() != RowAction::Resume
                    disabled=move || !ready.get()
                    on:click=move |_| run.run(RowAction::Remove.action(id.get_value()))
                >
                    <Icon name=IconName::Trash />
                </button>
                <button
                    type="button"
                    class="button"
                    aria-label=move || format!("{} {}", step.get().face().1, size.get_value())
                    disabled=move || !ready.get()
                    on:click=press
                >
                    {move || view! { <Icon name=step.get().face().0 /> }}
                    <span>{move || step.get().face().1}</span>
                </button>
            </div>
            <div
                class="builtin-progress"
                class:is-paused=move || step.get() == RowAction::Resume
                hidden=move || progress.get().is_none()
            >
                <progress aria-label=format!("Download of {}", size.get_value()) max="100" value=percent></progress>
                <span>{figures}</span>
            </div>
            {detail}
            <ErrorBanner message=error />
        </li>
    }
}

#[component]
fn Failure(message: String, refused: bool, is_smallest: bool, run: Callback<BuiltinAction>) -> impl IntoView {
    let AppState { builtin_models: models, ready, .. } = AppState::current();
    let offered = Memo::new(move |_| {
        let models = models.read();
        let smallest = models.first().filter(|_| refused && !is_smallest)?;
        let can_start = matches!(smallest.state, BuiltinState::Absent { .. } | BuiltinState::Failed { .. });
        can_start.then(|| (smallest.id.clone(), smallest.size.clone()))
    });
    let offer = move |(id, size): (String, String)| {
        view! {
            <button
                type="button"
                class="button"
                disabled=move || !ready.get()
                on:click=move |_| run.run(BuiltinAction::Download { id: id.clone() })
            >
                <Icon name=IconName::Download />
                {format!("Get the smallest ({size}) instead")}
            </button>
        }
    };
    view! {
        <div class="callout danger builtin-failure" role="alert">
            <Icon name=IconName::Warning />
            <div>
                <strong>{if refused { "The download was refused" } else { "The download failed" }}</strong>
                <p>{message}</p>
                {move || offered.get().map(offer)}
            </div>
        </div>
    }
}
