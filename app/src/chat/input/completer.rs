//! Follows what is typed: offers commands, skills and files for it, and keeps the chips in step with it.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_protocol::{McpPrompt, calls};
use skilldock_viewmodel::composer::{
    ActiveMention, MentionKind, Suggestion, items_after_edit, suggest_files, suggest_prompts, suggest_skills,
};
use skilldock_viewmodel::intents::Command;
use wasm_bindgen::JsCast;

use super::Field;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::Query;

pub(super) const LIST_ID: &str = "completions";
const LIST_PADDING_PX: f64 = 5.0;
const FILE_SEARCH_DELAY_MS: u32 = 80;

/// The element id of a row of the completion list.
pub(super) fn option_id(index: usize) -> String {
    format!("completion-{index}")
}

/// The completions for what is being typed.
#[derive(Clone, Copy)]
pub struct Completer {
    chat: Chat,
    field: Field,
    pub(super) suggestions: RwSignal<Vec<Suggestion>>,
    /// Empty unless the draft starts with `/`. They come before the skills that fit it.
    pub(super) commands: RwSignal<Vec<Command>>,
    pub(super) active: RwSignal<usize>,
    typing: StoredValue<Option<ActiveMention>>,
    file_search: Query,
    /// Where the mention starts whose list Escape closed.
    dismissed: StoredValue<Option<u32>>,
    /// The draft before the first edit that was made while the skills were still loading.
    before_skills: StoredValue<Option<String>>,
    /// They are asked for when a `/` begins the draft, since that starts the servers.
    prompts: StoredValue<Vec<McpPrompt>>,
    prompt_search: Query,
}

impl Completer {
    pub fn new(chat: Chat, field: Field) -> Self {
        let completer = Self {
            chat,
            field,
            suggestions: RwSignal::default(),
            commands: RwSignal::default(),
            active: RwSignal::new(0),
            typing: StoredValue::new(None),
            file_search: Query::new(),
            dismissed: StoredValue::new(None),
            before_skills: StoredValue::new(None),
            prompts: StoredValue::default(),
            prompt_search: Query::new(),
        };
        Effect::new(move || {
            if chat.skills.catalog.read().is_some() {
                untrack(|| completer.on_skills_loaded());
            }
        });
        completer
    }

    pub fn list_id(self) -> Option<&'static str> {
        (self.count() > 0).then_some(LIST_ID)
    }

    /// Zero once the composer has gone, when its last blur may still redraw it.
    fn count(self) -> usize {
        self.commands.try_with(Vec::len).unwrap_or(0) + self.suggestions.try_with(Vec::len).unwrap_or(0)
    }

    pub fn active_id(self) -> Option<String> {
        self.list_id().map(|_| option_id(self.active.get()))
    }

    pub fn on_input(self) {
        let Some(field) = self.field.get_untracked() else { return };
        let (before, text) = (self.chat.draft.text.get_untracked(), field.value());
        let typing = field.selection_end().ok().flatten().and_then(|caret| ActiveMention::at(&text, caret));
        if text.starts_with('/') && !before.starts_with('/') && untrack(|| self.chat.setup.runs_own_tools()) {
            self.load_prompts();
        }
        self.chat.draft.set_text(text);
        self.update_items(&before);
        if self.chat.skills.catalog.read_untracked().is_none() {
            self.before_skills.write_value().get_or_insert(before);
        }

        let commands = untrack(|| self.chat.commands_for(&self.chat.draft.text.read()));
        let skills = self.slash_skills();
        if !commands.is_empty() || !skills.is_empty() {
            self.close();
            self.show(skills);
            return self.commands.set(commands);
        }
        self.commands.set(Vec::new());

        let place = |typing: &Option<ActiveMention>| typing.as_ref().map(|typing| (typing.kind, typing.start));
        if typing.is_none() || place(&typing) != place(&self.typing.read_value()) {
            self.close();
        }
        if typing.as_ref().map(|typing| typing.start) != self.dismissed.get_value() {
            self.dismissed.set_value(None);
            self.typing.set_value(typing);
            self.suggest();
        }
    }

    /// Acts on a key that is meant for the open list.
    pub fn takes_key(self, event: &KeyboardEvent) -> bool {
        let (count, active) = (untrack(|| self.count()), self.active.get_untracked());
        match event.key().as_str() {
            "ArrowDown" if count > 0 => self.move_to((active + 1) % count),
            "ArrowUp" if count > 0 => self.move_to((active + count - 1) % count),
            // A message may end in a dollar sign.
            "Enter" if active == 0 && self.is_bare_dollar_after_amount() => return false,
            "Enter" | "Tab" if count > 0 && !event.shift_key() => self.choose(active),
            "Escape" if count > 0 => {
                self.dismissed.set_value(self.typing.read_value().as_ref().map(|typing| typing.start));
                self.close();
            }
            key => {
                if key.starts_with("Arrow") || matches!(key, "Home" | "End" | "PageUp" | "PageDown") {
                    self.close();
                }
                return false;
            }
        }
        true
    }

    fn is_bare_dollar_after_amount(self) -> bool {
        let text = self.chat.draft.text.read_untracked();
        text.strip_suffix('$').is_some_and(|before| before.trim_end().ends_with(|last: char| last.is_ascii_digit()))
    }

    fn move_to(self, index: usize) {
        self.active.set(index);
        let (Some(list), Some(row)) =
            (document().get_element_by_id(LIST_ID), document().get_element_by_id(&option_id(index)))
        else {
            return;
        };
        let (frame, row) = (list.get_bounding_client_rect(), row.get_bounding_client_rect());
        let above = (row.top() - frame.top() - LIST_PADDING_PX).min(0.0);
        let below = (row.bottom() - frame.bottom() + LIST_PADDING_PX).max(0.0);
        list.scroll_by_with_x_and_y(0.0, above + below);
    }

    fn load_prompts(self) {
        self.prompt_search.run(call(calls::McpPrompts { session_id: self.chat.session.id() }), move |answer| {
            let prompts = answer.unwrap_or_default();
            if prompts != *self.prompts.read_value() {
                self.prompts.set_value(prompts);
                let found = self.slash_skills();
                if !found.is_empty() {
                    self.show(found);
                }
            }
        });
    }

    /// The skills and prompts for a draft that is so far only `/` and the start of a name.
    fn slash_skills(self) -> Vec<Suggestion> {
        let text = self.chat.draft.text.get_untracked();
        let query = text.strip_prefix('/').filter(|name| !name.contains(|c: char| c.is_whitespace() || c == '/'));
        let both = |query| [self.skills_for(query), suggest_prompts(&self.prompts.read_value(), query)];
        query.into_iter().flat_map(both).flatten().collect()
    }

    /// Closes the list. Removing the field blurs it, so this may run after the composer has gone.
    pub fn close(self) {
        self.file_search.cancel();
        self.typing.try_set_value(None);
        self.suggestions.try_set(Vec::new());
        self.commands.try_set(Vec::new());
    }

    pub(super) fn choose(self, index: usize) {
        let command = self.commands.read_untracked().get(index).cloned();
        if let Some(Command { text, call, .. }) = command {
            self.close();
            self.chat.draft.set_text(String::new());
            self.chat.outbox.send_command(text, call);
            return;
        }
        let suggestion = self.suggestions.read_untracked().get(index - self.commands.read_untracked().len()).cloned();
        if let Some(skill) = suggestion.as_ref().filter(|_| self.typing.read_value().is_none()) {
            // The server reads the name, so that it also counts when typed out.
            self.chat.draft.set_text(format!("/{} ", skill.name));
            return self.close();
        }
        let (Some(suggestion), Some(typing), Some(field)) =
            (suggestion, self.typing.get_value(), self.field.get_untracked())
        else {
            return;
        };
        let replacement = typing.complete(&suggestion.name);
        _ = field.set_selection_range(replacement.start, replacement.end);
        // Unlike setting the value, this can be undone. It fires `input` before it returns.
        let document = document().unchecked_into::<web_sys::HtmlDocument>();
        _ = document.exec_command_with_show_ui_and_value("insertText", false, &replacement.text);
        self.chat.draft.add_item(suggestion.item);
        self.close();
    }

    fn skills_for(self, query: &str) -> Vec<Suggestion> {
        suggest_skills(&untrack(|| self.chat.offered_catalog()).skills, query)
    }

    fn update_items(self, before: &str) {
        let (items, text) = (self.chat.draft.items.get_untracked(), self.chat.draft.text.get_untracked());
        let catalog = untrack(|| self.chat.offered_catalog());
        self.chat.draft.set_items(items_after_edit(&items, before, &text, &catalog.skills));
    }

    fn on_skills_loaded(self) {
        if let Some(before) = self.before_skills.try_update_value(Option::take).flatten() {
            self.update_items(&before);
            self.suggest();
        }
    }

    fn suggest(self) {
        let Some(typing) = self.typing.get_value() else { return };
        if typing.kind == MentionKind::Skill {
            return self.show(self.skills_for(&typing.query));
        }
        let session_id = self.chat.session.id();
        let request = call(calls::FindFiles { session_id, query: typing.query.clone() });
        self.file_search.run_after(FILE_SEARCH_DELAY_MS, request, move |answer| match answer {
            Ok(paths) => self.show(suggest_files(&paths, &typing.query)),
            Err(error) => {
                self.close();
                self.chat.session.error.set(Some(format!("The files could not be searched. {error}")));
            }
        });
    }

    fn show(self, suggestions: Vec<Suggestion>) {
        self.active.set(0);
        self.suggestions.set(suggestions);
    }
}
