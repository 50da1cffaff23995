//! What one scan leaves to serve once the filters have run, and the address of each file in it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::{Context, Result, anyhow};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{SKILL_MD, sha256_digest};
use skilldock_skills::{Filter, Library, SkillCopy, bundled_files, unambiguous_names};

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct ServedSkills {
    pub library: Arc<Library>,
    /// None when a preset chose the skills.
    pub filter: Option<Filter>,
    /// Ordered by name.
    pub skills: Vec<ServedSkill>,
    by_authority: HashMap<String, usize>,
    /// The real folder of every skill that was found, and whether it is served.
    folders: HashMap<PathBuf, bool>,
}

pub struct ServedSkill {
    pub copy: SkillCopy,
    /// What the `skill` tool takes for this copy alone.
    pub name: String,
    /// Says once why the extension leaves the skill out.
    pub left_out: Once,
    /// The URI of its folder, with the last slash.
    base: String,
}

impl ServedSkills {
    pub fn new(library: Arc<Library>, filter: Filter) -> Self {
        Self::of_copies(&library, library.select(&filter), Some(filter))
    }

    pub fn of_keys(library: Arc<Library>, mut keys: HashSet<String>) -> Self {
        let selected = library.copies().map(|(copy, _)| copy).filter(|copy| keys.remove(&copy.skill.key)).collect();
        Self::of_copies(&library, selected, None)
    }

    fn of_copies(library: &Arc<Library>, selected: Vec<&SkillCopy>, filter: Option<Filter>) -> Self {
        let mut folders: HashMap<_, _> = library.copies().map(|(copy, _)| (real_folder(copy), false)).collect();
        folders.extend(selected.iter().map(|copy| (real_folder(copy), true)));
        let names = unambiguous_names(&selected);
        let mut skills: Vec<_> =
            selected.into_iter().zip(names).map(|(copy, name)| ServedSkill::new(copy, name)).collect();
        skills.sort_by(|a, b| a.name.cmp(&b.name));
        let by_authority = skills.iter().enumerate().map(|(index, served)| (authority(&served.copy), index)).collect();
        Self { library: library.clone(), filter, skills, by_authority, folders }
    }

    /// The copy that a client means. With a preset, no name reaches a copy outside it.
    pub fn named(&self, name: &str) -> Result<&SkillCopy> {
        if let Some(filter) = &self.filter {
            return self.library.named(filter, name).map_err(|error| anyhow!("{error}"));
        }
        let name = name.trim();
        let exact = self.skills.iter().find(|served| served.name == name || served.copy.skill.key == name);
        let found = exact.or_else(|| self.skills.iter().find(|served| served.name.eq_ignore_ascii_case(name)));
        let advice = "Give a name as list_skills shows it.";
        Ok(&found.with_context(|| format!("No skill called `{name}` is served. {advice}"))?.copy)
    }

    pub fn lists(&self, served: &ServedSkill) -> bool {
        self.by_authority.contains_key(&authority(&served.copy))
    }

    /// The skill that `uri` lies in, and the path within it. The file may not exist.
    pub fn locate(&self, uri: &str) -> Option<(&ServedSkill, String)> {
        let (authority, _) = uri.strip_prefix(SCHEME)?.split_once('/')?;
        let served = &self.skills[*self.by_authority.get(authority)?];
        let file = percent_decode_str(uri.strip_prefix(&served.base)?).decode_utf8().ok()?;
        Some((served, file.into_owned()))
    }

    /// The files that are served with a skill, other than its SKILL.md.
    pub fn bundled(&self, served: &ServedSkill) -> Vec<String> {
        let mut files = bundled_files(served.folder());
        files.retain(|file| self.may_serve(served, file));
        files
    }

    pub fn is_bundled(&self, served: &ServedSkill, file: &str) -> bool {
        bundled_files(served.folder()).iter().any(|listed| listed == file) && self.may_serve(served, file)
    }

    /// A file belongs to the nearest skill above it, which may be one nested in `served` that was filtered out.
    fn may_serve(&self, served: &ServedSkill, file: &str) -> bool {
        let own = real_folder(&served.copy);
        let owner_is_served =
            |real: PathBuf| real.ancestors().find_map(|folder| Some(*self.folders.get(folder)? || folder == own));
        !file.eq_ignore_ascii_case(SKILL_MD)
            && served.folder().join(file).canonicalize().ok().and_then(owner_is_served) == Some(true)
    }
}

impl ServedSkill {
    pub fn new(copy: &SkillCopy, name: String) -> Self {
        // The extension wants the last folder of the URI to be the frontmatter's name.
        let base = format!("{SCHEME}{}/{}/", authority(copy), utf8_percent_encode(&copy.skill.name, ESCAPED));
        Self { copy: copy.clone(), name, left_out: Once::new(), base }
    }

    pub fn skill_path(&self) -> &Path {
        Path::new(&self.copy.skill.skill_path)
    }

    pub fn folder(&self) -> &Path {
        self.copy.skill.folder()
    }

    pub fn uri(&self, file: &str) -> String {
        let parts: Vec<_> = file.split('/').map(|part| utf8_percent_encode(part, ESCAPED).to_string()).collect();
        format!("{}{}", self.base, parts.join("/"))
    }
}

/// Made from the key alone, so that a URI keeps its meaning when another skill of the same name appears.
fn authority(copy: &SkillCopy) -> String {
    let digest = sha256_digest(copy.skill.key.as_bytes());
    format!("{}-{}", copy.skill.provider, &digest[digest.len() - 12..])
}

fn real_folder(copy: &SkillCopy) -> PathBuf {
    let beside_link = copy.is_link.then(|| copy.skill.folder().canonicalize().ok());
    beside_link.flatten().unwrap_or_else(|| copy.real_path.parent().unwrap_or(&copy.real_path).to_owned())
}
