//! `skilldock import`.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use skilldock_base::project::project_root;
use skilldock_config::Import;
use skilldock_protocol::{ImportItem, ImportState};
use skilldock_skills::Environment;

use crate::PathArgs;
use crate::data_folder::private_folder;
use crate::output::{BOLD, DIM, GOOD, counted, plain, print, warn};
use crate::path_args::current_folder;
use crate::prompt::{may_ask, style};

#[derive(clap::Args)]
pub struct Args {
    /// Ask nothing, and bring over what is marked with +
    #[arg(long, short)]
    yes: bool,
    /// Show what there is, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    paths: PathArgs,
}

pub fn run(Args { yes, dry_run, paths }: Args) -> Result<ExitCode> {
    let (paths, folder) = (paths.resolve()?, current_folder()?);
    let import = Import::find(&paths, &Environment::from_process(), &[project_root(&folder).to_path_buf()])
        .map_err(|cause| anyhow!(cause))?;
    let offer = import.offer();
    offer.problems.iter().for_each(|problem| warn(problem));
    show(&offer.items)?;
    let mut chosen: Vec<&ImportItem> = offer.items.iter().filter(|item| item.state.can_be_chosen()).collect();
    if dry_run || chosen.is_empty() {
        let ending = if chosen.is_empty() { "There is nothing to bring over." } else { "Nothing was changed." };
        print(|out| writeln!(out, "{ending}"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut ticked: Vec<usize> = (0..chosen.len()).filter(|&at| chosen[at].state == ImportState::Suggested).collect();
    if may_ask(yes) {
        let labels = chosen.iter().map(|item| format!("{} ({})", plain(&item.title), item.tool)).collect::<Vec<_>>();
        let picker = inquire::MultiSelect::new("Bring over", labels).with_default(&ticked).with_render_config(style());
        ticked = picker.raw_prompt().context("Cancelled")?.into_iter().map(|option| option.index).collect();
    } else if !yes {
        bail!(
            "nothing was changed, since there is no terminal to ask in. Pass --yes to bring over what is marked with +"
        );
    }
    chosen = ticked.into_iter().map(|at| chosen[at]).collect();
    private_folder(&paths.data_dir).with_context(|| format!("cannot make {}", paths.data_dir.display()))?;
    import.apply(&chosen.iter().map(|item| item.id.clone()).collect::<Vec<_>>()).map_err(|cause| anyhow!(cause))?;
    print(|out| writeln!(out, "{GOOD}Brought over{GOOD:#} {}.", counted(chosen.len(), "item")))?;
    Ok(ExitCode::SUCCESS)
}

fn show(items: &[ImportItem]) -> Result<()> {
    for group in items.chunk_by(|one, next| one.kind == next.kind) {
        print(|out| writeln!(out, "{BOLD}{}{BOLD:#}", group[0].kind.heading()))?;
        for ImportItem { tool, title, detail, state, .. } in group {
            let (mark, note) = match state {
                ImportState::Suggested => ('+', ""),
                ImportState::Optional => (' ', ", only if you tick it"),
                ImportState::Present => ('=', ", already here"),
                ImportState::NoEqual => ('-', ", no equal here"),
            };
            print(|out| writeln!(out, "{mark} {}  {DIM}{tool}{note}{DIM:#}", plain(title)))?;
            print(|out| detail.lines().try_for_each(|line| writeln!(out, "    {}", plain(line))))?;
        }
    }
    Ok(())
}
