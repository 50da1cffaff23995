//! A turn that nobody watches, in a throwaway folder: a replay, or a run of an eval.

use std::path::PathBuf;
use std::sync::Arc;

use skilldock_agent::Verdict;
use skilldock_protocol::{ApprovalRequest, Attributes, Preview, TurnKind};
use skilldock_tools::Workspace;

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::libraries::SharedLibrary;

const REFUSAL: &str =
    "This is a trial run in a throwaway folder. It has no network, and nobody to ask for more rights.";

/// What such a turn, and each of its subagents, has in place of the usual. It has no MCP server.
#[derive(Clone, Default)]
pub(crate) struct Confinement {
    /// A copy of the session's project folder, to work in.
    pub copy: Option<PathBuf>,
    /// What neither tools nor commands may read.
    pub hidden: Vec<PathBuf>,
    pub library: Option<Arc<SharedLibrary>>,
    /// The turn ends once the model has read a skill.
    pub ends_at_skill: bool,
    /// The whole system prompt. The turn then has no tools.
    pub prompt: Option<String>,
    /// What the person should know.
    pub notice: Option<String>,
}

impl Confinement {
    pub(super) fn applied_to(&self, mut workspace: Workspace) -> Workspace {
        workspace.private_paths.extend(self.hidden.iter().cloned());
        workspace.original_dir = self.copy.clone().map(|copy| std::mem::replace(&mut workspace.working_dir, copy));
        workspace
    }
}

impl SessionTask {
    /// Sets what the session's one turn is to run with. The skills are of the confinement's library, not the session's.
    pub async fn prepare_trial(&mut self, confinement: Confinement, keys: Vec<String>, is_pinned: bool) -> Result<()> {
        let attributes = Attributes {
            auto_skills: confinement.ends_at_skill,
            pinned_skill_ids: if is_pinned { keys.clone() } else { Vec::new() },
            selected_skill_ids: keys,
            ..self.record.attributes.clone()
        };
        self.confinement = Some(confinement);
        self.commit(Step { attributes: Some(attributes), ..Step::default() }).await
    }

    /// Allows what stays within the folder and the sandbox. Our own file tools can write nowhere else.
    pub(super) fn unattended_verdict(&self, request: &ApprovalRequest) -> Verdict {
        let is_own = self.transcript.running_turn().is_some_and(|turn| turn.kind == TurnKind::Model);
        match request.preview {
            Preview::Question { .. } => Verdict::Denied { reason: None },
            Preview::Diff { .. } if is_own => Verdict::Allowed,
            _ if request.is_contained => Verdict::Allowed,
            _ => Verdict::Denied { reason: Some(REFUSAL.to_owned()) },
        }
    }
}
