//! `skilldock backup`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use skilldock_config::{LOCK_FILE, Paths, resolve_path};
use skilldock_skills::install::Installed;
use walkdir::WalkDir;

use crate::PathArgs;
use crate::data_folder::{DATABASE_FILE, private_file, private_folder};
use crate::discovery_args::SourceArgs;
use crate::holder::{RECORD_FILE, RECORD_LOCK_FILE};
use crate::installed::PlaceArgs;
use crate::output::{BOLD, GOOD, WARNING, counted, plain, print, print_json, short_path};

/// In the data folder. Whatever else is there is copied, so that nothing new can be forgotten.
const LEFT_OUT: [&str; 8] =
    ["caches", "checkpoints", "models", "scratch", "starter-skills", LOCK_FILE, RECORD_FILE, RECORD_LOCK_FILE];
/// After the database's name: the files that SQLite's own copy stands for.
const DATABASE_ENDINGS: [&str; 5] = ["", "-wal", "-shm", "-journal", skilldock_store::UPGRADE_COPY_ENDING];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make; it must not exist
    #[arg(value_name = "DIR")]
    destination: PathBuf,
    #[command(flatten)]
    paths: PathArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    if let Some(file) = args.paths.missing_config() {
        bail!("the config file {} does not exist", file.display());
    }
    let paths = args.paths.resolve()?;
    ensure!(
        paths.data_dir.join(DATABASE_FILE).try_exists().with_context(|| unreadable(&paths.data_dir))?,
        "there is no database in {}; name the data folder with --data-dir",
        paths.data_dir.display()
    );
    let skills = installed_skills(&paths, args.sources)?;
    let destination = checked_destination(&args.destination, &paths.data_dir, &skills)?;
    let has_config = write(&destination, &paths, &skills).await.context("no backup was made")?;

    if args.json {
        let skills: Vec<_> = skills.iter().map(|folder| folder.to_string_lossy()).collect();
        print_json(&json!({
            "path": destination.to_string_lossy(), "dataDir": paths.data_dir.to_string_lossy(),
            "configFile": has_config.then(|| paths.config_file.to_string_lossy()), "installedSkills": skills,
        }))?;
    } else {
        let config = if has_config { short_path(&paths.config_file) } else { "none".to_owned() };
        print(|out| {
            writeln!(out, "{GOOD}backed up{GOOD:#} to {BOLD}{}{BOLD:#}", short_path(&destination))?;
            writeln!(out, "  data    {}\n  config  {config}", short_path(&paths.data_dir))?;
            writeln!(out, "  skills  {}", counted(skills.len(), "installed skill"))?;
            writeln!(out, "It holds your chats, keys and token. Keep it private.")
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The real folders that have an install record, with none inside another.
fn installed_skills(paths: &Paths, mut sources: SourceArgs) -> Result<Vec<PathBuf>> {
    match skilldock_config::load(&paths.config_file) {
        Ok(loaded) => {
            let roots = loaded.config.agents.into_iter().filter_map(|agent| agent.skills_roots).flatten();
            sources.add_folders(roots.map(|root| resolve_path(&root)));
        }
        // A broken config is as much worth keeping as the chats beside it.
        Err(problem) => {
            let problem = plain(&problem.to_string());
            let _ = writeln!(anstream::stderr(), "{WARNING}warning{WARNING:#}: skillsRoots are left out: {problem}");
        }
    }
    let found = PlaceArgs::everywhere(sources).find(&[], Installed::read)?;
    let real = found.iter().map(|found| found.folder.canonicalize().with_context(|| unreadable(&found.folder)));
    let mut folders = real.collect::<Result<Vec<_>>>()?;
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(folders)
}

fn checked_destination(given: &Path, data_dir: &Path, skills: &[PathBuf]) -> Result<PathBuf> {
    let given = std::path::absolute(given)?;
    let taken = || format!("{} exists already; name a new folder", given.display());
    ensure!(given.symlink_metadata().is_err(), taken());
    let (parent, name) = given.parent().zip(given.file_name()).with_context(taken)?;
    let parent = parent.canonicalize().with_context(|| format!("cannot make a backup in {}", parent.display()))?;
    for source in skills.iter().chain([&data_dir.canonicalize()?]) {
        ensure!(!parent.starts_with(source), "a backup cannot be inside {}, which it copies", source.display());
    }
    Ok(parent.join(name))
}

/// Builds the backup beside `destination`, which it becomes only once it is whole. Says whether it has a config.
async fn write(destination: &Path, paths: &Paths, skills: &[PathBuf]) -> Result<bool> {
    let parent = destination.parent().unwrap_or(destination);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let mut stage = builder.prefix(".skilldock-backup-").tempdir_in(parent).with_context(|| unwritable(parent))?;
    let data = stage.path().join("data");

    let config = read_config(&paths.config_file)?;
    copy_folder(&paths.data_dir, &data, is_left_out)?;
    // Saving a key deletes the file that the earlier config named.
    ensure!(read_config(&paths.config_file)? == config, "the config changed meanwhile; run this again");
    if let Some(config) = &config {
        write_file(&mut config.as_slice(), &stage.path().join("config.json")).with_context(|| unwritable(parent))?;
    }
    copy_database(&paths.data_dir.join(DATABASE_FILE), &data.join(DATABASE_FILE)).await?;
    for folder in skills {
        copy_folder(folder, &stage.path().join("skills").join(place_of(folder)), |_| false)?;
    }

    for entry in WalkDir::new(stage.path()) {
        let entry = entry?;
        if !entry.path_is_symlink() {
            sync(entry.path())?;
        }
    }
    // Renaming a folder fails if a file, or a folder with anything in it, has taken the name meanwhile.
    fs::rename(stage.path(), destination).with_context(|| unwritable(destination))?;
    stage.disable_cleanup(true);
    sync(parent)?;
    Ok(config.is_some())
}

fn is_left_out(name: &str) -> bool {
    LEFT_OUT.contains(&name) || name.strip_prefix(DATABASE_FILE).is_some_and(|rest| DATABASE_ENDINGS.contains(&rest))
}

/// From the home folder where it can be, since that may have another name on the next machine.
fn place_of(skill: &Path) -> PathBuf {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    match home.and_then(|home| skill.strip_prefix(home).ok()) {
        Some(rest) => Path::new("home").join(rest),
        None => {
            let names = skill.components().filter(|part| matches!(part, Component::Normal(_)));
            Path::new("root").join(names.collect::<PathBuf>())
        }
    }
}

fn read_config(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| unreadable(file)),
    }
}

async fn copy_database(file: &Path, copy: &Path) -> Result<()> {
    private_file(copy).with_context(|| unwritable(copy))?;
    let copy = copy.to_str().with_context(|| format!("the path {} is not UTF-8", copy.display()))?;
    let copied = skilldock_store::copy_database(file, copy).await;
    copied.map_err(|error| anyhow!("cannot copy {}: {error}", file.display()))
}

/// `is_left_out` is asked of the names directly in `from`.
fn copy_folder(from: &Path, to: &Path, is_left_out: fn(&str) -> bool) -> Result<()> {
    private_folder(to).with_context(|| unwritable(to))?;
    let is_kept = |entry: &walkdir::DirEntry| entry.depth() > 1 || !entry.file_name().to_str().is_some_and(is_left_out);
    for entry in WalkDir::new(from).min_depth(1).into_iter().filter_entry(is_kept) {
        let (path, copied) = match entry {
            Ok(entry) => (entry.path().to_owned(), copy_entry(&entry, &to.join(entry.path().strip_prefix(from)?))),
            Err(error) => (error.path().unwrap_or(from).to_owned(), Err(error.into())),
        };
        // A running server's temporary files come and go.
        let vanished = |error: &io::Error| error.kind() == ErrorKind::NotFound && path.symlink_metadata().is_err();
        if !copied.as_ref().is_err_and(vanished) {
            copied.with_context(|| format!("cannot copy {}", path.display()))?;
        }
    }
    Ok(())
}

fn copy_entry(entry: &walkdir::DirEntry, to: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if entry.path_is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(entry.path())?, to);
    }
    if entry.file_type().is_dir() {
        private_folder(to)?;
    } else if entry.file_type().is_file() {
        let mut file = File::open(entry.path())?;
        write_file(&mut file, to)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let may_run = file.metadata()?.permissions().mode() & 0o100;
            fs::set_permissions(to, fs::Permissions::from_mode(0o600 | may_run))?;
        }
    }
    Ok(())
}

fn write_file(content: &mut impl io::Read, to: &Path) -> io::Result<()> {
    io::copy(content, &mut private_file(to)?).map(drop)
}

fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|open| open.sync_all()).with_context(|| unwritable(path))
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn unwritable(path: &Path) -> String {
    format!("cannot write to {}", path.display())
}
