//! Every file that would be installed, and what happens at each destination.

use leptos::prelude::*;
use skilldock_protocol::{InstallAction, InstallPreview, InstallStep, PreviewedFile, PreviewedSkill, Ticket, calls};
use skilldock_viewmodel::files::size;
use skilldock_viewmodel::format::counted;

use super::install::{InstallFlow, InstallStage, heading};
use super::{LabelledAction, badge, checkbox, facts_notice};
use crate::transport::call;
use crate::ui::{Icon, IconName, LongText};

impl InstallFlow {
    pub fn preview(self, InstallPreview { ticket, skills }: InstallPreview) -> AnyView {
        let replace = RwSignal::new(Vec::new());
        let new = skills.iter().flat_map(|skill| &skill.steps).filter(|step| step.action == InstallAction::Install);
        let new = new.count();
        let cards: Vec<_> = skills.into_iter().map(|skill| card(&ticket, skill, replace)).collect();
        let install = move |_| {
            let call = call(calls::InstallSkills {
                scope: self.page.scope.get_untracked(),
                ticket: ticket.clone(),
                replace: replace.get_untracked(),
            });
            self.work.run("Installing…", call, move |steps| {
                self.page.changed.notify();
                self.go_to(InstallStage::Done(steps));
            });
        };
        let summary = move || match (new, replace.read().len()) {
            (0, 0) => "There is nothing new to install.".to_owned(),
            (_, 0) => format!("{new} new"),
            (_, replaced) => format!("{new} new, {replaced} to replace"),
        };
        let is_idle = move || new == 0 && replace.read().is_empty();
        view! {
            {heading("Read before installing")}
            {cards}
            <div class="source-actions">
                <button type="button" class="button primary" disabled=is_idle on:click=install>"Install"</button>
                <button type="button" class="button" on:click=move |_| self.go_to(InstallStage::Choose)>"Back"</button>
                <span class="source-note">{summary}</span>
            </div>
        }
        .into_any()
    }
}

fn card(
    ticket: &Ticket,
    PreviewedSkill { id, files, needs, facts, steps }: PreviewedSkill,
    replace: RwSignal<Vec<String>>,
) -> AnyView {
    let total = format!("{}, {}", counted(files.len(), "file"), size(files.iter().map(|file| file.bytes).sum()));
    let runnable = files.iter().filter(|file| file.script || file.executable).count();
    let runnable = (runnable > 0).then(|| badge("warning", format!("{runnable} can be run")));
    let files: Vec<_> = files.into_iter().map(|file| file_row(ticket.clone(), id.clone(), file)).collect();
    let steps: Vec<_> = steps.into_iter().map(|step| step_row(step, replace)).collect();
    let label = id.clone();
    view! {
        <section class="install-card" aria-label=label>
            <div class="source-line"><h3>{id}</h3> <span class="source-note">{total}</span> {runnable}</div>
            {crate::library::needs(needs)}
            {facts_notice(&facts)}
            {files}
            <div class="install-steps">{steps}</div>
        </section>
    }
    .into_any()
}

fn step_row(InstallStep { target, action, .. }: InstallStep, replace: RwSignal<Vec<String>>) -> AnyView {
    let (tone, label, more) = match action {
        InstallAction::Install | InstallAction::Replace => ("success", "New", None),
        InstallAction::AlreadyInstalled => ("", "Already installed", None),
        InstallAction::Refuse(cause) => ("danger", "Cannot be installed", Some(cause.into_any())),
        InstallAction::Conflict => {
            let choice = view! {
                <label class="choice">{checkbox(replace, target.clone())} "Replace it, with any edits in it"</label>
            };
            ("warning", "A different skill is there", Some(choice.into_any()))
        }
    };
    view! { <div class="source-line">{badge(tone, label.to_owned())} <code>{target}</code> {more}</div> }.into_any()
}

fn file_row(ticket: Ticket, id: String, file: PreviewedFile) -> AnyView {
    let PreviewedFile { name, bytes, link, script, executable } = file;
    let marks = [(script, "Script"), (executable, "Executable")].into_iter().filter(|(is_so, _)| *is_so);
    let marks: Vec<_> = marks.map(|(_, mark)| badge("warning", mark.to_owned())).collect();
    let detail = link.map_or_else(|| size(bytes), |target| format!("Link to {target}"));
    let (work, text, shown_name) = (LabelledAction::new(), RwSignal::new(None::<Option<String>>), name.clone());
    let load = move |_| {
        if text.read_untracked().is_none() {
            let call = call(calls::PreviewedText { ticket: ticket.clone(), id: id.clone(), name: name.clone() });
            work.run("Reading…", call, move |read| text.set(Some(read)));
        }
    };
    let content = move || match text.get() {
        None => work.view(),
        Some(Some(text)) if !text.is_empty() => view! { <LongText text /> }.into_any(),
        Some(text) => {
            let note =
                if text.is_some() { "This file is empty." } else { "This is a binary file, with no text to show." };
            view! { <p class="source-note">{note}</p> }.into_any()
        }
    };
    view! {
        <details class="install-file">
            <summary class="source-line" on:click=load>
                <Icon name=IconName::ChevronRight />
                <code>{shown_name}</code>
                {marks}
                <span class="source-note">{detail}</span>
            </summary>
            <div>{content}</div>
        </details>
    }
    .into_any()
}
