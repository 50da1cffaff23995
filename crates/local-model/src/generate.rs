//! One answer: reading the prompt, then writing token by token.

use skilldock_agent::{Ending, ModelEvent};
use skilldock_protocol::{ApiError, Usage};
use tokio::sync::mpsc;

use crate::catalog::{CONTEXT_TOKENS, WEIGHTS};
use crate::chat::Chat;
use crate::llama::Llama;
use crate::{grouped, sampler};

const CHUNK_TOKENS: usize = 256;

/// Why an answer has no ending.
pub enum Stop {
    Cancelled,
    Refused(ApiError),
    Damaged(String),
}

pub struct Listener(pub mpsc::Sender<ModelEvent>);

impl Listener {
    pub fn check(&self) -> Result<(), Stop> {
        if self.0.is_closed() { Err(Stop::Cancelled) } else { Ok(()) }
    }

    pub fn progress(&self, message: &str) -> Result<(), Stop> {
        self.send(ModelEvent::Progress(message.into()))
    }

    pub fn send(&self, event: ModelEvent) -> Result<(), Stop> {
        self.0.blocking_send(event).map_err(|_| Stop::Cancelled)
    }
}

pub fn generate(
    llama: &mut Llama,
    chat: &Chat,
    prompt: &[u32],
    max_output_tokens: usize,
    listener: &Listener,
) -> Result<Ending, Stop> {
    let is_wanted = || listener.check().is_ok();
    // The last token is always read, as the first word comes from its result.
    let cached = llama.keep_prefix(&prompt[..prompt.len() - 1]);
    let usage = |output_tokens: usize| {
        listener.send(ModelEvent::Usage(Usage {
            input_tokens: prompt.len() as u64,
            output_tokens: output_tokens as u64,
            cached_input_tokens: cached as u64,
            ..Usage::default()
        }))
    };
    usage(0)?;

    let mut state = Vec::new();
    for (index, chunk) in prompt[cached..].chunks(CHUNK_TOKENS).enumerate() {
        let (done, total) = (grouped(cached + index * CHUNK_TOKENS), grouped(prompt.len()));
        listener.progress(&format!("Reading the prompt: {done} of {total} tokens"))?;
        state = llama.read(chunk, &is_wanted).map_err(Stop::Damaged)?.ok_or(Stop::Cancelled)?;
    }

    let limit = max_output_tokens.min(CONTEXT_TOKENS - prompt.len());
    let mut decoder = chat.tokenizer.decode_stream(true);
    let mut written = Vec::new();
    let ending = loop {
        let token = sampler::pick(llama.logits(&state).map_err(Stop::Damaged)?, &written)
            .ok_or_else(|| Stop::Damaged(format!("{WEIGHTS} holds values that are not numbers")))?;
        if chat.ends_answer(token) {
            break Ending::Complete;
        }
        written.push(token);
        // It holds back the bytes of a character until all have come.
        if let Some(text) = decoder.step(token).map_err(|error| Stop::Damaged(error.to_string()))? {
            listener.send(ModelEvent::Text(text))?;
        }
        if written.len() >= limit {
            break Ending::OutputLimit;
        }
        state = llama.read(&[token], &is_wanted).map_err(Stop::Damaged)?.ok_or(Stop::Cancelled)?;
    };
    usage(written.len())?;
    Ok(ending)
}
