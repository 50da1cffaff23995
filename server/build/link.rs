//! Linker options that make the optimised binary smaller.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// They fold identical functions into one, and pack the table of relocations.
const OPTIONS: [&str; 2] = ["-Wl,--icf=all", "-Wl,-z,pack-relative-relocs"];

/// Passes on each option with which a program both links and runs here, since older linkers and loaders lack them.
pub fn shrink() -> Option<()> {
    let variable = |name| env::var(name).ok();
    if variable("PROFILE")? != "release" || variable("HOST")? != variable("TARGET")? {
        return None;
    }
    let (rustc, out) = (variable("RUSTC")?, variable("OUT_DIR")?);
    let (source, program) = (Path::new(&out).join("probe.rs"), Path::new(&out).join("probe"));
    fs::write(&source, "fn main() { println!(\"{}\", 1); }").ok()?;
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let flags = variable("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for option in OPTIONS {
        let mut compile = Command::new(&rustc);
        compile.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
        compile.args(variable("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        compile.arg(&source).arg("-o").arg(&program).arg(format!("-Clink-arg={option}"));
        if succeeds(&mut compile) && succeeds(&mut Command::new(&program)) {
            println!("cargo::rustc-link-arg-bins={option}");
        }
    }
    Some(())
}
