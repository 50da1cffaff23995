//! Tells which texts of an entry may be secrets, so that they are neither shown nor written into the config.

use url::Url;

use super::McpServerConfig;

const TELLING_WORDS: [&str; 11] =
    ["_pat_", "auth", "bearer", "cookie", "credential", "header", "key", "pass", "pwd", "secret", "token"];
/// Words and versions are shorter.
const MIN_RANDOM_CHARS: usize = 20;

impl McpServerConfig {
    /// Its command line or address, with what may be a secret left out.
    pub fn shown(&self) -> String {
        let mut shown = self.clone();
        shown.secrets_mut().into_iter().for_each(|secret| *secret = "${file:".to_owned());
        let host = self
            .url
            .as_deref()
            .and_then(|url| Url::parse(url).ok())
            .map(|url| format!("{}/", url.origin().ascii_serialization()));
        let hidden = |text: &String, start: &str| {
            if text.contains("${file:") { format!("{start}[hidden]") } else { text.clone() }
        };
        let url = shown
            .url
            .iter()
            .map(|url| hidden(url, host.as_deref().unwrap_or_else(|| url.split("${").next().unwrap_or_default())));
        shown.command.iter().chain(&shown.args).map(|word| hidden(word, "")).chain(url).collect::<Vec<_>>().join(" ")
    }

    /// The texts that are written out, and may be or hold a secret.
    pub(crate) fn secrets_mut(&mut self) -> Vec<&mut String> {
        let named = self.env.iter_mut().chain(&mut self.headers);
        let mut secrets: Vec<_> =
            named.filter(|(name, value)| is_telling(name) || holds_secret(value)).map(|(_, value)| value).collect();
        let mut follows_telling_flag = false;
        for argument in &mut self.args {
            let has_telling_name = argument.split_once(['=', ':']).is_some_and(|(name, _)| is_telling(name));
            let is_flag = argument.starts_with('-');
            let is_secret = follows_telling_flag && !is_flag || has_telling_name || holds_secret(argument);
            follows_telling_flag = is_flag && !has_telling_name && is_telling(argument);
            secrets.extend(is_secret.then_some(argument));
        }
        secrets.extend(self.url.as_mut().filter(|url| holds_secret(url)));
        secrets.extend(self.command.as_mut().filter(|line| line.contains(' ') && line_holds_secret(line)));
        secrets.retain(|text| !text.trim().is_empty() && !text.contains("${"));
        secrets
    }
}

/// Whether a command line has a word that may be a secret.
pub(crate) fn line_holds_secret(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')'])).collect();
    let is_given = |value: &str| !value.trim_matches([':', '*']).is_empty() && !value.starts_with('$');
    let is_named = |name: &str| {
        name.eq_ignore_ascii_case("bearer") || (name.starts_with('-') || name.ends_with(':')) && is_telling(name)
    };
    words.iter().any(|word| {
        holds_secret(word) || word.split_once('=').is_some_and(|(name, value)| is_telling(name) && is_given(value))
    }) || words.windows(2).any(|pair| is_named(pair[0]) && is_given(pair[1]))
}

fn is_telling(name: &str) -> bool {
    let name = format!("_{name}_").to_lowercase().replace("max_tokens", "");
    TELLING_WORDS.iter().any(|word| name.contains(word))
}

fn holds_secret(text: &str) -> bool {
    let is_random = |part: &str| part.len() >= MIN_RANDOM_CHARS && part.contains(|it: char| it.is_ascii_digit());
    match Url::parse(text).ok().filter(Url::has_host) {
        Some(url) => {
            !url.username().is_empty()
                || url.password().is_some()
                || url.query().is_some()
                || url.path().split('/').any(is_random)
        }
        None => !text.starts_with(['/', '~', '.', '@']) && text.split(['/', ' ', '@']).any(is_random),
    }
}
