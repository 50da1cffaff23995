//! Chooses among the copies: by state, then includes, then one path a file, then excludes.

mod token;

use std::fmt;

pub use self::token::FilterError;
use self::token::{Copies, Token};
use crate::copy::SkillCopy;
use crate::resolve::{one_path_a_file, winners};

/// Whether a filter looks at `SKILL.md`, `.SKILL.md` or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum State {
    #[default]
    Enabled,
    Disabled,
    All,
}

impl State {
    pub(crate) fn admits(self, copy: &SkillCopy) -> bool {
        self == Self::All || copy.skill.disabled == (self == Self::Disabled)
    }
}

/// The default is `auto`: one enabled skill an id.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Filter {
    include: Vec<Token>,
    exclude: Vec<Token>,
    pub(crate) state: State,
    keeps_duplicates: bool,
}

/// What a filter makes of a library. Copies are known by their index.
pub(crate) struct Selection {
    /// What each include adds and no exclude takes away, in the library's order.
    pub by_include: Vec<Vec<usize>>,
    /// For each copy: it is selected, or else nothing but deduplication hid it.
    pub reachable: Vec<bool>,
}

impl Selection {
    pub fn selected(&self) -> impl Iterator<Item = usize> {
        self.by_include.iter().flatten().copied()
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self { include: vec![Token::auto()], exclude: Vec::new(), state: State::Enabled, keeps_duplicates: false }
    }
}

impl Filter {
    /// Each value may hold several tokens, with commas between them. No include means `auto`.
    pub fn parse(include: &[String], exclude: &[String], state: State) -> Result<Self, FilterError> {
        let mut include = tokens(include)?;
        if include.is_empty() {
            include.push(Token::auto());
        }
        Ok(Self { include, exclude: tokens(exclude)?, state, keeps_duplicates: false })
    }

    /// Makes `auto` and bare names keep every copy of an id.
    pub fn keeping_duplicates(self) -> Self {
        Self { keeps_duplicates: true, ..self }
    }

    pub(crate) fn apply(&self, copies: &[SkillCopy]) -> Selection {
        let fitting = |token: &Token| -> Vec<usize> {
            let fits = token.matcher();
            (0..copies.len()).filter(|&index| self.state.admits(&copies[index]) && fits(&copies[index])).collect()
        };
        let mut excluded = vec![false; copies.len()];
        for token in &self.exclude {
            let mut meant = fitting(token);
            if token.copies == Copies::Winners && !self.keeps_duplicates {
                meant = winners(copies, &meant);
            }
            meant.into_iter().for_each(|index| excluded[index] = true);
        }

        let mut reachable = vec![false; copies.len()];
        let mut path_of_file = vec![None; copies.len()];
        let mut by_include = Vec::new();
        for token in &self.include {
            let fitting = fitting(token);
            fitting.iter().for_each(|&index| reachable[index] = !excluded[index]);
            let keeps_every_copy = token.copies == Copies::Every || self.keeps_duplicates;
            let mut added =
                if keeps_every_copy { one_path_a_file(copies, &fitting) } else { winners(copies, &fitting) };
            added.retain(|&index| {
                let path = &mut path_of_file[copies[index].file_number];
                let is_new = path.is_none();
                path.get_or_insert(index);
                is_new && !excluded[index]
            });
            added.sort_unstable();
            by_include.push(added);
        }
        // Excludes are final, so a link is no way back to a file that one removed.
        for (copy, reachable) in copies.iter().zip(&mut reachable) {
            *reachable &= !path_of_file[copy.file_number].is_some_and(|index| excluded[index]);
        }
        Selection { by_include, reachable }
    }
}

fn tokens(values: &[String]) -> Result<Vec<Token>, FilterError> {
    let words = values.iter().flat_map(|value| value.split(',')).map(str::trim);
    words.filter(|word| !word.is_empty()).map(Token::parse).collect()
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |tokens: &[Token]| tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(", ");
        let state = match self.state {
            State::Enabled => "enabled",
            State::Disabled => "disabled",
            State::All => "enabled and disabled",
        };
        let exclude = if self.exclude.is_empty() { "nothing".to_owned() } else { list(&self.exclude) };
        write!(formatter, "state: {state}; include: {}; exclude: {exclude}", list(&self.include))
    }
}
