//! Numbers as the page shows them.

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
