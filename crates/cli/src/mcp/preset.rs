//! `--preset`: serves the skills of one preset, wherever they lie, and follows changes to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;
use skilldock_config::{PresetFile, PresetFinder, find_preset};
use skilldock_protocol::{ApiError, ErrorCode, Preset, PresetSkill};
use skilldock_skills::{Library, LiveLibrary, Sources};
use tokio::sync::watch;

use super::refresh::ServedUpdates;
use super::served::ServedSkills;
use crate::output::note;

const READ_EVERY: Duration = Duration::from_millis(500);

enum Wakeup {
    SkillsChanged,
    Stop,
}

/// Follows a preset. The served skills stop changing once it is dropped.
pub struct PresetWatcher(Sender<Wakeup>);

impl Drop for PresetWatcher {
    fn drop(&mut self) {
        let _ = self.0.send(Wakeup::Stop);
    }
}

pub fn follow(
    sources: Sources,
    file: PresetFile,
    name: String,
    on_update: fn(&ServedSkills),
) -> Result<(PresetWatcher, ServedUpdates)> {
    let read = move || -> Result<Preset, ApiError> {
        let mut presets = file.read()?;
        let index = find_preset(&presets, &name)?;
        Ok(presets.swap_remove(index))
    };
    let (waker, wakeups) = mpsc::channel();
    let watcher = PresetWatcher(waker.clone());
    let mut preset = read()?;
    let mut live = watch_skills(&sources, &preset, waker.clone());
    let mut named: Vec<PresetSkill> = Vec::new();
    let mut serve = move |library: Arc<Library>, preset: &Preset| {
        let choice = PresetFinder::new(&library).choice(preset);
        for skill in choice.missing.iter().filter(|skill| !named.contains(skill)) {
            note(&format!("`{}` is not served: {} is gone, disabled or broken", skill.id(), skill.skill_path));
        }
        named = choice.missing;
        let all_served =
            ServedSkills::of_keys(library, choice.selection.skill_ids.into_iter().map(String::from).collect());
        on_update(&all_served);
        Arc::new(all_served)
    };
    let (current, updates) = watch::channel(serve(live.current(), &preset));
    std::thread::spawn(move || {
        let mut last_problem = None;
        loop {
            let skills_changed = match wakeups.recv_timeout(READ_EVERY) {
                Ok(Wakeup::SkillsChanged) => true,
                Err(RecvTimeoutError::Timeout) => false,
                Ok(Wakeup::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            };
            let found = read();
            let problem = found.as_ref().err().cloned();
            if let Some(problem) = problem.as_ref().filter(|_| problem != last_problem) {
                note(&problem.message);
            }
            last_problem = problem;
            let skills = match found {
                Ok(now) => now.skills,
                Err(error) if error.code == ErrorCode::NotFound => Vec::new(),
                // While the file is broken, what it last said holds.
                Err(_) => preset.skills.clone(),
            };
            if skills != preset.skills {
                preset.skills = skills;
                live = watch_skills(&sources, &preset, waker.clone());
            } else if !skills_changed {
                continue;
            }
            current.send_replace(serve(live.current(), &preset));
        }
    });
    Ok((watcher, updates))
}

/// Also looks in the folder of each skill that `sources` miss, such as another project's.
fn watch_skills(sources: &Sources, preset: &Preset, waker: Sender<Wakeup>) -> LiveLibrary {
    let missing = PresetFinder::new(&Library::scan(sources)).choice(preset).missing;
    // The folder of a plugin that was switched off or removed may linger.
    let own = missing.iter().filter(|skill| skill.plugin.is_none());
    let folders: Vec<PathBuf> = own.filter_map(|skill| Some(Path::new(&skill.skill_path).parent()?.into())).collect();
    LiveLibrary::watch(sources.clone().with_folders(folders), move |_| drop(waker.send(Wakeup::SkillsChanged)))
}
