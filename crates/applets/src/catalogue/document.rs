//! An applet's files as one document.

use serde_json::json;

use super::folder::{CONTENT, OwnApplet, SCRIPT, STYLE};

const TOKENS: &str = include_str!("../../../../style/tokens.css");
const BASE_STYLE: &str = include_str!("../../frame/base.css");
const BRIDGE: &str = include_str!("../../frame/bridge.js");

/// The script and the style travel as JSON with no `<` in it, so nothing in them can end an element.
/// The fragment comes last, where a tag that it leaves open swallows nothing.
pub(super) fn inline(OwnApplet { meta, files }: &OwnApplet) -> Result<String, String> {
    let parts =
        json!({ "slug": meta.slug, "name": meta.name, "script": files.read(SCRIPT)?, "style": files.read(STYLE)? });
    let parts = parts.to_string().replace('<', "\\u003c");
    let content = files.read(CONTENT)?.unwrap_or_default();
    Ok(format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>@layer base {{{TOKENS}}}{BASE_STYLE}</style>
<script type="application/json" id="applet-parts">{parts}</script>
<script>{BRIDGE}</script>
</head><body>{content}"#
    ))
}
