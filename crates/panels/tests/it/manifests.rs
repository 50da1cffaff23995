use std::fs;

use serde_json::json;
use skilldock_panels::PanelChange;
use skilldock_protocol::{ErrorCode, IntentStatus};

use crate::{Fixture, assert_has, weather, weather_with};

#[tokio::test]
async fn built_in_manifests_pass_the_rules() {
    let list = Fixture::new().await.panels.registry().await.list();
    assert_eq!(list.ignored, []);
    let views: Vec<_> = list.panels.iter().map(|panel| panel.manifest.view_intent.as_deref()).collect();
    assert_eq!(views, [None, Some("show_recents"), Some("show_links"), Some("list_tasks")]);
}

#[tokio::test]
async fn a_bad_manifest_is_refused_with_its_reason() {
    let fixture = Fixture::new().await;
    let intent = weather()["intents"][0].clone();
    let cases = [
        ("/version", json!("2.0"), "only 1.x"),
        ("/version", json!("10.1"), "only 1.x"),
        ("/panelId", json!("recent"), "built-in"),
        ("/panelId", json!("quick-links-7"), "built-in"),
        ("/title", json!(" "), "`title`"),
        ("/title", json!("x".repeat(70_000)), "64 KiB"),
        ("/intents", json!([intent, intent]), "repeated"),
        ("/intents/0", json!({ "name": "forecast" }), "`intents[0]`: missing field `description`"),
        ("/intents/0/handler", json!("api:/api/panels/weather-2/forecast"), "own path"),
        ("/intents/0/handler", json!("api:/api/panels/weather/.."), "own path"),
        ("/intents/0/handler", json!("api:/api/panels/weather/%2e%2e"), "own path"),
        ("/intents/0/handler", json!("api:/api/panels/weather/a?b"), "own path"),
        ("/intents/0/paramsSchema", json!({ "$ref": "other.json" }), "outside"),
        ("/intents/0/paramsSchema", json!({ "properties": { "a": { "pattern": "(a+)\\1" } } }), "paramsSchema"),
        ("/endpoint", json!(null), "`endpoint` is missing"),
        ("/endpoint", json!("ftp://127.0.0.1"), "http or https"),
        ("/endpoint", json!("http://panel.invalid"), "loopback"),
    ];
    for (pointer, value, reason) in cases {
        let error = fixture.panels.register(weather_with(pointer, value)).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidManifest);
        assert_has(&error.message, reason);
    }
    assert!(fixture.panels.registry().await.panel("weather").is_none());
}

#[tokio::test]
async fn a_registered_panel_is_replaced_kept_and_removed() {
    let fixture = Fixture::new().await;
    for version in [json!(1), json!(1.0), json!("1"), json!("1.4.2")] {
        fixture.panels.register(weather_with("/version", version)).await.unwrap();
    }
    let fixture = fixture.restart().await;
    assert_eq!(fixture.panels.registry().await.panel("weather").unwrap().version, "1.4.2");
    fixture.panels.remove("weather").await.unwrap();
    assert_eq!(fixture.panels.remove("weather").await.unwrap_err().code, ErrorCode::NotFound);
    assert_has(&fixture.panels.remove("recent").await.unwrap_err().message, "built in");
}

#[tokio::test]
async fn a_panel_lasts_as_long_as_its_host_is_allowed() {
    let fixture = Fixture::new().await;
    fixture.allowed_hosts.lock().unwrap().push("Panel.invalid".into());
    fixture.panels.register(weather_with("/endpoint", json!("http://panel.invalid"))).await.unwrap();
    fixture.allowed_hosts.lock().unwrap().clear();
    let registry = fixture.panels.registry().await;
    assert!(registry.panel("weather").is_none());
    assert_has(&registry.list().ignored[0].reason, "loopback");
}

#[tokio::test]
async fn files_take_effect_as_they_are_saved() {
    let fixture = Fixture::new().await;
    let mut changes = fixture.panels.changes();
    let file = fixture.data.path().join("panels/Weather.JSON");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, format!("\u{feff}// Mine\r\n{}\r\n", weather().to_string().replace("}]", "},]"))).unwrap();
    assert_eq!(changes.recv().await.unwrap(), PanelChange::Registry);
    assert_eq!(fixture.panels.registry().await.panel("weather").unwrap().title, "Weather");
    assert_eq!(fixture.panels.remove("weather").await.unwrap_err().code, ErrorCode::Conflict);

    fs::write(&file, weather_with("/version", json!("2")).to_string()).unwrap();
    assert_has(&fixture.panels.registry().await.list().ignored[0].reason, "only 1.x");
    fs::remove_file(&file).unwrap();
    assert_eq!(fixture.panels.registry().await.list().ignored, []);
}

#[tokio::test]
async fn unknown_fields_are_refused_in_nested_and_composed_schemas() {
    let fixture = Fixture::new().await;
    let place = json!({ "properties": { "city": { "type": "string" } } });
    let cases = [
        (json!({ "properties": { "place": place } }), json!({ "place": { "town": "Oslo" } }), "`place.town`"),
        (
            json!({ "$ref": "#/$defs/place", "$defs": { "place": place } }),
            json!({ "city": "a", "town": "b" }),
            "no field `town`.",
        ),
        (json!({ "allOf": [{ "$ref": "#" }], "required": ["city"] }), json!({}), "`city` is required"),
        (
            json!({ "properties": { "day": { "format": "date" } } }),
            json!({ "day": "soon" }),
            "`day` must have the format date.",
        ),
        (
            json!({ "properties": { "days": { "items": { "type": "integer" } } } }),
            json!({ "days": [1, "2"] }),
            "`days.1` must be of type integer.",
        ),
        (json!({ "properties": { "city": { "pattern": "^\\w+$" } } }), json!({ "city": "a b" }), "`city` must match"),
    ];
    for (schema, params, named) in cases {
        fixture.panels.register(weather_with("/intents/0/paramsSchema", schema)).await.unwrap();
        let result = fixture.run("weather", "forecast", params).await;
        assert_eq!(result.status, IntentStatus::Invalid);
        assert_has(&result.message.unwrap(), named);
    }
}

#[tokio::test]
async fn a_schema_may_have_a_relative_id() {
    let fixture = Fixture::new().await;
    let schema = json!({ "$id": "forecast.json", "required": ["city"] });
    fixture.panels.register(weather_with("/intents/0/paramsSchema", schema)).await.unwrap();
    assert_eq!(fixture.say("weather", "forecast", json!({})).await, "`city` is required.");
}

#[tokio::test]
async fn a_field_of_the_wrong_type_is_not_called_unknown() {
    let fixture = Fixture::new().await;
    let place = json!({ "properties": { "city": { "type": "string" } } });
    for schema in [json!({ "$ref": "#/$defs/place", "$defs": { "place": place } }), json!({ "allOf": [place] })] {
        fixture.panels.register(weather_with("/intents/0/paramsSchema", schema)).await.unwrap();
        assert_eq!(fixture.say("weather", "forecast", json!({ "city": 5 })).await, "`city` must be of type string.");
    }
}
