//! Finds what other tools have set up, and brings it over. Their files are only read.

mod rules;
mod tools;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skilldock_base::sha256_hex;
use skilldock_protocol::{ImportItem, ImportKind, ImportOffer, ImportState, Ruling};
use skilldock_skills::Environment;

use crate::mcp::{line_holds_secret, read_entry_value};
use crate::{LoadedConfig, McpServerConfig, Paths, add_mcp_servers, edit_rules, load, replace_private_file};

const MAX_INSTRUCTION_KILOBYTES: usize = 64;
const EXCERPT_CHARS: usize = 160;

/// What was found, and what each item would add.
pub struct Import {
    paths: Paths,
    own: LoadedConfig,
    own_instructions: String,
    items: Vec<(ImportItem, Option<Addition>)>,
    problems: Vec<String>,
    /// The ids of `items`.
    offered: HashSet<String>,
    /// By a tool and its name for a server: the name that the server has here, which its rules must follow.
    server_names: HashMap<(String, String), String>,
}

enum Addition {
    Server(String, Box<McpServerConfig>),
    Instructions(String),
    Rule(Ruling, String),
}

/// `content` is all that the item stands for.
fn item_id(kind: ImportKind, content: &str) -> String {
    sha256_hex(format!("{kind:?}{content}").as_bytes())[..16].to_owned()
}

impl Import {
    /// `projects` are searched for a `.mcp.json`. The error is about our own files.
    pub fn find(paths: &Paths, environment: &Environment, projects: &[PathBuf]) -> Result<Self, String> {
        let mut import = Self {
            own: load(&paths.config_file).map_err(|problem| problem.to_string())?,
            own_instructions: paths.instructions().map_err(|problem| problem.to_string())?.unwrap_or_default(),
            paths: paths.clone(),
            items: Vec::new(),
            problems: Vec::new(),
            offered: HashSet::new(),
            server_names: HashMap::new(),
        };
        import.read_tools(environment, projects);
        import.items.sort_by_key(|(item, _)| (item.kind, !item.state.can_be_chosen()));
        Ok(import)
    }

    pub fn offer(&self) -> ImportOffer {
        ImportOffer {
            items: self.items.iter().map(|(item, _)| item.clone()).collect(),
            problems: self.problems.clone(),
        }
    }

    /// Brings over the items with these ids. Running it again after a failure adds nothing twice.
    pub fn apply(self, ids: &[String]) -> Result<(), String> {
        let wanted: HashSet<&String> = ids.iter().collect();
        let chosen: Vec<_> = self.items.into_iter().filter(|(item, _)| wanted.contains(&item.id)).collect();
        if chosen.len() < wanted.len() {
            return Err("Something that was chosen has changed since it was shown. Look again.".to_owned());
        }
        let (mut servers, mut rules, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for addition in
            chosen.into_iter().filter_map(|(item, addition)| addition.filter(|_| item.state.can_be_chosen()))
        {
            match addition {
                Addition::Server(name, server) => servers.push((name, *server)),
                Addition::Rule(ruling, rule) => rules.push((ruling, rule)),
                Addition::Instructions(text) => texts.push(text),
            }
        }
        if !servers.is_empty() {
            add_mcp_servers(&self.paths, servers).map_err(|error| error.to_string())?;
        }
        if !rules.is_empty() {
            edit_rules(&self.paths.config_file, &rules, &[]).map_err(|error| error.to_string())?;
        }
        if !texts.is_empty() {
            let (file, text) =
                (self.paths.instructions_file(), format!("{}\n\n{}", self.own_instructions, texts.join("\n\n")));
            replace_private_file(&file, &format!("{}\n", text.trim()))
                .map_err(|error| format!("{} cannot be written: {error}", file.display()))?;
        }
        Ok(())
    }

    /// What several tools have is offered once.
    fn add(&mut self, item: ImportItem, addition: Option<Addition>) {
        if self.offered.insert(item.id.clone()) {
            self.items.push((item, addition));
        }
    }

    fn add_unusable(&mut self, tool: &str, kind: ImportKind, title: String, why: &str) {
        let (id, detail) = (item_id(kind, &format!("{tool}{title}{why}")), why.to_owned());
        self.add(ImportItem { id, tool: tool.to_owned(), kind, title, detail, state: ImportState::NoEqual }, None);
    }

    /// One that the other tool has for a `project` alone would be in every chat here, so it is not ticked at first.
    fn add_server(&mut self, tool: &str, name: &str, entry: &Value, project: Option<&Path>) {
        let mut unusable = |why: &str| self.add_unusable(tool, ImportKind::Server, name.to_owned(), why);
        let (mut server, ignored) = match read_entry_value(entry) {
            Ok(read) => read,
            Err(cause) => return unusable(&format!("Its entry cannot be used: {cause}.")),
        };
        if server.command.as_deref().is_some_and(|command| Path::new(command).ends_with("skilldock")) {
            return unusable("It is Skilldock itself, whose chats have the skills already.");
        }
        if entry.to_string().contains("${workspaceFolder") {
            return unusable("It names the editor's open folder, while a server here serves every chat.");
        }
        server.transport.take_if(|it| *it != crate::McpTransport::Sse);
        // Each of these tools counts milliseconds.
        if let Some(milliseconds) = entry["timeout"].as_u64() {
            server.timeout_seconds =
                u32::try_from(milliseconds.div_ceil(1000)).ok().and_then(std::num::NonZeroU32::new);
        }
        let mut notes = vec![server.shown()];
        if let Some(project) = project {
            server.cwd = server.cwd.or(server.command.as_ref().map(|_| project.display().to_string()));
            notes.push(format!("There it is for {} alone, and here it would be for every chat.", project.display()));
        }
        notes.extend(server.disabled.then(|| "It stays switched off.".to_owned()));
        notes.extend((!ignored.is_empty()).then(|| format!("No equal here: {}.", ignored.join(", "))));

        let own = &self.own.config.mcp_servers;
        let present =
            own.iter().find(|(own, it)| own.starts_with(name) && it.shown() == server.shown() && it.cwd == server.cwd);
        let is_offered = |name: &String| {
            self.items.iter().any(|(_, it)| matches!(it, Some(Addition::Server(other, _)) if other == name))
        };
        let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") });
        let free = names.find(|name| !self.own.has_server(name) && !is_offered(name)).unwrap_or_default();
        let state = match (present, project) {
            (Some(_), _) => ImportState::Present,
            (_, Some(_)) => ImportState::Optional,
            _ => ImportState::Suggested,
        };
        let kind = ImportKind::Server;
        let id = item_id(kind, &json!([name, server]).to_string());
        let twin = self.items.iter().find(|(item, _)| item.id == id).map(|(item, _)| &item.title);
        let title = present.map(|(name, _)| name).or(twin).cloned().unwrap_or(free);
        self.server_names.entry((tool.to_owned(), name.to_owned())).or_insert(title.clone());
        let addition = Addition::Server(title.clone(), Box::new(server));
        let item = ImportItem { id, tool: tool.to_owned(), kind, title, detail: notes.join("\n"), state };
        self.add(item, Some(addition));
    }

    fn add_instructions(&mut self, tool: &str, file: &Path) {
        let text = self.text_of(file).unwrap_or_default().replace("\r\n", "\n");
        let (text, kind, title) = (text.trim(), ImportKind::Instructions, file.display().to_string());
        if text.is_empty() {
            return;
        }
        if text.len() > MAX_INSTRUCTION_KILOBYTES << 10 {
            return self.add_unusable(tool, kind, title, &format!("It is over {MAX_INSTRUCTION_KILOBYTES} KB."));
        }
        let line = skilldock_base::text::one_line(text);
        let mut detail: String = line.chars().take(EXCERPT_CHARS).collect();
        detail.extend((detail.len() < line.len()).then_some('…'));
        if text.lines().any(|line| line.trim_start_matches(['-', ' ']).starts_with('@')) {
            detail.push_str("\nThe files that it names with @ do not come with it.");
        }
        let state = if self.own_instructions.contains(text) { ImportState::Present } else { ImportState::Suggested };
        // Of a file that has grown since it was brought over, only the new part.
        let known =
            text.rmatch_indices('\n').map(|(end, _)| end).find(|&end| self.own_instructions.ends_with(&text[..end]));
        let text = text[known.unwrap_or(0)..].trim().to_owned();
        let item = ImportItem { id: item_id(kind, &text), tool: tool.to_owned(), kind, title, detail, state };
        self.add(item, Some(Addition::Instructions(text)));
    }

    /// `ours` is what `theirs` comes to, or why nothing does.
    fn add_rule(&mut self, tool: &str, ruling: Ruling, theirs: &str, ours: Result<String, &str>) {
        let (kind, title) = (ImportKind::Rule, format!("{} {theirs}", ruling.key()));
        if line_holds_secret(theirs) {
            let title = format!("{} {}…", ruling.key(), theirs.split(['=', ' ']).next().unwrap_or_default());
            let why = "It seems to hold a secret, which does not belong in the config.";
            return self.add_unusable(tool, kind, title, why);
        }
        let renamed = |rule: &str| {
            let (server, rest) = rule.strip_prefix("mcp__")?.split_once("__")?;
            Some(format!("mcp__{}__{rest}", self.server_names.get(&(tool.to_owned(), server.to_owned()))?))
        };
        let rule = match ours {
            Ok(rule) => renamed(&rule).unwrap_or(rule),
            Err(why) => return self.add_unusable(tool, kind, title, why),
        };
        let is_present = self.own.config.permissions.all().any(|own| own == (ruling, &rule));
        let state = if is_present { ImportState::Present } else { ImportState::Suggested };
        let limit = if ruling == Ruling::Allow && rule.starts_with("shell(") { ", in the sandbox only" } else { "" };
        let (id, detail) = (item_id(kind, &format!("{}{rule}", ruling.key())), format!("Here it is {rule}{limit}."));
        let item = ImportItem { id, tool: tool.to_owned(), kind, title, detail, state };
        self.add(item, Some(Addition::Rule(ruling, rule)));
    }
}
