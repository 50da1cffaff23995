use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde_json::{Value, json};
use skilldock_agent_registry::AgentRegistry;
use skilldock_api::{Access, Credentials};
use skilldock_config::Paths;
use skilldock_service::Services;
pub use skilldock_test_support::{Client, Fixture, TOKEN, system_prompt, types};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

/// The real router and back end in a [`Fixture`]. Change `config` between `new` and `start`.
pub struct App {
    fixture: Fixture,
    /// A runtime of its own, so that stopping it ends every task, as the end of a process does.
    running: Option<(Runtime, Arc<Services>)>,
}

impl App {
    pub async fn new() -> Self {
        Self { fixture: Fixture::within(tempfile::tempdir().unwrap()).await, running: None }
    }

    pub async fn started() -> Self {
        let mut app = Self::new().await;
        app.start().await;
        app
    }

    pub async fn start(&mut self) {
        self.write("config.json", &format!("{:#}", self.config_with_full_paths()));
        let paths = Paths { config_file: self.path("config.json"), data_dir: self.path("data") };
        std::fs::create_dir_all(&paths.data_dir).unwrap();
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        let starting = runtime.spawn(serve(paths));
        let (services, port) = starting.await.unwrap();
        self.fixture.port = port;
        self.running = Some((runtime, services));
    }

    pub fn services(&self) -> Arc<Services> {
        self.running.as_ref().unwrap().1.clone()
    }

    /// Stops as the server does on a signal.
    pub async fn stop(&mut self) {
        let (runtime, services) = self.running.take().unwrap();
        runtime.spawn(async move { services.shut_down().await }).await.unwrap();
        tokio::task::spawn_blocking(move || drop(runtime)).await.unwrap();
    }

    /// All tests share the process's project folder, so the agents' relative paths are taken from the fixture's.
    fn config_with_full_paths(&self) -> Value {
        let full = |path: &Value| json!(self.path(path.as_str().unwrap_or_default()));
        let mut config = self.config.clone();
        for agent in config["agents"].as_array_mut().unwrap() {
            agent["workingDir"] = full(&agent["workingDir"]);
            agent["skillsRoots"] = agent["skillsRoots"].as_array().into_iter().flatten().map(full).collect();
        }
        config
    }
}

async fn serve(paths: Paths) -> (Arc<Services>, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let bound = listener.local_addr().unwrap();
    let (loaded, database) = (skilldock_config::load(&paths.config_file).unwrap(), paths.data_dir.join("skilldock.db"));
    let agent_registry = AgentRegistry::open(paths, loaded, Some(bound.port())).await;
    let services = Services::start(agent_registry.clone(), &database).await.unwrap();
    let access =
        Access::new(Credentials::new(TOKEN.into()), "127.0.0.1", bound, Box::new(move || agent_registry.public_url()));
    let routes = skilldock_api::routes(services.clone()).merge(skilldock_api::calls::routes(services.clone()));
    tokio::spawn(skilldock_api::guard(routes, Arc::new(access)).serve(listener));
    (services, bound.port())
}

impl Drop for App {
    fn drop(&mut self) {
        if let Some((runtime, _)) = self.running.take() {
            runtime.shutdown_background();
        }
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
