use crate::support::App;

async fn help(app: &App, arguments: &[&str]) -> String {
    let output = app.run(&[arguments, &["--help"]].concat()).await;
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The overview, and then each command's page.
pub async fn pages() -> Vec<String> {
    let app = App::new().await;
    let overview = help(&app, &[]).await;
    let rows = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let mut pages = vec![overview.clone()];
    for command in rows.map_while(|row| row.split_whitespace().next()).filter(|command| *command != "help") {
        pages.push(help(&app, &[command]).await);
    }
    pages
}

#[tokio::test]
async fn every_command_keeps_its_help() {
    insta::assert_snapshot!("help", pages().await.join("\n--------\n\n"));
}
