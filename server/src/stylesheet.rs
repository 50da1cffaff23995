use std::path::Path;
use std::{fs, io};

/// `main.css` with each `@import` line replaced by its file, so that the page needs one request.
pub fn bundle(folder: &Path) -> io::Result<String> {
    let main = fs::read_to_string(folder.join("main.css"))?;
    let expand = |line: &str| match line.trim().strip_prefix("@import \"").and_then(|rest| rest.strip_suffix("\";")) {
        Some(name) => fs::read_to_string(folder.join(name)).map_err(|e| io::Error::other(format!("style/{name}: {e}"))),
        None => Ok(format!("{line}\n")),
    };
    main.lines().map(expand).collect()
}
