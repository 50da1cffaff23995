use std::ops::{Deref, DerefMut};
use std::process::{Output, Stdio};

pub use skilldock_test_support::{Client, Fixture, PATIENCE, TOKEN, system_prompt, types};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// The binary, with a [`Fixture`] as its project folder and a scratch home.
pub struct App {
    pub env: Vec<(&'static str, String)>,
    pub link: String,
    child: Option<Child>,
    fixture: Fixture,
}

impl App {
    pub async fn new() -> Self {
        Self::within(tempfile::tempdir().unwrap()).await
    }

    pub async fn within(folder: tempfile::TempDir) -> Self {
        let env = vec![("SKILLDOCK_TOKEN", TOKEN.into())];
        Self { env, link: String::new(), child: None, fixture: Fixture::within(folder).await }
    }

    pub async fn started() -> Self {
        let mut app = Self::new().await;
        app.start().await;
        app
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skilldock"));
        command.args(arguments).current_dir(self.path("")).kill_on_drop(true).stdin(Stdio::null());
        command.env_clear().env("HOME", self.path("home")).env("SKILLDOCK_PROBE_URLS", "");
        command.env("SKILLDOCK_AGENT_PATH", "").envs(self.env.clone());
        command
    }

    /// Runs a command that is expected to end by itself.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        tokio::time::timeout(PATIENCE, self.command(arguments).output()).await.unwrap().unwrap()
    }

    pub async fn start(&mut self) {
        self.write("config.json", &format!("{:#}", self.config));
        let log = std::fs::File::options().create(true).append(true).open(self.path("stderr.log")).unwrap();
        let mut command = self.command(&["--config", "config.json", "--data-dir", "data", "--port", "0", "--no-open"]);
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let line = tokio::time::timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap();
        let line = line.unwrap_or_else(|| panic!("the server did not start: {}", self.stderr()));
        self.link = line[line.find("http://").unwrap()..].to_owned();
        self.port = reqwest::Url::parse(&self.link).unwrap().port().unwrap();
        self.child = Some(child);
    }

    pub fn stderr(&self) -> String {
        std::fs::read_to_string(self.path("stderr.log")).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id().unwrap()
    }

    pub async fn kill(&mut self) {
        self.child.take().unwrap().kill().await.unwrap();
    }

    pub async fn terminate(&mut self) -> std::process::ExitStatus {
        let mut child = self.child.take().unwrap();
        Command::new("sh").args(["-c", &format!("kill {}", child.id().unwrap())]).status().await.unwrap();
        tokio::time::timeout(PATIENCE, child.wait()).await.unwrap().unwrap()
    }
}

impl Deref for App {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

impl DerefMut for App {
    fn deref_mut(&mut self) -> &mut Fixture {
        &mut self.fixture
    }
}
