//! The tests that need the real 135M model. They have their own harness, since the usual one cannot report a test as
//! skipped once it runs.

mod answers;
#[path = "../it/support.rs"]
mod support;

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use libtest_mimic::{Arguments, Completion, Trial};
use reqwest::Url;
use skilldock_local_model::HubSettings;
use skilldock_protocol::BuiltinState;
use tokio::runtime::Runtime;

use crate::support::Server;

enum Download {
    Ready(PathBuf),
    /// The hub said no, or there is no network.
    Refused(String),
    Failed(String),
}

static MODEL: LazyLock<Download> = LazyLock::new(|| Runtime::new().unwrap().block_on(download()));

/// Downloads the model once for all runs.
async fn download() -> Download {
    let caches = std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let caches = caches.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
    let mut server = Server::with_hub(&caches.join("skilldock/test-models"), HubSettings::from_env());
    let is_ready = matches!(server.state(), BuiltinState::Ready { .. });
    match if is_ready { server.state() } else { server.download().await } {
        BuiltinState::Ready { folder, .. } => Download::Ready(folder.into()),
        BuiltinState::Failed { message, refused } if refused || is_offline(&message) => Download::Refused(message),
        state => Download::Failed(format!("the download ended as {state:?}")),
    }
}

/// A broken downloader would also say that the hub cannot be reached, so a plain connection has to fail too.
fn is_offline(message: &str) -> bool {
    let can_connect = || {
        let hub = Url::parse(std::env::var("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co")).unwrap();
        let addresses = hub.socket_addrs(|| None).unwrap_or_default();
        addresses.iter().any(|address| TcpStream::connect_timeout(address, Duration::from_secs(5)).is_ok())
    };
    message.starts_with("HF_HUB_OFFLINE") || (message.contains("could not be reached") && !can_connect())
}

fn trial(name: &str, test: impl AsyncFnOnce(&'static Path) + Send + 'static) -> Trial {
    Trial::ignorable_test(name, move || match &*MODEL {
        Download::Ready(folder) => {
            Runtime::new()?.block_on(test(folder));
            Ok(Completion::Completed)
        }
        Download::Refused(reason) => Ok(Completion::ignored_with(reason)),
        Download::Failed(reason) => Err(reason.into()),
    })
}

fn main() -> ExitCode {
    macro_rules! trials {
        ($($name:ident),* $(,)?) => { vec![$(trial(stringify!($name), answers::$name)),*] };
    }
    let trials = trials![
        it_answers_and_reuses_its_cache_in_the_next_turn,
        it_recalls_the_start_of_a_long_prompt,
        markers_in_a_message_stay_text_and_the_output_limit_holds,
        a_stopped_answer_lets_the_waiting_one_run,
        a_prompt_past_the_context_is_refused_with_both_figures,
        damaged_weights_are_named,
        characters_of_several_tokens_arrive_whole,
        a_chosen_folder_is_remembered_and_only_forgotten,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
