//! A session as a file to keep.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use skilldock_protocol::{Block, InputItem, SkillUse, Transcript, Turn, TurnKind, TurnStatus};
use skilldock_service::Services;
use skilldock_viewmodel::markdown::{exported_answer, exported_line, exported_text, fenced};
use skilldock_viewmodel::{format, usage};
use utoipa::{IntoParams, ToSchema};

use crate::Failure;
use crate::extract::{Id, Params};

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// The chat as the page shows it.
    #[default]
    #[serde(alias = "md")]
    Markdown,
    /// The session and every stored event, those of replaced turns too.
    Json,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ExportQuery {
    #[param(inline)]
    format: Option<Format>,
}

/// Gives a session as a download.
#[utoipa::path(
    get, path = "/api/sessions/{id}/export", params(("id" = String, Path), ExportQuery),
    responses((status = 200, description = "Markdown, or `{session, events}`."))
)]
pub(crate) async fn export(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<ExportQuery>,
) -> Result<Response, Failure> {
    let session = services.sessions.open(&id).describe().await?;
    let title = &session.attributes.title;
    let (media_type, extension, text) = match query.format.unwrap_or_default() {
        Format::Markdown => {
            ("text/markdown; charset=utf-8", "md", markdown(title, &services.sessions.open(&id).transcript().await?))
        }
        Format::Json => {
            let mut events = Vec::new();
            for after_seq in (0..session.last_seq).step_by(skilldock_protocol::limits::EVENTS_PER_PAGE) {
                events.extend(services.sessions.open(&id).events(after_seq, session.last_seq).await?.events);
            }
            ("application/json", "json", format!("{:#}\n", json!({ "session": session, "events": events })))
        }
    };
    let words: Vec<&str> =
        title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "chat".to_owned() } else { words.join("-").to_lowercase() };
    let disposition = match stem.is_ascii() {
        true => format!("attachment; filename=\"{stem}.{extension}\""),
        false => format!(
            "attachment; filename*=UTF-8''{}.{extension}",
            url::form_urlencoded::byte_serialize(stem.as_bytes()).collect::<String>()
        ),
    };
    Ok(([(header::CONTENT_TYPE, media_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)], text)
        .into_response())
}

fn markdown(title: &str, transcript: &Transcript) -> String {
    let mut paragraphs =
        vec![format!("# {}", if title.is_empty() { "New chat".to_owned() } else { exported_line(title) })];
    paragraphs.extend(transcript.turns.iter().flat_map(turn_paragraphs));
    for message in &transcript.queue {
        paragraphs.extend(["## You (queued)".to_owned(), exported_text(&message.input.text)]);
    }
    if let Some(cost) = transcript.usage.known_cost() {
        let note = usage::unpriced_note(&transcript.usage).unwrap_or_default();
        let total = format!("Estimated cost of this chat: {}. {note}", format::estimated_cost(cost));
        paragraphs.extend(["---".to_owned(), exported_line(&total)]);
    }
    paragraphs.retain(|paragraph| !paragraph.trim().is_empty());
    paragraphs.join("\n\n") + "\n"
}

fn turn_paragraphs(turn: &Turn) -> Vec<String> {
    let input = &turn.message.input;
    let item = |item: &InputItem| {
        format!(
            "> With {}: {}",
            if matches!(item, InputItem::Skill { .. }) { "the skill" } else { "the file" },
            exported_line(item.name())
        )
    };
    let mut paragraphs = vec!["## You".to_owned(), exported_text(&input.text)];
    paragraphs.extend(input.items.iter().map(item));
    let speaker = if turn.kind == TurnKind::Command { "Skilldock" } else { &turn.agent_id };
    paragraphs.push(format!("## {}", exported_line(&format!("{speaker} {}", turn.model))));
    paragraphs.extend(turn.kept_answer().map(|kept| exported_answer(&kept.text)));
    for block in &turn.blocks {
        match block {
            Block::Text { text, .. } => paragraphs.push(exported_answer(text)),
            Block::Tool { call, result, .. } => {
                paragraphs.extend([
                    format!("**Tool: {}**", exported_line(&call.name)),
                    fenced("json", &format!("{:#}", call.arguments)),
                ]);
                paragraphs.extend(result.as_ref().map(|result| match &result.diff {
                    Some(diff) => fenced("diff", diff),
                    None => fenced("text", &result.result),
                }));
            }
            Block::Steering { text } => paragraphs.push(format!("> You added: {}", exported_line(text))),
            Block::Notice { message } => paragraphs.push(format!("> {}", exported_line(message))),
            Block::Error(error) => paragraphs.push(format!("> Error: {}", exported_line(&error.message))),
            Block::Thinking { .. } | Block::Compaction(_) => {}
        }
    }
    let Some(outcome) = &turn.outcome else { return paragraphs };
    let skills = outcome.receipt.skills.iter().map(|skill| match skill.used {
        SkillUse::Inlined => format!("{} inlined", skill.id),
        SkillUse::Read => format!("{} read", skill.id),
        SkillUse::Unread => format!("{} not used", skill.id),
    });
    let usage = outcome.receipt.usage.iter().map(|usage| {
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
        format!("{}{tokens} tokens", if usage.estimated { "about " } else { "" })
    });
    let cost = outcome.receipt.cost_usd.map(format::estimated_cost);
    let stopped = (outcome.status == TurnStatus::Interrupted).then(|| "interrupted".to_owned());
    let receipt: Vec<String> = stopped.into_iter().chain(skills).chain(usage).chain(cost).collect();
    paragraphs.extend((!receipt.is_empty()).then(|| format!("> {}", exported_line(&receipt.join(" · ")))));
    paragraphs
}
