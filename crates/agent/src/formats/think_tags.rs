//! Reasoning that a model writes between `<think>` tags at the start of its answer.

use crate::ModelEvent;

const OPENING: &str = "<think>";
const CLOSING: &str = "</think>";

/// Sorts streamed text into thinking and answer. A tag may be split over any number of pieces.
#[derive(Default)]
pub(super) struct ThinkTags {
    place: Place,
    /// What may yet turn out to be a tag.
    held: String,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    #[default]
    Start,
    AfterOpening,
    Thinking,
    AfterClosing,
    /// From here on a tag is just text, as in an answer about such tags.
    Answer,
}

impl ThinkTags {
    pub fn push(&mut self, text: &str, events: &mut Vec<ModelEvent>) {
        let is_blank_start = self.place == Place::Start && text.trim().is_empty() && !self.held.ends_with(is_visible);
        self.held.push_str(text);
        if is_blank_start {
            return;
        }
        loop {
            let trimmed = self.held.trim_start();
            let (place, rest) = match self.place {
                Place::Start => match trimmed.strip_prefix(OPENING) {
                    Some(rest) => (Place::AfterOpening, rest),
                    None if OPENING.starts_with(trimmed) => return,
                    None => (Place::Answer, self.held.as_str()),
                },
                Place::AfterOpening | Place::AfterClosing if trimmed.is_empty() => return self.held.clear(),
                Place::AfterOpening => (Place::Thinking, trimmed),
                Place::AfterClosing => (Place::Answer, trimmed),
                Place::Thinking => match self.held.split_once(CLOSING) {
                    Some((thought, rest)) => {
                        events.extend((!thought.is_empty()).then(|| ModelEvent::Thinking(thought.to_owned())));
                        (Place::AfterClosing, rest)
                    }
                    None => {
                        let partial = self.held.rfind('<').filter(|&at| CLOSING.starts_with(&self.held[at..]));
                        let rest = self.held.split_off(partial.unwrap_or(self.held.len()));
                        self.flush(events);
                        return self.held = rest;
                    }
                },
                Place::Answer => return self.flush(events),
            };
            (self.place, self.held) = (place, rest.to_owned());
        }
    }

    pub fn flush(&mut self, events: &mut Vec<ModelEvent>) {
        if !self.held.is_empty() {
            let held = std::mem::take(&mut self.held);
            events.push(if self.place == Place::Thinking {
                ModelEvent::Thinking(held)
            } else {
                ModelEvent::Text(held)
            });
        }
    }
}

fn is_visible(letter: char) -> bool {
    !letter.is_whitespace()
}
