//! Image files, known by their content and never by their name.

use std::io::Read;
use std::path::Path;
use std::time::UNIX_EPOCH;

use skilldock_base::permissions::Permissions;
use skilldock_base::text::decode_start;
use skilldock_protocol::limits::MAX_VIEWED_IMAGE_BYTES;
use skilldock_protocol::{ApiError, ErrorCode, ImageInfo};
use xmlparser::{Token, Tokenizer};

use crate::browse::{failure, locate};

/// Enough for the comments and the doctype that come before an SVG's root.
const HEAD_BYTES: u64 = 64 * 1024;
const SVG: (&str, &str) = ("image/svg+xml", "SVG");
const RASTER_FORMATS: [(&str, &str); 7] = [
    ("image/png", "PNG"),
    ("image/jpeg", "JPEG"),
    ("image/gif", "GIF"),
    ("image/webp", "WebP"),
    ("image/avif", "AVIF"),
    ("image/bmp", "BMP"),
    ("image/vnd.microsoft.icon", "ICO"),
];

/// Gives an image file's kind and size.
pub fn image_info(permissions: &Permissions, path: &str) -> Result<ImageInfo, ApiError> {
    Ok(read(permissions, path, HEAD_BYTES)?.0)
}

/// Reads an image file.
pub fn read_image(permissions: &Permissions, path: &str) -> Result<(ImageInfo, Vec<u8>), ApiError> {
    read(permissions, path, MAX_VIEWED_IMAGE_BYTES)
}

fn read(permissions: &Permissions, path: &str, most_bytes: u64) -> Result<(ImageInfo, Vec<u8>), ApiError> {
    let checked = locate(permissions, Path::new(path))?;
    let (shown, fail) = (&checked.shown, |error| failure(&checked, &error));
    let file = checked.open_file().map_err(fail)?;
    let metadata = file.metadata().map_err(fail)?;
    let mut content = Vec::new();
    (&file).take(HEAD_BYTES).read_to_end(&mut content).map_err(fail)?;

    let sniffed = infer::get(&content).map(|kind| kind.mime_type());
    let raster = RASTER_FORMATS.into_iter().find(|(media_type, _)| Some(*media_type) == sniffed);
    let ((media_type, format), drawn_size) = raster
        .map(|format| (format, None))
        .or_else(|| Some((SVG, SvgRoot::parse(&decode_start(&content).text)?.drawn_size())))
        .ok_or_else(|| {
            let what =
                if content.is_empty() { "empty" } else { "not a PNG, JPEG, GIF, WebP, AVIF, BMP, ICO or SVG image" };
            ApiError::invalid(format!("`{shown}` is {what}."))
        })?;
    let bytes = metadata.len();
    if bytes > MAX_VIEWED_IMAGE_BYTES {
        let message = format!("`{shown}` is over {} MB, the most that is shown.", MAX_VIEWED_IMAGE_BYTES >> 20);
        return Err(ApiError::new(ErrorCode::TooLarge, message));
    }
    (&file).take(most_bytes - content.len() as u64).read_to_end(&mut content).map_err(fail)?;

    let modified = metadata.modified().ok().and_then(|time| time.into_std().duration_since(UNIX_EPOCH).ok());
    let version = format!("{}-{bytes}", modified.unwrap_or_default().as_nanos());
    Ok((
        ImageInfo { media_type: media_type.to_owned(), format: format.to_owned(), bytes, version, drawn_size },
        content,
    ))
}

#[derive(Default)]
struct SvgRoot {
    has_own_size: bool,
    view_box: Vec<f64>,
}

impl SvgRoot {
    /// None unless the first element is `svg`.
    fn parse(text: &str) -> Option<Self> {
        let mut tokens = Tokenizer::from(text).map_while(Result::ok);
        let first_element = tokens.find_map(|token| match token {
            Token::ElementStart { local, .. } => Some(local.as_str()),
            _ => None,
        });
        let mut root = (first_element? == "svg").then(Self::default)?;
        while let Some(Token::Attribute { local, value, .. }) = tokens.next() {
            match local.as_str() {
                "width" | "height" => root.has_own_size |= value.trim().ends_with(|end| end != '%'),
                "viewBox" => {
                    let numbers = value.as_str().split(|letter: char| letter == ',' || letter.is_whitespace());
                    root.view_box = numbers.filter_map(|number| number.parse().ok()).collect();
                }
                _ => {}
            }
        }
        Some(root)
    }

    fn drawn_size(&self) -> Option<(f64, f64)> {
        let [_, _, width, height] = self.view_box[..] else { return None };
        let is_usable = [width, height].iter().all(|side| side.is_finite() && *side >= 1.0);
        (is_usable && !self.has_own_size).then_some((width, height))
    }
}
