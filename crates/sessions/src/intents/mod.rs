//! Running an intent for a session, whoever asks: route it, ask the person, do it, show what it gave.

mod core_intents;
mod requests;
mod tool;

use skilldock_agent::{CallContext, ToolOutput};
use skilldock_panels::{Caller, Registry, Routed, Router, model_text};
use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, CORE_PANEL_ID, ErrorCode, Grant, IntentCall, IntentPermission, IntentResult,
    IntentStatus, PanelId, Preview, SessionId, ToolCall,
};
use skilldock_tools::Question;

pub use self::requests::IntentRequest;
pub(crate) use self::tool::IntentTool;
use crate::compare::READ_ONLY;
use crate::{Result, SessionHandle, Sessions};

/// Who asks for an intent.
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    /// A click in the dock, which shows the result itself.
    Dock,
    Rest,
    /// A message that needs no model.
    Chat,
    /// The model, in answer to this message.
    Model(String),
}

/// The intents of one session, as one source may use them.
pub(crate) struct Intents {
    sessions: Sessions,
    session_id: SessionId,
    source: Source,
}

/// An intent that is ready to be done, once any question has been answered.
struct Prepared {
    work: Work,
    question: Option<Question>,
}

enum Work {
    Own(Box<OwnWork>),
    Panel(IntentCall),
}

/// What needs no panel: an answer, which may depend on a change to the session.
struct OwnWork {
    patch: Option<AttributesPatch>,
    result: IntentResult,
}

impl From<IntentResult> for Prepared {
    fn from(result: IntentResult) -> Self {
        Self { work: Work::Own(Box::new(OwnWork { patch: None, result })), question: None }
    }
}

impl Sessions {
    pub(crate) fn intents(&self, session_id: &SessionId, source: Source) -> Intents {
        Intents { sessions: self.clone(), session_id: session_id.to_owned(), source }
    }

    pub(crate) fn router<'a>(&self, registry: &'a Registry, attributes: &'a Attributes) -> Router<'a> {
        Router {
            registry,
            visible: &attributes.visible_panel_ids,
            focused: attributes.focused_panel_id.as_deref(),
            limit: self.agent(&attributes.agent_id).map(|agent| agent.config.panel_permission).unwrap_or_default(),
        }
    }
}

impl Intents {
    fn session(&self) -> SessionHandle<'_> {
        self.sessions.open(&self.session_id)
    }

    /// Gives `read` the router for the session as it is now.
    async fn with_router<T>(&self, read: impl FnOnce(&Router) -> T) -> Result<T> {
        let attributes = self.session().describe().await?.attributes;
        let writable = self.is_writable().await?;
        let registry = self.sessions.panels.registry().await;
        let mut router = self.sessions.router(&registry, &attributes);
        if !writable {
            router.limit = IntentPermission::Read;
        } else if self.source == Source::Dock {
            router.limit = IntentPermission::Write;
        }
        Ok(read(&router))
    }

    async fn is_writable(&self) -> Result<bool> {
        self.session().with_task(|task| task.policy().writable).await
    }

    async fn route(&self, call: IntentCall) -> Result<Routed> {
        let caller = match &self.source {
            Source::Model(message) => Caller::Model { message },
            _ => Caller::Person,
        };
        self.with_router(|router| router.route_call(call, caller)).await
    }

    /// Runs an intent as the turn's call `tool_call`.
    pub async fn run(&self, routed: Routed, tool_call: &ToolCall, context: &CallContext) -> ToolOutput {
        let done = async {
            let Prepared { work, question } = self.prepare(routed).await?;
            if let Some(question) = question
                && let Err(denial) = question.ask(tool_call, context).await
            {
                let denied = IntentResult::new(IntentStatus::Denied, "That was not allowed, so nothing was done.");
                let output = output_of(IntentResult { call: work.call(), ..denied });
                return Ok(if self.is_model() { ToolOutput { text: denial, ..output } } else { output });
            }
            self.perform(work).await.map(output_of)
        };
        done.await.unwrap_or_else(|error: ApiError| ToolOutput::refusal(error.message))
    }

    async fn prepare(&self, routed: Routed) -> Result<Prepared> {
        let writable = self.is_writable().await?;
        let (call, panel_title, endpoint, spec) = match routed {
            Routed::Run { call, panel_title, endpoint, spec } => (call, panel_title, endpoint, spec),
            Routed::Answer(result) if !writable && result.status == IntentStatus::Denied => {
                return Ok(read_only(result.call).into());
            }
            Routed::Answer(result) => return Ok(result.into()),
        };
        // With the address, so that a grant does not pass to another service that takes the panel's id.
        let scope = format!("panel:{:?}:{:?}", call.panel_id, endpoint.unwrap_or_default());
        let is_core = call.panel_id == CORE_PANEL_ID;
        let covers = format!("changes to {}", if is_core { "the chat's settings" } else { &panel_title });
        let preview =
            Preview::Intent { panel: panel_title, description: spec.description, params: call.params.clone() };
        let mut question = Question { grant: Some(Grant { scope, covers }), ..Question::new(preview) };
        let mut asks = spec.permission == IntentPermission::Write;
        if !is_core {
            return Ok(Prepared { work: Work::Panel(call), question: asks.then_some(question) });
        }
        let mut own = match self.plan_core(&call).await {
            Ok(own) => own,
            Err(error) => return Ok(refused(error, Some(call))?.into()),
        };
        if !writable && own.patch.is_some() {
            return Ok(read_only(Some(call)).into());
        }
        own.result.call = Some(call);
        if let Some(folder) = own.patch.as_ref().and_then(|patch| patch.working_dir.as_ref())
            && self.is_model()
        {
            let caution = format!(
                "This moves the project folder to {folder}. The model can then read all that is in it without asking."
            );
            (asks, question.grant, question.caution) = (true, None, Some(caution));
        }
        Ok(Prepared { work: Work::Own(Box::new(own)), question: asks.then_some(question) })
    }

    async fn perform(&self, work: Work) -> Result<IntentResult> {
        let call = match work {
            Work::Panel(call) => call,
            Work::Own(own) => {
                if let Some(patch) = own.patch
                    && let Err(error) = self.session().update_attributes(patch).await
                {
                    return refused(error, own.result.call);
                }
                return Ok(own.result);
            }
        };
        let mut result = self.sessions.panels.run(&self.session_id, &call).await?;
        let panel_id = result.call.get_or_insert(call).panel_id.clone();
        if let Some(content) = result.view_panel_content.clone()
            && self.source != Source::Dock
        {
            let shown = async {
                if !self.is_writable().await? {
                    return Ok(());
                }
                self.session().update_attributes(self.showing(panel_id.clone())).await?;
                self.session().with_task(|task| task.show_panel(panel_id.into(), content)).await
            };
            // The intent is done by now, and must not look as if it had failed.
            if let Err(error) = shown.await {
                tracing::warn!("a panel could not be shown: {error}");
            }
        }
        Ok(result)
    }

    /// The focus follows the person's chat alone.
    fn showing(&self, panel_id: PanelId) -> AttributesPatch {
        let focuses = matches!(self.source, Source::Chat | Source::Model(_));
        let focused_panel_id = focuses.then(|| Some(panel_id.clone()));
        AttributesPatch { show_panel_ids: vec![panel_id], focused_panel_id, ..AttributesPatch::default() }
    }

    fn is_model(&self) -> bool {
        matches!(self.source, Source::Model(_))
    }
}

impl Work {
    fn call(&self) -> Option<IntentCall> {
        match self {
            Self::Own(own) => own.result.call.clone(),
            Self::Panel(call) => Some(call.clone()),
        }
    }
}

/// A refusal is an answer. A fault of our own stays an error.
fn refused(error: ApiError, call: Option<IntentCall>) -> Result<IntentResult> {
    match error.code {
        ErrorCode::Storage | ErrorCode::Internal | ErrorCode::NotFound => Err(error),
        _ => Ok(IntentResult { call, ..IntentResult::new(IntentStatus::Invalid, error.message) }),
    }
}

fn read_only(call: Option<IntentCall>) -> IntentResult {
    IntentResult { call, ..IntentResult::new(IntentStatus::Denied, READ_ONLY) }
}

fn output_of(result: IntentResult) -> ToolOutput {
    let (ok, text) = (result.status == IntentStatus::Done, model_text(&result));
    ToolOutput { ok, text, intent: Some(Box::new(result)), ..ToolOutput::default() }
}
