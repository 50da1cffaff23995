//! Intents as the model gets them: one tool, and a section of the prompt.

use async_trait::async_trait;
use parking_lot::Mutex;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox};
use skilldock_panels::{parse_call, tool_parameters};
use skilldock_protocol::{PANEL_INTENT, ToolCall};

use super::{Intents, output_of};
use crate::Result;

const DESCRIPTION: &str = "Runs one of the intents that the system prompt lists, for this chat or one of its panels.";

pub(crate) struct IntentTool {
    intents: Intents,
    section_with_tools: String,
    section_without_tools: String,
    /// The intents as the model last read them.
    told: Mutex<String>,
}

impl IntentTool {
    pub async fn new(intents: Intents) -> Result<Self> {
        let texts = intents.with_router(|it| (it.prompt_section(true), it.prompt_section(false), it.intent_list()));
        let (section_with_tools, section_without_tools, told) = texts.await?;
        Ok(Self { intents, section_with_tools, section_without_tools, told: Mutex::new(told) })
    }
}

#[async_trait]
impl Toolbox for IntentTool {
    fn specs(&self) -> Vec<ToolSpec> {
        vec![ToolSpec {
            name: PANEL_INTENT.to_owned(),
            description: DESCRIPTION.to_owned(),
            parameters: tool_parameters(),
        }]
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        let routed = match parse_call(&call.arguments) {
            Ok(intent) => self.intents.route(intent).await,
            Err(result) => return output_of(result),
        };
        let mut output = match routed {
            Ok(routed) => self.intents.run(routed, call, context).await,
            Err(error) => return ToolOutput::refusal(error.message),
        };
        // The call may have shown a panel. Its intents go here, since a turn's system prompt does not change.
        if let Ok(list) = self.intents.with_router(|router| router.intent_list()).await
            && std::mem::replace(&mut *self.told.lock(), list.clone()) != list
        {
            output.text = format!("{}\n\nThe intents on offer are now these.\n{list}", output.text);
        }
        output
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        vec![if with_tools { &self.section_with_tools } else { &self.section_without_tools }.clone()]
    }

    fn written_tools(&self) -> Vec<String> {
        vec![PANEL_INTENT.to_owned()]
    }
}
