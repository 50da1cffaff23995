//! LaTeX as MathML.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

const MAX_BYTES: usize = 2000;
/// The converter goes down by recursion, and a page has little stack.
const MAX_NESTING: usize = 32;
const MAX_COMMANDS: usize = 200;
/// These define macros, make links or name an element.
const REFUSED: [&str; 8] = ["command", "\\def", "\\let", "\\href", "\\url", "\\label", "\\ref", "\\eqref"];

/// A `math` element, or None for what is better shown as its source.
pub fn mathml(source: &str, is_block: bool) -> Option<String> {
    let step = |depth: &mut usize, letter| {
        *depth = (*depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
        Some(*depth)
    };
    let is_tame = source.len() <= MAX_BYTES
        && source.matches('\\').count() <= MAX_COMMANDS
        && source.chars().scan(0, step).all(|depth| depth <= MAX_NESTING)
        && !REFUSED.iter().any(|command| source.contains(command));
    // The converter knows neither a box nor a number beside a formula.
    let mut source = source.replace("\\boxed{", "\\underline{");
    if let Some((formula, (tag, rest))) =
        source.split_once("\\tag{").and_then(|(it, rest)| Some((it, rest.split_once('}')?)))
    {
        source = format!("{formula}{rest}\\qquad\\text{{({tag})}}");
    }
    let display = if is_block { MathDisplay::Block } else { MathDisplay::Inline };
    let converter = LatexToMathML::new(MathCoreConfig::default()).ok().filter(|_| is_tame)?;
    Some(converter.convert_with_local_state(&source, display).ok()?.mathml).filter(|markup| holds_only_math(markup))
}

/// It becomes part of the page, so no tag that the converter might let through may be anything else.
fn holds_only_math(markup: &str) -> bool {
    markup.split('<').skip(1).all(|rest| {
        let Some((tag, _)) = rest.trim_start_matches('/').split_once('>') else { return false };
        let name = tag.split([' ', '/']).next().unwrap_or_default();
        ELEMENTS.split(' ').any(|known| known == name)
            && ![" on", "href", "url(", " src"].iter().any(|word| tag.contains(word))
    })
}

const ELEMENTS: &str = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace \
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";
