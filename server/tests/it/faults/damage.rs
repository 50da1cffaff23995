//! What `doctor` says of a damaged database.

use super::DATABASE;
use crate::support::App;

#[tokio::test]
async fn doctor_names_a_database_that_was_cut_short_and_the_next_step() {
    let mut app = App::started().await;
    app.new_session().await;
    app.terminate().await;
    let doctor = async || {
        let output = app.run(&["doctor", "--config", "config.json", "--data-dir", "data", "--port", "0"]).await;
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    assert!(doctor().await.0);
    let file = std::fs::File::options().write(true).open(app.path(DATABASE)).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    let (is_fine, said) = doctor().await;
    assert!(!is_fine && said.contains("is damaged") && said.contains("restore a backup"), "{said}");
}
