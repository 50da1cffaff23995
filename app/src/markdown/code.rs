//! A block of code, with its language, a copy button and colours from the server.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::limits::MAX_HIGHLIGHT_BYTES;
use skilldock_protocol::{CodeKind, CodeSpan};

use super::CopyButton;
use crate::server_fns::highlight;

const REMEMBERED_BLOCKS: usize = 64;

#[derive(PartialEq)]
struct Source {
    language: String,
    code: String,
}

type Colours = Arc<Vec<CodeSpan>>;

thread_local! {
    /// A block is drawn again when its answer ends, and would flash without its colours.
    static RECENT: RefCell<VecDeque<(Arc<Source>, Colours)>> = RefCell::default();
}

#[component]
pub fn CodeBlock(language: String, code: String, finished: bool) -> impl IntoView {
    let wants_colours = finished && !language.is_empty() && (1..=MAX_HIGHLIGHT_BYTES).contains(&code.len());
    let label = if language.is_empty() { "text".to_owned() } else { language.clone() };
    let source = Arc::new(Source { language, code });
    let colours = RwSignal::new(None);
    if wants_colours {
        let source = source.clone();
        Effect::new(move || load_colours(source.clone(), colours));
    }
    let copied = source.clone();
    let content = move || match colours.get() {
        Some(spans) => spans.iter().map(span_view).collect::<Vec<_>>().into_any(),
        None => source.code.clone().into_any(),
    };
    view! {
        <div class="code-block">
            <div class="code-header">
                <span>{label}</span>
                <CopyButton text=Callback::new(move |()| copied.code.clone()) label="Copy code" />
            </div>
            <pre role="group" aria-label="Code" tabindex="0">
                <code>{content}</code>
            </pre>
        </div>
    }
}

fn load_colours(source: Arc<Source>, colours: RwSignal<Option<Colours>>) {
    if let Some((_, known)) = RECENT.with_borrow(|recent| recent.iter().find(|(seen, _)| *seen == source).cloned()) {
        return colours.set(Some(known));
    }
    spawn_local(async move {
        // Without an answer the code stays plain, and as readable as it was.
        let Ok(spans) = highlight(source.language.clone(), source.code.clone()).await.map(Arc::new) else { return };
        RECENT.with_borrow_mut(|recent| {
            recent.truncate(REMEMBERED_BLOCKS - 1);
            recent.push_front((source, spans.clone()));
        });
        colours.try_set(Some(spans));
    });
}

pub fn span_view(span: &CodeSpan) -> AnyView {
    let text = span.text.clone();
    let class = match span.kind {
        CodeKind::Plain => return text.into_any(),
        CodeKind::Comment => "code-comment",
        CodeKind::String => "code-string",
        CodeKind::Constant => "code-constant",
        CodeKind::Keyword => "code-keyword",
        CodeKind::Function => "code-function",
        CodeKind::Type => "code-type",
        CodeKind::Inserted => "code-inserted",
        CodeKind::Deleted => "code-deleted",
    };
    view! { <span class=class>{text}</span> }.into_any()
}
