use std::error::Error;
use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, thread};

#[path = "split.rs"]
mod split;
#[path = "../src/stylesheet.rs"]
mod stylesheet;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const PAGE_SOURCES: &[&str] =
    &["app", "frontend", "style", "public", "crates/protocol/src", "crates/viewmodel/src", "Cargo.lock", ".cargo"];

pub fn build() -> Result<()> {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let optimised = env::var("PROFILE")? == "release";
    for source in PAGE_SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
    require_wasm_target()?;
    let wasm = compile_frontend(&workspace, &out, optimised)?;
    let split = split::split(&wasm, &out)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(split.main)
        .out_name("skilldock")
        .web(true)?
        // The parts share the main module's memory and table through these.
        .keep_lld_exports(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&out)?;

    let mut files = vec![
        ("skilldock.js", fs::read(out.join("skilldock.js"))?),
        ("skilldock_bg.wasm", fs::read(out.join("skilldock_bg.wasm"))?),
        (split::LOADER, fs::read(out.join(split::LOADER))?),
        ("skilldock.css", stylesheet::bundle(&workspace.join("style"))?.into_bytes()),
    ];
    for name in ["favicon.svg", "favicon-news.svg", "icon-192.png", "icon-512.png", "manifest.webmanifest"] {
        files.push((name, fs::read(workspace.join("public").join(name))?));
    }
    for part in &split.parts {
        let name = part.file_name().and_then(|name| name.to_str()).ok_or("a part of the page has no name")?;
        files.push((name, fs::read(part)?));
    }
    fs::write(out.join("embedded.rs"), embed(&files, &out, optimised)?)?;
    Ok(())
}

fn require_wasm_target() -> Result<()> {
    let printed =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    if Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    Err(format!("Skilldock's page needs Rust's WebAssembly target. Add it with: rustup target add {WASM_TARGET}")
        .into())
}

/// `scripts/run` starts the same build early, so keep the two in step.
fn compile_frontend(workspace: &Path, out: &Path, optimised: bool) -> Result<PathBuf> {
    // Its own target folder, since the cargo that runs this script holds the lock of the usual one.
    let profile_folder = out.ancestors().find(|folder| folder.ends_with("build")).and_then(Path::parent);
    let target_folder = profile_folder.and_then(Path::parent).unwrap_or(out).join("page");
    let profile = if optimised { "wasm-release" } else { "wasm-dev" };
    let status = Command::new(env::var("CARGO")?)
        .current_dir(workspace)
        .args(["build", "--locked", "--package", "skilldock-frontend", "--target", WASM_TARGET, "--profile", profile])
        .arg("--target-dir")
        .arg(&target_folder)
        // The person's own flags are for their machine, not for the browser.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the page did not compile; its errors are below".into());
    }
    Ok(target_folder.join(WASM_TARGET).join(profile).join("skilldock_frontend.wasm"))
}

/// Writes each file, with brotli for an optimised build, and gives the Rust that includes them.
fn embed(files: &[(&str, Vec<u8>)], out: &Path, optimised: bool) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let mut code = format!("pub const VERSION: &str = \"{:016x}\";\n", hasher.finish());
    writeln!(code, "const IS_BROTLI: bool = {optimised};\nconst FILES: &[(&str, &[u8])] = &[")?;
    // A thread for each, since compressing takes a minute and the rest of the build waits for it.
    thread::scope(|scope| -> Result<()> {
        let mut writers = Vec::new();
        for (name, bytes) in files {
            let path = out.join(format!("{name}.embedded"));
            writeln!(code, "({name:?}, include_bytes!({path:?})),")?;
            writers.push(scope.spawn(move || fs::write(path, if optimised { brotli(bytes)? } else { bytes.clone() })));
        }
        writers.into_iter().try_for_each(|writer| Ok(writer.join().map_err(|_| "a file's compression panicked")??))
    })?;
    Ok(code + "];\n")
}

fn brotli(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, 11, 22);
    writer.write_all(bytes)?;
    Ok(writer.into_inner())
}
