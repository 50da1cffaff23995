//! What the list offers for many skills at once: meeting the project's lock, and updating all.

use leptos::prelude::*;
use skilldock_protocol::{AllUpdates, SkillUpdate, UnmetSkill, calls};
use skilldock_viewmodel::format::counted;

use super::section::verdict;
use super::{LabelledAction, badge, facts_notice, notice};
use crate::library::LibraryPage;
use crate::transport::call;
use crate::ui::{FolderDiff, Icon, IconName, use_query};

/// The offer to install what the project's lock names. It shows only if the lock is not met.
pub fn lock_offer(page: LibraryPage) -> AnyView {
    let unmet = use_query(page.changed, move || call(calls::UnmetLock { scope: page.scope.get() }));
    let (work, notes) = (LabelledAction::new(), RwSignal::new(Vec::new()));
    let offer = move || match unmet.get()? {
        Err(cause) => Some(notice("warning", cause)),
        Ok(skills) if skills.is_empty() => None,
        Ok(skills) => {
            let (seen, count) = (skills.clone(), counted(skills.len(), "skill"));
            let sync = move |_| {
                let request = call(calls::SyncLock { scope: page.scope.get_untracked(), seen: seen.clone() });
                work.run("Installing…", request, move |given| {
                    notes.set(given);
                    page.changed.notify();
                });
            };
            let row = |UnmetSkill { name, source, state }| view! { <li class="source-line"><strong>{name}</strong> {badge("warning", state)} <code>{source}</code></li> };
            let offer = view! {
                <div class="source-actions">
                    <span>{format!("This project's skills-lock.json names {count} that you do not have as locked.")}</span>
                    <button type="button" class="button primary" on:click=sync>"Sync"</button>
                </div>
                <ul class="install-list install-results">{skills.into_iter().map(row).collect_view()}</ul>
            };
            Some(offer.into_any())
        }
    };
    let is_idle =
        move || unmet.read().as_ref().is_none_or(|it| it.as_ref().is_ok_and(Vec::is_empty)) && notes.read().is_empty();
    view! { <section class="source" aria-label="Lock" hidden=is_idle>{offer} {move || facts_notice(&notes.read())} {work.view()}</section> }.into_any()
}

/// Checks every source as soon as it is shown.
pub fn update_all(page: LibraryPage, is_open: RwSignal<bool>) -> AnyView {
    let (work, found, outcome) =
        (LabelledAction::new(), RwSignal::new(None::<AllUpdates>), RwSignal::new(None::<Vec<String>>));
    work.run("Fetching the sources…", call(calls::CheckUpdates { scope: page.scope.get_untracked() }), move |it| {
        found.set(Some(it))
    });
    let plain = move || found.read().iter().flat_map(|it| &it.skills).filter(|it| is_plain(it)).count();
    let apply = move |_| {
        let ticket = found.get_untracked().map(|found| found.ticket).unwrap_or_default();
        let request = call(calls::ApplyUpdates { scope: page.scope.get_untracked(), ticket });
        work.run("Updating…", request, move |failures| {
            found.write().iter_mut().for_each(|found| found.skills.retain(|skill| !is_plain(skill)));
            outcome.set(Some(failures));
            page.changed.notify();
        });
    };
    let summary = move || match (outcome.get(), found.read().as_ref()?) {
        (Some(failures), _) => facts_notice(&failures).or_else(|| Some(notice("success", "Updated.".to_owned()))),
        (_, AllUpdates { checked: 0, .. }) => Some(notice("", "No skill here was installed from a source.".to_owned())),
        (_, AllUpdates { checked, skills, .. }) => skills
            .is_empty()
            .then(|| notice("success", format!("Up to date: {}.", counted(*checked, "installed skill")))),
    };
    view! {
        <section class="source" aria-label="Updates">
            <h2>"Updates"</h2>
            {work.view()}
            {summary}
            {move || found.get().into_iter().flat_map(|found| found.skills).map(|skill| card(page, skill)).collect_view()}
            <div class="source-actions">
                <button type="button" class="button primary" hidden=move || plain() == 0 on:click=apply>{move || format!("Update {}", counted(plain(), "skill"))}</button>
                <button type="button" class="button" on:click=move |_| is_open.set(false)>"Close"</button>
            </div>
        </section>
    }
    .into_any()
}

fn is_plain(skill: &SkillUpdate) -> bool {
    skill.check.as_ref().is_ok_and(|check| check.is_plain())
}

fn card(page: LibraryPage, SkillUpdate { id, key, check }: SkillUpdate) -> AnyView {
    let body = match check {
        Ok(check) if check.is_plain() => view! {
            {facts_notice(&check.facts)}
            <details class="install-file">
                <summary class="source-line"><Icon name=IconName::ChevronRight />{format!("{} changed", counted(check.files.len(), "file"))}</summary>
                <div><FolderDiff files=check.files /></div>
            </details>
        }
        .into_any(),
        Ok(check) if check.breaks.is_some() => notice("warning", "It would not load after its update, so it is left out.".to_owned()),
        Ok(check) => verdict(&check),
        Err(cause) => notice("danger", cause),
    };
    view! { <div class="install-card"><div class="source-line"><h3><a href=page.skill_href(&key)>{id}</a></h3></div>{body}</div> }.into_any()
}
