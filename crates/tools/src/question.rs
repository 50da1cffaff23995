//! Asking the person to approve a call.

use std::path::Path;

use skilldock_agent::{CallContext, Verdict};
use skilldock_protocol::{ApprovalRequest, CommandAccess, Grant, Preview, ToolCall};

use crate::prefix::Prefix;
use crate::{Access, CheckedPath, Permissions, TurnCheckpoint};

/// What the person is asked before something is done. [`ApprovalRequest`] explains the fields.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub preview: Preview,
    pub grant: Option<Grant>,
    pub rule: Option<Grant>,
    pub is_contained: bool,
    pub caution: Option<String>,
}

impl Question {
    /// A question that is asked every time.
    pub fn new(preview: Preview) -> Self {
        Self { preview, grant: None, rule: None, is_contained: false, caution: None }
    }

    /// The question before a change to files. Only if each is an ordinary one that Undo covers can it be allowed ahead.
    /// It blocks.
    pub fn for_change(
        permissions: &Permissions,
        checkpoint: &TurnCheckpoint,
        paths: &[&Path],
        preview: Preview,
    ) -> Self {
        let hooks = configured_paths(permissions);
        let caution_for = |path: &&Path| match permissions.locate(path, Access::Write) {
            Ok(checked) if checked.is_protected || hooks.iter().any(|path| checked.real.starts_with(path)) => {
                Some(format!(
                    "{} sets up git, an agent, an editor or a shell, and can make them run programs.",
                    checked.shown
                ))
            }
            Ok(checked) => {
                let reason = checkpoint.covers(&checked.real).err()?;
                Some(format!("Undo does not cover {}, because {reason}.", checked.shown))
            }
            Err(reason) => Some(reason),
        };
        let caution = paths.iter().find_map(caution_for);
        let is_contained = caution.is_none() && !paths.is_empty();
        let scope = format!("files:{}", permissions.working_dir.display());
        let grant = is_contained.then(|| Grant { scope, covers: "all file changes".to_owned() });
        Self { grant, is_contained, caution, ..Self::new(preview) }
    }

    /// The question before a file that usually holds secrets is read.
    pub(crate) fn for_secret(checked: &CheckedPath) -> Self {
        let grant =
            Grant { scope: format!("read:{}", checked.real.display()), covers: format!("reading {}", checked.shown) };
        let caution =
            "A file like this usually holds secrets. What is read goes to the model's service, and stays in this chat.";
        Self {
            grant: Some(grant),
            caution: Some(caution.to_owned()),
            ..Self::new(Preview::Read { path: checked.shown.clone() })
        }
    }

    /// The question before a command of our own. `no_sandbox` is why there is none, and `secret` a file that it names.
    #[cfg(unix)]
    pub(crate) fn for_command(
        permissions: &Permissions,
        command: &str,
        access: CommandAccess,
        no_sandbox: Option<&str>,
        secret: Option<&str>,
    ) -> Self {
        let working_dir = permissions.working_dir.display().to_string();
        let rule = |kind: &str, ending: &str| prefix_grant(command, &format!("{kind}:{working_dir:?}"), ending);
        let preview = Preview::Command { command: command.to_owned(), working_dir: working_dir.clone(), access };
        let with_caution = |caution| Self { caution: Some(caution), ..Self::new(preview.clone()) };
        match (access, secret) {
            (CommandAccess::Full, _) => {
                let why = no_sandbox.map(|reason| format!(", because {reason}")).unwrap_or_default();
                with_caution(format!(
                    "This command has no sandbox{why}. It can read, change and send all that you can."
                ))
            }
            (_, Some(file)) => with_caution(format!(
                "It names {file}, which usually holds secrets. What it prints goes to the model's service."
            )),
            (CommandAccess::Network, None) => {
                let caution =
                    "It stays in the sandbox, but can send what it reads to any server, also one on this machine.";
                let rule = rule("network", " with the network");
                Self { grant: rule.clone(), rule, ..with_caution(caution.to_owned()) }
            }
            (CommandAccess::Sandbox, None) => {
                let all =
                    Grant { scope: format!("commands:{working_dir}"), covers: "all sandboxed commands".to_owned() };
                Self { grant: Some(all), rule: rule("sandbox", ""), is_contained: true, ..Self::new(preview) }
            }
        }
    }

    /// The question before a command that another agent's program runs, in `working_dir`. `why` ends the caution.
    pub fn for_agent_command(agent: &str, command: String, working_dir: String, why: &str) -> Self {
        let rule = prefix_grant(&command, &format!("agent:{agent:?}:{working_dir:?}"), &format!(" by {agent}"));
        let caution = format!(
            "This command has no sandbox of Skilldock's, because {why}. It can read, change and send all that you can."
        );
        let preview = Preview::Command { command, working_dir, access: CommandAccess::Full };
        Self { grant: rule.clone(), rule, caution: Some(caution), ..Self::new(preview) }
    }

    /// The question before a call to an MCP server.
    pub fn for_mcp_tool(server: String, tool: String) -> Self {
        // Quoted, so that no two pairs of names give one scope.
        let grant = Grant { scope: format!("mcp:{server:?}:{tool:?}"), covers: format!("{tool} from {server}") };
        Self { grant: Some(grant), ..Self::new(Preview::Arguments { server, tool }) }
    }

    /// Asks, and waits for the answer.
    pub(crate) async fn verdict(self, call: &ToolCall, context: &CallContext) -> Verdict {
        let Self { preview, grant, rule, is_contained, caution } = self;
        let ToolCall { call_id, name, arguments, .. } = call.clone();
        context.approve(ApprovalRequest { call_id, name, arguments, preview, grant, rule, is_contained, caution }).await
    }

    /// Asks for leave. The error tells the model of a denial.
    pub async fn ask(self, call: &ToolCall, context: &CallContext) -> Result<(), String> {
        let advice = match self.verdict(call, context).await {
            Verdict::Allowed | Verdict::Answered(_) => return Ok(()),
            Verdict::Denied { reason: Some(reason) } => format!("They said: {reason}"),
            Verdict::Denied { reason: None } => "Do not try it another way; ask what they want.".to_owned(),
        };
        Err(format!("The user denied this call, so nothing was done. {advice}"))
    }
}

fn prefix_grant(command: &str, scope: &str, ending: &str) -> Option<Grant> {
    let Prefix { key, covers } = Prefix::of(command)?;
    Some(Grant { scope: format!("command:{scope}:{key}"), covers: format!("{covers}{ending}") })
}

/// Git's config may put the hooks in a folder of any name.
fn configured_paths(permissions: &Permissions) -> Vec<std::path::PathBuf> {
    #[cfg(unix)]
    return crate::sandbox::configured_paths(&skilldock_base::project::project_root(&permissions.working_dir));
    #[cfg(not(unix))]
    return Vec::new();
}
