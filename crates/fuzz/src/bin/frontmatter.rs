#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilldock_fuzz::frontmatter::check(input));
