//! Uploads of any kind, and downloads.

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client, TOKEN};

#[tokio::test]
async fn an_upload_of_any_kind_reaches_the_tools_of_the_chat_and_of_its_fork() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let (session, bytes) = (client.session.clone(), [b"%PDF-1.7\n\0".as_slice(), &[7; 5 << 20]].concat());
    let upload = app.bare("POST", &format!("/api/sessions/{session}/attachments?name=form.pdf")).bearer_auth(TOKEN);
    let stored: Value = upload.body(bytes.clone()).send().await.unwrap().json().await.unwrap();
    client.turn(json!({"text": "Fill it", "items": [{"type": "file", "name": "../my form.pdf", "digest": stored["digest"]}]})).await;

    let fork = app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await["sessionId"].take();
    let fork = fork.as_str().unwrap();
    app.ok("DELETE", &format!("/api/sessions/{session}"), Value::Null).await;
    assert!(!app.path(&format!("data/attachments/{session}")).exists());
    Client::join(&app, fork, json!({"afterSeq": app.events(fork).await.len()}))
        .await
        .turn(json!({"text": "Go on"}))
        .await;
    let folder = app.path(&format!("data/scratch/{fork}/attachments/{}", &stored["digest"].as_str().unwrap()[..12]));
    let file = std::fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    assert!(std::fs::read(&file).unwrap() == bytes);
    assert!(app.model.requests()[1].body.to_string().contains(file.to_str().unwrap()));
}

#[tokio::test]
async fn a_download_is_never_a_page_and_never_a_private_file() {
    let app = App::started().await;
    let session = app.new_session().await;
    app.write("a b.html", "<script>1</script>");
    let get = |path: &str| {
        app.bare("GET", &format!("/api/sessions/{session}/file?inline=true&path={path}")).bearer_auth(TOKEN).send()
    };
    let page = get("a%20b.html").await.unwrap();
    assert_eq!(page.headers()["content-disposition"], "attachment; filename*=UTF-8''a%20b.html");
    assert_eq!(page.text().await.unwrap(), "<script>1</script>");
    for private in ["config.json", "data/skilldock.db", ".."] {
        assert_eq!(get(private).await.unwrap().status(), 403, "{private}");
    }
}

#[tokio::test]
async fn a_previewed_page_loads_only_the_web_files_beside_it() {
    let app = App::started().await;
    let session = app.new_session().await;
    for file in ["site/index.html", "site/app.js", "site/.hidden.js", "site/keys.json", "outside.js"] {
        app.write(file, "x");
    }
    let address =
        app.services().applets.open_page(&session.as_str().into(), "site/index.html".into(), false).await.unwrap();
    for (name, status) in
        [("index.html", 200), ("app.js", 200), (".hidden.js", 403), ("keys.json", 403), ("..%2Foutside.js", 403)]
    {
        assert_eq!(
            app.bare("GET", &address.replace("index.html", name)).send().await.unwrap().status(),
            status,
            "{name}"
        );
    }
    assert_eq!(app.bare("GET", "/api/previews/guess/index.html").send().await.unwrap().status(), 401);
}

#[tokio::test]
async fn a_typed_path_is_attached_and_the_step_limit_is_a_setting() {
    let mut app = App::new().await;
    app.config["agents"][0]["maxSteps"] = json!(2);
    app.start().await;
    app.write("plan.txt", "Leave at nine.");
    (0..3).for_each(|_| app.model.push(Reply::tool_call("list", json!({}))));
    let settled = app.chat().await.turn(json!({"text": "See @plan.txt, and ask @nobody"})).await;
    assert_eq!((&settled["reachedStepLimit"], app.model.requests().len()), (&json!(true), 2));
    assert!(app.model.requests()[0].body.to_string().contains("Leave at nine."));
}

#[tokio::test]
async fn a_table_is_split_by_its_own_delimiter() {
    let app = App::started().await;
    let session = app.new_session().await;
    for text in [
        "a,b\nx,\"1,50\"",
        "Name;Price, EUR\nx;1,50",
        "Title\r\na;b\r\nx;1,50\r\n",
        "\u{feff}sep=;\na;b\nx;1,50",
        "a\tb\nx\t1,50",
    ] {
        app.write("t.csv", text);
        let content =
            app.services().applets.preview(&session.as_str().into(), "t.csv".into(), None).await.unwrap().content;
        let Some(skilldock_protocol::PreviewContent::Table { rows, .. }) = content else { panic!("{text}") };
        assert_eq!(rows.last().unwrap(), &["x", "1,50"], "{text}");
    }
}
