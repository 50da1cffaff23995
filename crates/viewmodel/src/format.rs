//! Numbers and words as the page shows them.

/// A count of tokens, shortened: `950`, `1.2k`, `128k`, `1M`.
pub fn tokens(count: u64) -> String {
    let (unit, suffix) = match count {
        0..1000 => return count.to_string(),
        1000..999_500 => (1000, "k"),
        _ => (1_000_000, "M"),
    };
    let tenths = count.saturating_add(unit / 20) / (unit / 10);
    if tenths >= 1000 || tenths.is_multiple_of(10) {
        format!("{}{suffix}", count.saturating_add(unit / 2) / unit)
    } else {
        format!("{}.{}{suffix}", tenths / 10, tenths % 10)
    }
}

/// A count with its digits in threes: `10,000`.
pub fn count(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", self::count(count / 1000), count % 1000) }
}

/// A count with its noun: `1 skill`, `2 skills`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A cost in US dollars, marked as an estimate. A small one keeps two digits: `~$12.50`, `~$0.042`, `<$0.0001`.
pub fn estimated_cost(dollars: f64) -> String {
    let places = match dollars {
        ..=0.0 | 0.0995.. => 2,
        0.00995.. => 3,
        0.0001.. => 4,
        _ => return "<$0.0001".to_owned(),
    };
    format!("~{}", with_places(dollars, places))
}

/// A price in US dollars, with no more places than it needs: `$3`, `$2.50`, `$0.075`.
pub fn price(dollars: f64) -> String {
    let ten_thousandths = (dollars * 1e4).round() as u64;
    let is_enough = |places: &u32| ten_thousandths.is_multiple_of(10_u64.pow(4 - places));
    with_places(dollars, [0, 2, 3].into_iter().find(is_enough).unwrap_or(4))
}

fn with_places(dollars: f64, places: u32) -> String {
    let unit = 10_u64.pow(places);
    let units = (dollars * unit as f64).round() as u64;
    let whole = count(usize::try_from(units / unit).unwrap_or(usize::MAX));
    if places == 0 { format!("${whole}") } else { format!("${whole}.{:01$}", units % unit, places as usize) }
}

/// A message as the page shows it. The names that it has in backticks, for a terminal, get quotation marks.
pub fn prose(message: &str) -> String {
    let (mut text, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('`')
        && let Some((name, after)) = after.split_once('`')
    {
        text.extend([before, "“", name, "”"]);
        rest = after;
    }
    text + rest
}

/// What the page calls the tool in whose folder a skill lies, or a kind of such folder.
pub fn provider(name: &str) -> String {
    match name {
        "agents" => "Shared (.agents)".to_owned(),
        "custom" => "Configured folder".to_owned(),
        "opencode" => "OpenCode".to_owned(),
        _ => capitalised(name),
    }
}

/// A text with its first letter in upper case, if that is an ASCII one.
pub fn capitalised(text: &str) -> String {
    text.char_indices().map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter }).collect()
}
