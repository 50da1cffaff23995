//! The `HF_*` variables, with the meanings that Hugging Face's own client gives them.

use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct HubSettings {
    pub(crate) cache: Option<PathBuf>,
    pub(super) endpoint: String,
    pub(super) offline: bool,
    pub(super) stall_timeout: Duration,
    token: Option<String>,
    token_file: Option<PathBuf>,
}

impl HubSettings {
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let text = |name: &str| lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let home = text("HOME").or_else(|| text("USERPROFILE")).map(PathBuf::from);
        let path = |name: &str| {
            let path = PathBuf::from(text(name)?);
            Some(path.strip_prefix("~").ok().zip(home.as_ref()).map_or(path.clone(), |(rest, home)| home.join(rest)))
        };
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(home.as_ref()?.join(".cache")));
        let hub_home = path("HF_HOME").or_else(|| Some(caches?.join("huggingface")));
        let in_hub_home = |name: &str| Some(hub_home.as_ref()?.join(name));
        let is_on = |value: String| matches!(value.to_lowercase().as_str(), "1" | "on" | "yes" | "true");
        let seconds = |value: String| Duration::try_from_secs_f64(value.parse().ok()?).ok().filter(|t| !t.is_zero());
        Self {
            cache: path("HF_HUB_CACHE").or_else(|| in_hub_home("hub")),
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.into()),
            offline: text("HF_HUB_OFFLINE").is_some_and(is_on),
            stall_timeout: text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(seconds).unwrap_or(DEFAULT_STALL_TIMEOUT),
            token: text("HF_TOKEN"),
            token_file: path("HF_TOKEN_PATH").or_else(|| in_hub_home("token")),
        }
    }

    /// The file is read at each download, so a login needs no restart.
    pub(super) fn token(&self) -> Option<String> {
        let saved = || Some(crate::folder::read_text(self.token_file.as_ref()?).ok()?.trim().to_owned());
        self.token.clone().or_else(saved).filter(|token| !token.is_empty())
    }
}
