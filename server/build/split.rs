//! Cuts the page's WebAssembly into what the first load needs and the parts that `app` declares.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use wasm_split_cli_support::Options;
use wasmparser::{BinaryReader, KnownCustom, Linking, Parser, Payload, RelocationType, SymbolInfo};

use super::Result;

/// The script that fetches parts. The page's own script imports it.
pub const LOADER: &str = "parts.js";

/// `IntoAny::into_any::hydrate_async` in tachys, as it stands in a mangled name.
const ASYNC_HYDRATION: &str = "8into_any13hydrate_async";

pub struct Split {
    pub main: PathBuf,
    pub parts: Vec<PathBuf>,
}

pub fn split(wasm: &Path, folder: &Path) -> Result<Split> {
    let mut wasm = fs::read(wasm)?;
    unlink_async_hydration(&mut wasm)?;
    let main = folder.join("main.wasm");
    let link_name = format!("./{LOADER}");
    let mut options = Options::new(&wasm);
    options.output_dir = folder;
    options.main_out_path = &main;
    options.link_name = &link_name;
    options.main_module = "./skilldock.js";
    let parts = wasm_split_cli_support::transform(options)?.split_modules;
    Ok(Split { main, parts })
}

/// Each erased view holds a pointer to its own code for `hydrate_lazy`, which the page never calls and the linker
/// cannot drop. Once they all point at one such function, the splitter finds the others unreachable.
fn unlink_async_hydration(wasm: &mut [u8]) -> Result<()> {
    let mut symbols = BTreeSet::new();
    let mut pointers = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let Payload::CustomSection(section) = payload? else { continue };
        match section.as_known() {
            KnownCustom::Linking(subsections) => {
                for subsection in subsections {
                    let Linking::SymbolTable(table) = subsection? else { continue };
                    for (index, symbol) in (0_u32..).zip(table) {
                        if matches!(symbol?, SymbolInfo::Func { name: Some(name), .. } if name.contains(ASYNC_HYDRATION))
                        {
                            symbols.insert(index);
                        }
                    }
                }
            }
            // These follow the symbol table.
            KnownCustom::Reloc(relocations) => {
                for entry in relocations.entries().into_iter_with_offsets() {
                    let (position, entry) = entry?;
                    if entry.ty == RelocationType::TableIndexSleb && symbols.contains(&entry.index) {
                        pointers.push(usize::try_from(position)?);
                    }
                }
            }
            _ => {}
        }
    }
    // The lowest number fits in the bytes of any other.
    let Some(&kept) = symbols.first().filter(|_| !pointers.is_empty()) else {
        return Err(format!(
            "the page has no pointer to a function whose symbol holds `{ASYNC_HYDRATION}`. Leptos or the compiler has \
             renamed it: update server/build/split.rs, or the first load will be far larger"
        )
        .into());
    };
    pointers.into_iter().try_for_each(|position| set_symbol(&mut wasm[position..], kept))
}

/// A relocation is a kind, an offset and a symbol. The last two are in LEB128, which may be padded.
fn set_symbol(relocation: &mut [u8], mut symbol: u32) -> Result<()> {
    let mut reader = BinaryReader::new(relocation, 0);
    reader.read_u8()?;
    reader.read_var_u32()?;
    let start = reader.current_position();
    reader.read_var_u32()?;
    let end = reader.current_position();
    for byte in &mut relocation[start..end] {
        *byte = (*byte & 0x80) | (symbol & 0x7f) as u8;
        symbol >>= 7;
    }
    Ok(())
}
