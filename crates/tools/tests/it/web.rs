//! `web_fetch`, against servers of the test's own on loopback.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use skilldock_tools::is_public_address;

use crate::support::Project;

/// Gives the server's address, and its count of requests.
fn serve(head: &str, body: impl Into<Vec<u8>>) -> (String, Arc<AtomicUsize>) {
    let (listener, body) = (TcpListener::bind("127.0.0.1:0").unwrap(), body.into());
    let (address, count) = (format!("http://{}/", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let (head, counter) = (format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n"), count.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counter.fetch_add(1, Ordering::SeqCst);
            _ = stream.read(&mut [0; 4096]);
            _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    (address, count)
}

#[test]
fn an_address_is_private_in_any_spelling() {
    let private = "0.0.0.0 10.1.2.3 100.100.100.200 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 255.255.255.255 \
        :: ::1 fe80::1 fd00::2 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:1::";
    for (addresses, is_public) in [(private, false), ("172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:172.32.0.1", true)] {
        addresses.split(' ').for_each(|it| assert_eq!(is_public_address(it.parse().unwrap()), is_public, "{it}"));
    }
}

#[tokio::test]
async fn a_page_comes_as_markdown_and_a_redirect_to_another_host_asks_again() {
    let project = Project::new();
    let html = b"<script>no</script><h1>Caf\xe9</h1><a href=\"/menu\">Menu</a>";
    let (page, page_count) = serve("200 OK\r\ncontent-type: text/html; charset=ISO-8859-1", html);
    let (first, _) = serve(&format!("302 Found\r\nlocation: {page}"), "");

    let asked = AtomicUsize::new(0);
    let denied = project.decide("web_fetch", json!({"url": first}), || asked.fetch_add(1, Ordering::SeqCst) == 0).await;
    assert!(!denied.output.ok && denied.asked.unwrap().caution.unwrap().contains("private network"));
    assert_eq!((asked.into_inner(), page_count.load(Ordering::SeqCst)), (2, 0));
    let text = project.text("web_fetch", json!({"url": first})).await;
    assert_eq!(text, format!("[{page} answered 200 OK]\n# Café\n\n[Menu](/menu)"));
}

#[tokio::test]
async fn what_is_too_large_or_no_web_page_is_refused() {
    let project = Project::new();
    for (head, body, reason) in [
        ("200 OK", vec![b'a'; 6 << 20], "over 5 MB"),
        ("200 OK", b"%PDF-1.7".to_vec(), "not text"),
        ("200 OK\r\ncontent-type: image/png;charset=UTF-8", b"\x89PNG\0\0".to_vec(), "not text"),
        ("302 Found\r\nlocation: /", Vec::new(), "more than 5 times"),
    ] {
        let output = project.call("web_fetch", json!({"url": serve(head, body).0})).await.output;
        assert!(!output.ok && output.text.contains(reason), "{output:?}");
    }
    let file = format!("file://{}", project.path("config.json").display());
    project.refused("web_fetch", json!({"url": file}), "Only an http or https address").await;
    let (deep, _) = serve("200 OK\r\ncontent-type: text/html", "<i>".repeat(3000) + "End");
    assert!(project.text("web_fetch", json!({"url": deep})).await.contains("End"));
}
