use std::path::Path;

use serde::{Deserialize, Serialize};

/// One copy of a skill on disk.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    /// The folder's name, or `plugin:name` where another plugin has a skill of that name.
    pub id: String,
    /// Names this copy alone, and is accepted wherever an id is.
    pub key: String,
    pub name: String,
    pub description: String,
    pub skill_path: String,
    /// The skill's folder beneath its root, with `/` between the parts.
    pub relative_path: String,
    pub provider: String,
    pub location: SkillLocation,
    pub disabled: bool,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub plugin: Option<String>,
    /// The repository or folder that Skilldock installed it from, in short.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub source: Option<String>,
    /// One of Claude Code's commands: a single file, with no folder of its own.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub command: bool,
    /// What inlining the file costs, estimated from its size.
    pub tokens: u32,
    /// The SKILL.md of the user's own skill that this project's skill hides.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub shadows: Option<String>,
    /// The model is not offered it; only the person can bring it in.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub disable_model_invocation: bool,
    /// It has `user-invocable: false`, so it cannot be sent with `$name`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub disable_user_invocation: bool,
    /// It belongs to a project that is not trusted, so it is used only when picked by hand.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub untrusted: bool,
}

impl Skill {
    /// Whether the model may take it up with nobody's leave.
    pub fn is_open_to_model(&self) -> bool {
        !(self.disabled || self.disable_model_invocation || self.untrusted)
    }

    /// Whether an entry of a selection, which is an id or a key, stands for this skill.
    pub fn is_named_by(&self, entry: &str) -> bool {
        self.id == entry || copy_of(entry).is_some_and(|copy| copy_of(&self.key) == Some(copy))
    }

    /// The folder that holds its file.
    pub fn folder(&self) -> &Path {
        let file = Path::new(&self.skill_path);
        file.parent().unwrap_or(file)
    }
}

/// How many hex digits end a key.
pub const KEY_DIGITS: usize = 12;

/// A key without its provider, which depends on the agent's roots. None for an id.
pub fn copy_of(entry: &str) -> Option<&str> {
    let (_, copy) = entry.split_once(':')?;
    let (_, digits) = copy.rsplit_once(':')?;
    (digits.len() == KEY_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(copy)
}

/// What people call the skill that an id or a key stands for.
pub fn skill_label(entry: &str) -> &str {
    match copy_of(entry) {
        Some(copy) => &copy[..copy.len() - KEY_DIGITS - 1],
        None => entry.strip_prefix("missing:").unwrap_or(entry),
    }
}

/// Where a skill was found, the strongest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillLocation {
    #[default]
    Custom,
    Project,
    User,
    Plugin,
    /// Comes with Skilldock, and gives way to any other skill with its id.
    Starter,
}

impl SkillLocation {
    /// As it is serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::Custom => "custom",
            Self::Project => "project",
            Self::User => "user",
            Self::Plugin => "plugin",
            Self::Starter => "starter",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillMode {
    /// The prompt lists the skill, and the model reads it when it needs it.
    #[default]
    Reference,
    /// The prompt holds the whole file.
    Inline,
}

/// Something wrong with a file or folder that was searched for skills.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillProblem {
    pub path: String,
    pub message: String,
    pub severity: Severity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The skill was skipped.
    Error,
    /// The skill was loaded all the same.
    Warning,
}

/// A folder that was searched for skills.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchedRoot {
    pub path: String,
    pub exists: bool,
    pub skill_count: usize,
}

/// The skills that one agent offers in one project folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    /// Changes whenever anything else here does.
    pub version: String,
    /// One skill an id, ordered by `relativePath`.
    pub skills: Vec<Skill>,
    pub problems: Vec<SkillProblem>,
    pub roots: Vec<SearchedRoot>,
    /// Copies that lost to another with the same id. They can be selected by key.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub shadowed: Vec<Skill>,
}
