use skilldock_viewmodel::applets::{AppletLink, href, viewer_href};
use skilldock_viewmodel::markdown::{Block, Inline, parse};

fn target(query: &str) -> Option<String> {
    AppletLink::parse(&format!("/?applet=text-editor&{query}"))?.target()
}

#[test]
fn any_name_survives_its_link() {
    for name in ["/a/my file.txt", "/a/#1 & x=2+3%20.md", "/größe/日本語?.txt", "/a&amp;b", "/"] {
        assert_eq!(AppletLink::parse(&viewer_href(name)).unwrap().target().unwrap(), name);
    }
    assert_eq!(viewer_href("/a/b.PNG"), "/?applet=image-viewer&file=/a/b.PNG");
    assert_eq!(AppletLink::parse("/?at=3"), None);
    assert_eq!(AppletLink::parse("//elsewhere/?applet=jobs"), None);
}

#[test]
fn a_sloppy_link_names_the_file_that_was_meant() {
    for (query, file) in [
        ("file=/a/#1.txt", "/a/#1.txt"),
        ("file=/a/c++/b.cc", "/a/c++/b.cc"),
        ("file=%2Fa%2Fmy+file.txt", "/a/my file.txt"),
        ("file=/a/R&D.txt", "/a/R&D.txt"),
        ("file=/a/100%.txt", "/a/100%.txt"),
        ("path=/a/&amp;file=b.txt&", "/a/b.txt"),
        ("path=/a&file=/b.txt", "/b.txt"),
        ("path=/a.txt&file=", "/a.txt"),
    ] {
        assert_eq!(target(query).as_deref(), Some(file), "{query}");
    }
}

#[test]
fn markdown_links_to_applets_may_have_spaces() {
    let text = |text: &str| Inline::Text(text.to_owned());
    let link = |content| Inline::Link { href: href("text-editor", &[("file", "/a/b (1).txt")]), content };
    let address = "/?applet=text-editor&file=/a/b (1).txt";
    for (source, expected) in [
        (format!("See [it]({address})."), vec![text("See "), link(vec![text("it")]), text(".")]),
        (format!("[it]({address} \"Title\")"), vec![link(vec![text("it")])]),
        (format!("[it](<{address}>)"), vec![link(vec![text("it")])]),
        (format!("A [the `b`]({address})"), vec![text("A "), link(vec![text("the "), Inline::Code("b".into())])]),
        (format!("`[it]({address})`"), vec![Inline::Code(format!("[it]({address})"))]),
        (format!("it]({address})"), vec![text(&format!("it]({address})"))]),
        ("[it](/?applet=a b".to_owned(), vec![text("[it](/?applet=a b")]),
    ] {
        assert_eq!(parse(&source), [Block::Paragraph(expected)], "{source}");
    }
}
