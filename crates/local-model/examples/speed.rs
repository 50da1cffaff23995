//! Measures the built-in model: `cargo run --release -p skilldock-local-model --example speed -- FOLDER`.

use std::error::Error;
use std::time::Instant;

use skilldock_agent::{Message, ModelEvent, ModelRequest};
use skilldock_local_model::{BuiltinModels, HubSettings};
use skilldock_protocol::{BuiltinAction, ThinkingLevel, Usage};

/// Ten tokens.
const SENTENCE: &str = " The old lighthouse stands on a rock at sea.";
/// The template and the question.
const OTHER_TOKENS: usize = 40;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("Give the folder of a SmolLM2-Instruct model.")?;
    let data = tempfile::tempdir()?;
    let models = BuiltinModels::with_hub(data.path().into(), HubSettings::from_variables(|_| None), |_| {});
    models.act(BuiltinAction::UseFolder { path: path.into() }).await?;

    // Each starts with another word, so that none is read from the cache.
    for (label, tokens) in [("cold", 500), ("warm", 500), ("long", 2000)] {
        let filler = SENTENCE.repeat((tokens - OTHER_TOKENS) / 10);
        let request = ModelRequest {
            model_name: models.ready()[0].id.clone(),
            system: format!("{label}:{filler}"),
            messages: vec![Message::User("Write a long story about the keeper of the lighthouse and his dog.".into())],
            tools: Vec::new(),
            thinking: ThinkingLevel::Auto,
        };
        let (sender, mut events) = tokio::sync::mpsc::channel(64);
        let (model, started) = (models.model(Some(64)), Instant::now());
        let (mut first_word, mut usage, mut text) = (None, Usage::default(), String::new());
        let (ending, ()) = tokio::join!(model.answer(&request, sender), async {
            while let Some(event) = events.recv().await {
                match event {
                    ModelEvent::Text(delta) => {
                        first_word.get_or_insert_with(|| started.elapsed());
                        text.push_str(&delta);
                    }
                    ModelEvent::Usage(figures) => usage = figures,
                    _ => {}
                }
            }
        });
        ending.map_err(|failure| format!("{failure:?}"))?;
        let first_word = first_word.ok_or("The model wrote nothing.")?;
        let rate = (usage.output_tokens - 1) as f64 / (started.elapsed() - first_word).as_secs_f64();
        println!("{label}: {} tokens in, first word after {first_word:.2?}, {rate:.1} tokens/s", usage.input_tokens);
        println!("  {text:?}");
    }
    Ok(())
}
