use std::fs;

use serde_json::{Value, json};

use crate::support::Project;

const CSV: &[u8] = b"nom;ville;prix\r\nRen\xe9e;Besan\xe7on;5 \x80\r\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn edit(old: &str, new: &str) -> Value {
    json!({"path": "a.csv", "oldText": old, "newText": new})
}

#[tokio::test]
async fn a_file_is_read_searched_and_edited_in_its_own_encoding() {
    let project = Project::new();
    for (before, after) in [
        (CSV.to_vec(), b"nom;ville;prix\r\nH\xe9l\xe8ne;Besan\xe7on;5 \x80\r\n".to_vec()),
        (utf16("nom;ville;prix\r\nRenée;Besançon;5 €\r\n"), utf16("nom;ville;prix\r\nHélène;Besançon;5 €\r\n")),
    ] {
        project.write("work/a.csv", before);
        assert_eq!(project.text("read", json!({"path": "a.csv"})).await, "nom;ville;prix\nRenée;Besançon;5 €\n");
        assert_eq!(project.text("search", json!({"pattern": "Besançon"})).await, "a.csv:2:Renée;Besançon;5 €\n");
        project.text("edit", edit("Renée", "Hélène")).await;
        assert_eq!(fs::read(project.path("work/a.csv")).unwrap(), after);
    }
}

#[tokio::test]
async fn an_edit_that_would_lose_bytes_is_refused() {
    let project = Project::new();
    let cases: [(&[u8], &str); 3] = [
        (CSV, "Line 1 has “→” (U+2192), which this file's encoding, windows-1252, cannot hold."),
        (b"\xef\xbb\xbfnom;caf\xe9", "has bytes that would change"),
        (b"nom\0\x01", "binary"),
    ];
    for (bytes, reason) in cases {
        project.write("work/a.csv", bytes);
        project.refused("edit", edit("nom", "→"), reason).await;
        project.call("read", json!({"path": "a.csv"})).await;
        project.refused("write", json!({"path": "a.csv", "content": "→"}), reason).await;
        assert_eq!(fs::read(project.path("work/a.csv")).unwrap(), bytes);
    }
}
