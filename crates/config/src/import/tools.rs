//! Where each tool keeps its servers, instructions and rules.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use skilldock_protocol::{ImportKind, Ruling};
use skilldock_skills::Environment;

use super::{Import, rules};
use crate::TrustFile;
use crate::document::change_texts;
use crate::mcp::servers_in;

/// Claude Code's file also holds its history.
const MAX_FILE_MEGABYTES: u64 = 64;
const RULINGS: [Ruling; 3] = [Ruling::Deny, Ruling::Ask, Ruling::Allow];

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

impl Import {
    pub(super) fn read_tools(&mut self, environment: &Environment, projects: &[PathBuf]) {
        if let Some(folder) = environment.claude_folder() {
            let top = environment.claude_config_dir.as_ref().or(environment.home.as_ref());
            self.read_claude(&folder, &top.unwrap_or(&folder).join(".claude.json"));
        }
        environment.codex_folder().iter().for_each(|folder| self.read_codex(folder));
        if let Some(home) = &environment.home {
            self.read_gemini(&home.join(".gemini"));
            let configs = std::env::var_os("XDG_CONFIG_HOME")
                .filter(|it| !it.is_empty())
                .map_or_else(|| home.join(".config"), PathBuf::from);
            self.read_opencode(&configs.join("opencode"));
            let (servers, settings) =
                (self.parsed(&home.join(".cursor/mcp.json")), self.parsed(&home.join(".cursor/cli-config.json")));
            self.add_servers("Cursor", &servers, None);
            self.add_rule_lists("Cursor", &settings["permissions"]);
        }
        for project in projects.iter().filter(|project| project.join(".mcp.json").is_file()) {
            let file = project.join(".mcp.json");
            if TrustFile::in_folder(&self.paths.data_dir).trust_of(project).is_some() {
                let config = self.parsed(&file);
                self.add_servers("A project", &config, Some(project));
            } else {
                let why = "Its folder is not trusted. Trust it in a chat there, under the shield in the header.";
                self.add_unusable("A project", ImportKind::Server, file.display().to_string(), why);
            }
        }
    }

    fn read_claude(&mut self, folder: &Path, state_file: &Path) {
        const TOOL: &str = "Claude Code";
        let (state, settings) = (self.parsed(state_file), self.parsed(&folder.join("settings.json")));
        self.add_servers(TOOL, &state, None);
        for (project, own) in state["projects"].as_object().into_iter().flatten() {
            self.add_servers(TOOL, own, Some(Path::new(project)));
        }
        self.add_instructions(TOOL, &folder.join("CLAUDE.md"));
        self.add_rule_lists(TOOL, &settings["permissions"]);
    }

    fn read_codex(&mut self, folder: &Path) {
        const TOOL: &str = "Codex";
        let config = self.parsed(&folder.join("config.toml"));
        self.add_servers(TOOL, &config, None);
        let overriding = Some(folder.join("AGENTS.override.md")).filter(|file| file.is_file());
        self.add_instructions(TOOL, &overriding.unwrap_or_else(|| folder.join("AGENTS.md")));
        let mut files: Vec<_> =
            folder.join("rules").read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        files.sort();
        for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "rules")) {
            for (ruling, theirs, ours) in rules::of_codex(&self.text_of(file).unwrap_or_default()) {
                self.add_rule(TOOL, ruling, &theirs, ours);
            }
        }
    }

    fn read_gemini(&mut self, folder: &Path) {
        const TOOL: &str = "Gemini CLI";
        let settings = self.parsed(&folder.join("settings.json"));
        for (name, entry) in settings["mcpServers"].as_object().into_iter().flatten() {
            let (mut entry, is_in) = (entry.clone(), |list: &str| texts(&settings["mcp"][list]).any(|it| it == name));
            if entry.is_object() && (is_in("excluded") || settings["mcp"]["allowed"].is_array() && !is_in("allowed")) {
                entry["disabled"] = true.into();
            }
            if entry["url"].as_str().is_some_and(|url| url.trim_end_matches('/').ends_with("/sse")) {
                entry["type"] = "sse".into();
            }
            for map in ["env", "headers"] {
                let named = entry.get_mut(map).and_then(Value::as_object_mut);
                named.into_iter().flat_map(Map::values_mut).for_each(brace_variable);
            }
            self.add_server(TOOL, name, &entry, None);
        }
        self.add_instructions(TOOL, &folder.join("GEMINI.md"));
        self.add_rule_list(TOOL, Ruling::Deny, &settings["tools"]["exclude"]);
        self.add_rule_list(TOOL, Ruling::Allow, &settings["tools"]["allowed"]);
        if folder.join("policies").read_dir().is_ok_and(|mut files| files.next().is_some()) {
            let why = "Policies have priorities and modes, which rules here lack.";
            self.add_unusable(TOOL, ImportKind::Rule, folder.join("policies").display().to_string(), why);
        }
    }

    fn read_opencode(&mut self, folder: &Path) {
        const TOOL: &str = "opencode";
        for name in ["opencode.json", "opencode.jsonc"] {
            let mut config = self.parsed(&folder.join(name));
            change_texts(&mut config, &|text| anchor_file(text, folder));
            self.add_servers(TOOL, &config, None);
            for (ruling, theirs, ours) in rules::of_opencode(&config["permission"]) {
                self.add_rule(TOOL, ruling, &theirs, ours);
            }
        }
        self.add_instructions(TOOL, &folder.join("AGENTS.md"));
    }

    fn add_servers(&mut self, tool: &str, config: &Value, project: Option<&Path>) {
        servers_in(config).into_iter().flatten().for_each(|(name, entry)| self.add_server(tool, name, entry, project));
    }

    fn add_rule_lists(&mut self, tool: &str, lists: &Value) {
        RULINGS.into_iter().for_each(|ruling| self.add_rule_list(tool, ruling, &lists[ruling.key()]));
    }

    fn add_rule_list(&mut self, tool: &str, ruling: Ruling, list: &Value) {
        texts(list).for_each(|theirs| self.add_rule(tool, ruling, theirs, rules::translated(theirs)));
    }

    /// Null for a file that is missing or broken.
    fn parsed(&mut self, file: &Path) -> Value {
        let Some(text) = self.text_of(file) else { return Value::Null };
        let parsed = match file.extension().is_some_and(|it| it == "toml") {
            true => toml::from_str(&text).map_err(|error| format!("is not valid TOML: {}", error.message())),
            false => jsonc_parser::parse_to_serde_value(&text, &Default::default())
                .map_err(|error| format!("is not valid JSON at line {}: {}", error.line_display(), error.kind())),
        };
        parsed.map_err(|cause| self.problems.push(format!("{} {cause}.", file.display()))).unwrap_or_default()
    }

    pub(super) fn text_of(&mut self, file: &Path) -> Option<String> {
        let text = match file.metadata().ok().filter(|it| it.is_file())?.len() >> 20 < MAX_FILE_MEGABYTES {
            true => std::fs::read(file).map_err(|error| format!("cannot be read: {error}")),
            false => Err(format!("is over {MAX_FILE_MEGABYTES} MB")),
        };
        let text = text
            .and_then(|bytes| skilldock_base::text::decode(&bytes).into_text().ok_or_else(|| "is not text".to_owned()));
        text.map_err(|cause| self.problems.push(format!("{} {cause}.", file.display()))).ok()
    }
}

/// Gemini CLI also takes `$NAME`, alone or after `Bearer`.
fn brace_variable(value: &mut Value) {
    let Some((start, name)) = value.as_str().and_then(|text| text.split_once('$')) else { return };
    if matches!(start, "" | "Bearer ")
        && !name.is_empty()
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    {
        *value = format!("{start}${{{name}}}").into();
    }
}

/// Opencode looks for a `{file:PATH}` from its config's folder.
fn anchor_file(text: &mut String, folder: &Path) {
    if let Some((before, path)) = text.split_once("{file:").filter(|(_, path)| !path.starts_with(['/', '~'])) {
        *text = format!("{before}{{file:{}", folder.join(path).display());
    }
}
