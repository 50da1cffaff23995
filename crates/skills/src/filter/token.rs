//! One word of a filter.

use wildmatch::WildMatch;

use crate::copy::SkillCopy;
use crate::sources::PROVIDERS;

const PLUGINS: &str = "@plugins";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{token}` is not a filter: {advice}")]
pub struct FilterError {
    token: String,
    advice: String,
}

/// Which of the copies that fit a token it stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Copies {
    Winners,
    Every,
    /// A bare name includes the winner, and excludes every copy.
    Unsaid,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Token {
    pub text: String,
    pub copies: Copies,
    provider: Option<&'static str>,
    plugin: Option<String>,
    name: Option<String>,
    is_key: bool,
}

impl Token {
    pub fn auto() -> Self {
        Self {
            text: "auto".to_owned(),
            copies: Copies::Winners,
            provider: None,
            plugin: None,
            name: None,
            is_key: false,
        }
    }

    pub fn parse(text: &str) -> Result<Self, FilterError> {
        let refuse = |advice: String| Err(FilterError { token: text.to_owned(), advice });
        let parts: Vec<&str> = text.split(':').map(str::trim).collect();
        if parts.contains(&"") {
            return refuse("a name is missing beside a colon.".to_owned());
        }
        let mut token = Self { text: parts.join(":"), copies: Copies::Every, ..Self::auto() };
        let first = parts[0].to_lowercase();
        token.provider = PROVIDERS.into_iter().find(|provider| *provider == first);
        let rest = match first.as_str() {
            "auto" => {
                token.copies = Copies::Winners;
                &parts[1..]
            }
            _ if first == "all" || token.provider.is_some() => &parts[1..],
            _ if first.starts_with('@') => &parts[..],
            _ if parts.len() == 1 => {
                token.copies = Copies::Unsaid;
                &parts[..]
            }
            _ => {
                return refuse(format!(
                    "there is no provider `{}`. Use auto, all or one of {}. For a plugin's skill, write `{PLUGINS}:{}`.",
                    parts[0],
                    PROVIDERS.join(", "),
                    token.text
                ));
            }
        };
        match rest {
            [] => {}
            [group, within @ ..] if group.eq_ignore_ascii_case(PLUGINS) => {
                if let Some(provider) = token.provider.filter(|provider| *provider != "claude") {
                    return refuse(format!(
                        "only Claude's plugins are read. Write `claude:{PLUGINS}` for those, or `{provider}` for all \
                         of that provider's skills."
                    ));
                }
                if within.len() > 2 {
                    return refuse(format!("the longest form is `{PLUGINS}:PLUGIN:NAME`."));
                }
                token.plugin = Some(within.first().unwrap_or(&"*").to_string());
                token.name = within.get(1).map(ToString::to_string);
            }
            [group, ..] if group.starts_with('@') => {
                return refuse(format!("there is no group `{group}`. The only one is `{PLUGINS}[:PLUGIN[:NAME]]`."));
            }
            [name] => token.name = Some(name.to_string()),
            [.., digest] if token.provider.is_some() && is_key_digest(digest) => token.is_key = true,
            _ => return refuse(format!("write PROVIDER:NAME, `{PLUGINS}:PLUGIN:NAME` or a skill's whole key.")),
        }
        Ok(token)
    }

    /// Tells the copies that fit, whether they win or lose.
    pub fn matcher(&self) -> impl Fn(&SkillCopy) -> bool {
        let [plugin, name] =
            [&self.plugin, &self.name].map(|text| text.as_deref().map(WildMatch::new_case_insensitive));
        move |copy: &SkillCopy| {
            let skill = &copy.skill;
            self.provider.is_none_or(|provider| provider == skill.provider)
                && (!self.is_key || skill.key.eq_ignore_ascii_case(&self.text))
                && plugin.as_ref().is_none_or(|wanted| skill.plugin.as_ref().is_some_and(|own| wanted.matches(own)))
                && name.as_ref().is_none_or(|wanted| wanted.matches(&skill.id) || wanted.matches(&skill.name))
        }
    }
}

fn is_key_digest(text: &str) -> bool {
    text.len() == skilldock_protocol::KEY_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
