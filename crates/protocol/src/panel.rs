//! Panels: their manifests, and what they show in the dock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The panel whose intents are there with or without others. It has nothing to show in the dock.
pub const CORE_PANEL_ID: &str = "core";

/// How a panel teaches the chat its commands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PanelManifest {
    pub panel_id: String,
    pub panel_type: String,
    pub title: String,
    /// `1.x`.
    pub version: String,
    /// The address of a custom panel's service.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub endpoint: Option<String>,
    /// The `read` intent that the dock runs, with no params, to show the panel.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub view_intent: Option<String>,
    pub intents: Vec<IntentSpec>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IntentSpec {
    pub name: String,
    pub description: String,
    /// A message that is exactly one of these runs the intent with no model.
    pub examples: Vec<String>,
    /// The params that an example stands for, by example. One that is not here has none.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub example_params: BTreeMap<String, Value>,
    /// A JSON Schema.
    pub params_schema: Value,
    /// `api:/api/panels/PANEL/INTENT`.
    pub handler: String,
    pub permission: IntentPermission,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum IntentPermission {
    Read,
    #[default]
    Write,
}

impl PanelManifest {
    pub fn intent(&self, name: &str) -> Option<&IntentSpec> {
        self.intents.iter().find(|intent| intent.name == name)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    #[serde(flatten)]
    pub manifest: PanelManifest,
    pub source: PanelSource,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PanelSource {
    Builtin,
    /// Over REST.
    Registered,
    File,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PanelList {
    /// Core first, then the other built-in ones.
    pub panels: Vec<Panel>,
    pub ignored: Vec<IgnoredManifest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IgnoredManifest {
    /// Its file or, for one that was registered, its id.
    pub source: String,
    pub reason: String,
}

/// What a panel shows. It is data, never HTML.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PanelContent {
    #[serde(flatten)]
    pub body: PanelBody,
    /// Shown when the body has no items or rows.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub empty_text: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub actions: Vec<PanelAction>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum PanelBody {
    Text {
        text: String,
    },
    Markdown {
        #[serde(alias = "markdown")]
        text: String,
    },
    List {
        items: Vec<PanelItem>,
    },
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// Lists under headings.
    Board {
        columns: Vec<BoardColumn>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct BoardColumn {
    pub title: String,
    pub items: Vec<PanelItem>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PanelItem {
    pub text: String,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub detail: Option<String>,
    /// A web address, or a path of the page such as `/chat/ID`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub href: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub done: bool,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub actions: Vec<PanelAction>,
}

/// A button that runs one of the panel's own intents. A form asks for the required params that it lacks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PanelAction {
    pub label: String,
    pub intent_name: String,
    #[serde(default = "crate::no_params")]
    pub params: Value,
    /// A question to put first, for what cannot be undone.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub confirm: Option<String>,
}
