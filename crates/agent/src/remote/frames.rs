//! A response's bytes as JSON texts, within limits of size and time.

use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use tokio::time::timeout;

use super::fault::Fault;
use crate::limits::{MAX_DOCUMENT_BYTES, MAX_LINE_BYTES, MAX_STREAM_BYTES, MIB};

pub(super) fn frames(response: Response, as_lines: bool, stall: Duration) -> BoxStream<'static, Result<String, Fault>> {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if content_type.starts_with("text/html") {
        return stream::iter([Err(Fault::WrongApi)]).boxed();
    }
    if as_lines {
        return lines(response, stall).boxed();
    }
    if content_type.starts_with("application/json") {
        return stream::once(document(response, stall)).boxed();
    }
    // The parser is fed whole lines, as it would read a partial one again with each new piece.
    // The blank line at the end gives a last event that lacks its own.
    let events = lines(response, stall).chain(stream::iter([Ok("\n".to_owned())])).eventsource();
    let frames = events.map_ok(|event| event.data).map_err(|error| match error {
        EventStreamError::Transport(fault) => fault,
        EventStreamError::Utf8(_) | EventStreamError::Parser(_) => Fault::Malformed,
    });
    frames.boxed()
}

pub(super) async fn document(mut response: Response, stall: Duration) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    while let Some(chunk) = timeout(stall, response.chunk()).await.map_err(|_| Fault::Stalled(stall))?? {
        bytes.extend_from_slice(&chunk);
        within(bytes.len(), MAX_DOCUMENT_BYTES, "a response")?;
    }
    Ok(text(&bytes))
}

pub(super) fn within(bytes: usize, limit: usize, what: &str) -> Result<(), Fault> {
    if bytes > limit { Err(Fault::TooLarge(format!("{} MiB for {what}", limit / MIB))) } else { Ok(()) }
}

/// Drops a byte order mark, on which the event parser panics.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}

/// Each line ends in a line feed, the last too.
fn lines(response: Response, stall: Duration) -> impl Stream<Item = Result<String, Fault>> {
    let start = (Some(response), Vec::new(), 0);
    let batches = stream::try_unfold(start, move |(response, mut line, total)| async move {
        let Some(mut response) = response else { return Ok::<_, Fault>(None) };
        let Some(chunk) = timeout(stall, response.chunk()).await.map_err(|_| Fault::Stalled(stall))?? else {
            return Ok(Some((vec![text(&line) + "\n"], (None, Vec::new(), total))));
        };
        let total = total + chunk.len();
        within(total, MAX_STREAM_BYTES, "a stream")?;
        let mut whole = Vec::new();
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(piece);
            within(line.len(), MAX_LINE_BYTES, "a line")?;
            if piece.ends_with(b"\n") {
                whole.push(text(&line));
                line.clear();
            }
        }
        Ok(Some((whole, (Some(response), line, total))))
    });
    batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten()
}
