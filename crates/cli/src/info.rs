//! `skilldock info`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use skilldock_protocol::Skill;
use skilldock_skills::{Library, SkillCopy, SkillJson, bundled_files, read_skill};
use skilldock_viewmodel::format;

use crate::discovery_args::LibraryArgs;
use crate::miss;
use crate::output::{BOLD, DIM, badges, plain, print, print_json, report_problems, short_path};

const MAX_FILES_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// An id, TOOL:NAME or a key
    name: String,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    library: LibraryArgs,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InfoJson<'a> {
    #[serde(flatten)]
    skill: SkillJson<'a>,
    files: &'a [String],
    other_copies: Vec<SkillJson<'a>>,
    text: &'a str,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let filter = args.library.filter()?;
    let library = Library::scan(&args.library.sources()?);
    let copy = library.named(&filter, &args.name).map_err(|error| miss::explain(&error, &library))?;
    let skill = &copy.skill;
    let file = Path::new(&skill.skill_path);
    let text = read_skill(file)?.text;
    let mut files = bundled_files(skill.folder());
    files.retain(|bundled| file.file_name().is_none_or(|own| own != bundled.as_str()));
    let copies = library.copies().map(|(copy, _)| &copy.skill);
    let others: Vec<&Skill> =
        copies.filter(|other| other.id == skill.id && other.skill_path != skill.skill_path).collect();
    if args.json {
        let other_copies = others.into_iter().map(SkillJson::from).collect();
        print_json(&InfoJson { skill: skill.into(), files: &files, other_copies, text: &text })?;
    } else {
        print(|out| {
            write_details(out, copy)?;
            write_files(out, &files)?;
            write_others(out, &others)?;
            write_text(out, &text)
        })?;
    }
    report_problems(library.problems().iter().filter(|problem| problem.path == file));
    Ok(ExitCode::SUCCESS)
}

fn write_details(out: &mut dyn Write, copy: &SkillCopy) -> io::Result<()> {
    let (skill, real_path) = (&copy.skill, &copy.real_path);
    writeln!(out, "{BOLD}{}{BOLD:#} {}\n{}\n", plain(&skill.id), badges(skill), plain(&skill.description))?;
    let details = [
        ("Name", (skill.name != skill.id).then(|| plain(&skill.name))),
        ("Key", Some(plain(&skill.key))),
        ("Location", Some(skill.location.name().to_owned())),
        ("File", Some(short_path(&skill.skill_path))),
        ("Links to", (real_path != Path::new(&skill.skill_path)).then(|| short_path(real_path))),
        ("Hides", skill.shadows.as_ref().map(short_path)),
        ("Size", Some(format!("about {} tokens", format::tokens(skill.tokens.into())))),
        ("Model", skill.disable_model_invocation.then(|| "may not invoke it".to_owned())),
        ("User", skill.disable_user_invocation.then(|| "may not invoke it".to_owned())),
    ];
    let mut present = details.into_iter().filter_map(|(label, value)| Some((label, value?)));
    present.try_for_each(|(label, value)| writeln!(out, "  {DIM}{label:<8}{DIM:#}  {value}"))
}

fn write_files(out: &mut dyn Write, files: &[String]) -> io::Result<()> {
    if !files.is_empty() {
        writeln!(out, "\n{BOLD}Bundled files{BOLD:#} {DIM}({}){DIM:#}", files.len())?;
    }
    files.iter().take(MAX_FILES_SHOWN).try_for_each(|file| writeln!(out, "  {}", plain(file)))?;
    if files.len() > MAX_FILES_SHOWN {
        writeln!(out, "  {DIM}and {} more, which --json lists{DIM:#}", files.len() - MAX_FILES_SHOWN)?;
    }
    Ok(())
}

fn write_others(out: &mut dyn Write, others: &[&Skill]) -> io::Result<()> {
    if !others.is_empty() {
        writeln!(out, "\n{BOLD}Other copies{BOLD:#} {DIM}({}){DIM:#}", others.len())?;
    }
    others.iter().try_for_each(|other| {
        writeln!(out, "  {} {}  {DIM}{}{DIM:#}", short_path(other.folder()), badges(other), plain(&other.key))
    })
}

fn write_text(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Text{BOLD:#}")?;
    text.lines().try_for_each(|line| writeln!(out, "{}", line.split('\t').map(plain).collect::<Vec<_>>().join("\t")))
}
