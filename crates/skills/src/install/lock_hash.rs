//! A skill folder's hash, as `npx skills` writes it into a lock.

use std::path::Path;

use icu_normalizer::DecomposingNormalizerBorrowed;
use skilldock_base::sha256_hex;
use walkdir::WalkDir;

use super::contents::{MAX_SKILL_BYTES, MAX_SKILL_FILES, is_litter, read_file};
use super::error::{Refusal, unreadable};
use super::record::RECORD_FILE;
use crate::layout::name_within;

/// The order in which JavaScript's `localeCompare` puts these, all before digits and letters.
const SIGNS: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// SHA-256 over each file's path and bytes. An installed skill's litter is left out.
pub(super) fn folder_hash(folder: &Path, is_installed: bool) -> Result<String, Refusal> {
    let is_counted =
        |name: &str| !([".git", "node_modules", RECORD_FILE].contains(&name) || is_installed && is_litter(name));
    let (mut names, mut hashed) = (Vec::new(), Vec::new());
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in entries.filter_entry(|it| is_counted(&it.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| unreadable(folder)(error.into()))?;
        names.extend(entry.file_type().is_file().then(|| name_within(folder, entry.path())));
        if names.len() > MAX_SKILL_FILES {
            return Err(Refusal::TooManyFiles);
        }
    }
    names.sort_by_cached_key(|name| collation_key(name));
    for name in names {
        hashed.extend(name.bytes().chain(read_file(&folder.join(&name)).map_err(unreadable(&folder.join(&name)))?));
        if hashed.len() as u64 > 2 * MAX_SKILL_BYTES {
            return Err(Refusal::TooLarge);
        }
    }
    Ok(sha256_hex(&hashed))
}

/// Letters decide first, then accents, and then case, with small letters ahead.
fn collation_key(name: &str) -> (Vec<u32>, Vec<u32>, Vec<bool>) {
    let (mut letters, mut accents, mut cases) = (Vec::new(), Vec::new(), Vec::new());
    for letter in DecomposingNormalizerBorrowed::new_nfd().normalize_iter(name.chars()) {
        let is_accent = ('\u{300}'..='\u{36f}').contains(&letter);
        accents.push(if is_accent { letter.into() } else { 0 });
        let weight =
            |small: char| SIGNS.find(small).map_or(u32::from(small) + SIGNS.len() as u32, |place| place as u32);
        letters.extend(letter.to_lowercase().filter(|_| !is_accent).map(weight));
        cases.push(letter.is_uppercase());
    }
    (letters, accents, cases)
}
