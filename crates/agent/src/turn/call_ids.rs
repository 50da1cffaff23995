use std::collections::HashSet;

use skilldock_protocol::{Block, Turn};

/// The longest id that OpenAI takes back.
const MAX_ID_BYTES: usize = 40;

/// Gives each call an id that is new to the session and that any provider takes back.
pub struct CallIds {
    taken: HashSet<String>,
    turn_seq: u64,
    made_up: u32,
}

impl CallIds {
    pub fn new(turns: &[Turn]) -> Self {
        let taken = turns.iter().flat_map(|turn| &turn.blocks).filter_map(|block| match block {
            Block::Tool { call, .. } => Some(call.call_id.clone()),
            _ => None,
        });
        Self { taken: taken.collect(), turn_seq: turns.last().map_or(0, |turn| turn.seq), made_up: 0 }
    }

    pub fn claim(&mut self, offered: Option<String>) -> String {
        let mut candidate = offered.filter(|id| is_portable(id));
        loop {
            if let Some(id) = candidate.filter(|id| self.taken.insert(id.clone())) {
                return id;
            }
            self.made_up += 1;
            // Nine letters and digits, the only form that Mistral accepts.
            candidate = Some(format!("c{:05x}{:03x}", self.turn_seq, self.made_up));
        }
    }
}

fn is_portable(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}
