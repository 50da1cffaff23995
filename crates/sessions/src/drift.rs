//! Notes what a turn's skills hold, and tells later what has changed in them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use skilldock_base::sha256_hex;
use skilldock_protocol::{SessionId, Skill, SkillReceipt};
use skilldock_skills::{Difference, FileState, Reach, Snapshot};

use crate::{Result, SessionHandle, Sessions, blocking};

const SKILL_FILE: &str = "SKILL.md";
const MAX_TEXT_BYTES: u64 = 128 * 1024;
const TEXT_BYTES_A_SKILL: u64 = 1024 * 1024;
const TEXT_BYTES_A_TURN: u64 = 8 * 1024 * 1024;
/// Once a turn has noted this many files, its later skills are known by their SKILL.md alone.
const FILES_A_TURN: usize = 5000;

/// A selected skill that is not as the session last used it.
pub struct SkillDrift {
    pub skill: Skill,
    pub differences: Vec<Difference>,
    /// The skill file that was used, which may be another copy's.
    pub used_path: String,
    /// Nothing is known of the bundled files at that time.
    pub skill_file_only: bool,
}

impl SessionHandle<'_> {
    /// Lists the selected skills that have changed since they were last used. Given a key, it looks at that skill alone.
    pub async fn changed_skills(self, only_key: Option<&str>) -> Result<Vec<SkillDrift>> {
        let mut uses = self.last_uses().await?;
        uses.retain(|(skill, _)| only_key.is_none_or(|key| skill.key == key));
        let kept = self.sessions.store.skill_snapshots(self.id).await?;
        blocking(move || uses.into_iter().filter_map(|(skill, used)| drift(skill, used, &kept)).collect()).await
    }

    /// Gives what the session has kept of the files as they were, by digest.
    pub async fn earlier_texts(self, drift: &SkillDrift) -> Result<HashMap<String, Vec<u8>>> {
        let mut texts = HashMap::new();
        for digest in drift.differences.iter().filter_map(|file| file.old.as_ref()?.digest.as_ref()) {
            let text = self.sessions.store.content(self.id, digest).await?;
            texts.extend(text.map(|text| (digest.clone(), text)));
        }
        Ok(texts)
    }
}

impl Sessions {
    pub(crate) async fn note_skill_files(
        &self,
        id: &SessionId,
        seq: u64,
        skill_files: BTreeSet<PathBuf>,
    ) -> Result<()> {
        if skill_files.is_empty() {
            return Ok(());
        }
        let kept = self.store.skill_snapshots(id).await?;
        let PendingSnapshots { snapshots, texts } =
            blocking(move || PendingSnapshots::gather(&skill_files, &kept)).await?;
        Ok(self.store.save_skill_snapshots(id, seq, &snapshots, &texts).await?)
    }
}

/// What a session has yet to keep.
#[derive(Default)]
struct PendingSnapshots {
    snapshots: Vec<(String, String)>,
    texts: Vec<(String, Vec<u8>)>,
}

impl PendingSnapshots {
    fn gather(skill_files: &BTreeSet<PathBuf>, kept: &HashMap<String, String>) -> Self {
        let (mut pending, mut files, mut room) = (Self::default(), 0, TEXT_BYTES_A_TURN);
        for file in skill_files {
            let path = file.to_string_lossy().into_owned();
            let earlier = parse(kept.get(&path));
            let now = if files < FILES_A_TURN { look(file, &earlier) } else { Snapshot::default() };
            files += now.files.len();
            let json = serde_json::to_string(&now).unwrap_or_default();
            if now != earlier && kept.get(&path) != Some(&json) {
                room -= pending.add_texts(earlier.differences(&now), room.min(TEXT_BYTES_A_SKILL));
                pending.snapshots.push((path, json));
            }
        }
        pending
    }

    /// Takes the smallest first, and gives the bytes that it read. The turn keeps the skill file's text itself.
    fn add_texts(&mut self, differences: Vec<Difference>, room: u64) -> u64 {
        let bundled = differences.into_iter().filter(|file| file.name != SKILL_FILE);
        let mut files: Vec<FileState> = bundled.filter_map(|file| file.new).collect();
        files.sort_by_key(|file| file.size);
        let mut read = 0;
        for file in files {
            let Some(bytes) = file.read(MAX_TEXT_BYTES.min(room - read)) else { continue };
            read = room.min(read + bytes.len() as u64);
            if !skilldock_base::text::decode(&bytes).is_binary() {
                self.texts.push((sha256_hex(&bytes), bytes));
            }
        }
        read
    }
}

fn drift(skill: Skill, used: SkillReceipt, kept: &HashMap<String, String>) -> Option<SkillDrift> {
    let mut then = parse(kept.get(&used.path));
    let mut now = look(skill.skill_path.as_ref(), &then);
    let skill_file_only = then.files.get(SKILL_FILE).and_then(|file| file.digest.as_ref()) != Some(&used.digest);
    if skill_file_only {
        now.files.retain(|name, _| name == SKILL_FILE);
        then.files = [(SKILL_FILE.to_owned(), now.files.get(SKILL_FILE)?.clone().with_digest(used.digest))].into();
    }
    let differences = then.differences(&now);
    (!differences.is_empty()).then_some(SkillDrift { skill, differences, used_path: used.path, skill_file_only })
}

fn look(skill_file: &Path, earlier: &Snapshot) -> Snapshot {
    Snapshot::take(skill_file.parent().unwrap_or(skill_file), Reach::Bundled, earlier)
}

fn parse(json: Option<&String>) -> Snapshot {
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}
