//! Keeps the checks in step with the parsers between runs of the fuzzer.

use std::fs;
use std::path::Path;

use skilldock_fuzz::{filters, frontmatter, git, markdown};

fn check_seeds(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs").join(target);
    let seeds: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!seeds.is_empty());
    for seed in seeds {
        println!("{}", seed.display());
        check(&fs::read(seed).unwrap());
    }
}

#[test]
fn every_seed_passes_its_check() {
    check_seeds("filters", filters::check);
    check_seeds("frontmatter", frontmatter::check);
    check_seeds("git", git::check);
    check_seeds("markdown", markdown::check);
}
