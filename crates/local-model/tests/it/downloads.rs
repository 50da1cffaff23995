use std::fs;
use std::path::PathBuf;

use skilldock_protocol::{BuiltinAction, BuiltinState, ErrorCode};
use tempfile::TempDir;

use crate::hub::{HALF, Habit, Hub, SMALL_FILE, weights};
use crate::support::{SMALLEST, Server, ready};

const KEPT_AT_HALF: BuiltinState = BuiltinState::Absent { kept_bytes: (HALF + 2 * SMALL_FILE.len()) as u64 };

struct Setup {
    hub: Hub,
    data: TempDir,
}

impl Setup {
    async fn new(habit: Habit) -> Self {
        Self { hub: Hub::start(habit).await, data: TempDir::new().unwrap() }
    }

    fn server(&self, variables: &[(&str, &str)]) -> Server {
        Server::new(&self.data.path().join("models"), &[variables, &[("HF_ENDPOINT", &self.hub.address)]].concat())
    }

    fn folder(&self) -> PathBuf {
        self.data.path().join("models").join(SMALLEST)
    }

    async fn assert_completes(&self, server: &mut Server, edition: u8) {
        assert_eq!(server.download().await, ready(&self.folder(), true));
        assert!(fs::read(self.folder().join("model.safetensors")).unwrap() == weights(edition));
        assert_eq!(fs::read_dir(self.folder()).unwrap().count(), 3);
    }

    fn last_start(&self) -> Option<usize> {
        self.hub.requests().last().unwrap().start
    }
}

#[track_caller]
fn assert_failed(state: BuiltinState, words: &str, is_refused: bool) {
    let BuiltinState::Failed { message, refused } = state else { panic!("{state:?}") };
    assert!(message.contains(words) && refused == is_refused, "{message} (refused: {refused})");
}

#[tokio::test]
async fn nothing_happens_until_asked_and_removing_deletes() {
    let setup = Setup::new(Habit::Serve).await;
    let mut server = setup.server(&[]);
    let sizes: Vec<String> = server.models.list().into_iter().map(|model| model.size).collect();
    assert_eq!(sizes, ["135M", "360M", "1.7B"]);
    assert!(server.models.ready().is_empty() && setup.hub.requests().is_empty());
    assert_eq!(fs::read_dir(&setup.data).unwrap().count(), 0);

    setup.assert_completes(&mut server, 0).await;
    assert_eq!(setup.hub.requests()[0].path, format!("/HuggingFaceTB/{SMALLEST}/resolve/main/config.json"));
    let usable = setup.server(&[]).models.ready();
    assert_eq!((usable.len(), usable[0].id.as_str(), usable[0].context_tokens), (1, SMALLEST, Some(8192)));

    server.remove().await;
    assert_eq!(server.state(), BuiltinState::Absent { kept_bytes: 0 });
    assert!(!setup.folder().exists());
}

#[tokio::test]
async fn a_broken_download_resumes_after_a_restart() {
    let setup = Setup::new(Habit::BreakHalfway).await;
    assert_failed(setup.server(&[]).download().await, "broke off", false);
    assert!(!setup.folder().join("model.safetensors").exists());

    let mut restarted = setup.server(&[]);
    assert_eq!(restarted.state(), KEPT_AT_HALF);
    setup.hub.set(Habit::Serve);
    setup.assert_completes(&mut restarted, 0).await;
    assert_eq!(setup.last_start(), Some(HALF - 1));
}

#[tokio::test]
async fn a_pause_keeps_what_has_come() {
    let setup = Setup::new(Habit::StallHalfway).await;
    let mut server = setup.server(&[]);
    server.start_download().await;
    let on_disk = setup.server(&[]);
    while on_disk.state() != KEPT_AT_HALF {
        assert!(matches!(server.state(), BuiltinState::Downloading { .. }));
        tokio::task::yield_now().await;
    }
    server.models.act(BuiltinAction::Pause { id: SMALLEST.into() }).await.unwrap();
    assert_eq!(server.state(), KEPT_AT_HALF);

    setup.hub.set(Habit::Serve);
    setup.assert_completes(&mut server, 0).await;
    assert_eq!(setup.last_start(), Some(HALF - 1));
}

#[tokio::test]
async fn it_starts_over_when_ranges_are_ignored_or_the_file_has_changed() {
    for (habit, edition) in [(Habit::IgnoreRange, 0), (Habit::Serve, 1)] {
        let setup = Setup::new(Habit::BreakHalfway).await;
        let mut server = setup.server(&[]);
        server.download().await;
        setup.hub.set(habit);
        setup.hub.script.lock().unwrap().edition = edition;
        setup.assert_completes(&mut server, edition).await;
    }
}

#[tokio::test]
async fn a_wrong_checksum_throws_the_file_away() {
    let setup = Setup::new(Habit::Corrupt).await;
    let mut server = setup.server(&[]);
    assert_failed(server.download().await, "arrived damaged", false);
    assert!(server.models.ready().is_empty());
    setup.hub.set(Habit::Serve);
    setup.assert_completes(&mut server, 0).await;
    assert_eq!(setup.last_start(), None);
}

#[tokio::test]
async fn a_stall_ends_the_download() {
    let setup = Setup::new(Habit::StallHalfway).await;
    assert_failed(setup.server(&[("HF_HUB_DOWNLOAD_TIMEOUT", "0.5")]).download().await, "nothing for 0.5 s", false);
}

#[tokio::test]
async fn a_refusal_is_told_from_a_fault() {
    for (code, refused) in [(401, true), (403, true), (404, true), (429, false), (503, false)] {
        let setup = Setup::new(Habit::Status(code)).await;
        assert_failed(setup.server(&[]).download().await, &format!("HTTP {code}"), refused);
    }
}

#[tokio::test]
async fn the_token_goes_to_the_hub_alone() {
    let home = TempDir::new().unwrap();
    let file = home.path().join("token");
    fs::write(&file, "hf_test\r\n").unwrap();
    let (home, file) = (home.path().to_str().unwrap(), file.to_str().unwrap());
    for variable in [("HF_TOKEN", "hf_test"), ("HF_HOME", home), ("HF_TOKEN_PATH", file)] {
        let storage = Hub::start(Habit::Storage).await;
        let setup = Setup::new(Habit::RedirectTo(storage.address.clone())).await;
        setup.assert_completes(&mut setup.server(&[variable]), 0).await;
        assert!(setup.hub.requests().iter().all(|request| request.authorization.as_deref() == Some("Bearer hf_test")));
        assert_eq!(storage.requests()[0].authorization, None);
    }
}

#[tokio::test]
async fn bad_settings_and_names_are_explained() {
    let setup = Setup::new(Habit::Serve).await;
    assert_failed(setup.server(&[("HF_HUB_OFFLINE", "TRUE")]).download().await, "HF_HUB_OFFLINE", false);
    assert_failed(setup.server(&[("HF_ENDPOINT", "a mirror")]).download().await, "HF_ENDPOINT", false);
    let error = setup.server(&[]).models.act(BuiltinAction::Remove { id: "..".into() }).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::UnknownModel);
    assert!(setup.hub.requests().is_empty());
}
