use std::io::{Cursor, Read};

use skilldock_base::text::{EncodeError, decode, decode_start, decode_stream, one_line};

const CSV: &str = "nom;ville;prix\r\nRenée;Besançon;5 €\r\n";
const CSV_1252: &[u8] = b"nom;ville;prix\r\nRen\xe9e;Besan\xe7on;5 \x80\r\n";

fn streamed(bytes: &[u8]) -> String {
    let mut text = String::new();
    decode_stream(Cursor::new(bytes.to_vec())).unwrap().read_to_string(&mut text).unwrap();
    text
}

#[test]
fn each_encoding_is_read_and_written_back() {
    let marked = format!("\u{feff}{CSV}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let cases: [(&[u8], &str, &str); 9] = [
        (b"", "", "UTF-8"),
        (CSV.as_bytes(), CSV, "UTF-8"),
        (marked.as_bytes(), CSV, "UTF-8 with BOM"),
        (&utf16(u16::to_le_bytes), CSV, "UTF-16LE with BOM"),
        (&utf16(u16::to_be_bytes), CSV, "UTF-16BE with BOM"),
        (CSV_1252, CSV, "windows-1252"),
        (b"un caf\xe9", "un café", "windows-1252"),
        (b"\xcf\xf0\xe8\xe2\xe5\xf2, \xea\xe0\xea \xe4\xe5\xeb\xe0?", "Привет, как дела?", "windows-1251"),
        (b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd\x90\xa2\x8aE", "こんにちは世界", "Shift_JIS"),
    ];
    for (bytes, text, label) in cases {
        let decoded = decode(bytes);
        assert_eq!((&*decoded.text, decoded.encoding().label().as_str()), (text, label));
        assert_eq!(decoded.encode_edit(text).unwrap(), bytes, "{label}");
        assert_eq!(streamed(bytes), text);
        assert_eq!(decoded.into_text().as_deref(), Some(text));
    }
}

#[test]
fn a_binary_file_is_not_text() {
    let files: [&[u8]; 4] = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"%PDF-1.4\n%\x93\x8c\x8b\x9e\n", b"h\0i\0", &[1; 64]];
    for bytes in files {
        assert!(decode(bytes).is_binary() && decode(bytes).into_text().is_none(), "{bytes:?}");
    }
    assert!(!decode(b"\x1b[31mred\x1b[0m\n").is_binary());
}

#[test]
fn a_cut_inside_a_character_does_not_change_the_encoding() {
    assert_eq!(decode_start(&"déjà".as_bytes()[..5]).text, "déj\u{fffd}");
    let long = format!("a{}", "é".repeat(1 << 20));
    assert!(streamed(long.as_bytes()) == long);
}

#[test]
fn an_accent_after_much_ascii_decides_the_encoding() {
    let bytes = [&b"a;b\n".repeat(50_000)[..], CSV_1252].concat();
    assert!(decode(&bytes).text.ends_with(CSV) && streamed(&bytes).ends_with(CSV));
}

#[test]
fn an_edit_that_would_lose_something_is_refused() {
    assert_eq!(
        decode(CSV_1252).encode_edit("é\n→").unwrap_err().to_string(),
        "Line 2 has “→” (U+2192), which this file's encoding, windows-1252, cannot hold."
    );
    for (damaged, name) in [(&b"\xef\xbb\xbfcaf\xe9"[..], "UTF-8"), (b"\xff\xfea\0b", "UTF-16LE")] {
        assert_eq!(decode(damaged).encode_edit("a"), Err(EncodeError::Lossy(name.into())));
        assert_eq!(decode(damaged).into_text(), None);
    }
}

#[test]
fn one_line_has_single_spaces() {
    assert_eq!(one_line(" a\r\n\tb\u{1b}c\u{2028}d "), "a b c d");
}
