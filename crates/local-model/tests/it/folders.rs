use std::fs;
use std::path::Path;

use skilldock_agent::ModelFailure;
use skilldock_protocol::{ApiError, BuiltinAction, BuiltinState};
use tempfile::TempDir;
use tokio::sync::mpsc;

use crate::support::{FILES, SMALLEST, Server, question, ready};

async fn use_folder(server: &Server, folder: &Path) -> Result<(), ApiError> {
    server.models.act(BuiltinAction::UseFolder { path: folder.display().to_string().into() }).await
}

#[tokio::test]
async fn a_model_in_the_hub_cache_is_found_and_never_deleted() {
    let home = TempDir::new().unwrap();
    let snapshot = home.path().join(format!(".cache/huggingface/hub/models--HuggingFaceTB--{SMALLEST}/snapshots/abc"));
    fs::create_dir_all(&snapshot).unwrap();
    for name in FILES {
        fs::write(snapshot.join(name), "").unwrap();
    }
    let variables = [("HOME", home.path().to_str().unwrap())];
    let server = Server::new(&home.path().join("models"), &variables);
    assert_eq!(server.state(), ready(&snapshot, false));
    for (name, path) in [("HF_HOME", ".cache/huggingface"), ("HF_HUB_CACHE", ".cache/huggingface/hub")] {
        let path = home.path().join(path);
        let server = Server::new(&home.path().join("models"), &[(name, path.to_str().unwrap())]);
        assert_eq!(server.state(), ready(&snapshot, false));
    }

    server.remove().await;
    assert_eq!(Server::new(&home.path().join("models"), &variables).state(), BuiltinState::Absent { kept_bytes: 0 });
    assert!(snapshot.join(FILES[2]).exists());
}

#[tokio::test]
async fn what_is_wrong_with_a_folder_is_named() {
    let (data, own) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let server = Server::new(data.path(), &[]);
    let assert_refused = async |folder: &Path, words: &str| {
        let message = use_folder(&server, folder).await.unwrap_err().message;
        assert!(message.contains(words), "{message}");
    };
    let write = |name: &str, content: &[u8]| fs::write(own.path().join(name), content).unwrap();
    let config = |layers: u32| {
        format!(
            "\u{feff}{{\"hidden_size\":576,\"intermediate_size\":1536,\"num_hidden_layers\":{layers},\r\n\
             \"num_attention_heads\":9,\"num_key_value_heads\":3,\"vocab_size\":1,\"rms_norm_eps\":1e-5,\
             \"rope_theta\":100000,\"tie_word_embeddings\":true}}"
        )
    };
    let header = br#"{"model.embed_tokens.weight":{"dtype":"BF16","shape":[1,576],"data_offsets":[0,1152]}}"#;
    let weights = [&(header.len() as u64).to_le_bytes()[..], header, &[0; 1152]].concat();

    assert_refused(&own.path().join("nowhere"), "There is no folder").await;
    write("config.json", config(7).as_bytes());
    assert_refused(&own.path().join("config.json"), "is a file").await;
    assert_refused(own.path(), "lacks tokenizer.json, model.safetensors").await;
    write("tokenizer.json", b"{}");
    write("model.safetensors", b"version 1\noid sha256:0\nsize 269060552\n");
    assert_refused(own.path(), "a model other than SmolLM2").await;
    write("config.json", config(30).as_bytes());
    assert_refused(own.path(), "git lfs pull").await;
    write("model.safetensors", &weights[..1000]);
    assert_refused(own.path(), "it has 1000 bytes").await;
    write("model.safetensors", &weights);
    assert_refused(own.path(), "tokenizer.json cannot be used").await;
    assert!(server.models.ready().is_empty());
}

#[tokio::test]
async fn a_missing_model_says_where_to_get_it() {
    let data = TempDir::new().unwrap();
    let model = Server::new(data.path(), &[]).models.model(None);
    let (sender, _events) = mpsc::channel(8);
    let answer = model.answer(&question("Hello?"), sender).await;
    let Err(ModelFailure::Failed(error)) = answer else { panic!("{answer:?}") };
    assert!(error.message.contains("Download it in the chat or in Settings"), "{error}");
}
