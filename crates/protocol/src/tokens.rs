const BYTES_PER_TOKEN: u64 = 4;

/// A rough count that needs no tokenizer and no more than a file's size.
pub fn estimate_tokens(bytes: u64) -> u32 {
    u32::try_from(bytes.div_ceil(BYTES_PER_TOKEN)).unwrap_or(u32::MAX)
}
