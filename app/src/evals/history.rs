//! A skill's versions, each with its evals, its diff and Restore.

use leptos::prelude::*;
use skilldock_protocol::{EvalSummary, KeptVersion, calls};
use skilldock_viewmodel::evals::{points, verdict_label};

use super::{Tests, button, named_button};
use crate::transport::call;
use crate::ui::{DiffView, ErrorBanner, Modal, PageAction, local_time, use_query};

pub(super) fn version_name(digest: &str) -> &str {
    digest.get(..8).unwrap_or(digest)
}

pub(super) fn history(tests: Tests, shown: Memo<Option<i64>>, can_restore: bool) -> AnyView {
    let compared = RwSignal::new(None::<String>);
    let eval = move |EvalSummary { id, at, model, is_triggers, verdict, difference, .. }: EvalSummary| {
        let outcome = match verdict {
            Some(verdict) => format!("{}, {} points", verdict_label(verdict), points(difference)),
            None => if is_triggers { "Triggering" } else { "No verdict" }.to_owned(),
        };
        let show = move |_| {
            tests.chosen.set(Some(id));
            document().query_selector(".tests").ok().flatten().inspect(|top| top.scroll_into_view());
        };
        view! {
            <button type="button" class="button ghost" aria-pressed=move || (shown.get() == Some(id)).to_string() on:click=show>
                {format!("{outcome} · {model} · {}", local_time(at - at % 60_000))}
            </button>
        }
        .into_any()
    };
    let state =
        Memo::new(move |_| tests.loaded.with(|it| (it.versions.clone(), it.history.clone(), it.digest.clone())));
    let rows = move || {
        let (versions, history, present) = state.get();
        let row = |KeptVersion { digest, at }| {
            let name = version_name(&digest).to_owned();
            let evals = history.iter().filter(|it| it.digest == digest).cloned().map(eval).collect_view();
            let ending = match digest == present {
                true => view! { <span class="badge accent">"Present"</span> }.into_any(),
                false => named_button(
                    "button ghost",
                    "Changes".into(),
                    Some(format!("Changes since {name}")),
                    Box::new(move || compared.set(Some(digest.clone()))),
                ),
            };
            view! { <li><code>{name}</code><span class="hint">{local_time(at - at % 60_000)}</span><div class="version-evals">{evals}</div>{ending}</li> }.into_any()
        };
        versions.into_iter().map(row).collect_view()
    };
    view! {
        <section aria-label="Versions">
            <div class="tests-head"><h2>"Versions"</h2></div>
            <ul class="tests-rows">{rows}</ul>
            {move || compared.get().map(|digest| untrack(|| dialog(tests, digest, compared, can_restore)))}
        </section>
    }
    .into_any()
}

fn dialog(tests: Tests, digest: String, compared: RwSignal<Option<String>>, can_restore: bool) -> AnyView {
    let (title, digest, restoring) =
        (format!("Changes since {}", version_name(&digest)), StoredValue::new(digest), PageAction::new());
    let diff = use_query(tests.changed, move || {
        call(calls::LoadVersionDiff { skill: tests.skill.get_value(), digest: digest.get_value().into() })
    });
    let restore = move || {
        let request = call(calls::RestoreVersion { skill: tests.skill.get_value(), digest: digest.get_value().into() });
        restoring.run("It was not restored.", request, move |()| {
            compared.set(None);
            tests.changed.notify();
        });
    };
    let content = move || match diff.get() {
        Some(Ok(hunks)) if !hunks.is_empty() => view! { <DiffView hunks split=false /> }.into_any(),
        Some(Ok(_)) => view! { <p class="hint">"Only the encoding differs."</p> }.into_any(),
        other => view! { <p class="hint">{other.and_then(Result::err).unwrap_or_else(|| "Loading…".to_owned())}</p> }
            .into_any(),
    };
    view! {
        <Modal title class="subagent" on_close=Callback::new(move |()| compared.set(None))>
            <div class="subagent-body" role="group" aria-label="Diff" tabindex="0">{content}</div>
            <ErrorBanner message=restoring.error />
            <div class="dialog-actions" hidden=!can_restore>{button("button primary", "Restore this version", restore)}</div>
        </Modal>
    }
    .into_any()
}
