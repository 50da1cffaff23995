use serde_json::json;
use skilldock_test_support::Reply;

use crate::support::{App, TOKEN};

#[tokio::test]
async fn pages_and_server_functions_are_behind_the_checks_and_assets_are_not() {
    let app = App::started().await;
    let status = async |method, route| app.bare(method, route).send().await.unwrap().status().as_u16();
    for route in
        ["/", "/chat/x", "/library", "/settings", "/usage", "/later", "/api/fn/catalog", "/api/fn/update_attributes"]
    {
        assert_eq!([status("GET", route).await, status("POST", route).await], [401, 401], "{route}");
    }
    assert_eq!([status("GET", "/favicon.svg").await, status("POST", "/favicon.svg").await], [200, 401]);
}

#[tokio::test]
async fn the_log_names_a_requests_route_but_never_its_token_or_query() {
    let mut app = App::new().await;
    app.env.push(("SKILLDOCK_LOG", "skilldock=trace".to_owned()));
    app.start().await;
    app.bare("GET", &format!("/?token={TOKEN}")).send().await.unwrap();
    app.get("/api/search?q=confidential").await;
    app.call("GET", "/api/sessions/confidential", json!(null)).await;
    app.ok("POST", "/api/fn/search", json!({"query": "confidential"})).await;
    let log = app.stderr();
    for named in
        [r#"method=GET route="/api/search""#, r#"route="/api/sessions/{id}""#, r#"call="search""#, "status=404"]
    {
        assert!(log.contains(named), "{named} is not in {log}");
    }
    assert!(!log.contains(TOKEN) && !log.contains("confidential"), "{log}");
}

#[tokio::test]
async fn the_api_key_reaches_the_provider_and_nothing_else() {
    let key = "sk-never-to-be-seen";
    let mut app = App::new().await;
    app.env.extend([("MY_KEY", key.to_owned()), ("SKILLDOCK_LOG", "debug".to_owned())]);
    app.config["agents"][0]["chat"]["apiKeyEnv"] = json!("MY_KEY");
    app.start().await;
    app.model.push(Reply::status(401, json!({"error": {"message": format!("Incorrect API key provided: {key}")}})));
    let mut client = app.chat().await;
    assert_eq!(client.turn(json!({"text": "hi"})).await["status"], "error");
    assert_eq!(app.model.requests()[0].headers["authorization"], format!("Bearer {key}"));

    let page = app.bare("GET", &format!("/chat/{}", client.session)).bearer_auth(TOKEN).send().await.unwrap();
    assert_eq!(page.status(), 200);
    let mut kept = format!("{}{:?}{}", page.text().await.unwrap(), client.seen, app.get("/api/agents").await);
    app.terminate().await;
    kept += &app.stderr();
    kept += &String::from_utf8_lossy(&std::fs::read(app.path("data/skilldock.db")).unwrap());
    assert!(!kept.contains(key));
}
