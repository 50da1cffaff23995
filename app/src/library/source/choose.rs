//! Which of a source's skills, and where to.

use leptos::prelude::*;
use skilldock_protocol::{InstallChoice, InstallPlace, OfferedSkill, Severity, SourceOffer, Ticket, calls};
use skilldock_viewmodel::format::{counted, prose};
use skilldock_viewmodel::search::has_every_word;

use super::install::{InstallFlow, InstallStage, heading};
use super::{badge, checkbox, notice, version_view};
use crate::transport::call;
use crate::ui::TextField;

/// A list this short needs no search.
const SHORT_LIST: usize = 5;

impl InstallFlow {
    pub fn choose(
        self,
        SourceOffer { ticket, version, skills, skipped, unfetched, destinations }: SourceOffer,
    ) -> AnyView {
        let skipped = (!skipped.is_empty()).then(|| notice("warning", format!("Not offered:\n{}", skipped.join("\n"))));
        let total = skills.len();
        if total == 0 && unfetched.is_empty() {
            let advice = "No skills were found there. A skill is a folder with a SKILL.md in it.";
            return vec![Some(notice("", advice.to_owned())), skipped].into_any();
        }
        let (search, has_search) = (RwSignal::new(String::new()), total + unfetched.len() > SHORT_LIST);
        let fits = move |text: &str| has_every_word(text, &search.read());
        let texts: Vec<String> = skills.iter().map(|it| format!("{} {} {}", it.id, it.path, it.description)).collect();
        let shown = Memo::new(move |_| (0..total).filter(|&at| fits(&texts[at])).collect::<Vec<_>>());
        let has_all = move || shown.read().iter().all(|at| self.skills.read().contains(at));
        let toggle_all = move |_| {
            let (had_all, shown) = untrack(|| (has_all(), shown.get()));
            self.skills.write().retain(|at| !shown.contains(at));
            self.skills.write().extend(shown.into_iter().filter(|_| !had_all));
        };
        let row =
            |(at, skill)| self.skill_row(at, skill, Signal::derive(move || shown.read().binary_search(&at).is_err()));
        let skills: Vec<_> = skills.into_iter().enumerate().map(row).collect();
        let plugin = move |name: String| {
            let (text, label) = (name.clone(), name.clone());
            view! { <button type="button" class="button" hidden=move || !fits(&text) on:click=move |_| self.fetch(Some(name.clone()))>{label}</button> }
        };
        let plugins = (!unfetched.is_empty()).then(|| {
            view! {
                <p class="source-note">"These plugins live in other repositories. Choose one to fetch its skills."</p>
                <div class="source-actions install-plugins">{unfetched.into_iter().map(plugin).collect_view()}</div>
            }
        });
        let places: Vec<_> =
            destinations.into_iter().enumerate().map(|(at, place)| self.place_row(at, place)).collect();
        view! {
            {heading("Select skills")}
            <div class="source-actions install-from">
                {version_view(version)}
                <button type="button" class="button" hidden=move || shown.read().is_empty() on:click=toggle_all>
                    {move || if has_all() { "Select none" } else { "Select all" }}
                </button>
            </div>
            {has_search.then(|| view! { <TextField id="install-search" label="Search the source" value=search /> })}
            <ul class="install-list" hidden=move || shown.read().is_empty()>{skills}</ul>
            <p class="source-note" hidden=move || total == 0 || !shown.read().is_empty()>"No skill has those words."</p>
            {plugins}
            {skipped}
            <h2>"Install into"</h2>
            <ul class="install-list">{places}</ul>
            {self.preview_button(ticket)}
        }
        .into_any()
    }

    fn preview_button(self, ticket: Ticket) -> AnyView {
        let Self { skills, destinations, .. } = self;
        let preview = move |_| {
            let choice = InstallChoice { skills: skills.get_untracked(), destinations: destinations.get_untracked() };
            let call = call(calls::PreviewInstall { ticket: ticket.clone(), choice });
            self.work.run("Reading the files…", call, move |preview| self.go_to(InstallStage::Preview(preview)));
        };
        let counts = move || (skills.read().len(), destinations.read().len());
        let summary = move || match counts() {
            (0, _) => "Select at least one skill.".to_owned(),
            (_, 0) => "Choose where to install.".to_owned(),
            (skills, folders) => format!("{} into {}", counted(skills, "skill"), counted(folders, "folder")),
        };
        let is_open = move || matches!(counts(), (0, _) | (_, 0));
        view! {
            <div class="source-actions">
                <button type="button" class="button primary" disabled=is_open on:click=preview>"Preview files"</button>
                <span class="source-note">{summary}</span>
            </div>
        }
        .into_any()
    }

    fn skill_row(
        self,
        index: usize,
        OfferedSkill { id, path, description, findings }: OfferedSkill,
        hidden: Signal<bool>,
    ) -> AnyView {
        let finding = |(severity, text): (Severity, String)| {
            let tone = if severity == Severity::Error { "danger" } else { "warning" };
            view! { <span class=format!("install-finding {tone}")>{prose(&text)}</span> }
        };
        let path = (path != id && path != ".").then(|| view! { <code>{path}</code> });
        let text = view! {
            <span class="source-line"><strong>{id}</strong> {path}</span>
            <span class="source-note">{description}</span>
            {findings.into_iter().map(finding).collect_view()}
        };
        row(checkbox(self.skills, index), text.into_any(), hidden)
    }

    fn place_row(self, index: usize, InstallPlace { label, path, exists }: InstallPlace) -> AnyView {
        let note = (!exists).then(|| badge("", "New folder".to_owned()));
        let text = view! { <span class="source-line"><strong>{label}</strong> <code>{path}</code> {note}</span> };
        row(checkbox(self.destinations, index), text.into_any(), false.into())
    }
}

fn row(checkbox: AnyView, text: AnyView, hidden: Signal<bool>) -> AnyView {
    view! { <li hidden=hidden><label class="install-option">{checkbox} <span>{text}</span></label></li> }.into_any()
}
