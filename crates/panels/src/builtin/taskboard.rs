//! Task Board: tasks in three columns.

use serde_json::{Value, json};
use skilldock_protocol::IntentPermission::{Read, Write};
use skilldock_protocol::{BoardColumn, IntentCall, PanelAction, PanelBody, PanelContent, PanelItem};
use skilldock_store::{Store, StoreError, Task};

use super::lookup::{Choice, Fit, by_field};
use super::{Failure, Outcome, action, counted, done, intent, no_params, schema, text_field, text_param};
use crate::limits::{LABEL_CHARS, TASKS};

pub(super) const ID: &str = "taskboard";

/// A name and a heading.
type Column = (&'static str, &'static str);
const TODO: Column = ("todo", "To do");
const DOING: Column = ("doing", "Doing");
const DONE: Column = ("done", "Done");
const COLUMNS: [Column; 3] = [TODO, DOING, DONE];

pub(super) fn manifest() -> Value {
    let task = json!({ "type": ["string", "integer"], "title": "Task", "description": "Its number or title" });
    let (names, headings) = (COLUMNS.map(|(name, _)| name), COLUMNS.map(|(_, heading)| heading));
    let column = json!({ "type": "string", "title": "Column", "enum": names, "enumNames": headings });
    let new_task = schema(json!({ "title": text_field("Title", LABEL_CHARS), "column": column }), &["title"]);
    let moved_task = schema(json!({ "task": task, "column": column }), &["task", "column"]);
    let one_task = schema(json!({ "task": task }), &["task"]);
    let intents = vec![
        intent("list_tasks", Read, "List the tasks", &["show my tasks", "list tasks"], no_params()),
        intent("add_task", Write, "Add a task", &["add a task"], new_task),
        intent("move_task", Write, "Move a task to another column", &["move a task"], moved_task),
        intent("complete_task", Write, "Mark a task as done", &["complete a task"], one_task.clone()),
        intent("delete_task", Write, "Delete a task", &["delete a task"], one_task),
    ];
    super::manifest(ID, "taskboard", "Task Board", intents)
}

pub(super) async fn run(store: &Store, call: &IntentCall) -> Outcome {
    let (tasks, params) = (store.tasks().await?, &call.params);
    let (column, heading) = COLUMNS.into_iter().find(|(name, _)| params["column"] == *name).unwrap_or(TODO);
    let chosen = |fit| {
        let choices: Vec<Choice<'_>> =
            tasks.iter().map(|task| Choice { number: task.number, name: &task.title, href: None }).collect();
        by_field(&choices, "task", params, "task", fit).map(|index| &tasks[index])
    };
    let message = match call.intent_name.as_str() {
        "list_tasks" => {
            let finished = tasks.iter().filter(|task| task.column == DONE.0).count();
            format!("{}, {finished} done.", counted(tasks.len(), "task"))
        }
        "add_task" if tasks.len() >= TASKS => {
            return Err(Failure::Invalid(format!("The board can have at most {TASKS} tasks. Delete some first.")));
        }
        "add_task" => {
            let title = text_param(params, "title")?;
            let number = store.add_task(&title, column).await?;
            format!("Added #{number} “{title}” to {heading}.")
        }
        "move_task" => {
            let task = chosen(Fit::Part)?;
            store.move_task(task.number, column).await?;
            format!("Moved #{} “{}” to {heading}.", task.number, task.title)
        }
        "complete_task" => {
            let task = chosen(Fit::Part)?;
            store.move_task(task.number, DONE.0).await?;
            format!("Completed #{} “{}”.", task.number, task.title)
        }
        "delete_task" => {
            let task = chosen(Fit::Whole)?;
            store.delete_task(task.number).await?;
            format!("Deleted #{} “{}”.", task.number, task.title)
        }
        _ => return Err(Failure::NoIntent),
    };
    Ok(done(message))
}

pub(super) async fn content(store: &Store) -> Result<PanelContent, StoreError> {
    let tasks = store.tasks().await?;
    let column = |(name, heading): Column| BoardColumn {
        title: heading.into(),
        items: tasks.iter().filter(|task| task.column == name).map(item).collect(),
    };
    Ok(PanelContent {
        body: PanelBody::Board { columns: COLUMNS.map(column).into() },
        empty_text: Some("No tasks yet.".into()),
        actions: vec![action("Add a task", "add_task", json!({}))],
    })
}

fn item(task: &Task) -> PanelItem {
    let this = || json!({ "task": task.number });
    let move_to =
        |label: &str, (column, _): Column| action(label, "move_task", json!({ "task": task.number, "column": column }));
    let complete = action("Complete", "complete_task", this());
    let mut actions = match task.column.as_str() {
        column if column == TODO.0 => vec![move_to("Start", DOING), complete],
        column if column == DOING.0 => vec![move_to("Move to To do", TODO), complete],
        _ => vec![move_to("Reopen", TODO)],
    };
    actions.push(PanelAction {
        confirm: Some(format!("Delete “{}”?", task.title)),
        ..action("Delete", "delete_task", this())
    });
    PanelItem {
        text: task.title.clone(),
        detail: Some(format!("#{}", task.number)),
        href: None,
        done: task.column == DONE.0,
        actions,
    }
}
