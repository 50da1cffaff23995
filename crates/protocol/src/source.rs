//! Installing, updating and removing skills in the page. A ticket names what the server keeps of what it showed.

use serde::{Deserialize, Serialize};

use crate::{FileDiff, Severity, Ticket};

/// Where an installed skill came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillOrigin {
    pub version: SourceVersion,
    /// The skill's folder within the source.
    pub path: String,
    pub folder: String,
    pub edits: Vec<LocalEdit>,
}

/// A source, with its branch and commit if it has them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceVersion {
    pub source: String,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

/// A file of an installed skill that was changed here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LocalEdit {
    pub name: String,
    /// `edited`, `deleted` or `added`.
    pub change: String,
}

/// How an installed skill stands against its source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UpdateStatus {
    UpToDate,
    Available,
    EditedLocally,
    BothChanged,
    Gone,
    Unreachable(String),
}

/// What a source has for one installed skill, and what updating would do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UpdateCheck {
    pub status: UpdateStatus,
    /// None if there is nothing to apply.
    pub ticket: Option<Ticket>,
    pub files: Vec<FileDiff>,
    /// The files whose local edits the update would overwrite.
    pub overwritten: Vec<String>,
    /// Each of those can hold both versions, between markers.
    pub can_mark: bool,
    /// What is easy to miss in the diff, a sentence each.
    pub facts: Vec<String>,
    /// Why the skill would no longer load.
    pub breaks: Option<String>,
}

impl UpdateCheck {
    /// It changes something, and needs no decision.
    pub fn is_plain(&self) -> bool {
        !self.files.is_empty() && self.overwritten.is_empty() && self.breaks.is_none()
    }
}

/// What the sources have for all installed skills.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AllUpdates {
    /// It stands for the plain updates.
    pub ticket: Ticket,
    pub checked: usize,
    /// Those that have an update or a problem.
    pub skills: Vec<SkillUpdate>,
}

/// One skill's part of [`AllUpdates`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillUpdate {
    pub id: String,
    pub key: String,
    pub check: Result<UpdateCheck, String>,
}

/// A skill that is not as the project's lock names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnmetSkill {
    pub name: String,
    pub source: String,
    /// Such as `Missing`.
    pub state: String,
}

/// The skills that a source holds, and where they can be installed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceOffer {
    pub ticket: Ticket,
    pub version: SourceVersion,
    pub skills: Vec<OfferedSkill>,
    /// What could not be offered, each with its cause.
    pub skipped: Vec<String>,
    /// A marketplace's plugins in other repositories, which are fetched when one is named.
    pub unfetched: Vec<String>,
    pub destinations: Vec<InstallPlace>,
}

/// A skill of a [`SourceOffer`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OfferedSkill {
    pub id: String,
    pub path: String,
    pub description: String,
    pub findings: Vec<(Severity, String)>,
}

/// A folder into which skills can be installed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstallPlace {
    pub label: String,
    pub path: String,
    pub exists: bool,
}

/// Indexes into the lists of a [`SourceOffer`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstallChoice {
    pub skills: Vec<usize>,
    pub destinations: Vec<usize>,
}

/// What an install would write, to be read first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstallPreview {
    pub ticket: Ticket,
    pub skills: Vec<PreviewedSkill>,
}

/// A skill of an [`InstallPreview`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PreviewedSkill {
    pub id: String,
    pub files: Vec<PreviewedFile>,
    /// What it needs that is missing here, a sentence each.
    pub needs: Vec<String>,
    /// What is easy to miss in its files, a sentence each.
    pub facts: Vec<String>,
    pub steps: Vec<InstallStep>,
}

/// A file that an install would write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PreviewedFile {
    pub name: String,
    pub bytes: u64,
    pub link: Option<String>,
    pub script: bool,
    pub executable: bool,
}

/// One skill at one destination, before or after installing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstallStep {
    pub id: String,
    pub target: String,
    pub action: InstallAction,
    /// The key in the library, once it is there.
    pub key: Option<String>,
}

/// What an install does with one skill at one destination.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstallAction {
    Install,
    Replace,
    AlreadyInstalled,
    Conflict,
    Refuse(String),
}
