//! The panels that come with Skilldock. Each has a manifest like any other.

mod core_intents;
mod lookup;
mod quick_links;
mod recent;
mod taskboard;

use serde_json::{Value, json};
use skilldock_base::text::one_line;
use skilldock_protocol::{
    ApiError, CORE_PANEL_ID, ErrorCode, IntentCall, IntentPermission, IntentResult, IntentStatus, PanelAction,
    PanelContent,
};
use skilldock_store::{LinkList, Store, StoreError};

pub(crate) use self::quick_links::changes_registry;
pub(crate) use self::recent::ID as RECENT_ID;
pub use self::recent::RecentKind;

enum Failure {
    /// The params fit the schema, but not what the panel holds.
    Invalid(String),
    NoIntent,
    Storage(StoreError),
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::Storage(error)
    }
}

type Outcome<T = IntentResult> = Result<T, Failure>;

pub(crate) fn manifests(link_lists: &[LinkList]) -> Vec<Value> {
    let mut manifests = vec![core_intents::manifest(), recent::manifest()];
    manifests.extend(link_lists.iter().map(quick_links::manifest));
    manifests.push(taskboard::manifest());
    manifests
}

pub(crate) fn owns_id(panel_id: &str) -> bool {
    let id = panel_id.to_lowercase();
    [CORE_PANEL_ID, recent::ID, quick_links::ID, taskboard::ID].contains(&id.as_str())
        || id.starts_with(quick_links::FURTHER_PREFIX)
}

pub(crate) async fn run(store: &Store, session_id: &str, call: &IntentCall) -> Result<IntentResult, ApiError> {
    let (outcome, content) = match (call.panel_id.as_str(), quick_links::list_of(&call.panel_id)) {
        (recent::ID, _) => (recent::run(store, session_id, call).await, recent::content(store).await.map(Some)),
        (taskboard::ID, _) => (taskboard::run(store, call).await, taskboard::content(store).await.map(Some)),
        (_, Some(list)) => {
            let outcome = quick_links::run(store, list, call).await;
            // A new list takes the call over.
            let shown = outcome.as_ref().ok().and_then(|result| quick_links::list_of(&result.call.as_ref()?.panel_id));
            (outcome, quick_links::content(store, shown.unwrap_or(list)).await)
        }
        _ => return Err(no_intent(call)),
    };
    let view_panel_content: Option<PanelContent> = content?;
    let result = match outcome {
        Ok(result) => result,
        Err(Failure::Invalid(message)) => IntentResult::new(IntentStatus::Invalid, message),
        Err(Failure::NoIntent) => return Err(no_intent(call)),
        Err(Failure::Storage(error)) => return Err(error.into()),
    };
    Ok(IntentResult { view_panel_content, ..result })
}

pub(crate) fn no_intent(call: &IntentCall) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("The panel `{}` cannot run `{}`.", call.panel_id, call.intent_name))
}

fn manifest(panel_id: &str, panel_type: &str, title: &str, mut intents: Vec<Value>) -> Value {
    for intent in &mut intents {
        intent["handler"] =
            format!("api:/api/panels/{panel_id}/{}", intent["name"].as_str().unwrap_or_default()).into();
    }
    json!({ "panelId": panel_id, "panelType": panel_type, "title": title, "version": "1.0", "intents": intents })
}

fn intent(name: &str, permission: IntentPermission, description: &str, examples: &[&str], schema: Value) -> Value {
    json!({ "name": name, "permission": permission, "description": description, "examples": examples, "paramsSchema": schema })
}

fn schema(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn no_params() -> Value {
    schema(json!({}), &[])
}

fn text_field(title: &str, chars: usize) -> Value {
    json!({ "type": "string", "title": title, "minLength": 1, "maxLength": chars })
}

fn one_text(name: &str, title: &str, chars: usize) -> Value {
    schema(json!({ name: text_field(title, chars) }), &[name])
}

fn action(label: &str, intent_name: &str, params: Value) -> PanelAction {
    PanelAction { label: label.into(), intent_name: intent_name.into(), params, confirm: None }
}

fn done(message: impl Into<String>) -> IntentResult {
    IntentResult::new(IntentStatus::Done, message)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn text_param(params: &Value, name: &str) -> Outcome<String> {
    let text = params[name].as_str().map(one_line).filter(|text| !text.is_empty());
    text.ok_or_else(|| Failure::Invalid(format!("`{name}` cannot be blank.")))
}
