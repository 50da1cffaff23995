//! Text for a terminal.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde::Serialize;
use skilldock_protocol::{Severity, Skill};
use skilldock_skills::{Position, Problem};
pub use skilldock_viewmodel::format::counted;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

const BUFFER_BYTES: usize = 64 * 1024;

/// `text` on one line, with nothing in it that a terminal would act on.
pub fn plain(text: &str) -> String {
    let stripped = anstream::adapter::strip_str(text).to_string();
    stripped.replace(char::is_control, " ").replace(reorders, "")
}

/// Whether `letter` changes the direction of the text after it.
pub fn reorders(letter: char) -> bool {
    matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `path` for a person to read, with `~` for the home folder.
pub fn short_path(path: impl AsRef<Path>) -> String {
    static HOME: LazyLock<Option<std::path::PathBuf>> =
        LazyLock::new(|| std::env::home_dir().filter(|home| home.parent().is_some()));
    let path = path.as_ref();
    match HOME.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => plain(&Path::new("~").join(rest).to_string_lossy()),
        None => plain(&path.to_string_lossy()),
    }
}

/// `path:line:column`, as editors and terminals open it. A path beneath the current folder is relative.
pub fn place(path: &Path, position: Option<Position>) -> String {
    static HERE: LazyLock<Option<std::path::PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());
    let relative = HERE.as_ref().and_then(|here| path.strip_prefix(here).ok());
    let path = plain(&relative.filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path).to_string_lossy());
    match position {
        Some(Position { line, column }) => format!("{path}:{line}:{column}"),
        None => path,
    }
}

/// Such as `[claude] [plugin: docs] [disabled]`, in colour.
pub fn badges(skill: &Skill) -> String {
    let style = if skill.disabled { DIM } else { ACCENT };
    let plugin = skill.plugin.as_ref().map(|plugin| format!(" [plugin: {}]", plain(plugin))).unwrap_or_default();
    let state = if skill.disabled { " [disabled]" } else { "" };
    format!("{style}[{}]{plugin}{state}{style:#}", skill.provider)
}

/// Groups come in the order of their first items.
pub fn grouped<T, K: PartialEq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, members)) => members.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// Shows `message` while `work` runs, on a terminal alone.
pub fn with_spinner<T>(message: &str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(plain(message));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let done = work();
    spinner.finish_and_clear();
    done
}

/// One line on standard error, which may have been closed.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(line));
}

/// Says on standard error what was not done to `subject`, and why. Gives the exit status for that.
pub fn report_failure(label: &str, subject: &str, cause: &str) -> ExitCode {
    let _ = writeln!(anstream::stderr(), "{ERROR}{label}{ERROR:#} {}: {}", plain(subject), plain(cause));
    ExitCode::FAILURE
}

/// Writes a warning to standard error.
pub fn warn(text: &str) {
    for line in text.lines() {
        anstream::eprintln!("{WARNING}{}{WARNING:#}", plain(line));
    }
}

/// Names what was skipped on standard error, and sums up the warnings in one line.
pub fn report_problems<'a>(problems: impl Iterator<Item = &'a Problem>) {
    let mut report = String::new();
    let mut warned: Vec<&Path> = Vec::new();
    for Problem { path, finding, .. } in problems {
        match finding.severity {
            Severity::Warning => warned.push(path),
            Severity::Error => {
                let (place, cause) = (place(path, finding.position), plain(&finding.message));
                report += &format!("{ERROR}skipped{ERROR:#} {place}: {cause}\n");
            }
        }
    }
    let warnings = counted(warned.len(), "warning");
    warned.dedup();
    if let Some(first) = warned.first() {
        let about = if warned.len() == 1 { place(first, None) } else { counted(warned.len(), "file") };
        report += &format!("{WARNING}{warnings}{WARNING:#} in {about}. `skilldock validate` gives the details.\n");
    }
    let _ = anstream::stderr().write_all(report.as_bytes());
}

/// Writes a result to standard output, in colour where that is wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut text = Vec::new();
    write(&mut text)?;
    let mut stdout = anstream::stdout();
    if stdout.current_choice() == anstream::ColorChoice::Never {
        // The stream would make a system call for each line.
        let text = anstream::adapter::strip_bytes(&text).into_vec();
        return delivered(io::stdout().write_all(&text));
    }
    delivered(stdout.write_all(&text))
}

/// Writes a result to standard output, as JSON on one line.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    let written = serde_json::to_writer(&mut out, value).map_err(io::Error::from);
    delivered(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
}

/// A reader that has seen enough, such as `head`, is no fault.
pub fn delivered(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the result"),
    }
}
