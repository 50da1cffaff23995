//! One skill of a library, loaded or not: what its page shows, and the changes that it allows.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use skilldock_applets::text::answer_at;
use skilldock_base::permissions::{Access, CheckedPath};
use skilldock_base::sha256_hex;
use skilldock_protocol::{
    ApiError, ErrorCode, Skill, SkillDetail, SkillFile, SkillFinding, SkillLocation, TextReply, TextRequest,
};
use skilldock_skills::{
    Library, bundled_files, read_bundled_bytes, read_skill, split_frontmatter, unmet_needs, validate,
};

const EXCERPT_CHARS: usize = 200;
const SCRIPT_EXTENSIONS: [&str; 15] =
    ["sh", "bash", "zsh", "fish", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "ps1", "bat", "cmd"];

/// One skill of a library, to read or change.
pub struct OpenSkill<'a> {
    library: &'a Library,
    skill: &'a Skill,
    loads: bool,
}

impl<'a> OpenSkill<'a> {
    /// Finds a skill by its key.
    pub fn find(library: &'a Library, key: &str) -> Result<Self, ApiError> {
        let loaded = library.copies().map(|(copy, _)| (&copy.skill, true));
        let mut all = loaded.chain(library.unloaded().iter().map(|skill| (skill, false)));
        let found = all.find(|(skill, _)| skill.key == key).map(|(skill, loads)| Self { library, skill, loads });
        found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This skill has been moved or removed."))
    }

    /// Gives all that the skill's page shows of it.
    pub fn detail(&self, mcp_servers: &[String]) -> SkillDetail {
        let text = match self.answer(None, TextRequest::Read { known: None }) {
            TextReply::File(file) => file.text,
            _ => String::new(),
        };
        let lines: Vec<&str> = text.lines().collect();
        let findings = validate::check_in(self.library, self.path()).diagnostics.into_iter().map(|found| {
            let line = lines.get(found.position.line.saturating_sub(1)).unwrap_or(&"");
            let excerpt = line.chars().take(EXCERPT_CHARS).collect();
            SkillFinding { severity: found.severity, message: found.message, line: found.position.line, excerpt }
        });
        let own = self.file_name();
        let bundled: Vec<String> = bundled_files(self.skill.folder()).into_iter().filter(|file| *file != own).collect();
        let (frontmatter, body) = split_frontmatter(&text);
        SkillDetail {
            skill: self.skill.clone(),
            needs: unmet_needs(&text, bundled.iter().map(String::as_str), mcp_servers),
            loads: self.loads,
            locked: self.locked().map(str::to_owned),
            frontmatter: frontmatter.to_owned(),
            body: body.to_owned(),
            files: [own.clone()].into_iter().chain(bundled).map(|file| describe(self.skill.folder(), file)).collect(),
            findings: findings.collect(),
        }
    }

    /// Answers the editor about a bundled file or, given none, the skill file.
    pub fn answer(&self, file: Option<&str>, request: TextRequest) -> TextReply {
        match (self.place(file), self.locked(), &request) {
            (_, Some(reason), TextRequest::Save { .. }) => TextReply::Refused(reason.to_owned()),
            (Ok((place, _)), Some(_), _) => answer_at(&place, Access::Read, request),
            (Ok((place, access)), None, _) => answer_at(&place, access, request),
            (Err(reason), ..) => TextReply::Refused(reason),
        }
    }

    /// Turns the skill on or off.
    pub fn set_enabled(&self, enabled: bool) -> Result<(), ApiError> {
        if let Some(reason) = self.locked() {
            return Err(ApiError::new(ErrorCode::Forbidden, reason));
        }
        let copy = self.library.copies().find(|(copy, _)| copy.skill.key == self.skill.key);
        let (copy, _) = copy.ok_or_else(|| ApiError::invalid("This skill does not load. Fix its file first."))?;
        skilldock_skills::set_enabled(copy, enabled)
            .map(drop)
            .map_err(|error| ApiError::new(ErrorCode::Conflict, format!("The skill cannot be switched: {error}")))
    }

    /// Every path by which a receipt can name this file: through links too, and as it is called when enabled.
    pub fn receipt_paths(&self) -> Vec<String> {
        let real = self.path().canonicalize().ok();
        let same = self.library.copies().filter(|(copy, _)| Some(&copy.real_path) == real.as_ref());
        let paths = same.map(|(copy, _)| Path::new(&copy.skill.skill_path)).chain([self.path()]);
        let enabled =
            paths.filter_map(|path| Some(path.with_file_name(path.file_name()?.to_str()?.trim_start_matches('.'))));
        enabled.map(|path| path.display().to_string()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// As a receipt would have it now.
    pub fn digest(&self) -> String {
        let of_bytes = |_| read_bundled_bytes(self.skill.folder(), &self.file_name()).map(|bytes| sha256_hex(&bytes));
        read_skill(self.path()).map(|file| file.digest).or_else(of_bytes).unwrap_or_default()
    }

    fn locked(&self) -> Option<&'static str> {
        match self.skill.location {
            SkillLocation::Plugin => Some("This skill belongs to a plugin, whose next update would undo any change."),
            SkillLocation::Starter => Some("This skill comes with Skilldock, whose next update would undo any change."),
            _ => None,
        }
    }

    fn place(&self, file: Option<&str>) -> Result<(CheckedPath, Access), String> {
        let name = file.map_or_else(|| self.file_name(), str::to_owned);
        let unusable = |error: std::io::Error| format!("`{name}` cannot be opened: {}.", error.kind());
        let outside = || format!("`{name}` is outside the skill's folder.");
        let folder = self.skill.folder().canonicalize().map_err(unusable)?;
        let asked = folder.join(&name);
        if !asked.starts_with(&folder) || asked.iter().any(|part| part == "..") {
            return Err(outside());
        }
        // A file that was deleted while it is edited can be saved again.
        let gone = || Some(asked.parent()?.canonicalize().ok()?.join(asked.file_name()?));
        let real = asked.canonicalize().or_else(|error| gone().ok_or(error)).map_err(unusable)?;
        let (root, access) = match real.parent() {
            _ if real.starts_with(&folder) => (folder, Access::Write),
            // A skill file may be a link. What it leads to is shown, as the model sees it, but never written.
            Some(elsewhere) if file.is_none() && self.loads => (elsewhere.to_owned(), Access::Read),
            _ => return Err(outside()),
        };
        Ok((CheckedPath::within(&root, name.clone(), real).map_err(unusable)?, access))
    }

    fn path(&self) -> &'a Path {
        Path::new(&self.skill.skill_path)
    }

    fn file_name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

fn describe(folder: &Path, path: String) -> SkillFile {
    let file = folder.join(&path);
    let metadata = fs::metadata(&file).ok().filter(fs::Metadata::is_file);
    let has_shebang = || {
        let mut start = [0; 2];
        fs::File::open(&file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
    };
    let by_name =
        file.extension().is_some_and(|found| SCRIPT_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)));
    let is_script = by_name || metadata.is_some() && has_shebang();
    SkillFile { path, bytes: metadata.map_or(0, |metadata| metadata.len()), is_script }
}
