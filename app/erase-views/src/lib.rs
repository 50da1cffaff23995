//! Switches on Leptos's `erase_components`, which makes builds much faster and the page much smaller.
//!
//! Leptos offers that only as a compiler flag, and `cargo install --git` reads no flags from a repository. It does
//! read `[patch]`, and the build script of each Leptos crate calls [`version_meta`]. `app` fails to compile if this
//! stops working.

pub use original::*;

/// The original, which also sets the switch for the crate whose build script calls it.
pub fn version_meta() -> Result<VersionMeta> {
    println!("cargo:rustc-cfg=erase_components");
    original::version_meta()
}
