//! Fills in what Claude Code fills in: a skill's arguments, its folders and the output of its commands.

use std::path::Path;

use serde_json::{Value, json};
use skilldock_protocol::{Block, Decision, Turn};

use crate::markup::{SKILL_TAG, block};
use crate::{READ_SKILL, TurnSkill};

pub const SKILL_VARIABLE: &str = "CLAUDE_SKILL_DIR";
pub const PLUGIN_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
/// What stands before the answer of a skill that ran in a subagent.
pub const FORKED_SKILL: &str = "[A subagent has carried out this skill. Pass its answer on to the user.]";
const ARGUMENTS: &str = "$ARGUMENTS";
const NO_ARGUMENTS: &str = "[No arguments were given. Take $ARGUMENTS and its numbered forms from the user's request.]";
const MAX_COMMANDS: usize = 20;
/// After `$5`, these make it a price.
const RATES: &str =
    " per | each.| each,| a day| a week| a month| a year|/mo|/user|/seat|/hour|/hr|/day|/week|/year|/yr";
/// On a line with one of these words, `$1` is an amount or a field of awk's.
const OTHER_DOLLARS: &str = "awk budget cents charge charges cost costs dollar dollars fee fees free paid pay price \
    priced prices pricing refund spend tier trial usd";

enum Piece<'a> {
    Text(&'a str),
    Command(&'a str),
}

/// The values for one use of a skill.
struct Values<'a> {
    skill: &'a TurnSkill,
    arguments: Option<&'a str>,
    words: Vec<String>,
    /// The number by which the skill calls its first argument, if a bare `$1` is one at all.
    first_number: Option<usize>,
}

impl TurnSkill {
    /// The commands whose output its text asks for.
    pub fn commands(&self, arguments: Option<&str>) -> Vec<String> {
        let values = Values::new(self, arguments);
        let mut commands = Vec::new();
        for piece in pieces(&self.text) {
            if let Piece::Command(written) = piece
                && let Some(command) = values.in_command(written).filter(|command| !commands.contains(command))
                && commands.len() < MAX_COMMANDS
            {
                commands.push(command);
            }
        }
        commands
    }

    /// The text for the model. What is put in is not looked at again, so an argument cannot add a command.
    pub fn filled(&self, arguments: Option<&str>, output_of: &dyn Fn(&str) -> Option<String>) -> String {
        let values = Values::new(self, arguments);
        let fill = |piece| match piece {
            Piece::Text(text) => values.fill(text, &mut |_| {}),
            Piece::Command(written) => values.in_command(written).and_then(|it| output_of(&it)).unwrap_or_else(|| {
                let command = values.fill(written, &mut |_| {});
                format!("[`{command}` has not been run. Run it yourself, and use its output here.]")
            }),
        };
        let text: String = pieces(&self.text).into_iter().map(fill).collect();
        let lacks_arguments = arguments.is_none() && self.text.contains(ARGUMENTS);
        if lacks_arguments { format!("{}\n\n{NO_ARGUMENTS}\n", text.trim_end()) } else { text }
    }

    /// What the model gets for the skill: its text or, if a subagent carried it out in that turn, the answer.
    pub fn as_invoked(&self, turn: Option<&Turn>) -> String {
        let answer = turn.into_iter().flat_map(|turn| &turn.blocks).find_map(|block| match block {
            Block::Tool { call, result, .. } if call.for_skill && call.arguments["skills"][0] == *self.id => {
                result.as_ref()
            }
            _ => None,
        });
        answer.map_or_else(|| self.as_written_for(turn), |answer| format!("{FORKED_SKILL}\n\n{}", answer.result))
    }

    /// The arguments of the call of `task` that carries out `text`, if the skill has `context: fork`.
    pub fn as_task(&self, text: &str, request: &str) -> Option<Value> {
        let prompt = format!("{}\n\nCarry out this skill. {request}", block(SKILL_TAG, &self.id, text));
        (self.field("context:") == Some("fork")).then(
            || json!({ "prompt": prompt, "description": self.id, "skills": [self.id], "agentType": self.field("agent:") }),
        )
    }

    /// The value of a frontmatter's entry that has one line.
    fn field(&self, key: &str) -> Option<&str> {
        let frontmatter = self.text.trim_start().strip_prefix("---")?.split("\n---").next()?;
        frontmatter.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().trim_matches(['"', '\''])))
    }

    /// What `read_skill` last gave for its text in that turn, with the arguments and output of that time.
    pub(crate) fn as_read_in<'a>(&self, turn: &'a Turn) -> Option<&'a str> {
        let is_own = |name: &str| name.rsplit(':').next() == self.id.rsplit(':').next();
        turn.blocks.iter().rev().find_map(|block| match block {
            Block::Tool { call, result: Some(result), .. } if call.name == READ_SKILL && result.ok => {
                let is_text = call.arguments["file"].as_str().is_none_or(|file| matches!(file, "" | "SKILL.md"));
                (is_text && is_own(call.arguments["id"].as_str()?)).then_some(result.result.as_str())
            }
            _ => None,
        })
    }

    /// The text with the arguments of the turn that invoked it, and the output that its commands gave there.
    pub(crate) fn as_written_for(&self, turn: Option<&Turn>) -> String {
        let output_of = |command: &str| {
            turn?.blocks.iter().find_map(|block| match block {
                Block::Tool { call, result, approval, .. }
                    if call.for_skill && call.arguments["command"] == command =>
                {
                    let is_denied = approval.as_ref().is_some_and(|it| it.decision == Some(Decision::Deny));
                    let output = result.as_ref()?.result.trim_end();
                    Some(if is_denied { format!("[The user did not allow `{command}`.]") } else { output.to_owned() })
                }
                _ => None,
            })
        };
        self.filled(turn.map(|turn| self.arguments_in(&turn.message.input.text)).as_deref(), &output_of)
    }

    /// A message less the word that invokes this skill.
    pub(crate) fn arguments_in(&self, message: &str) -> String {
        let names_it = |word: &&str| {
            let name =
                word.trim_end().strip_prefix(['$', '/']).map(|name| name.trim_matches(|c| "\".,;:!?".contains(c)));
            let last_part = |name: &str| name.rsplit(':').next().unwrap_or_default().to_lowercase();
            let is_own = |name: &str| Some(name.to_owned()) == self.field("name:").map(str::to_lowercase);
            name.map(last_part).is_some_and(|name| name == last_part(&self.id) || is_own(&name))
        };
        let mut words: Vec<&str> = message.split_inclusive(char::is_whitespace).collect();
        let Some(at) = words.iter().position(names_it) else {
            return message.trim().to_owned();
        };
        let after = words.split_off(at)[1..].concat();
        format!("{}{}", words.concat(), after.trim_start()).trim().to_owned()
    }
}

impl<'a> Values<'a> {
    fn new(skill: &'a TurnSkill, arguments: Option<&'a str>) -> Self {
        let (text, given) = (&skill.text, arguments.unwrap_or_default());
        // A shell would take `#12` for a comment.
        let words = shlex::split(given).filter(|_| !given.contains(['#', '\\']));
        let words = words.unwrap_or_else(|| given.split_whitespace().map(str::to_owned).collect());
        let has = |number| {
            let mut lines = text.lines().filter(|line| may_number_arguments(line));
            lines.any(|line| line.match_indices('$').any(|(at, _)| bare_number(&line[at..]) == Some(number)))
        };
        let is_command = skill.path.file_name().is_some_and(|name| !name.eq_ignore_ascii_case("SKILL.md"));
        let takes_arguments = is_command || text.contains(ARGUMENTS) || text.contains("\nargument-hint:");
        // Claude Code counts from 0 now, and counted from 1 before.
        let first_number = match (has(0), has(1)) {
            (true, true) => Some(0),
            (from_zero, _) => takes_arguments.then_some(usize::from(!from_zero && !text.contains("$ARGUMENTS[0]"))),
        };
        Self { skill, arguments, words, first_number }
    }

    /// None if a value would not stay plain text in it, or is lacking.
    fn in_command(&self, written: &str) -> Option<String> {
        let mut is_plain = self.arguments.is_some() || !written.contains(ARGUMENTS);
        let is_harmless = |c: char| c.is_alphanumeric() || " _-./:@%+=,".contains(c);
        let command = self.fill(written, &mut |value| is_plain &= value.chars().all(is_harmless));
        is_plain.then_some(command)
    }

    fn fill(&self, mut rest: &str, on_value: &mut dyn FnMut(&str)) -> String {
        let (mut filled, with_numbers) = (String::with_capacity(rest.len()), may_number_arguments(rest));
        while let Some(at) = rest.find(['$', '{']) {
            filled.push_str(&rest[..at]);
            rest = &rest[at..];
            let found = self.value_at(rest).filter(|_| with_numbers || bare_number(rest).is_none());
            let (length, value) = found.inspect(|(_, value)| on_value(value)).unwrap_or((1, &rest[..1]));
            filled.push_str(value);
            rest = &rest[length..];
        }
        filled + rest
    }

    /// The length and the value of the placeholder with which `text` starts.
    fn value_at(&self, text: &str) -> Option<(usize, &str)> {
        let folder = |length: usize, folder: Option<&'a Path>| Some((length, folder?.to_str()?));
        if text.starts_with("{baseDir}") {
            return folder("{baseDir}".len(), Some(self.skill.folder()));
        }
        if let Some(number) = bare_number(text) {
            return Some((2, self.words.get(number.checked_sub(self.first_number?)?)?));
        }
        let after_sign = text.strip_prefix('$')?;
        let inner = after_sign.strip_prefix('{').unwrap_or(after_sign);
        let name = inner.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let after = &inner[name.len()..];
        let after = if inner.len() < after_sign.len() { after.strip_prefix('}')? } else { after };
        let length = text.len() - after.len();
        match name {
            SKILL_VARIABLE => folder(length, Some(self.skill.folder())),
            PLUGIN_VARIABLE => folder(length, self.skill.plugin_folder.as_deref()),
            "ARGUMENTS" => {
                let (whole, index) = (self.arguments?, after.strip_prefix('[').unwrap_or_default());
                let digits = index.split(|c: char| !c.is_ascii_digit()).next()?;
                Some(match digits.parse::<usize>().ok().filter(|_| index[digits.len()..].starts_with(']')) {
                    Some(number) => (length + digits.len() + 2, self.words.get(number).map_or("", String::as_str)),
                    None => (length, whole),
                })
            }
            _ => None,
        }
    }
}

fn may_number_arguments(line: &str) -> bool {
    let is_telling = |word: &str| OTHER_DOLLARS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    !line.contains('$') || !line.split(|c: char| !c.is_alphanumeric()).any(is_telling)
}

/// The digit in a `$1` with which `text` starts, unless it is written as an amount: `$12`, `$0.85`, `$5k`, `$3 each`.
fn bare_number(text: &str) -> Option<usize> {
    let number = text.strip_prefix('$')?.chars().next()?.to_digit(10)?;
    let after = &text[2..];
    let has_fraction =
        after.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_amount = has_fraction
        || after.starts_with(char::is_alphanumeric)
        || RATES.split('|').any(|rate| after.starts_with(rate));
    (!is_amount).then_some(number as usize)
}

/// A command is written `` !`so` ``, or as a block that opens with ```` ```! ````. One in another block is an example.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest, mut is_fenced) = (Vec::new(), text, false);
    while let Some(mut line) = rest.split_inclusive('\n').next() {
        rest = &rest[line.len()..];
        if let Some((command, after)) = (line.trim() == "```!" && !is_fenced).then(|| rest.split_once("```")).flatten()
        {
            pieces.push(Piece::Command(command.trim()));
            rest = after;
            continue;
        }
        is_fenced ^= line.trim_start().starts_with("```");
        let mut from = 0;
        while let Some(at) = line[from..].find("!`").map(|at| from + at).filter(|_| !is_fenced) {
            let starts_word = line[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(');
            match starts_word.then(|| line[at + 2..].split_once('`')).flatten() {
                Some((command, after)) if !command.trim().is_empty() => {
                    pieces.extend([Piece::Text(&line[..at]), Piece::Command(command)]);
                    (line, from) = (after, 0);
                }
                _ => from = at + 2,
            }
        }
        pieces.push(Piece::Text(line));
    }
    pieces
}
