//! Reading, saving and merging the text file at a `CheckedPath`.

mod endings;

use std::io::{ErrorKind, Read};
use std::path::Path;

use cap_std::fs::Metadata;
use parking_lot::Mutex;
use skilldock_base::diff::{merge_lines, unified_diff};
use skilldock_base::permissions::{Access, CheckedPath, Permissions};
use skilldock_base::sha256_hex;
use skilldock_base::text::{decode, encode, is_binary};
use skilldock_protocol::limits::MAX_EDITOR_BYTES;
use skilldock_protocol::{ApiError, ErrorCode, TextComparison, TextFile, TextFormat, TextInfo, TextReply, TextRequest};

/// Held from a save's check of the version to its write, so that of two saves from one version only one passes.
static SAVING: Mutex<()> = Mutex::new(());

/// Reads or saves a text file that the session may reach.
pub fn answer(permissions: &Permissions, path: &str, request: TextRequest) -> Result<TextReply, ApiError> {
    let locate = |access| permissions.locate(Path::new(path), access);
    let (checked, access) = match locate(Access::Write) {
        Ok(checked) => (checked, Access::Write),
        Err(_) => (locate(Access::Read).map_err(|reason| ApiError::new(ErrorCode::Forbidden, reason))?, Access::Read),
    };
    Ok(answer_at(&checked, access, request))
}

/// Reads or saves a text file whose path is checked. With `Access::Read`, the file is read-only whatever its mode.
pub fn answer_at(checked: &CheckedPath, access: Access, request: TextRequest) -> TextReply {
    let reply = match request {
        TextRequest::Read { known } => read(checked, access, known),
        TextRequest::Save { text, version, format } => save(checked, access, &text, &version, format),
        TextRequest::Compare { base, mine } => compare(checked, access, &base, &mine),
    };
    reply.unwrap_or_else(TextReply::Refused)
}

/// A file as it is now. A missing one has no bytes and no metadata.
struct OnDisk<'a> {
    checked: &'a CheckedPath,
    bytes: Vec<u8>,
    metadata: Option<Metadata>,
    read_only: bool,
}

impl<'a> OnDisk<'a> {
    fn read(checked: &'a CheckedPath, access: Access) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = checked.open_file().and_then(|file| {
            (&file).take(MAX_EDITOR_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            file.metadata()
        });
        let metadata = match read {
            Ok(metadata) => Some(metadata),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(checked.explain(&error)),
        };
        if bytes.len() > MAX_EDITOR_BYTES {
            return Err(format!("`{}` is over the editor's limit of {} MB.", checked.shown, MAX_EDITOR_BYTES >> 20));
        }
        let is_protected = |metadata: &Metadata| metadata.permissions().readonly() || !may_write(&checked.real);
        let read_only = access == Access::Read || metadata.as_ref().is_some_and(is_protected);
        Ok(Self { checked, bytes, metadata, read_only })
    }

    fn version(&self) -> String {
        if self.metadata.is_some() { version(&self.bytes, self.read_only) } else { String::new() }
    }

    /// The text has the file's own line endings.
    fn decode(&self) -> Result<(String, TextFormat), String> {
        let decoded = decode(&self.bytes);
        if decoded.is_binary() {
            return Err(format!("`{}` is a binary file, not text.", self.checked.shown));
        }
        let (encoding, endings) = (decoded.encoding(), endings::detect(&decoded.text));
        Ok((decoded.text.into_owned(), TextFormat { encoding, endings }))
    }

    fn to_file(&self) -> Result<TextFile, String> {
        let (text, format) = self.decode()?;
        let path = self.checked.real.display().to_string();
        let info = TextInfo { path, version: self.version(), format, read_only: self.read_only };
        Ok(TextFile { text: endings::to_lf(&text), info })
    }
}

/// A rename needs only the folder's leave, so it would replace a file that is another user's to write.
#[cfg(unix)]
fn may_write(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(not(unix))]
fn may_write(_: &Path) -> bool {
    true
}

/// From the content, since a file can change twice within one tick of its clock.
fn version(bytes: &[u8], read_only: bool) -> String {
    sha256_hex(&[&[u8::from(read_only)], bytes].concat())
}

fn read(checked: &CheckedPath, access: Access, known: Option<String>) -> Result<TextReply, String> {
    let disk = OnDisk::read(checked, access)?;
    if known.is_some_and(|known| known == disk.version()) {
        return Ok(TextReply::Unchanged);
    }
    disk.to_file().map(TextReply::File)
}

fn save(
    checked: &CheckedPath,
    access: Access,
    text: &str,
    from: &str,
    if_new: TextFormat,
) -> Result<TextReply, String> {
    let _saving = SAVING.lock();
    let disk = OnDisk::read(checked, access)?;
    if disk.read_only {
        return Err(format!("`{}` is read-only.", checked.shown));
    }
    if disk.version() != from {
        return Ok(TextReply::Stale);
    }
    let (original, format) = if disk.metadata.is_some() { disk.decode()? } else { (String::new(), if_new) };
    let text = endings::to_lf(text);
    let restored = endings::restore(&text, format.endings, &original);
    if is_binary(&restored) {
        return Err("The text has control characters that would make it a binary file.".to_owned());
    }
    let bytes = match disk.metadata {
        Some(_) => decode(&disk.bytes).encode_edit(&restored),
        None => encode(&restored, &format.encoding),
    };
    let bytes = bytes.map_err(|error| error.to_string())?;
    if bytes.len() > MAX_EDITOR_BYTES {
        return Err(format!("The file would be over the editor's limit of {} MB.", MAX_EDITOR_BYTES >> 20));
    }
    checked.replace(&bytes, disk.metadata.as_ref()).map_err(|error| checked.explain(&error))?;
    Ok(TextReply::Saved(TextInfo {
        path: checked.real.display().to_string(),
        version: version(&bytes, false),
        format: TextFormat { endings: endings::detect(&restored), ..format },
        read_only: false,
    }))
}

fn compare(checked: &CheckedPath, access: Access, base: &str, mine: &str) -> Result<TextReply, String> {
    let disk = OnDisk::read(checked, access)?.to_file()?;
    let theirs = disk.text.as_str();
    let diff = unified_diff(mine, theirs);
    let (merged, overlaps) = merge_lines(base, mine, theirs, ["before", "mine", "on disk"]);
    Ok(TextReply::Compared(TextComparison { disk, diff, merged, overlaps }))
}
