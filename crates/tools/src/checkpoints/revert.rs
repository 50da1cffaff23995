//! Taking one change back, while keeping what has changed since.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use skilldock_protocol::{Checkpoints, Restored};

use super::Result;
use super::cover::{Presence, presence};
use super::repository::{Difference, Entry, Repository, path_list};

const LINK_MODE: &str = "120000";

pub(super) fn revert(
    repository: &mut Repository,
    checkpoints: &Checkpoints,
    force: bool,
    since: SystemTime,
) -> Result<(Restored, Option<Checkpoints>)> {
    let root = repository.permissions.working_dir.clone();
    let differences = repository.differences(&checkpoints.before, &checkpoints.after)?;
    let paths: Vec<PathBuf> = differences.iter().map(|difference| difference.path.clone()).collect();
    let start = repository.record_paths(&paths)?;
    let later: HashMap<PathBuf, Option<Entry>> =
        repository.differences(&checkpoints.after, &start)?.into_iter().map(|it| (it.path, it.new)).collect();

    let (mut deletions, mut writes, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
    for Difference { path, old, new } in differences {
        let now = later.get(&path).unwrap_or(&new);
        let target = match presence(&root, &path) {
            // No checkpoint holds it, so not even force may overwrite it.
            Presence::Uncovered => None,
            _ if *now == new || *now == old => Some(old),
            _ => merged(repository, [now, &new, &old])?.map(Some).or(force.then_some(old)),
        };
        match target {
            None => conflicts.push(path),
            Some(target) if target == *now => {}
            Some(None) => deletions.push(path),
            Some(Some(entry)) => writes.push((path, entry)),
        }
    }

    // Deletions come first, since a file may go where the turn had put a folder.
    let mut restored = Vec::new();
    for path in deletions {
        if delete(&root, &path, since) { restored.push(path) } else { conflicts.push(path) }
    }
    let is_in_the_way = |path: &Path| matches!(presence(&root, path), Presence::Folder | Presence::Blocked);
    conflicts.extend(writes.extract_if(.., |(path, _)| is_in_the_way(path)).map(|(path, _)| path));
    write(repository, &writes)?;
    let end = repository.record_paths(&paths)?;
    // Judged by what is on disk now, so that a write that failed is named too.
    let changed: HashSet<PathBuf> = repository.differences(&start, &end)?.into_iter().map(|it| it.path).collect();
    for (path, _) in writes {
        if changed.contains(&path) { restored.push(path) } else { conflicts.push(path) }
    }

    let names = |mut paths: Vec<PathBuf>| {
        paths.sort();
        paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    };
    let step = (start != end).then_some(Checkpoints { before: start, after: end });
    Ok((Restored { restored: names(restored), conflicts: names(conflicts) }, step))
}

/// The file as it is now, less the change from the last version to the middle one. None if the two collide.
fn merged(repository: &Repository, versions: [&Option<Entry>; 3]) -> Result<Option<Entry>> {
    let [Some(now), Some(after), Some(before)] = versions else { return Ok(None) };
    if [now, after, before].iter().any(|entry| entry.mode == LINK_MODE) {
        return Ok(None);
    }
    let mut files = Vec::new();
    for (name, entry) in [("merge-now", now), ("merge-after", after), ("merge-before", before)] {
        let file = repository.git_dir.join(name);
        fs::write(&file, repository.content(entry)?).map_err(|error| format!("{name} cannot be written: {error}"))?;
        files.push(file.to_string_lossy().into_owned());
    }
    let Ok(bytes) = repository.git(&["merge-file", "--stdout", &files[0], &files[1], &files[2]], &[]) else {
        return Ok(None);
    };
    let id = repository.git_line(&["hash-object", "-w", "--no-filters", "--stdin"], &bytes)?;
    Ok(Some(Entry { mode: if now.mode == after.mode { &before.mode } else { &now.mode }.clone(), id }))
}

/// Also deletes the folders that this leaves empty, if they are newer than `since`.
fn delete(root: &Path, path: &Path, since: SystemTime) -> bool {
    let is_deleted = fs::remove_file(root.join(path)).is_ok();
    let is_new = |folder: &Path| folder.metadata().and_then(|it| it.created()).map_or(true, |made| made >= since);
    let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()).map(|it| root.join(it));
    folders.take_while(|folder| is_new(folder)).find(|folder| fs::remove_dir(folder).is_err());
    is_deleted
}

fn write(repository: &mut Repository, writes: &[(PathBuf, Entry)]) -> Result<()> {
    let root = repository.permissions.working_dir.clone();
    let old_metadata: Vec<_> = writes.iter().map(|(path, _)| root.join(path).symlink_metadata().ok()).collect();
    let mut entries = Vec::new();
    for (path, Entry { mode, id }) in writes {
        entries.extend(format!("{mode} {id}\t").bytes().chain(path_list([path])));
        repository.stamps.insert(path, None);
    }
    repository.begin_update();
    repository.git(&["update-index", "--replace", "-z", "--index-info"], &entries)?;
    // It goes on past a file that it cannot write, and the caller sees which those are.
    let _ = repository.git(&["checkout-index", "--force", "-z", "--stdin"], &path_list(writes.iter().map(|it| &it.0)));
    for ((path, _), old) in writes.iter().zip(old_metadata) {
        keep_privacy(&root.join(path), old);
    }
    Ok(())
}

/// Git knows only whether a file can be run, so it would open a private file to all.
fn keep_privacy(path: &Path, old: Option<fs::Metadata>) {
    #[cfg(unix)]
    if let Some((old, new)) = old.zip(path.symlink_metadata().ok()).filter(|(old, new)| old.is_file() && new.is_file())
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let run_bits = new.mode() & 0o111 & (old.mode() >> 2);
        let _ = std::os::unix::fs::lchown(path, Some(old.uid()), Some(old.gid()));
        let _ = fs::set_permissions(path, PermissionsExt::from_mode((old.mode() & 0o666) | run_bits));
    }
}
