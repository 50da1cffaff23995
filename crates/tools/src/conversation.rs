//! The tools that only speak to the person: a question, and a checklist.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput, ToolPolicy, ToolSpec, Toolbox, Verdict};
use skilldock_protocol::{ASK_USER, Preview, TODO, TodoStatus, ToolCall, todo_items};

use crate::toolbox::tool_spec;
use crate::{Question, arguments_of};

const MAX_OPTIONS: usize = 12;
const MAX_ITEMS: usize = 100;
const NO_ANSWER: &str = "Nobody can answer now. Go on with your best judgement, and say what you assumed.";

/// `ask_user` and `todo`.
pub struct ConversationTools {
    pub policy: ToolPolicy,
    /// False in a job, which nobody watches.
    pub has_listener: bool,
}

#[derive(Deserialize)]
struct Asked {
    question: String,
    options: Option<Vec<Value>>,
}

impl ConversationTools {
    async fn ask(&self, call: &ToolCall, context: &CallContext) -> Result<String, String> {
        let Asked { question, options } = arguments_of(call)?;
        let label = |option: &Value| Some(option.as_str().or(option["label"].as_str())?.to_owned());
        let options: Option<Vec<String>> = options.iter().flatten().map(label).collect();
        let Some(options) = options.filter(|it| it.len() <= MAX_OPTIONS && !question.trim().is_empty()) else {
            return Err(format!("Give a `question`, and as `options` at most {MAX_OPTIONS} texts."));
        };
        if !self.has_listener {
            return Ok(NO_ANSWER.to_owned());
        }
        Ok(match Question::new(Preview::Question { question, options }).verdict(call, context).await {
            Verdict::Answered(answer) | Verdict::Denied { reason: Some(answer) } => {
                format!("The user answered: {answer}")
            }
            Verdict::Allowed | Verdict::Denied { reason: None } => NO_ANSWER.to_owned(),
        })
    }
}

fn note_list(call: &ToolCall) -> Result<String, String> {
    let items = todo_items(&call.arguments).filter(|items| items.len() <= MAX_ITEMS);
    let items = items.ok_or_else(|| format!("`items` must be a list of up to {MAX_ITEMS}, each with a `text`."))?;
    let done = items.iter().filter(|(_, status)| *status == TodoStatus::Completed).count();
    Ok(format!("The user sees the list, with {done} of {} done.", items.len()))
}

#[async_trait]
impl Toolbox for ConversationTools {
    fn specs(&self) -> Vec<ToolSpec> {
        let status = json!({ "type": "string", "enum": ["pending", "in_progress", "completed"] });
        let item = json!({ "type": "object", "properties": { "text": { "type": "string" }, "status": status } });
        let options = json!({ "type": "array", "items": { "type": "string" } });
        let question = json!({ "question": { "type": "string" }, "options": options });
        let items = json!({ "items": { "type": "array", "items": item } });
        let checklist = "Show the user a checklist for a long task. Send the whole list each time.";
        let specs = [
            tool_spec(ASK_USER, "Ask the user one question, and wait for the answer.", question, &["question"]),
            tool_spec(TODO, checklist, items, &["items"]),
        ];
        specs.into_iter().filter(|spec| self.policy.allows(&spec.name)).collect()
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        let text = if call.name == TODO { note_list(call) } else { self.ask(call, context).await };
        text.map_or_else(ToolOutput::refusal, ToolOutput::success)
    }
}
