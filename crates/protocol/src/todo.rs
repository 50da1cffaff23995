//! The tools that the page draws in a way of their own.

use crate::SessionId;

use serde_json::Value;

pub const ASK_USER: &str = "ask_user";
pub const TASK: &str = "task";
pub const TODO: &str = "todo";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TodoStatus {
    Pending,
    InProgress,
    Completed,
}

/// The items of a call of `todo`, as this tool's schema or another agent's spells them. None if one has no text.
pub fn todo_items(arguments: &Value) -> Option<Vec<(&str, TodoStatus)>> {
    let items = arguments["items"].as_array()?.iter().map(|item| {
        let text = [item, &item["text"], &item["content"], &item["title"]].into_iter().find_map(Value::as_str)?;
        let status = match item["status"].as_str() {
            Some("completed" | "done") => TodoStatus::Completed,
            Some("in_progress") => TodoStatus::InProgress,
            _ if item["done"] == true => TodoStatus::Completed,
            _ => TodoStatus::Pending,
        };
        Some((text, status))
    });
    items.collect()
}

/// The id of the session in which a call of `task` runs its subagent.
pub fn subagent_id(session_id: &SessionId, turn_seq: u64, call_id: &str) -> SessionId {
    format!("{session_id}-{turn_seq}-{call_id}").into()
}
