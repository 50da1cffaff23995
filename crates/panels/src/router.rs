//! Deciding which panel a command is for, and whether it may run.

use serde_json::json;
use skilldock_base::text::one_line;
use skilldock_protocol::{
    CORE_PANEL_ID, IntentCall, IntentOption, IntentPermission, IntentResult, IntentSpec, IntentStatus, SupportedAction,
};

use crate::limits::{EXAMPLE_CHARS, NAME_CHARS};
use crate::manifest::Entry;
use crate::mention::{mentioned, names};
use crate::registry::Registry;
use crate::text::{clipped, command_key, folded};

/// No title and example together come near this, so a longer message is not looked at.
const COMMAND_BYTES: usize = 8 * (2 * NAME_CHARS + EXAMPLE_CHARS);

/// Finds the intent that a call or a message means, among one session's panels.
pub struct Router<'a> {
    pub registry: &'a Registry,
    pub visible: &'a [String],
    pub focused: Option<&'a str>,
    /// The most that the agent may do.
    pub limit: IntentPermission,
}

/// Who makes a call.
#[derive(Debug, Clone, Copy)]
pub enum Caller<'a> {
    /// Names the panel explicitly.
    Person,
    /// Acts on the person's `message`.
    Model { message: &'a str },
}

/// What routing gave: an intent to run, or an answer with nothing run.
#[derive(Debug, Clone, PartialEq)]
pub enum Routed {
    Run { call: IntentCall, panel_title: String, endpoint: Option<String>, spec: IntentSpec },
    Answer(IntentResult),
}

struct Candidate<'a> {
    entry: &'a Entry,
    intent: usize,
    call: IntentCall,
}

impl<'a> Router<'a> {
    /// Routes a message that is a command. None for an ordinary sentence.
    pub fn route_text(&self, text: &str) -> Option<Routed> {
        if text.trim().len() > COMMAND_BYTES {
            return None;
        }
        let key = command_key(text);
        for (colon, mark) in key.rmatch_indices([':', '：']) {
            let (name, example) = (key[..colon].trim_end().to_owned(), key[colon + mark.len()..].trim_start());
            let named = self.registry.entries.iter().filter(|entry| names(entry).contains(&name));
            if let Some(routed) = self.choose(named.filter_map(|entry| by_example(entry, example)).collect()) {
                return Some(routed);
            }
        }
        self.choose(self.offered().filter_map(|entry| by_example(entry, &key)).collect())
    }

    pub fn route_call(&self, mut call: IntentCall, caller: Caller<'_>) -> Routed {
        if call.params.is_null() {
            call.params = json!({});
        }
        let shown = |name: &str| clipped(&one_line(name), NAME_CHARS);
        let Some(entry) = self.registry.entry(&call.panel_id) else {
            return self.unsupported(format!("There is no panel `{}`.", shown(&call.panel_id)), None);
        };
        let named = match caller {
            Caller::Person => vec![entry],
            Caller::Model { message } => mentioned(self.registry, message),
        };
        let is_named = named.iter().any(|other| other.id() == entry.id());
        let Some(written) = by_name(entry, &call) else {
            let message = format!("{} has no intent `{}`.", entry.title(), shown(&call.intent_name));
            return self.unsupported(message, is_named.then_some(entry));
        };
        let mut candidates: Vec<Candidate<'_>> = named.into_iter().filter_map(|other| by_name(other, &call)).collect();
        if is_named {
            // Of several panels that the person named, the model may pick, unless they share a title.
            candidates.retain(|other| folded(other.entry.title()) == folded(entry.title()));
        } else if candidates.is_empty() {
            if entry.id() == CORE_PANEL_ID {
                return self.check_call(written);
            }
            if let Caller::Model { message } = caller
                && let Some(Routed::Answer(question)) = self.route_text(message)
                && question.status == IntentStatus::Clarify
            {
                return Routed::Answer(question);
            }
            if self.is_visible(entry) {
                candidates = self.offered().filter_map(|other| by_name(other, &call)).collect();
            }
        }
        self.choose(candidates).unwrap_or_else(|| {
            self.unsupported(format!("{} is hidden, and the message does not name it.", entry.title()), None)
        })
    }

    pub fn supported_actions(&self) -> Vec<SupportedAction> {
        self.offered().flat_map(|entry| self.actions(entry)).collect()
    }

    /// Core and the visible panels, in the registry's order.
    pub(crate) fn offered(&self) -> impl Iterator<Item = &'a Entry> {
        self.registry.entries.iter().filter(|entry| entry.id() == CORE_PANEL_ID || self.is_visible(entry))
    }

    pub(crate) fn permitted(&self, entry: &'a Entry) -> impl Iterator<Item = &'a IntentSpec> {
        entry.intents().iter().filter(|intent| intent.permission <= self.limit)
    }

    fn actions(&self, entry: &'a Entry) -> impl Iterator<Item = SupportedAction> {
        self.permitted(entry).map(move |intent| SupportedAction {
            panel_id: entry.id().to_owned(),
            intent_name: intent.name.clone(),
            description: intent.description.clone(),
            permission: intent.permission,
        })
    }

    fn is_visible(&self, entry: &Entry) -> bool {
        entry.id() != CORE_PANEL_ID && self.visible.iter().any(|id| id == entry.id())
    }

    /// The focused panel, then the one visible panel, else a question. None if there are no candidates.
    fn choose(&self, mut candidates: Vec<Candidate<'_>>) -> Option<Routed> {
        if let Some(focused) = candidates.iter().position(|candidate| Some(candidate.entry.id()) == self.focused) {
            return Some(self.check_call(candidates.swap_remove(focused)));
        }
        if candidates.iter().any(|candidate| self.is_visible(candidate.entry)) {
            candidates.retain(|candidate| self.is_visible(candidate.entry));
        }
        if candidates.len() < 2 {
            return candidates.pop().map(|only| self.check_call(only));
        }
        let option = |candidate: Candidate<'_>| IntentOption {
            title: self.registry.label(candidate.entry),
            call: candidate.call,
        };
        let options: Vec<IntentOption> = candidates.into_iter().map(option).collect();
        let titles: Vec<&str> = options.iter().map(|option| option.title.as_str()).collect();
        let (last, others) = titles.split_last()?;
        let question = format!("Which panel do you want: {} or {last}?", others.join(", "));
        Some(Routed::Answer(IntentResult { options, ..IntentResult::new(IntentStatus::Clarify, question) }))
    }

    fn check_call(&self, Candidate { entry, intent, call }: Candidate<'_>) -> Routed {
        let spec = &entry.intents()[intent];
        let (status, message) = if spec.permission > self.limit {
            let message = format!("`{}` is a write intent, and this agent is limited to read.", spec.name);
            (IntentStatus::Denied, message)
        } else if let Err(problems) = entry.checks[intent].check(&call.params) {
            (IntentStatus::Invalid, problems)
        } else {
            let (panel_title, endpoint) = (self.registry.label(entry), entry.panel.manifest.endpoint.clone());
            return Routed::Run { call, panel_title, endpoint, spec: spec.clone() };
        };
        Routed::Answer(IntentResult { call: Some(call), ..IntentResult::new(status, message) })
    }

    /// A panel that was named has its actions listed even when it is hidden.
    fn unsupported(&self, message: String, named: Option<&'a Entry>) -> Routed {
        let mut supported_actions = self.supported_actions();
        if let Some(entry) = named.filter(|entry| !self.offered().any(|other| other.id() == entry.id())) {
            supported_actions.extend(self.actions(entry));
        }
        Routed::Answer(IntentResult { supported_actions, ..IntentResult::new(IntentStatus::Unsupported, message) })
    }
}

fn by_example<'a>(entry: &'a Entry, key: &str) -> Option<Candidate<'a>> {
    let (intent, params) = entry.examples.get(key)?.clone();
    let call =
        IntentCall { panel_id: entry.id().into(), intent_name: entry.intents()[intent].name.clone().into(), params };
    Some(Candidate { entry, intent, call })
}

fn by_name<'a>(entry: &'a Entry, call: &IntentCall) -> Option<Candidate<'a>> {
    let intent = entry.intents().iter().position(|intent| intent.name == *call.intent_name)?;
    Some(Candidate { entry, intent, call: IntentCall { panel_id: entry.id().into(), ..call.clone() } })
}
