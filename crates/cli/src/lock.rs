//! `skilldock lock`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use skilldock_config::{PresetFile, find_preset};
use skilldock_skills::install::{Installed, LOCK_FILE, Lock, LockedSkill};
use skilldock_skills::project_skill_folders;

use crate::PathArgs;
use crate::output::{counted, plain, print, short_path, warn};
use crate::path_args::current_folder;

#[derive(clap::Args)]
pub struct Args {
    /// Lock this preset's skills, wherever they are [default: those installed in this project]
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    #[command(flatten)]
    paths: PathArgs,
}

pub fn run(Args { preset, paths }: Args) -> Result<ExitCode> {
    let project = Lock::project_of(&current_folder()?);
    let old = Lock::read(&project).map_err(|cause| anyhow!(cause))?.unwrap_or_default();
    let (mut lock, mut faults) = (Lock::default(), Vec::new());
    for folder in skill_folders(&project, preset.as_deref(), paths)? {
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        let known = old.skills.iter().find(|(name, entry)| entry.folder(name).as_deref() == Some(&*id));
        let made = match (Installed::read(&folder), known) {
            // Another tool installed it, and its entry is as that left it.
            (Ok(None), Some((name, entry))) => Ok((name.clone(), entry.clone())),
            (Ok(None), None) => match Installed::read_or_adopt(&folder) {
                Ok(Some(installed)) => LockedSkill::of(&installed),
                _ => {
                    warn(&format!("{} is left out: it was not installed from a source.", short_path(&folder)));
                    continue;
                }
            },
            (Ok(Some(installed)), _) => {
                LockedSkill::of(&installed).map(|(name, it)| (name, it.replacing(known.map(|it| it.1))))
            }
            (Err(refusal), _) => Err(refusal.to_string()),
        };
        match made {
            Ok((name, entry)) if lock.skills.get(&name).is_some_and(|other| !other.is_same_as(&entry)) => {
                faults.push(format!("{}: Another copy of {name} has other files.", short_path(&folder)));
            }
            Ok((name, entry)) => _ = lock.skills.entry(name).or_insert(entry),
            Err(cause) => faults.push(format!("{}: {}", short_path(&folder), plain(&cause))),
        }
    }
    if !faults.is_empty() {
        bail!("nothing was written, since another machine could not get these as they are:\n  {}", faults.join("\n  "));
    }
    if lock.skills.is_empty() && !old.skills.is_empty() {
        bail!(
            "none of the skills that {LOCK_FILE} names is here, so it was left alone. `skilldock sync` installs them"
        );
    }
    for name in lock.skills.iter().filter(|(_, entry)| entry.is_local()).map(|(name, _)| name) {
        warn(&format!("{name} comes from this machine, so another may not find it."));
    }
    old.skills
        .keys()
        .filter(|name| !lock.skills.contains_key(*name))
        .for_each(|name| warn(&format!("{name} is no longer in the lock.")));
    lock.write(&project).with_context(|| format!("cannot write {LOCK_FILE}"))?;
    print(|out| writeln!(out, "{LOCK_FILE} names {}.", counted(lock.skills.len(), "skill")))?;
    Ok(ExitCode::SUCCESS)
}

/// Each once, with no link in its path.
fn skill_folders(project: &Path, preset: Option<&str>, paths: PathArgs) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    if let Some(name) = preset {
        let presets = PresetFile::in_folder(&paths.resolve()?.data_dir).read()?;
        for skill in &presets[find_preset(&presets, name)?].skills {
            let folder = Path::new(&skill.skill_path).with_file_name(".").canonicalize();
            folders.push(folder.with_context(|| format!("the preset's skill {} is gone", plain(skill.id())))?);
        }
    } else {
        let entries =
            project_skill_folders(project).into_iter().filter_map(|root| root.read_dir().ok()).flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        folders.extend(visible.filter_map(|entry| entry.path().canonicalize().ok()).filter(|folder| folder.is_dir()));
    }
    folders.sort();
    folders.dedup();
    Ok(folders)
}
