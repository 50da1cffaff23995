use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_protocol::{
    ApiError, InstallAction, InstallChoice, InstallPlace, InstallStep, OfferedSkill, PreviewedFile, PreviewedSkill,
    Severity, SourceOffer, Ticket,
};
use skilldock_skills::install::{
    Action, Address, Candidate, Destination, InstallError, Inventory, Plan, Refusal, Scope, Source, SourceOptions,
    SourceSkills, Step, Version, is_script,
};
use skilldock_skills::validate::check_path;
use skilldock_skills::{Environment, Filter, Sources, read_skill, unmet_needs};

use super::{refused, version_of};

/// A source that has been fetched.
pub struct Opened {
    source: Source,
    offer: SourceSkills,
    destinations: Vec<Destination>,
}

impl Opened {
    /// `folders` are offered as destinations, before the standard ones for `project`.
    pub fn new(
        address: &str,
        branch: &str,
        plugin: Option<String>,
        project: &Path,
        folders: &[PathBuf],
    ) -> Result<Self, ApiError> {
        let environment = Environment::from_process();
        let standard = Destination::standard(&environment, project);
        let scopes: Vec<Scope> = standard.iter().filter_map(|destination| destination.scope).collect();
        let destinations = Destination::resolve(folders, &scopes, &environment, project).map_err(unusable)?;
        let (address, branch) = (address.trim(), branch.trim());
        let in_home =
            Path::new(address).strip_prefix("~").ok().zip(environment.home).map(|(rest, home)| home.join(rest));
        let text = in_home.unwrap_or_else(|| PathBuf::from(address));
        let address = Address::typed(&text.to_string_lossy()).map_err(unusable)?;
        if !address.is_remote() && !text.is_absolute() {
            return Err(ApiError::invalid(
                "Give owner/name on GitHub, a git URL, or the full path of a folder or an archive.",
            ));
        }
        let options = SourceOptions { branch: (!branch.is_empty()).then(|| branch.to_owned()), ..Default::default() };
        let source = Source::open(&address, &options).map_err(unusable)?;
        let offer =
            SourceSkills::with_plugins(&source, Filter::default(), plugin.as_slice(), &options).map_err(unusable)?;
        Ok(Self { source, offer, destinations })
    }

    /// Says what the source holds, and where it can go. It has no ticket yet.
    pub fn offer(&self) -> SourceOffer {
        let errors = self.offer.problems.iter().filter(|problem| problem.finding.severity == Severity::Error);
        SourceOffer {
            ticket: Ticket::default(),
            version: version_of(&self.source.origin),
            skills: self.offer.candidates.iter().map(offered).collect(),
            skipped: errors.map(|problem| format!("{}: {}", problem.path.display(), problem.finding.message)).collect(),
            unfetched: self.offer.unfetched.clone(),
            destinations: self.destinations.iter().map(place).collect(),
        }
    }
}

/// What was shown of the chosen skills.
pub struct Preview {
    opened: Arc<Opened>,
    skills: Vec<Candidate>,
    destinations: Vec<Destination>,
    inventories: BTreeMap<String, Inventory>,
}

impl Preview {
    /// Plans the installation of the chosen skills, and describes each.
    pub fn new(
        opened: Arc<Opened>,
        choice: &InstallChoice,
        mcp_servers: &[String],
    ) -> Result<(Self, Vec<PreviewedSkill>), ApiError> {
        let skills = chosen(&opened.offer.candidates, &choice.skills, "skill")?;
        let destinations = chosen(&opened.destinations, &choice.destinations, "destination")?;
        let mut preview = Self { opened, skills, destinations, inventories: BTreeMap::new() };
        let (mut shown, mut inventories) = (BTreeMap::new(), BTreeMap::new());
        for step in preview.plan()?.steps {
            let id = &step.candidate.skill.id;
            let blank = || PreviewedSkill { id: id.clone(), ..PreviewedSkill::default() };
            let skill = shown.entry(id.clone()).or_insert_with(blank);
            if let Some(inventory) = step.inventory().filter(|_| skill.steps.is_empty()) {
                skill.files = files(&inventory).map_err(refused)?;
                let text = read_skill(step.candidate.skill.skill_path.as_ref()).map(|it| it.text).unwrap_or_default();
                skill.needs = unmet_needs(&text, skill.files.iter().map(|file| file.name.as_str()), mcp_servers);
                skill.facts = inventory.facts();
                inventories.insert(id.clone(), inventory);
            }
            skill.steps.push(outcome(&step));
        }
        preview.inventories = inventories;
        Ok((preview, shown.into_values().collect()))
    }

    /// None for a binary file.
    pub fn text(&self, id: &str, name: &str) -> Result<Option<String>, ApiError> {
        let found = self.inventories.get(id).and_then(|inventory| inventory.read(name));
        Ok(found.ok_or_else(|| ApiError::invalid("The preview has no such file."))?.map_err(refused)?.text())
    }

    /// A skill that is no longer as it was shown is refused. A conflict stays unless `replace` names its target.
    pub fn install(&self, replace: &[String]) -> Result<Vec<InstallStep>, ApiError> {
        let mut plan = self.plan()?;
        for step in &mut plan.steps {
            let id = &step.candidate.skill.id;
            let is_chosen = replace.iter().any(|target| step.target == Path::new(target));
            if step.inventory().is_some_and(|now| self.inventories.get(id) != Some(&now)) {
                step.action = Action::Refuse(Refusal::Stale("The source".to_owned()));
            } else if matches!(step.action, Action::Conflict { .. }) && is_chosen {
                step.action = Action::Replace;
            }
            step.apply();
        }
        Ok(plan.steps.iter().map(outcome).collect())
    }

    fn plan(&self) -> Result<Plan<'_>, ApiError> {
        let skills: Vec<&Candidate> = self.skills.iter().collect();
        Plan::new(&self.opened.source, &skills, &self.destinations, false).map_err(|error| match error {
            InstallError::Clash(clash) => ApiError::invalid(format!("{clash}\nChoose one of each.")),
            other => unusable(other),
        })
    }
}

fn chosen<T: Clone>(all: &[T], indexes: &[usize], noun: &str) -> Result<Vec<T>, ApiError> {
    let picked: Option<Vec<T>> = indexes.iter().map(|&index| all.get(index).cloned()).collect();
    picked
        .filter(|picked| !picked.is_empty())
        .ok_or_else(|| ApiError::invalid(format!("Choose a {noun} from the list.")))
}

fn offered(candidate: &Candidate) -> OfferedSkill {
    let (skill, file) = (&candidate.skill, Path::new(&candidate.skill.skill_path));
    let checked = check_path(file, &Sources::folders(Vec::new())).unwrap_or_default();
    let findings = checked.into_iter().flat_map(|checked| checked.diagnostics);
    OfferedSkill {
        id: skill.id.clone(),
        path: candidate.path.clone(),
        description: skill.description.clone(),
        findings: findings.map(|it| (it.severity, format!("Line {}: {}", it.position.line, it.message))).collect(),
    }
}

fn place(destination: &Destination) -> InstallPlace {
    let label = match destination.scope {
        Some(Scope::ClaudeProject) => "Claude Code, this project",
        Some(Scope::ClaudeUser) => "Claude Code, all projects",
        Some(Scope::CodexUser) => "Codex, all projects",
        Some(Scope::AgentsProject) => "Shared by tools, this project",
        Some(Scope::AgentsUser) => "Shared by tools, all projects",
        None => "An agent's own folder",
    };
    let path = destination.path.to_string_lossy().into_owned();
    InstallPlace { label: label.to_owned(), path, exists: destination.exists() }
}

fn files(inventory: &Inventory) -> Result<Vec<PreviewedFile>, Refusal> {
    let describe = |name: &str, version: Version| {
        let executable = version.is_executable();
        let (bytes, link) = match version {
            Version::File { bytes, .. } => (bytes, None),
            Version::Link(target) => (Vec::new(), Some(target)),
        };
        let script = is_script(name, &bytes);
        PreviewedFile { name: name.to_owned(), bytes: bytes.len() as u64, link, script, executable }
    };
    inventory.names().filter_map(|name| Some(inventory.read(name)?.map(|version| describe(name, version)))).collect()
}

fn outcome(step: &Step) -> InstallStep {
    let action = match &step.action {
        Action::Install => InstallAction::Install,
        Action::Replace => InstallAction::Replace,
        Action::AlreadyInstalled => InstallAction::AlreadyInstalled,
        Action::Conflict { .. } => InstallAction::Conflict,
        Action::Refuse(refusal) => InstallAction::Refuse(refusal.to_string()),
    };
    let target = step.target.to_string_lossy().into_owned();
    InstallStep { id: step.candidate.skill.id.clone(), target, action, key: None }
}

fn unusable(error: InstallError) -> ApiError {
    ApiError::invalid(error.to_string())
}
