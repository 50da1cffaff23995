//! `skilldock doctor`: what Skilldock would use, and a next step for each fault. It changes nothing.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use futures::future::join_all;
use skilldock_agent_registry::{Agent, AgentRegistry};
use skilldock_config::LoadedConfig;
use skilldock_protocol::{ErrorCode, Provider, Severity};
use skilldock_skills::Library;
use skilldock_store::{Damage, Store, check_database};

use crate::PathArgs;
use crate::data_folder::{DATABASE_FILE, is_locked};
use crate::output::{BOLD, DIM, ERROR, GOOD, WARNING, counted, grouped, plain};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: PathArgs,
    /// The port that the server is to listen on
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// Make the index for searching chats anew first
    #[arg(long)]
    rebuild_search: bool,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let paths = args.paths.resolve()?;
    let mut report = Report::default();
    report.heading("Files");
    let loaded = check_config(&mut report, &paths.config_file);
    let is_running = check_data_folder(&mut report, &paths.data_dir);
    let database = paths.data_dir.join(DATABASE_FILE);
    if args.rebuild_search && database.exists() {
        let store = Store::open(&database).await?;
        store.rebuild_search_index().await?;
        store.close().await;
    }
    report_database(&mut report, &database).await;
    if let Some(problem) =
        skilldock_config::TrustFile::in_folder(&paths.data_dir).problem().filter(|_| paths.data_dir.is_dir())
    {
        report.error(&problem, "Correct or delete the file. Until then, no folder is trusted.");
    }
    if !is_running && let Err(error) = std::net::TcpListener::bind(("127.0.0.1", args.port)) {
        report.warning(&format!("port {}: {error}", args.port), "Stop what is using it, or pass another with --port.");
    }

    if let Some(loaded) = loaded {
        let agent_registry = AgentRegistry::open(paths, loaded, Some(args.port)).await;
        check_skills(&mut report, &agent_registry.agents());
        let (others, models): (Vec<_>, Vec<_>) =
            agent_registry.agents().into_iter().partition(|agent| runs_itself(agent));
        if others.is_empty() || !models.is_empty() {
            report.heading(if agent_registry.is_detected() { "Models (found on this machine)" } else { "Models" });
            check_models(&mut report, &models).await;
        }
        check_other_agents(&mut report, &agent_registry, &others).await;
    }
    let totals = format!("{}, {}", counted(report.errors, "error"), counted(report.warnings, "warning"));
    let _ = writeln!(anstream::stdout(), "{}\n{totals}", report.text.trim_start());
    Ok(if report.errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check_config(report: &mut Report, file: &Path) -> Option<LoadedConfig> {
    let loaded = skilldock_config::load(file)
        .inspect_err(|problem| report.error(&format!("config {problem}"), "Correct the file, and run this again."))
        .ok()?;
    let note = if file.exists() { "" } else { " (none yet; none is needed)" };
    report.fine(&format!("config {}{note}", file.display()));
    for warning in &loaded.warnings {
        report.warning(&warning.to_string(), "Correct or delete the key.");
    }
    Some(loaded)
}

/// Says whether a server is using the folder.
fn check_data_folder(report: &mut Report, folder: &Path) -> bool {
    let is_running = is_locked(&folder.join(skilldock_config::LOCK_FILE));
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    let shown = format!("data {}", folder.display());
    match tempfile::tempfile_in(nearest) {
        Err(error) => report.error(
            &format!("{shown} cannot be written: {}", error.kind()),
            "Make it a folder that you can write to, or pass another with --data-dir.",
        ),
        Ok(_) if is_running => {
            report.fine(&format!("{shown} (a running Skilldock uses it; a second needs its own --data-dir)"))
        }
        Ok(_) if nearest == folder => report.fine(&shown),
        Ok(_) => report.fine(&format!("{shown} (made at the first start)")),
    }
    is_running
}

async fn report_database(report: &mut Report, file: &Path) {
    const RESTORE: &str = "Stop Skilldock, and move it aside with any -wal and -shm files beside it. Then restore a backup, or start anew.";
    let Ok(metadata) = file.metadata() else { return };
    let shown = format!("database {}", file.display());
    if metadata.len() == 0 {
        return report
            .warning(&format!("{shown} is empty"), "If it held chats, restore a backup before you start Skilldock.");
    }
    match check_database(file).await {
        None => report.fine(&shown),
        Some(Damage::File(cause)) => {
            report.error(&format!("{shown} is damaged: {}", skilldock_base::text::one_line(&cause)), RESTORE)
        }
        Some(Damage::SearchIndex) => report.error(
            &format!("{shown} has a damaged search index"),
            "Run this again with --rebuild-search. Nothing is lost.",
        ),
        Some(Damage::Records(ids)) => {
            let paths: Vec<String> = ids.iter().take(10).map(|id| format!("/chat/{id}")).collect();
            let finding =
                format!("{shown} has unreadable parts in {}: {}", counted(ids.len(), "chat"), paths.join(", "));
            report.error(
                &finding,
                "They open without those parts. Export what you need and delete them, or restore a backup.",
            );
        }
    }
}

fn check_skills(report: &mut Report, agents: &[Arc<Agent>]) {
    let with_skills = agents.iter().filter(|agent| agent.skills_unavailable().is_none());
    for (sources, agents) in grouped(with_skills, |agent| agent.own_skill_sources(&agent.working_dir())) {
        let ids: Vec<&str> = agents.iter().map(|agent| agent.id()).collect();
        report.heading(&format!("Skills of {}", ids.join(", ")));
        let catalog = Library::scan(&sources).catalog();
        for root in &catalog.roots {
            if root.exists {
                report.fine(&format!("{}: {}", root.path, counted(root.skill_count, "skill")));
            } else {
                report.absent(&format!("{}: no such folder", root.path));
            }
        }
        for problem in &catalog.problems {
            let finding = format!("{}: {}", problem.path, problem.message);
            match problem.severity {
                _ if catalog.roots.iter().any(|root| root.path == problem.path) => {
                    report.error(&finding, "Make the folder, or correct skillsRoots in the config or in Settings.");
                }
                Severity::Error => report.error(&finding, "Correct it; until then it is skipped."),
                Severity::Warning => {
                    report.warning(&finding, "It loads here. Correct it, as other tools may refuse it.")
                }
            }
        }
    }
}

async fn check_models(report: &mut Report, agents: &[Arc<Agent>]) {
    if agents.is_empty() {
        report.error("there are no agents", "Start Skilldock and add one in Settings.");
    }
    for (agent, listed) in agents.iter().zip(join_all(agents.iter().map(|agent| agent.refresh_models())).await) {
        let (id, models) = (agent.id(), agent.models());
        match (listed, models.first()) {
            (Err(error), _) => {
                let step = match error.code {
                    ErrorCode::ModelAuth => "The key is at fault: enter a working one in Settings.",
                    ErrorCode::ModelUnreachable => {
                        "The address is at fault: start that server, or correct it in Settings."
                    }
                    _ => "Check the agent's connection in Settings.",
                };
                report.error(&format!("{id}: {error}"), step);
            }
            (Ok(_), Some(first)) => {
                report.fine(&format!("{id}: {}; the default is {}", counted(models.len(), "model"), first.id))
            }
            (Ok(_), None) if agent.info().provider == Some(Provider::Builtin) => {
                report.warning(&format!("{id}: not downloaded"), "To try it, start Skilldock and choose a size.");
            }
            (Ok(_), None) => report.error(&format!("{id}: the service lists no models"), "Load or pull a model there."),
        }
    }
}

fn runs_itself(agent: &Agent) -> bool {
    let info = agent.info();
    info.is_external || info.provider.is_some_and(Provider::is_program)
}

async fn check_other_agents(report: &mut Report, agent_registry: &AgentRegistry, agents: &[Arc<Agent>]) {
    let unused = agent_registry.unused_programs();
    if agents.is_empty() && unused.is_empty() {
        return;
    }
    report.heading("Other agents");
    let (external, programs): (Vec<&Agent>, Vec<&Agent>) =
        agents.iter().map(Arc::as_ref).chain(&unused).partition(|agent| agent.info().is_external);
    for (agent, checked) in programs.iter().zip(join_all(programs.iter().map(|agent| agent.check_program())).await) {
        let name = match agent.id() {
            "" => format!("{} (installed, not an agent yet)", agent.info().display_name),
            id => id.to_owned(),
        };
        // Nobody has asked for a program that was only found.
        let tell = if agent_registry.is_detected() || agent.id().is_empty() { Report::warning } else { Report::error };
        match checked {
            Ok(found) => report.fine(&format!("{name}: {found}")),
            Err(error) => {
                let step = match error.code {
                    ErrorCode::ModelAuth => "Sign in with the program itself, in a terminal.",
                    _ => "Install or update the program, or correct its command in Settings.",
                };
                tell(report, &format!("{name}: {error}"), step);
            }
        }
    }
    for agent in external {
        match agent.input_url().map(|url| url.origin().ascii_serialization()) {
            Ok(place) => report.fine(&format!("{}: external, at {place} (not contacted)", agent.id())),
            Err(error) => report.error(&format!("{}: {error}", agent.id()), "Correct the config file."),
        }
    }
}

#[derive(Default)]
struct Report {
    text: String,
    errors: usize,
    warnings: usize,
}

impl Report {
    fn heading(&mut self, title: &str) {
        let _ = writeln!(self.text, "\n{BOLD}{}{BOLD:#}", plain(title));
    }

    fn fine(&mut self, finding: &str) {
        let _ = writeln!(self.text, "  {GOOD}ok{GOOD:#}       {}", plain(finding));
    }

    fn absent(&mut self, finding: &str) {
        let _ = writeln!(self.text, "  {DIM}-        {}{DIM:#}", plain(finding));
    }

    fn warning(&mut self, finding: &str, next_step: &str) {
        self.warnings += 1;
        let _ = writeln!(self.text, "  {WARNING}warning{WARNING:#}  {}\n           Next: {next_step}", plain(finding));
    }

    fn error(&mut self, finding: &str, next_step: &str) {
        self.errors += 1;
        let _ = writeln!(self.text, "  {ERROR}error{ERROR:#}    {}\n           Next: {next_step}", plain(finding));
    }
}
