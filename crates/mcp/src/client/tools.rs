//! The servers' tools as one turn has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents, Tool};
use serde_json::Value;
use skilldock_agent::{ToolOutput, ToolPolicy, ToolSpec};
use skilldock_protocol::image_media_type;
use skilldock_protocol::limits::MAX_IMAGE_BYTES;

use super::connection::Connection;
use super::names::offered_name;
use super::schema::portable;
use super::sentence;

const MAX_RESULT_BYTES: usize = 64 * 1024;
const MAX_RESULT_IMAGES: usize = 8;
const MAX_DESCRIPTION_BYTES: usize = 16 * 1024;

/// Ordered by name, so that the prompt stays the same from turn to turn.
#[derive(Default)]
pub struct McpTools {
    pub(super) tools: BTreeMap<String, McpTool>,
    /// A section of the prompt for each server that has instructions and offers a tool.
    pub instructions: Vec<String>,
}

/// One tool of a running server.
pub struct McpTool {
    /// The server's name in the config.
    pub server: String,
    pub tool: Tool,
    connection: Arc<Connection>,
}

impl McpTools {
    pub(super) fn add(&mut self, server: &str, listed: &[Tool], connection: &Arc<Connection>, policy: &ToolPolicy) {
        let by_name: BTreeMap<&str, &Tool> = listed.iter().map(|tool| (&*tool.name, tool)).collect();
        let before = self.tools.len();
        for tool in by_name.into_values().filter(|tool| connection.config.offers(&tool.name)) {
            if let Some(name) = offered_name(policy, server, &tool.name, |name| self.tools.contains_key(name)) {
                let offered = McpTool { server: server.to_owned(), tool: tool.clone(), connection: connection.clone() };
                self.tools.insert(name, offered);
            }
        }
        if let Some(text) = connection.instructions().filter(|_| self.tools.len() > before) {
            let (server, text) = (Value::from(server), Value::from(text));
            self.instructions.push(format!("The MCP server {server} says this about its own tools: {text}"));
        }
    }

    /// The tool that a model knows by `name`.
    pub fn get(&self, name: &str) -> Option<&McpTool> {
        self.tools.get(name)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|(name, offered)| spec(name, &offered.tool)).collect()
    }
}

impl McpTool {
    pub async fn call(&self, arguments: &Value) -> ToolOutput {
        let output = |ok, text| ToolOutput { ok, text: cut(text, MAX_RESULT_BYTES), ..ToolOutput::default() };
        let Self { server, tool, connection } = self;
        match connection.call(&tool.name, arguments.as_object().cloned().unwrap_or_default()).await {
            Ok(result) => {
                let (ok, mut images) = (result.is_error != Some(true), Vec::new());
                let text = text_of(result, &mut images);
                ToolOutput { images, ..output(ok, if ok { text } else { connection.secrets.hide(&text) }) }
            }
            Err(reason) => output(false, format!("The MCP server `{server}` failed: {}", sentence(&reason))),
        }
    }
}

fn spec(name: &str, tool: &Tool) -> ToolSpec {
    let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or(&tool.name);
    let description = cut(description.to_owned(), MAX_DESCRIPTION_BYTES);
    ToolSpec { name: name.to_owned(), description, parameters: portable(&tool.input_schema) }
}

/// Moves the images that a model could take into `images`.
fn text_of(result: CallToolResult, images: &mut Vec<Vec<u8>>) -> String {
    // Where there is text, it repeats the structured content.
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
    let structured = result.structured_content.filter(|_| !has_text).map(|value| value.to_string());
    let blocks = result.content.into_iter().map(|block| block_text(block, images));
    let text = blocks.chain(structured).collect::<Vec<_>>().join("\n");
    if text.trim().is_empty() { "[The tool gave no output.]".to_owned() } else { text }
}

pub(super) fn block_text(block: ContentBlock, images: &mut Vec<Vec<u8>>) -> String {
    let left_out = |what: &str| format!("[Left out, as it is not text: {what}]");
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::Image(image) => match BASE64_STANDARD.decode(&image.data) {
            Ok(bytes) if bytes.len() > MAX_IMAGE_BYTES => {
                format!("[Left out: an image of more than {} MiB]", MAX_IMAGE_BYTES >> 20)
            }
            Ok(_) if images.len() == MAX_RESULT_IMAGES => {
                format!("[Left out: an image past the first {MAX_RESULT_IMAGES}]")
            }
            Ok(bytes) if image_media_type(&bytes).is_some() => {
                images.push(bytes);
                format!("[Image {}]", images.len())
            }
            _ => left_out(&image.mime_type),
        },
        ContentBlock::Audio(audio) => left_out(&audio.mime_type),
        ContentBlock::ResourceLink(link) => format!("[A link to {}: {}]", link.name, link.uri),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("{uri}:\n{text}"),
            ResourceContents::BlobResourceContents { uri, .. } => left_out(&uri),
            _ => left_out("a resource"),
        },
        _ => left_out("content of an unknown kind"),
    }
}

fn cut(text: String, limit: usize) -> String {
    if text.len() <= limit {
        return text;
    }
    let end = text.floor_char_boundary(limit);
    format!("{}\n[Cut: {} more bytes are left out.]", &text[..end], text.len() - end)
}
