use std::collections::BTreeSet;

use serde_json::{Value, json};
use skilldock_protocol::calls::{CallKind, ROUTE_PREFIX};

use crate::support::{App, Client, TOKEN};

const METHODS: [&str; 8] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"];

async fn status(request: reqwest::RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

/// The cookie and the page's secret, as a browser gets them from the link.
async fn sign_in(app: &App) -> (String, String) {
    let response = app.bare("GET", &format!("/?token={TOKEN}")).send().await.unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let page = response.text().await.unwrap();
    (cookie, page.split("data-secret=\"").nth(1).unwrap().split('"').next().unwrap().to_owned())
}

/// The server, and each of its routes: those in its OpenAPI document, the page's calls and a few more.
async fn with_routes() -> (App, BTreeSet<String>) {
    let app = App::started().await;
    let document = app.get("/api/openapi.json").await;
    let documented = document["paths"].as_object().unwrap().keys().cloned();
    let calls = CallKind::ALL.iter().map(|(name, _)| format!("{ROUTE_PREFIX}{name}"));
    (app, documented.chain(calls).chain(["/ws", "/sign-in", "/api/openapi.json"].map(str::to_owned)).collect())
}

/// `route` with something in the place of each parameter.
fn address_of(route: &str) -> String {
    route.split('/').map(|part| if part.starts_with('{') { "x" } else { part }).collect::<Vec<_>>().join("/")
}

/// All that is open on purpose.
fn is_open(method: &str, route: &str) -> bool {
    match method {
        "GET" | "HEAD" => ["/healthz", "/sign-in"].contains(&route),
        _ => (method, route) == ("POST", "/sign-in"),
    }
}

#[tokio::test]
async fn every_route_and_call_refuses_a_missing_or_wrong_token_by_any_method() {
    let (app, mut routes) = with_routes().await;
    routes.extend(["/later", "/api/later", "/pkg", "/pkg-later", "/healthz/later"].map(str::to_owned));
    let (cookie, _) = sign_in(&app).await;
    for route in &routes {
        for method in METHODS.into_iter().filter(|method| !is_open(method, route)) {
            let request = || app.bare(method, &address_of(route));
            let response = request().send().await.unwrap();
            assert_eq!(response.status(), 401, "{method} {route} is open");
            if method != "HEAD" {
                assert_eq!(response.json::<Value>().await.unwrap()["error"]["code"], "unauthorized");
            }
            assert_eq!(status(request().bearer_auth("wrong")).await, 401, "{method} {route} takes a wrong token");
            let is_embedded = route.ends_with("/document") || route.ends_with("/contents/{digest}");
            if !["GET", "HEAD"].contains(&method) || (route.starts_with("/api/") && !is_embedded) {
                let with_cookie = request().header("cookie", &cookie);
                assert_eq!(status(with_cookie).await, 401, "{method} {route} takes the cookie alone");
            }
        }
    }
    assert_eq!(Client::connect(&app, &[]).await.err(), Some(401));
    for open in ["/healthz", "/sign-in"] {
        assert_eq!(status(app.bare("GET", open)).await, 200, "{open}");
    }
}

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let mut app = App::new().await;
    app.config["publicUrl"] = json!("https://chat.example.test");
    app.start().await;
    let request = |route| app.bare("GET", route).bearer_auth(TOKEN);
    let other_port = format!("http://127.0.0.1:{}", app.port ^ 1);
    for origin in ["null", "https://other.example.test", "http://chat.example.test", &other_port] {
        assert_eq!(status(request("/api/sessions").header("origin", origin)).await, 403, "{origin}");
        assert_eq!(status(request("/api/fn/overview").header("origin", origin)).await, 403, "{origin}");
        let headers = [("authorization", "Bearer test-token"), ("origin", origin)];
        assert_eq!(Client::connect(&app, &headers).await.err(), Some(403));
    }
    for host in [format!("other.example.test:{}", app.port), format!("x@127.0.0.1:{}", app.port), "127.0.0.1:1".into()]
    {
        assert_eq!(status(request("/api/sessions").header("host", &host)).await, 403, "{host}");
    }
    let public =
        request("/api/sessions").header("host", "chat.example.test").header("origin", "https://chat.example.test");
    assert_eq!(status(public).await, 200);
    assert_eq!(status(request("/api/sessions").header("host", format!("localhost:{}", app.port))).await, 200);
}

#[tokio::test]
async fn the_cookie_alone_neither_reads_nor_writes_nor_opens_the_socket() {
    let app = App::started().await;
    let (cookie, secret) = sign_in(&app).await;
    assert!(
        cookie.starts_with(&format!("skilldock_{}=", app.port)) && !cookie.contains(TOKEN) && !cookie.contains(&secret)
    );
    let with_cookie = |method| app.bare(method, "/api/sessions").header("cookie", &cookie);
    assert_eq!(status(with_cookie("GET")).await, 401);
    assert_eq!(status(with_cookie("GET").header("x-skilldock-secret", &secret)).await, 200);
    let with_key = |method| app.bare(method, &format!("/api/sessions?key={}", &secret[..32]));
    assert_eq!(status(with_key("GET").header("cookie", &cookie)).await, 200);
    assert_eq!((status(with_key("GET")).await, status(with_key("POST").header("cookie", &cookie)).await), (401, 401));
    assert_eq!(status(with_cookie("POST")).await, 401);
    assert_eq!(status(with_cookie("POST").header("x-skilldock-secret", &secret)).await, 200);
    assert_eq!(status(app.bare("GET", "/api/sessions").bearer_auth(cookie.split_once('=').unwrap().1)).await, 401);

    assert_eq!(Client::connect(&app, &[("cookie", &cookie)]).await.err(), Some(401));
    let offered = format!("skilldock, secret.{secret}");
    assert!(Client::connect(&app, &[("cookie", &cookie), ("sec-websocket-protocol", &offered)]).await.is_ok());
}

#[tokio::test]
async fn signing_in_leads_only_to_our_own_pages() {
    let app = App::started().await;
    for (next, expected) in
        [("/chat/a", "/chat/a"), ("//other.example.test", "/"), ("/\"><b>", "/"), ("javascript:1", "/")]
    {
        let page = app.bare("POST", "/sign-in").body(format!("token={TOKEN}&next={next}")).send().await.unwrap();
        assert!(page.text().await.unwrap().contains(&format!("data-next=\"{expected}\"")), "{next}");
    }
}
