//! What one of people's own applets may ask of the page. Nothing that it sends is trusted.

use std::collections::BTreeMap;

use serde_json::Value;

const MAX_MESSAGE_BYTES: usize = 256 * 1024;
const MAX_STATE_BYTES: usize = 64 * 1024;
const MAX_ALL_STATES_BYTES: usize = 1024 * 1024;
const MAX_TEXT_BYTES: usize = 16 * 1024;
const MAX_PARAMS_BYTES: usize = 8 * 1024;
const MAX_PARAMS: usize = 32;

/// What an applet's frame asks of the page.
#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    /// Its document has started.
    Ready,
    /// An empty value removes the param.
    SetParam {
        name: String,
        value: String,
    },
    /// A JSON object.
    SetState(String),
    Send(String),
    Open(String),
}

/// Reads a frame's message: the id to answer to, and the request or why it is refused. None if it is no request.
pub fn parse(json: &str, params: &BTreeMap<String, String>) -> Option<(u64, Result<Request, String>)> {
    // The id comes first, so that a huge message is refused without being parsed.
    let id = json.strip_prefix(r#"{"id":"#)?.split_once(',')?.0.parse().ok()?;
    let message = within("The message", json.len(), MAX_MESSAGE_BYTES)
        .and_then(|()| serde_json::from_str(json).map_err(|error| format!("The message cannot be read: {error}.")));
    Some((id, message.and_then(|message| request(&message, params))))
}

fn request(message: &Value, params: &BTreeMap<String, String>) -> Result<Request, String> {
    let text =
        |field: &str| message[field].as_str().map(str::to_owned).ok_or_else(|| format!("`{field}` must be a string."));
    match text("type")?.as_str() {
        "ready" => Ok(Request::Ready),
        "param" => set_param(text("name")?, text("value")?, params),
        "state" if message["state"].is_object() => {
            let state = message["state"].to_string();
            within("The state", state.len(), MAX_STATE_BYTES).map(|()| Request::SetState(state))
        }
        "send" => send(text("text")?),
        "open" => match text("href")? {
            href if href.starts_with("/?applet=") => {
                within("The link", href.len(), MAX_PARAMS_BYTES).map(|()| Request::Open(href))
            }
            _ => Err("An applet can link only to an applet.".into()),
        },
        _ => Err("There is no such request.".into()),
    }
}

fn set_param(name: String, value: String, params: &BTreeMap<String, String>) -> Result<Request, String> {
    if matches!(name.as_str(), "applet" | "token") {
        return Err(format!("The param `{name}` cannot be changed."));
    }
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter)) {
        return Err("A param's name is made of letters, digits, `_`, `-` and `.`.".into());
    }
    if !value.is_empty() {
        let others = || params.iter().filter(|(other, _)| **other != name);
        if others().count() >= MAX_PARAMS {
            return Err(format!("A link may have {MAX_PARAMS} params."));
        }
        let bytes = others().chain([(&name, &value)]).map(|(name, value)| name.len() + value.len()).sum();
        within("The link", bytes, MAX_PARAMS_BYTES)?;
    }
    Ok(Request::SetParam { name, value })
}

fn send(text: String) -> Result<Request, String> {
    within("The text", text.len(), MAX_TEXT_BYTES)?;
    let is_unseen = |letter: char| {
        let overrides_or_tags = matches!(letter, '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e01ef}');
        overrides_or_tags || (letter.is_control() && !"\n\r\t".contains(letter))
    };
    match text.trim() {
        "" => Err("The text is empty.".into()),
        text if text.contains(is_unseen) => Err("The text has characters that the user could not see.".into()),
        text => Ok(Request::Send(text.to_owned())),
    }
}

fn within(what: &str, bytes: usize, limit: usize) -> Result<(), String> {
    if bytes > limit { Err(format!("{what} is over {} KiB.", limit / 1024)) } else { Ok(()) }
}

/// Puts a state's key last in the list of saved ones, and takes out the oldest while they fill too much together.
pub fn evict_oldest(saved: &mut Vec<(String, usize)>, key: &str, state_bytes: usize) -> Vec<String> {
    saved.retain(|(other, _)| other != key);
    saved.push((key.to_owned(), key.len() + state_bytes));
    let mut total = 0;
    let last_dropped = saved.iter().rposition(|(_, bytes)| {
        total += bytes;
        total > MAX_ALL_STATES_BYTES
    });
    saved.drain(..last_dropped.map_or(0, |index| index + 1)).map(|(key, _)| key).collect()
}
