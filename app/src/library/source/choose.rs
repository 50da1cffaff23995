//! Which of a source's skills, and where to.

use leptos::prelude::*;
use skilldock_protocol::{InstallChoice, InstallPlace, OfferedSkill, Severity, SourceOffer, calls};
use skilldock_viewmodel::format::counted;

use super::install::{InstallFlow, InstallStage, heading};
use super::{badge, checkbox, notice, version_view};
use crate::transport::call;

impl InstallFlow {
    pub fn choose(self, SourceOffer { ticket, version, skills, skipped, destinations }: SourceOffer) -> AnyView {
        let skipped = (!skipped.is_empty()).then(|| notice("warning", format!("Not offered:\n{}", skipped.join("\n"))));
        let total = skills.len();
        if total == 0 {
            let advice = "No skills were found there. A skill is a folder with a SKILL.md in it.";
            return vec![Some(notice("", advice.to_owned())), skipped].into_any();
        }
        let has_all = move || self.skills.read().len() == total;
        let toggle_all = move |_| self.skills.set(if untrack(has_all) { Vec::new() } else { (0..total).collect() });
        let skills: Vec<_> = skills.into_iter().enumerate().map(|(at, skill)| self.skill_row(at, skill)).collect();
        let places: Vec<_> =
            destinations.into_iter().enumerate().map(|(at, place)| self.place_row(at, place)).collect();
        view! {
            {heading("Choose skills")}
            <div class="source-actions install-from">
                {version_view(version)}
                <button type="button" class="button" on:click=toggle_all>
                    {move || if has_all() { "Select none" } else { "Select all" }}
                </button>
            </div>
            <ul class="install-list">{skills}</ul>
            {skipped}
            <h2>"Install into"</h2>
            <ul class="install-list">{places}</ul>
            {self.preview_button(ticket)}
        }
        .into_any()
    }

    fn preview_button(self, ticket: String) -> AnyView {
        let Self { skills, destinations, .. } = self;
        let preview = move |_| {
            let choice = InstallChoice { skills: skills.get_untracked(), destinations: destinations.get_untracked() };
            let call = call(calls::PreviewInstall { ticket: ticket.clone(), choice });
            self.work.run("Reading the files…", call, move |preview| self.go_to(InstallStage::Preview(preview)));
        };
        let counts = move || (skills.read().len(), destinations.read().len());
        let summary = move || match counts() {
            (0, _) => "Choose at least one skill.".to_owned(),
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

    fn skill_row(self, index: usize, OfferedSkill { id, path, description, findings }: OfferedSkill) -> AnyView {
        let finding = |(severity, text): (Severity, String)| {
            let tone = if severity == Severity::Error { "danger" } else { "warning" };
            view! { <span class=format!("install-finding {tone}")>{text}</span> }
        };
        let path = (path != id && path != ".").then(|| view! { <code>{path}</code> });
        let text = view! {
            <span class="source-line"><strong>{id}</strong> {path}</span>
            <span class="source-note">{description}</span>
            {findings.into_iter().map(finding).collect_view()}
        };
        row(checkbox(self.skills, index), text.into_any())
    }

    fn place_row(self, index: usize, InstallPlace { label, path, exists }: InstallPlace) -> AnyView {
        let note = (!exists).then(|| badge("", "New folder".to_owned()));
        let text = view! { <span class="source-line"><strong>{label}</strong> <code>{path}</code> {note}</span> };
        row(checkbox(self.destinations, index), text.into_any())
    }
}

fn row(checkbox: AnyView, text: AnyView) -> AnyView {
    view! { <li><label class="install-option">{checkbox} <span>{text}</span></label></li> }.into_any()
}
