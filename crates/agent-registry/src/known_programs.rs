//! What is known of each of the usual agents' programs.

use std::path::Path;

use skilldock_protocol::Provider;

/// One agent's program.
pub(crate) struct KnownProgram {
    pub name: &'static str,
    pub provider: Provider,
    /// The first that is found counts.
    pub commands: &'static [&'static str],
    pub args: &'static [&'static str],
    /// The variables that it inherits, beside those that any program does.
    pub variables: &'static [&'static str],
    /// A switch, and the variables of the cloud that it turns to.
    pub clouds: &'static [(&'static str, &'static [&'static str])],
    /// Those of its variables that it uses in place of its own login.
    pub keys: &'static [&'static str],
    /// The variable and value that make it ask, where no mode does.
    pub asking: Option<(&'static str, &'static str)>,
    /// How the paths start of a project's settings that it cannot be told to pass over.
    pub settings: &'static [&'static str],
}

/// A program of any other name gets no key, and may read any agent's settings.
const UNKNOWN: KnownProgram = KnownProgram {
    name: "",
    provider: Provider::Acp,
    commands: &[],
    args: &[],
    variables: &[],
    clouds: &[],
    keys: &[],
    asking: None,
    settings: &[""],
};

pub(crate) const KNOWN_PROGRAMS: [KnownProgram; 4] = [
    KnownProgram {
        name: "Codex",
        provider: Provider::Codex,
        commands: &["codex"],
        variables: &["CODEX_*", "OPENAI_*"],
        keys: &["CODEX_API_KEY"],
        settings: &[".codex"],
        ..UNKNOWN
    },
    KnownProgram {
        name: "Claude Code",
        commands: &["claude-agent-acp", "claude-code-acp"],
        variables: &["ANTHROPIC_*", "CLAUDE_*", "DISABLE_*"],
        clouds: &[("CLAUDE_CODE_USE_BEDROCK", &["AWS_*"]), ("CLAUDE_CODE_USE_VERTEX", &["CLOUD_ML_*", "GOOGLE_*"])],
        keys: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        settings: &[],
        ..UNKNOWN
    },
    KnownProgram {
        name: "Gemini CLI",
        commands: &["gemini"],
        args: &["--acp"],
        variables: &["GEMINI_*", "GOOGLE_*"],
        keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        settings: &[".gemini"],
        ..UNKNOWN
    },
    KnownProgram {
        name: "opencode",
        commands: &["opencode"],
        args: &["acp"],
        variables: &["OPENCODE_*"],
        // Maps, so that they merge with the person's own rules. A subagent's question never reaches us.
        asking: Some((
            "OPENCODE_PERMISSION",
            r#"{"edit":{"*":"ask"},"bash":{"*":"ask"},"webfetch":"ask","task":"deny"}"#,
        )),
        settings: &[".opencode", "opencode."],
        ..UNKNOWN
    },
];

/// The options of `npx` and its like that take no value, so that a program's name may follow.
const LAUNCHER_SWITCHES: [&str; 11] = [
    "--",
    "--bun",
    "--no",
    "--no-install",
    "--offline",
    "--prefer-offline",
    "--quiet",
    "--silent",
    "--yes",
    "-q",
    "-y",
];

impl KnownProgram {
    /// The program that a command line starts, be it by a path, through `npx` or through an adapter such as `codex-acp`.
    pub fn started_by(provider: Provider, words: &[String]) -> &'static Self {
        if provider == Provider::Codex {
            return KNOWN_PROGRAMS.iter().find(|known| known.provider == provider).unwrap_or(&UNKNOWN);
        }
        let named = |word: &str| {
            let name = Path::new(word).file_name()?.to_str()?;
            KNOWN_PROGRAMS.iter().find(|known| known.commands.iter().any(|command| name.starts_with(command)))
        };
        program_words(words).into_iter().find_map(named).unwrap_or(&UNKNOWN)
    }

    /// The variables that it needs, by name or by how their names start.
    pub fn wanted_variables(&self) -> impl Iterator<Item = &'static str> {
        let clouds = self.clouds.iter().filter(|(switch, _)| std::env::var_os(switch).is_some());
        self.variables.iter().chain(clouds.flat_map(|(_, variables)| *variables)).copied()
    }
}

/// The words that say which program a command line starts: all but its options, their values and assignments.
pub(crate) fn program_words(words: &[String]) -> Vec<&str> {
    let mut words: Vec<&str> = match words {
        [shell, option, script, rest @ ..] if shell.ends_with("sh") && matches!(option.as_str(), "-c" | "-lc") => {
            script.split_whitespace().chain(rest.iter().map(String::as_str)).collect()
        }
        _ => words.iter().map(String::as_str).collect(),
    };
    let mut awaits_value = false;
    words.retain(|word| {
        let (is_option, is_assignment) = (word.starts_with('-'), word.contains('='));
        let is_kept = !awaits_value && !is_option && !is_assignment;
        awaits_value = is_option && !is_assignment && !LAUNCHER_SWITCHES.contains(word);
        is_kept
    });
    words
}
