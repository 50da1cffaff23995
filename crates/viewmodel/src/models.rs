//! Lists of models: searching them, and what a row says.

use skilldock_protocol::ModelInfo;

use crate::format;

/// The places of the `names` that hold every word of `query`, in their order, but with an exact match first.
///
/// Case and punctuation do not count, so `sonnet 4.5` finds `claude-sonnet-4-5`.
pub fn search<'a>(names: impl IntoIterator<Item = &'a str>, query: &str) -> Vec<usize> {
    let words: Vec<String> = query.split_whitespace().map(letters_and_digits).collect();
    let whole = words.concat();
    let (mut exact, mut others) = (Vec::new(), Vec::new());
    for (place, name) in names.into_iter().enumerate() {
        if whole.is_empty() {
            others.push(place);
            continue;
        }
        let text = letters_and_digits(name);
        if words.iter().all(|word| text.contains(word)) {
            // The maker's name, as in `openai/gpt-5`, need not be typed.
            let is_exact =
                text == whole || name.rsplit('/').next().is_some_and(|last| letters_and_digits(last) == whole);
            if is_exact { &mut exact } else { &mut others }.push(place);
        }
    }
    exact.extend(others);
    exact
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The context size and the prices for a million tokens, as far as they are known: `200k context · $3 in, $15 out`.
pub fn facts(model: &ModelInfo) -> String {
    let context = model.context_tokens.map(|tokens| format!("{} context", format::tokens(tokens.into())));
    let prices = model.prices.map(|prices| match prices.input > 0.0 || prices.output > 0.0 {
        true => format!("{} in, {} out", format::price(prices.input), format::price(prices.output)),
        false => "free".to_owned(),
    });
    context.into_iter().chain(prices).collect::<Vec<_>>().join(" · ")
}

/// How many of a list's models a search found: `400 models`, or `3 of 400`.
pub fn count(found: usize, all: usize) -> String {
    if found == all {
        format::counted(all, "model")
    } else {
        format!("{} of {}", format::count(found), format::count(all))
    }
}
