//! The command that would do the same without a question.

use anyhow::Result;
use skilldock_skills::install::{Address, Candidate, Destination, SourceSkills};

use super::{Args, default_timeout};

pub fn command(
    args: &Args,
    address: &Address,
    offer: &SourceSkills,
    chosen: &[&Candidate],
    destinations: &[Destination],
) -> Result<String> {
    let source = address.to_string();
    let source = if source.starts_with('-') { format!("./{source}") } else { source };
    let mut words = vec!["skilldock".to_owned(), "install".to_owned(), source];
    if args.names.is_empty() && chosen.len() == offer.candidates.len() {
        words.push("--all".to_owned());
    } else {
        words.extend(chosen.iter().map(|candidate| candidate.unique_name()));
    }

    let mut options: Vec<(&str, String)> = Vec::new();
    options.extend(args.branch.iter().map(|branch| ("--branch", branch.clone())));
    options.extend(args.path.iter().map(|path| ("--path", path.display().to_string())));
    options.extend((args.timeout != default_timeout()).then(|| ("--timeout", args.timeout.to_string())));
    options.extend(args.include.iter().map(|tokens| ("--include", tokens.clone())));
    options.extend(args.exclude.iter().map(|tokens| ("--exclude", tokens.clone())));
    options.extend(destinations.iter().map(|destination| match destination.scope {
        Some(scope) => ("--out-scope", scope.to_string()),
        None => ("--out-dir", destination.path.display().to_string()),
    }));
    for (option, value) in options {
        if value.starts_with('-') {
            words.push(format!("{option}={value}"));
        } else {
            words.extend([option.to_owned(), value]);
        }
    }
    let switches = [("--force", args.force), ("--dry-run", args.dry_run), ("--json", args.json), ("--yes", true)];
    words.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(switch, _)| switch.to_owned()));
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}
