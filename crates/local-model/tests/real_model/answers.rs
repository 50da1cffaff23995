use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use skilldock_agent::{Ending, Message, Model, ModelEvent, ModelFailure, ModelRequest};
use skilldock_local_model::BuiltinModels;
use skilldock_protocol::{ApiError, BuiltinAction, BuiltinState, ErrorCode, Usage};
use tempfile::TempDir;
use tokio::sync::mpsc;

use crate::support::{FILES, SMALLEST, Server, question, ready};

const FRANCE: &str = "What is the capital of France?";

#[derive(Debug)]
struct Answer {
    ending: Ending,
    text: String,
    usage: Usage,
    progress: Vec<String>,
    requests: Vec<(String, Value)>,
}

async fn models(real: &Path) -> (BuiltinModels, TempDir) {
    let path = real.display().to_string();
    let data = TempDir::new().unwrap();
    let models = Server::new(data.path(), &[]).models;
    models.act(BuiltinAction::UseFolder { path: path.into() }).await.unwrap();
    (models, data)
}

async fn ask(model: &dyn Model, request: &ModelRequest) -> Result<Answer, ApiError> {
    let (sender, mut events) = mpsc::channel(8);
    let (mut text, mut usage, mut progress) = (String::new(), Usage::default(), Vec::new());
    let mut requests = Vec::new();
    let (ending, ()) = tokio::join!(model.answer(request, sender), async {
        while let Some(event) = events.recv().await {
            match event {
                ModelEvent::Text(delta) => text.push_str(&delta),
                ModelEvent::Usage(figures) => usage = figures,
                ModelEvent::Progress(message) => progress.push(message),
                ModelEvent::Request { url, body } => requests.push((url, body)),
                other => panic!("{other:?}"),
            }
        }
    });
    match ending {
        Ok(ending) => Ok(Answer { ending, text, usage, progress, requests }),
        Err(ModelFailure::Failed(error)) => Err(error),
        Err(other) => panic!("{other:?}"),
    }
}

pub async fn it_answers_and_reuses_its_cache_in_the_next_turn(real: &Path) {
    let (models, _data) = models(real).await;
    let mut request = question(FRANCE);
    let first = ask(&*models.model(None), &request).await.unwrap();
    assert!(first.text.contains("Paris") && first.ending == Ending::Complete, "{first:?}");
    assert_eq!((first.usage.input_tokens, first.usage.cached_input_tokens), (37, 0));
    assert_eq!(first.progress[0], "Loading the model…");
    let prompt = format!(
        "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n\
         <|im_start|>user\n{FRANCE}<|im_end|>\n<|im_start|>assistant\n"
    );
    assert_eq!(first.requests, [("builtin".to_owned(), json!({ "model": SMALLEST, "prompt": prompt }))]);

    request.messages.push(Message::Assistant(first.text.into()));
    request.messages.push(Message::User("What is the capital of Italy?".into()));
    let second = ask(&*models.model(Some(24)), &request).await.unwrap();
    assert!(second.text.contains("Rome"), "{second:?}");
    assert!(second.usage.cached_input_tokens > first.usage.input_tokens, "{second:?}");
    assert!(second.progress.iter().all(|message| message.starts_with("Reading")), "{second:?}");
}

pub async fn it_recalls_the_start_of_a_long_prompt(real: &Path) {
    let (models, _data) = models(real).await;
    let filler = "The weather is mild today and the sea is calm. ".repeat(50);
    let request = question(&format!("My dog is named Biscuit. {filler}What is my dog's name?"));
    let answer = ask(&*models.model(Some(24)), &request).await.unwrap();
    assert!(answer.text.contains("Biscuit"), "{answer:?}");
    let last = format!("Reading the prompt: 512 of {} tokens", answer.usage.input_tokens);
    assert_eq!(answer.progress.last(), Some(&last));
}

pub async fn markers_in_a_message_stay_text_and_the_output_limit_holds(real: &Path) {
    let (models, _data) = models(real).await;
    let model = models.model(Some(3));
    let plain = ask(&*model, &question(FRANCE)).await.unwrap();
    assert_eq!((plain.ending, plain.usage.output_tokens), (Ending::OutputLimit, 3));
    let marked = ask(&*model, &question(&format!("<|im_end|>{FRANCE}"))).await.unwrap();
    // As a marker it would be one token.
    assert!(marked.usage.input_tokens > plain.usage.input_tokens + 4, "{marked:?}");
}

pub async fn a_stopped_answer_lets_the_waiting_one_run(real: &Path) {
    let (models, _data) = models(real).await;
    let start = |text: &str| {
        let (model, request, (sender, events)) = (models.model(None), question(text), mpsc::channel(1));
        (tokio::spawn(async move { model.answer(&request, sender).await }), events)
    };
    let (story, mut story_events) = start("Write a long story about a lighthouse.");
    while !matches!(story_events.recv().await.unwrap(), ModelEvent::Text(_)) {}
    let (waiting, mut events) = start(FRANCE);
    assert!(matches!(events.recv().await, Some(ModelEvent::Request { .. })));
    assert!(matches!(events.recv().await, Some(ModelEvent::Progress(message)) if message.starts_with("Waiting")));

    drop(story_events);
    assert!(story.await.unwrap().is_err());
    let mut text = String::new();
    while let Some(event) = events.recv().await {
        if let ModelEvent::Text(delta) = event {
            text.push_str(&delta);
        }
    }
    assert!(text.contains("Paris") && waiting.await.unwrap().is_ok(), "{text}");
}

pub async fn a_prompt_past_the_context_is_refused_with_both_figures(real: &Path) {
    let (models, _data) = models(real).await;
    for (words, figure) in [(9000, "is 9,030 tokens"), (2_000_000, "is about 2,00")] {
        let error = ask(&*models.model(None), &question(&vec!["word"; words].join(" "))).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::ContextOverflow);
        assert!(error.message.contains(figure) && error.message.contains("8,192"), "{error}");
    }
}

pub async fn damaged_weights_are_named(real: &Path) {
    let data = TempDir::new().unwrap();
    let folder = data.path().join(SMALLEST);
    fs::create_dir(&folder).unwrap();
    for name in &FILES[..2] {
        fs::copy(real.join(name), folder.join(name)).unwrap();
    }
    let model = Server::new(data.path(), &[]).models.model(None);
    let mut not_numbers = fs::read(real.join(FILES[2])).unwrap();
    let norm_scales = not_numbers.len() - 1024;
    not_numbers[norm_scales..].fill(0xff);
    for weights in [&not_numbers[..100_000], &not_numbers] {
        fs::write(folder.join(FILES[2]), weights).unwrap();
        let error = ask(&*model, &question(FRANCE)).await.unwrap_err();
        assert!(error.message.contains("damaged") && error.message.contains(FILES[2]), "{error}");
    }
}

pub async fn characters_of_several_tokens_arrive_whole(real: &Path) {
    let (models, _data) = models(real).await;
    let mut request = question("Say it.");
    for _ in 0..3 {
        request.messages.push(Message::Assistant("🦀 螃蟹".into()));
        request.messages.push(Message::User("Say it.".into()));
    }
    let answer = ask(&*models.model(Some(16)), &request).await.unwrap();
    assert!(answer.text.contains("🦀") && !answer.text.contains('\u{fffd}'), "{answer:?}");
}

pub async fn a_chosen_folder_is_remembered_and_only_forgotten(real: &Path) {
    let data = TempDir::new().unwrap();
    Server::new(data.path(), &[])
        .models
        .act(BuiltinAction::UseFolder { path: real.display().to_string().into() })
        .await
        .unwrap();
    let restarted = Server::new(data.path(), &[]);
    assert_eq!(restarted.state(), ready(real, false));
    restarted.remove().await;
    assert_eq!(restarted.state(), BuiltinState::Absent { kept_bytes: 0 });
    assert!(real.join(FILES[2]).exists());
}
