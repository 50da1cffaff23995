//! Linker options that make the optimised binary smaller, on disk and in memory.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const FOLD_IDENTICAL_FUNCTIONS: &str = "-Wl,--icf=all";
const PACK_RELOCATIONS: &str = "-Wl,-z,pack-relative-relocs";
/// Puts the code that runs at the start in one place. The system reads and maps code in blocks, so while it lay
/// scattered most of the binary was resident. A pattern that no longer matches costs only memory.
const STARTUP_SCRIPT: &str = "build/startup.ld";
/// Turns all of this off, for the trace from which `scripts/order-code` writes that script.
const PLAIN_LINK: &str = "SKILLDOCK_PLAIN_LINK";

/// Passes on each option with which a program both links and runs here, since older linkers and loaders lack them.
pub fn shrink() -> Option<()> {
    let variable = |name| env::var(name).ok();
    println!("cargo::rerun-if-env-changed={PLAIN_LINK}");
    if variable(PLAIN_LINK).is_some() || variable("PROFILE")? != "release" || variable("HOST")? != variable("TARGET")? {
        return None;
    }
    let (rustc, out) = (variable("RUSTC")?, variable("OUT_DIR")?);
    let (source, program) = (Path::new(&out).join("probe.rs"), Path::new(&out).join("probe"));
    fs::write(&source, "fn main() { println!(\"{}\", 1); }").ok()?;
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let flags = variable("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let pass_on = |option: &str| {
        let mut compile = Command::new(&rustc);
        compile.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
        compile.args(variable("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        compile.arg(&source).arg("-o").arg(&program).arg(format!("-Clink-arg={option}"));
        let works = succeeds(&mut compile) && succeeds(&mut Command::new(&program));
        works.then(|| println!("cargo::rustc-link-arg-bins={option}"))
    };
    pass_on(PACK_RELOCATIONS);
    // The script is written for lld, which this option tells from GNU's linker.
    pass_on(FOLD_IDENTICAL_FUNCTIONS)?;
    println!("cargo::rerun-if-changed={STARTUP_SCRIPT}");
    pass_on(&format!("-T{}/{STARTUP_SCRIPT}", variable("CARGO_MANIFEST_DIR")?))
}
