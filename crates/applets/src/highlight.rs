//! Splits source code into coloured spans.

use std::sync::LazyLock;

use skilldock_protocol::limits::MAX_HIGHLIGHT_BYTES;
use skilldock_protocol::{CodeKind, CodeSpan};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

/// Grammars are regular expressions, whose cost on a minified line grows far faster than the line.
const MAX_LINE_BYTES: usize = 2000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first entry that begins a scope's name decides its kind.
static KINDS: LazyLock<Vec<(Scope, CodeKind)>> = LazyLock::new(|| {
    [
        ("comment", CodeKind::Comment),
        ("markup.inserted", CodeKind::Inserted),
        ("markup.deleted", CodeKind::Deleted),
        ("markup.heading", CodeKind::Keyword),
        ("markup.raw", CodeKind::String),
        ("meta.diff", CodeKind::Comment),
        ("meta.interpolation", CodeKind::Plain),
        ("string", CodeKind::String),
        ("constant", CodeKind::Constant),
        ("support.constant", CodeKind::Constant),
        ("variable.language", CodeKind::Constant),
        ("entity.other.attribute-name", CodeKind::Constant),
        ("keyword.operator.word", CodeKind::Keyword),
        ("keyword.operator", CodeKind::Plain),
        ("keyword", CodeKind::Keyword),
        ("storage", CodeKind::Keyword),
        ("entity.name.function", CodeKind::Function),
        ("support.function", CodeKind::Function),
        ("support.macro", CodeKind::Function),
        ("variable.function", CodeKind::Function),
        ("entity.name", CodeKind::Type),
        ("entity.other.inherited-class", CodeKind::Type),
        ("support.type", CodeKind::Type),
        ("support.class", CodeKind::Type),
    ]
    .into_iter()
    .filter_map(|(name, kind)| Some((Scope::new(name).ok()?, kind)))
    .collect()
});

/// Colours `code` as `language`, a name or file extension as written after a Markdown fence.
///
/// The spans, joined, give `code` back. An unknown language, oversized code and very long lines stay plain.
pub fn highlight(language: &str, code: &str) -> Vec<CodeSpan> {
    let syntax = if code.len() <= MAX_HIGHLIGHT_BYTES { find_syntax(language) } else { None };
    syntax.and_then(|syntax| coloured(syntax, code)).unwrap_or_else(|| {
        let mut spans = Vec::new();
        push(&mut spans, CodeKind::Plain, code);
        spans
    })
}

fn find_syntax(language: &str) -> Option<&'static SyntaxReference> {
    let language = language.trim().to_lowercase();
    // Names that are common after a fence and that no grammar claims.
    let token = match language.as_str() {
        "" => return None,
        "shell" | "console" | "shellscript" => "bash",
        "jsx" => "tsx",
        "jsonc" | "json5" | "jsonl" => "json",
        "csharp" => "cs",
        "golang" => "go",
        "python3" => "py",
        "docker" => "dockerfile",
        "objc" => "objective-c",
        other => other,
    };
    SYNTAXES.find_syntax_by_token(token)
}

fn coloured(syntax: &SyntaxReference, code: &str) -> Option<Vec<CodeSpan>> {
    let mut parser = ParseState::new(syntax);
    let mut scopes = ScopeStack::new();
    let mut spans = Vec::new();
    for line in code.split_inclusive('\n') {
        if line.len() > MAX_LINE_BYTES {
            push(&mut spans, CodeKind::Plain, line);
            continue;
        }
        let changes = parser.parse_line(line, &SYNTAXES).ok()?;
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            push(&mut spans, kind_of(&scopes), line.get(range)?);
        }
    }
    Some(spans)
}

/// The innermost scope that has a kind wins.
fn kind_of(scopes: &ScopeStack) -> CodeKind {
    let known = |scope: &Scope| KINDS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, kind)| *kind);
    scopes.as_slice().iter().rev().find_map(known).unwrap_or(CodeKind::Plain)
}

fn push(spans: &mut Vec<CodeSpan>, kind: CodeKind, text: &str) {
    match spans.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.kind == kind => last.text.push_str(text),
        _ => spans.push(CodeSpan { kind, text: text.to_owned() }),
    }
}
