//! Checks that a folder holds a model, without reading its weights.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Map, Value};

use crate::catalog::{CONFIG, FILES, SIZES, Size, TOKENIZER, WEIGHTS};
use crate::chat::Chat;
use crate::llama::{Config, EMBEDDING};

const MAX_HEADER_BYTES: u64 = 1 << 20;

pub fn missing(folder: &Path) -> Vec<&'static str> {
    FILES.into_iter().filter(|name| !folder.join(name).is_file()).collect()
}

/// Tells which size is in the folder, or says what is wrong with it.
pub fn identify(folder: &Path) -> Result<&'static Size, String> {
    let shown = folder.display();
    match fs::metadata(folder) {
        Ok(metadata) if metadata.is_dir() => {}
        Ok(_) => return Err(format!("{shown} is a file. Give the folder that holds the model's files.")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(format!("There is no folder at {shown}.")),
        Err(error) => return Err(format!("{shown} cannot be opened: {error}.")),
    }
    let missing = missing(folder);
    if !missing.is_empty() {
        let lacking = missing.join(", ");
        return Err(format!("{shown} lacks {lacking}. Give the folder of a SmolLM2-Instruct model from Hugging Face."));
    }
    let unusable = |name: &str, why: String| format!("{} cannot be used: {why}.", folder.join(name).display());
    let config = Config::read(&folder.join(CONFIG)).map_err(|why| unusable(CONFIG, why))?;
    let is_same = |size: &&Size| (size.hidden_size, size.layers) == (config.hidden_size, config.num_hidden_layers);
    let other = || unusable(CONFIG, "it describes a model other than SmolLM2 135M, 360M or 1.7B".into());
    let size = SIZES.iter().find(is_same).ok_or_else(other)?;
    check_weights(&folder.join(WEIGHTS), &config).map_err(|why| unusable(WEIGHTS, why))?;
    Chat::load(&folder.join(TOKENIZER)).map_err(|why| unusable(TOKENIZER, why))?;
    Ok(size)
}

fn check_weights(path: &Path, config: &Config) -> Result<(), String> {
    let mut file = File::open(path).map_err(|error| error.to_string())?;
    let actual = file.metadata().map_err(|error| error.to_string())?.len();
    let (data_start, tensors) = read_header(&mut file)
        .ok_or("it is not a safetensors file. If the folder is a Git clone, run `git lfs pull` in it")?;
    let data_bytes = tensors.values().filter_map(|tensor| tensor["data_offsets"][1].as_u64()).max().unwrap_or(0);
    let expected = data_start.saturating_add(data_bytes);
    if actual != expected {
        return Err(format!("it has {actual} bytes, and should have {expected}. Copy it again"));
    }
    let embedding = tensors.get(EMBEDDING).unwrap_or(&Value::Null);
    if embedding["shape"] != serde_json::json!([config.vocab_size, config.hidden_size]) {
        return Err(format!("it belongs to another model than the {CONFIG} beside it"));
    }
    if embedding["dtype"] != "BF16" {
        return Err(format!("its weights are {}, and only the published BF16 ones work", embedding["dtype"]));
    }
    Ok(())
}

fn read_header(file: &mut File) -> Option<(u64, Map<String, Value>)> {
    let mut length = [0; 8];
    file.read_exact(&mut length).ok()?;
    let length = Some(u64::from_le_bytes(length)).filter(|&length| length <= MAX_HEADER_BYTES)?;
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header).ok()?;
    Some((8 + length, serde_json::from_slice(&header).ok()?))
}

/// Reads a JSON file in whatever encoding an editor saved it.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    Ok(skilldock_base::text::decode(&bytes).text.into_owned())
}
