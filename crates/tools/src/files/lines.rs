use std::io::{self, BufRead, BufReader, Read};

use cap_std::fs::File;
use skilldock_base::text::decode_stream;

const MAX_LINE_BYTES: u64 = 1024 * 1024;

/// The lines of a text file of any size, without their ends. Of a huge line only the start is kept.
pub(super) struct Lines(BufReader<Box<dyn Read>>);

impl Lines {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self(BufReader::new(decode_stream(file)?)))
    }

    pub fn next_line(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        if self.0.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.contains(&0) {
            return Err(io::Error::other("it is binary, not text"));
        }
        if line.pop_if(|byte| *byte == b'\n').is_none() {
            self.0.skip_until(b'\n')?;
        }
        line.pop_if(|byte| *byte == b'\r');
        Ok(Some(String::from_utf8_lossy(&line).into_owned()))
    }
}
