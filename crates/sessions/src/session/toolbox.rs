//! Which tools a turn gets.

use std::sync::Arc;

use skilldock_agent::{ToolPolicy, Toolbox, Toolboxes};
use skilldock_mcp::McpTools;
use skilldock_protocol::{ASK_USER, Attributes, LIST_APPLETS, PANEL_INTENT, TASK, Turn};
use skilldock_tools::{ConversationTools, SeenFiles, SessionTools};
use tokio::sync::{Mutex, Semaphore};

use super::Confinement;
use super::plan::{Engine, Outline};
use super::subagent::Delegation;
use super::task_tool::{AT_ONCE, TaskTool};
use crate::applets::AppletTool;
use crate::intents::{IntentTool, Source};
use crate::{Result, blocking};

impl Outline {
    /// `policy` governs the session's own tools, and the agent's governs those for panels and applets.
    pub(super) async fn toolbox(
        &self,
        turns: &[Turn],
        mut policy: ToolPolicy,
        mcp_tools: McpTools,
    ) -> Result<Arc<dyn Toolbox>> {
        let Self { sessions, session_id, .. } = self;
        let confinement = self.confinement.clone().map(|it| Confinement { notice: None, ..it });
        if confinement.as_ref().is_some_and(|it| it.prompt.is_some()) {
            return Ok(Arc::new(Toolboxes(Vec::new())));
        }
        policy.denylist.extend(confinement.iter().filter(|it| it.ends_at_skill).map(|_| TASK.to_owned()));
        let has_page = self.delegation.is_none() && (self.is_replay || confinement.is_none());
        let background =
            self.delegation.as_ref().map_or_else(|| sessions.background_of(session_id), |it| it.background.clone());
        if self.delegation.is_some() {
            policy.denylist.extend([TASK, ASK_USER].map(str::to_owned));
        }
        let delegation = Delegation {
            workspace: self.workspace.clone(),
            checkpoint: self.checkpoint.clone(),
            background,
            policy: policy.clone(),
            confinement,
            prompt: String::new(),
        };
        let (seen, own) = (SeenFiles::of(turns, &self.workspace.working_dir), delegation.clone());
        let skills = self.skills.reachable.clone();
        let make = move || {
            SessionTools::new(own.policy, skills, own.workspace, mcp_tools, own.checkpoint, seen, own.background)
        };
        let own = match (blocking(make).await?, &self.engine) {
            (own, Engine::Program(_)) => own.always_offering_search(),
            (own, _) if self.agent.wants_short_prompt() => own,
            (own, _) => own.saying_surroundings(),
        };
        let conversation = ConversationTools { policy: policy.clone(), has_listener: self.attributes.job_id.is_none() };
        let mut toolboxes: Vec<Arc<dyn Toolbox>> = vec![Arc::new(own), Arc::new(conversation)];

        let offers = |tool| self.agent.tool_policy().allows(tool) && !self.agent.wants_short_prompt() && has_page;
        if offers(PANEL_INTENT) {
            let message = turns.last().map(|turn| turn.message.input.text.clone()).unwrap_or_default();
            toolboxes.push(Arc::new(IntentTool::new(sessions.intents(session_id, Source::Model(message))).await?));
        }
        if offers(LIST_APPLETS) {
            toolboxes.push(Arc::new(AppletTool::new(sessions, session_id, self.workspace.clone()).await?));
        }
        let others = Arc::new(Toolboxes(toolboxes));
        if !policy.allows(TASK) {
            return Ok(others);
        }
        Ok(Arc::new(TaskTool {
            others,
            sessions: sessions.clone(),
            session_id: session_id.to_owned(),
            turn_seq: turns.last().map_or(0, |turn| turn.seq),
            attributes: Attributes { model: Some(self.model_name.clone()), ..self.attributes.clone() },
            skills: self.skills.reachable.clone(),
            delegation,
            room: Semaphore::new(AT_ONCE),
            asking: Mutex::default(),
        }))
    }
}
