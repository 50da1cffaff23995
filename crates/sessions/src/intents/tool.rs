//! Intents as the model gets them: one tool, and a section of the prompt.

use std::sync::Mutex;

use async_trait::async_trait;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox};
use skilldock_panels::{parse_call, tool_parameters};
use skilldock_protocol::{PANEL_INTENT, ToolCall};

use super::{Intents, output_of};
use crate::{Result, lock};

const DESCRIPTION: &str = "Runs one of the intents that the system prompt lists, for this chat or one of its panels.";

pub(crate) struct IntentTool {
    intents: Intents,
    sections: Mutex<Sections>,
}

struct Sections {
    with_tools: String,
    without_tools: String,
}

impl IntentTool {
    pub async fn new(intents: Intents) -> Result<Self> {
        Ok(Self { sections: Mutex::new(sections(&intents).await?), intents })
    }
}

async fn sections(intents: &Intents) -> Result<Sections> {
    intents
        .with_router(|router| Sections {
            with_tools: router.prompt_section(true),
            without_tools: router.prompt_section(false),
        })
        .await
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
        let output = match routed {
            Ok(routed) => self.intents.run(routed, call, context).await,
            Err(error) => return ToolOutput::refusal(error.message),
        };
        // The call may have shown a panel, whose intents the model needs for its next step.
        if let Ok(sections) = sections(&self.intents).await {
            *lock(&self.sections) = sections;
        }
        output
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        let sections = lock(&self.sections);
        vec![if with_tools { &sections.with_tools } else { &sections.without_tools }.clone()]
    }

    fn written_tools(&self) -> Vec<String> {
        vec![PANEL_INTENT.to_owned()]
    }
}
