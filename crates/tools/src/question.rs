//! Asking the person to approve a call.

use skilldock_agent::CallContext;
use skilldock_base::permissions::{CheckedPath, Permissions};
use skilldock_protocol::{ApprovalRequest, Grant, Preview, ToolCall};

/// What the person is asked before something is done.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub preview: Preview,
    pub grant: Option<Grant>,
    pub caution: Option<String>,
}

impl Question {
    /// The question before a change to a file.
    pub fn for_change(permissions: &Permissions, checked: &CheckedPath, diff: String) -> Self {
        let grant = Grant {
            scope: format!("files:{}", permissions.working_dir.display()),
            covers: "all file changes".to_owned(),
        };
        let caution = "This changes a file under .git, where hooks and settings can run programs.";
        Self {
            preview: Preview::Diff { path: checked.shown.clone(), diff },
            grant: (!checked.in_git).then_some(grant),
            caution: checked.in_git.then(|| caution.to_owned()),
        }
    }

    /// The question before a command. `unconfined` is the reason why it would not be confined.
    pub fn for_command(permissions: &Permissions, command: String, unconfined: Option<&str>) -> Self {
        let working_dir = permissions.working_dir.display().to_string();
        let (kind, covers) = match unconfined {
            None => ("commands", "all commands"),
            Some(_) => ("unconfined-commands", "all unconfined commands"),
        };
        Self {
            grant: Some(Grant { scope: format!("{kind}:{working_dir}"), covers: covers.to_owned() }),
            preview: Preview::Command { command, working_dir },
            caution: unconfined.map(|reason| {
                format!("This command is not confined, because {reason}. It can read and change all that you can.")
            }),
        }
    }

    /// The question before a call to an MCP server.
    pub fn for_mcp_tool(server: String, tool: String) -> Self {
        // Quoted, so that no two pairs of names give one scope.
        let grant = Grant { scope: format!("mcp:{server:?}:{tool:?}"), covers: format!("{tool} from {server}") };
        Self { preview: Preview::Arguments { server, tool }, grant: Some(grant), caution: None }
    }

    /// Asks, and waits for the answer. The error tells the model of a denial.
    pub async fn ask(self, call: &ToolCall, context: &CallContext) -> Result<(), String> {
        let Self { preview, grant, caution } = self;
        let ToolCall { call_id, name, arguments, .. } = call.clone();
        if context.approve(ApprovalRequest { call_id, name, arguments, preview, grant, caution }).await {
            return Ok(());
        }
        Err("The user denied this call, so nothing was done. Do not try it another way; ask what they want.".to_owned())
    }
}
