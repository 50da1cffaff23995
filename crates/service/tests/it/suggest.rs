use std::fs;
use std::path::Path;

use skilldock_service::library::suggestions;
use skilldock_skills::{Library, Sources};
use tempfile::TempDir;

fn write(root: &Path, id: &str, description: &str, text: &str) {
    fs::create_dir_all(root.join(id)).unwrap();
    fs::write(root.join(id).join("SKILL.md"), format!("---\nname: {id}\ndescription: {description}\n---\n{text}\n"))
        .unwrap();
}

fn five_skills() -> TempDir {
    let root = TempDir::new().unwrap();
    write(root.path(), "billing", "Write invoices and refund customers.", "");
    write(root.path(), "tone", "Make prose plain, warm and brief.", "");
    write(root.path(), "review-diff", "Review a change for bugs and missing tests.", "");
    write(root.path(), "cluster", "Operate our servers.", &"Drain the Kubernetes node, then its pods.\n".repeat(4));
    write(root.path(), "layout", "中文文档排版：空格与标点。", "");
    root
}

fn offered(root: &Path, draft: &str, taken: &[&str]) -> Vec<String> {
    let library = Library::scan(&Sources::folders(vec![root.to_owned()]));
    let taken: Vec<String> = taken.iter().map(|&id| id.to_owned()).collect();
    suggestions(&library, draft, &taken).into_iter().map(|skill| skill.id).collect()
}

#[test]
fn a_draft_gets_the_skill_that_fits_and_no_other_in_a_small_library_and_a_large_one() {
    let root = five_skills();
    let long = format!("{} refund the invoice", "and ".repeat(1000));
    let cases: [(&str, &[&str]); 8] = [
        ("REFUNDING an invoice for a customer", &["billing"]),
        ("My Kubernetes pods keep restarting", &["cluster"]),
        ("帮我改一下README的标点和排版", &["layout"]),
        ("Write a poem about autumn leaves", &[]),
        ("What is this, and how do you do it?", &[]),
        (" /refund the invoice", &[]),
        (&long, &["billing"]),
        ("", &[]),
    ];
    for others in [0, 200] {
        for number in 0..others {
            write(root.path(), &format!("other-{number}"), &format!("Write about topic{number}."), "");
        }
        for (draft, expected) in cases {
            assert_eq!(offered(root.path(), draft, &[]), expected, "{draft}, with {others} more");
        }
    }
}

#[test]
fn at_most_three_are_offered_and_none_that_is_taken_or_kept_from_the_model() {
    let root = five_skills();
    for id in ["one", "two", "three", "four"] {
        write(root.path(), id, "Bake sourdough bread loaves.", "");
    }
    write(root.path(), "a-secret", "Bake sourdough bread loaves.\ndisable-model-invocation: true", "");
    let ask = |taken| offered(root.path(), "baking a sourdough bread", taken);
    assert_eq!(ask(&[]).len(), 3);
    assert_eq!(ask(&["one", "two", "four", "unknown"]), ["three"]);
}

#[test]
fn an_edit_of_a_skill_changes_what_it_fits() {
    let root = five_skills();
    let ask = || offered(root.path(), "translate these subtitles", &[]);
    assert!(ask().is_empty());
    write(root.path(), "tone", "Translate subtitles.", "");
    assert_eq!(ask(), ["tone"]);
}
