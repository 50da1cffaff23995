//! Opens or resumes the agent's session, and sets it up for a turn.

use serde_json::{Value, json};
use skilldock_agent::ToolOutput;
use skilldock_protocol::{ApiError, ErrorCode, Grant, Preview, ThinkingLevel};
use skilldock_tools::Question;

use super::choices::{Choice, Choices};
use super::prompt::SentContext;
use super::{AUTH_REQUIRED, Acp, permission};
use crate::peer::{Incoming, program_error};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Result};

pub(super) struct Session {
    pub id: String,
    pub sent: SentContext,
    choices: Choices,
    /// What we last asked for, where None leaves it to the agent.
    model: Option<String>,
    thinking: Option<String>,
}

impl Session {
    fn new(id: &str, opened: &Value) -> Self {
        Self {
            id: id.to_owned(),
            sent: SentContext::default(),
            choices: Choices::read(opened),
            model: None,
            thinking: None,
        }
    }
}

impl Acp {
    /// Also tells whether the session is that of `turn.thread`.
    pub(super) async fn session_for(
        &mut self,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
    ) -> Result<(Session, bool)> {
        let wanted = turn.thread.as_ref().map(|thread| thread.id.as_str());
        match self.session.take() {
            Some(session) if wanted == Some(&session.id) => return Ok((session, true)),
            Some(session) if self.agent.can("sessionCapabilities/close") => {
                self.peer.send("session/close", json!({ "sessionId": session.id }));
            }
            _ => {}
        }
        if let Some(id) = wanted {
            if let Some(session) = self.resume(id).await? {
                return Ok((session, true));
            }
            let name = &self.agent.name;
            report.notice(format!("{name} could not resume its session, so it got a recap of this chat.")).await;
        }
        Ok((self.new_session().await?, false))
    }

    pub(super) async fn new_session(&mut self) -> Result<Session> {
        let answer = self.peer.request("session/new", self.opening.clone()).await?;
        let opened = answer.map_err(|refusal| self.agent.failure("open a session", refusal))?;
        let nameless = || program_error(format!("{} gave its session no id.", self.agent.name));
        Ok(Session::new(opened["sessionId"].as_str().ok_or_else(nameless)?, &opened))
    }

    async fn resume(&mut self, id: &str) -> Result<Option<Session>> {
        let ways = [("sessionCapabilities/resume", "session/resume"), ("loadSession", "session/load")];
        let Some((_, method)) = ways.into_iter().find(|(capability, _)| self.agent.can(capability)) else {
            return Ok(None);
        };
        let mut params = self.opening.clone();
        params["sessionId"] = id.into();
        match self.peer.request(method, params).await? {
            Ok(opened) => Ok(Some(Session::new(id, &opened))),
            Err(refusal) if refusal.code == AUTH_REQUIRED => Err(self.agent.failure("resume its session", refusal)),
            Err(refusal) => {
                tracing::info!("{} refused {method}: {}", self.agent.name, refusal.message);
                Ok(None)
            }
        }
    }

    pub(super) async fn configure(
        &mut self,
        session: &mut Session,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
    ) -> Result<()> {
        self.set_model(session, turn, report).await?;
        self.set_thinking(session, turn, report).await?;
        self.set_mode(session, turn, report).await
    }

    /// On every turn, since an agent can change its own mode.
    async fn set_mode(&mut self, session: &Session, turn: &DelegatedTurn, report: &mut TurnReporter) -> Result<()> {
        let (name, choice) = (&turn.launch.name, session.choices.mode.as_ref());
        let offered = choice.map_or_else(|| "none".to_owned(), Choice::listed);
        let mode = match &turn.launch.mode {
            Some(wanted) => Some(choice.and_then(|choice| choice.find(wanted)).ok_or_else(|| {
                ApiError::invalid(format!("{name} has no mode `{wanted}`; it offers {offered}. Correct chat.mode."))
            })?),
            None => choice.and_then(Choice::asking_mode),
        };
        if let Some((choice, mode)) = choice.zip(mode) {
            self.choose(&session.id, choice, mode).await?;
        } else if session.sent.is_nothing() && !turn.launch.is_made_to_ask {
            let warning = format!(
                "{name} offers no permission mode that Skilldock knows, so its own settings decide whether it asks \
                 before a change."
            );
            match choice {
                Some(_) => {
                    consent(name, format!("{warning} To choose, set chat.mode to one of {offered}."), report).await?
                }
                None => report.notice(warning).await,
            }
        }
        Ok(())
    }

    async fn set_model(
        &mut self,
        session: &mut Session,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
    ) -> Result<()> {
        if turn.model == session.model {
            return Ok(());
        }
        let Some(choice) = &session.choices.model else {
            report.notice(format!("{} offers no choice of model, so it used its own.", turn.launch.name)).await;
            return Ok(());
        };
        let wanted = turn.model.as_ref().unwrap_or(&choice.initial);
        // An agent may take a model that it does not list.
        let changed = self.choose(&session.id, choice, choice.find(wanted).unwrap_or(wanted)).await?;
        session.model.clone_from(&turn.model);
        // Each model has its own depths of thinking.
        if changed["configOptions"].is_array() {
            let earlier = std::mem::replace(&mut session.choices.thinking, Choices::read(&changed).thinking);
            if let (Some(earlier), Some(now), Some(_)) = (earlier, &mut session.choices.thinking, &session.thinking)
                && now.find(&earlier.initial).is_some()
            {
                now.initial = earlier.initial;
            }
        }
        Ok(())
    }

    async fn set_thinking(
        &mut self,
        session: &mut Session,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
    ) -> Result<()> {
        let names: &[&str] = match turn.thinking {
            ThinkingLevel::Auto => &[],
            ThinkingLevel::Off => &["off", "none", "minimal"],
            ThinkingLevel::Low => &["low"],
            ThinkingLevel::Medium => &["medium"],
            ThinkingLevel::High => &["high"],
            ThinkingLevel::Xhigh => &["xhigh"],
            ThinkingLevel::Max => &["max", "xhigh"],
        };
        let choice = session.choices.thinking.as_ref();
        let level = choice.and_then(|choice| names.iter().find_map(|name| choice.find(name)));
        if level.is_none() && !names.is_empty() {
            report.notice(format!("{} does not offer that level of thinking.", turn.launch.name)).await;
        }
        if let Some(choice) = choice.filter(|_| level.is_some() || session.thinking.is_some()) {
            self.choose(&session.id, choice, level.unwrap_or(&choice.initial)).await?;
        }
        session.thinking = level.map(str::to_owned);
        Ok(())
    }

    async fn choose(&mut self, session_id: &str, choice: &Choice, value: &str) -> Result<Value> {
        let (method, params) = choice.request(session_id, value);
        let answer = self.peer.request(method, params).await?;
        answer.map_err(|refusal| self.agent.failure(&format!("use `{value}` (it offers {})", choice.listed()), refusal))
    }

    /// What came before the prompt, such as the history that `session/load` replays, is no part of the turn.
    pub(super) fn discard_backlog(&mut self) {
        for message in self.peer.take_backlog() {
            match message {
                Incoming::Request { id, method, .. } if method == permission::METHOD => {
                    self.peer.respond(id, permission::outcome(None));
                }
                Incoming::Request { id, method, .. } => self.peer.refuse(id, &method),
                _ => {}
            }
        }
    }
}

/// Asks before the first prompt goes to an agent none of whose modes asks.
async fn consent(name: &str, caution: String, report: &mut TurnReporter) -> Result<()> {
    const KEY: &str = "skilldock-consent";
    let grant = Grant { scope: format!("unasking-agent:{name:?}"), covers: format!("{name} to act unasked") };
    let question = Question::new(Preview::Agent { name: name.to_owned() });
    report.call(KEY, "start_agent", json!({ "name": name })).await;
    let ok = report.approve(KEY, Question { grant: Some(grant), caution: Some(caution), ..question }).await;
    report.result(KEY, ToolOutput { ok, ..ToolOutput::default() }).await;
    ok.then_some(()).ok_or_else(|| ApiError::new(ErrorCode::Forbidden, format!("The message was not sent to {name}.")))
}
