//! From a conversation to tokens, in the ChatML form that the model was trained on.

use std::path::Path;

use skilldock_agent::{Message, ModelRequest};
use skilldock_protocol::{ApiError, ErrorCode};
use tokenizers::Tokenizer;

use crate::catalog::CONTEXT_TOKENS;
use crate::{folder, grouped};

const DEFAULT_SYSTEM: &str = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";
const TURN_START: &str = "<|im_start|>";
const TURN_END: &str = "<|im_end|>";
const ANSWER_START: &str = "assistant\n";
/// A longer conversation is sampled first, so that refusing it does not take reading all of it.
const SAMPLE_ABOVE_BYTES: usize = 64 * 1024;
const SAMPLE_PIECE_BYTES: usize = 8 * 1024;

pub struct Chat {
    pub tokenizer: Tokenizer,
    turn_start: u32,
    turn_end: u32,
    text_end: u32,
}

impl Chat {
    pub fn load(path: &Path) -> Result<Self, String> {
        let mut tokenizer: Tokenizer = folder::read_text(path)?.parse().map_err(|error| format!("{error}"))?;
        // The markers are put in by number below, so that the same characters in a message stay text.
        tokenizer.set_encode_special_tokens(true);
        tokenizer.with_padding(None).with_truncation(None).map_err(|error| error.to_string())?;
        let marker = |name| tokenizer.token_to_id(name).ok_or_else(|| format!("it has no {name} token"));
        let (turn_start, turn_end) = (marker(TURN_START)?, marker(TURN_END)?);
        Ok(Self { turn_start, turn_end, text_end: marker("<|endoftext|>")?, tokenizer })
    }

    pub fn ends_answer(&self, token: u32) -> bool {
        [self.turn_start, self.turn_end, self.text_end].contains(&token)
    }

    pub fn prompt(&self, request: &ModelRequest) -> Result<Vec<u32>, ApiError> {
        let turns = turns(request);
        self.refuse_huge(&turns.concat())?;

        let line_break = self.encode("\n")?;
        let mut tokens = Vec::new();
        for turn in &turns {
            tokens.push(self.turn_start);
            tokens.extend(self.encode(turn)?);
            tokens.push(self.turn_end);
            tokens.extend(&line_break);
        }
        tokens.push(self.turn_start);
        tokens.extend(self.encode(ANSWER_START)?);
        if tokens.len() >= CONTEXT_TOKENS {
            return Err(overflow(&grouped(tokens.len())));
        }
        Ok(tokens)
    }

    fn refuse_huge(&self, text: &str) -> Result<(), ApiError> {
        let (mut read, mut tokens) = (0, 0);
        while text.len() > SAMPLE_ABOVE_BYTES && read < text.len() {
            let end = text.floor_char_boundary(read + SAMPLE_PIECE_BYTES);
            tokens += self.encode(&text[read..end])?.len();
            read = end;
            // The margin covers the words that the cuts have split.
            if tokens > CONTEXT_TOKENS + CONTEXT_TOKENS / 8 {
                let estimate = tokens as f64 * text.len() as f64 / read as f64;
                return Err(overflow(&format!("about {}", grouped(estimate as usize / 100 * 100))));
            }
        }
        Ok(())
    }

    fn encode(&self, text: &str) -> Result<Vec<u32>, ApiError> {
        let failed = |error| ApiError::new(ErrorCode::ModelError, format!("The prompt could not be read: {error}."));
        Ok(self.tokenizer.encode_fast(text, false).map_err(failed)?.get_ids().to_vec())
    }
}

/// What the tokens of `Chat::prompt` spell.
pub fn prompt_text(request: &ModelRequest) -> String {
    let turns = turns(request).into_iter().map(|turn| format!("{TURN_START}{turn}{TURN_END}\n"));
    turns.chain([format!("{TURN_START}{ANSWER_START}")]).collect()
}

fn turns(request: &ModelRequest) -> Vec<String> {
    let system = if request.system.is_empty() { DEFAULT_SYSTEM } else { &request.system };
    let mut turns = vec![format!("system\n{system}")];
    for message in &request.messages {
        match message {
            Message::User(content) => turns.push(format!("user\n{}", content.text)),
            Message::Assistant(said) => turns.push(format!("assistant\n{}", said.text())),
            Message::ToolResults(results) => {
                turns.extend(results.iter().map(|named| format!("user\n{}", named.result.result)));
            }
        }
    }
    turns
}

fn overflow(tokens: &str) -> ApiError {
    let message = format!(
        "The conversation is {tokens} tokens, and the built-in model's context holds {} with the answer. \
         Inline fewer skills, start a new chat, or choose a model with a larger context.",
        grouped(CONTEXT_TOKENS)
    );
    ApiError::new(ErrorCode::ContextOverflow, message)
}
