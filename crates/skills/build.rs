//! Takes the two lists of common words that the search needs. Linked whole, the library adds sixty languages.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = env::var("OUT_DIR")?;
    for language in ["en", "zh"] {
        fs::write(Path::new(&out).join(format!("stop-words-{language}")), stop_words::get(language).join("\n"))?;
    }
    Ok(())
}
