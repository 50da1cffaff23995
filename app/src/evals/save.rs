//! "Save as a test": a turn becomes a case.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{EvalCase, InputItem, LibraryScope, PathText, Skill, SkillRef, SkillUse, Turn, calls};

use super::case_form::CaseForm;
use crate::parts::part;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{ErrorBanner, Modal, PageAction, SelectField, with_param};

part!(static DIALOG: Part<(Chat, u64, RwSignal<bool>)> = |(chat, seq, open)| dialog(chat, seq, open), in dock);

/// The button that makes a turn into one of a skill's cases.
#[component]
pub fn SaveAsTestButton(chat: Chat, seq: u64) -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <button type="button" class="button ghost" disabled=move || !chat.app.ready.get() on:click=move |_| open.set(true)>
            "Save as a test"
        </button>
        {move || open.get().then(|| DIALOG.view((chat, seq, open)))}
    }
    .into_any()
}

/// A run without the skill has no use for the word that invoked it.
fn prompt_of(turn: &Turn) -> String {
    let input = &turn.message.input;
    let invoked = input.items.iter().filter(|item| matches!(item, InputItem::Skill { .. }));
    let words: Vec<String> = invoked.flat_map(|item| ['$', '/'].map(|sign| format!("{sign}{}", item.name()))).collect();
    let is_kept = |word: &&str| !words.iter().any(|it| it == word.trim_end());
    input.text.split_inclusive(char::is_whitespace).filter(is_kept).collect::<String>().trim().to_owned()
}

/// Each a key and a label, with those that the turn used first.
fn choices(turn: &Turn, skills: &[Skill]) -> Vec<(String, String)> {
    let receipts = turn.outcome.as_ref().map_or(&[][..], |outcome| &outcome.receipt.skills);
    let place = |skill: &Skill| {
        receipts.iter().find(|it| it.path == skill.skill_path).map_or(2, |it| u8::from(it.used == SkillUse::Unread))
    };
    let in_order =
        (0..3).flat_map(|wanted| skills.iter().filter(move |skill| !skill.command && place(skill) == wanted));
    let unchosen = receipts.is_empty().then(|| (String::new(), "Choose a skill".to_owned()));
    unchosen.into_iter().chain(in_order.map(|skill| (skill.key.clone(), skill.id.clone()))).collect()
}

fn dialog(chat: Chat, seq: u64, open: RwSignal<bool>) -> AnyView {
    let Some(turn) = chat.stream.with_turn_untracked(seq, Turn::clone) else { return ().into_any() };
    let form = CaseForm::new(EvalCase { prompt: prompt_of(&turn), ..EvalCase::default() });
    let files = turn.message.input.items.iter().filter(|it| !matches!(it, InputItem::Skill { .. }));
    let attached: Vec<&str> = files.map(InputItem::name).collect();
    let attached = (!attached.is_empty()).then(|| format!(" It takes a copy of {}.", attached.join(", ")));
    let about = format!(
        "A test runs this one message in an empty folder, without the rest of the chat.{}",
        attached.unwrap_or_default()
    );

    let options = Memo::new(move |_| choices(&turn, chat.skills.catalog.read().as_ref().map_or(&[], |it| &it.skills)));
    let (picked, saved_at) = (RwSignal::new(None::<String>), RwSignal::new(None::<String>));
    let key =
        Signal::derive(move || picked.get().or_else(|| Some(options.read().first()?.0.clone())).unwrap_or_default());
    let saving = PageAction::new();
    let drafting = PageAction::reporting_to(saving.error);
    let draft = move |_| {
        let request = call(calls::DraftAssertions { session_id: chat.session.id(), turn_seq: seq });
        drafting.run("The model drafted nothing.", request, move |drafted| form.add(drafted));
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let (key, folder) = (key.get_untracked(), chat.app.chat_folder.get_untracked());
        if key.is_empty() {
            return saving.error.set(Some("Choose the skill that this is a test of.".to_owned()));
        }
        let address = with_param(&with_param("/library/skill?tab=tests", "key", &key), "folder", &folder);
        let skill = SkillRef {
            scope: LibraryScope { working_dir: Some(folder).filter(|it| !it.is_empty()).map(PathText::from) },
            skill: key,
        };
        let turn = Some((chat.session.id(), seq));
        let request = call(calls::SaveCase { skill, version: String::new(), case: form.case(), turn });
        saving.run("Nothing was saved.", request, move |()| saved_at.set(Some(address)));
    };
    let draft_button = view! {
        <button type="button" class="button" on:click=draft>{move || if drafting.is_busy() { "Drafting…" } else { "Draft with the model" }}</button>
    };
    let fields = form.fields(Some(draft_button.into_any()));
    let done = move |href| {
        let link = NodeRef::<leptos::html::A>::new();
        Effect::new(move || _ = link.get().map(|link| link.focus()));
        view! {
            <p role="status">"The test is saved."</p>
            <div class="dialog-actions"><a class="button primary" node_ref=link href=href>"Open the skill's tests"</a></div>
        }
    };
    view! {
        <Modal title="Save as a test" class="case-dialog" on_close=Callback::new(move |()| open.set(false))>
            <form hidden=move || saved_at.read().is_some() on:submit=save>
                <p class="hint">{about}</p>
                <SelectField id="case-skill" label="Skill" options value=key on_choose=Callback::new(move |key| picked.set(Some(key))) />
                {fields}
                <ErrorBanner message=saving.error />
                <div class="dialog-actions"><button type="submit" class="button primary">"Save"</button></div>
            </form>
            {move || saved_at.get().map(done)}
        </Modal>
    }
    .into_any()
}
