//! Builds the page and writes the list of files to embed, so that plain cargo gives one whole binary.

#[path = "build/link.rs"]
mod link;
#[cfg(feature = "embed")]
#[path = "build/page.rs"]
mod page;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    link::shrink();
    #[cfg(feature = "embed")]
    if let Err(error) = page::build() {
        println!("cargo::error={error}");
        // Cargo shows the inner build's errors only for a script that fails.
        std::process::exit(1);
    }
}
