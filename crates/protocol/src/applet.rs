//! Applets: small tools that a link opens beside the chat.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::IgnoredManifest;

/// The tool that tells the model about applets.
pub const LIST_APPLETS: &str = "list_applets";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AppletMeta {
    pub slug: String,
    pub name: String,
    pub description: String,
    /// What its link takes, beside `applet`.
    pub params: BTreeMap<String, AppletParam>,
    /// When it is of use. They are documentation, and match nothing.
    pub triggers: Vec<String>,
    pub builtin: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AppletParam {
    pub required: bool,
    pub description: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AppletList {
    pub applets: Vec<AppletMeta>,
    /// Folders that hold no usable applet, each with the reason.
    pub ignored: Vec<IgnoredManifest>,
}

/// Whether a session's applets may reach a path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PathAccess {
    Allowed,
    /// They may once the person has allowed this folder.
    Ask {
        folder: String,
    },
    Refused {
        reason: String,
    },
}
