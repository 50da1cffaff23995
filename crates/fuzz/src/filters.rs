//! The input is up to three lines: the includes, the excludes, and a name to look up.

use std::collections::HashSet;
use std::fs;
use std::sync::LazyLock;

use skilldock_skills::{Environment, Filter, FilterError, Library, NameError, Sources, State};

const FILES: [&str; 9] = [
    "work/.claude/skills/oars/SKILL.md",
    "home/.claude/skills/oars/SKILL.md",
    "home/.codex/skills/oars/SKILL.md",
    "home/.codex/skills/nets/.SKILL.md",
    "home/.gemini/skills/sails/.SKILL.md",
    "home/.agents/skills/sails/SKILL.md",
    "home/.agents/skills/Åror/SKILL.md",
    "home/.claude/plugins/deck/skills/oars/SKILL.md",
    "home/.claude/plugins/deck/skills/ropes/SKILL.md",
];

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    for file in FILES.map(|file| folder.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "---\ndescription: Rows.\n---\n").unwrap();
    }
    let plugins = r#"{"plugins": {"deck@port": {"installPath": "deck"}}}"#;
    fs::write(folder.path().join("home/.claude/plugins/installed_plugins.json"), plugins).unwrap();
    let home = Environment::with_home(folder.path().join("home"));
    let library = Library::scan(&Sources::standard(home, folder.path().join("work")));
    assert_eq!(library.copies().count(), FILES.len());
    library
});

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let mut lines = text.splitn(3, '\n');
    let [include, exclude, name] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let state = [State::Enabled, State::Disabled, State::All][input.len() % 3];
    let retyped = |tokens: &str| tokens.to_ascii_uppercase().replace(',', " ,, ").replace(':', " : ");
    let (filter, twin) = match (parse(include, exclude, state), parse(&retyped(include), &retyped(exclude), state)) {
        (Ok(filter), Ok(twin)) => (filter, twin),
        (Err(error), Err(_)) => return names_a_bad_token(&error, &format!("{include},{exclude}")),
        outcomes => panic!("case or spacing decides what is a filter: {outcomes:?}"),
    };
    let selected = keys(&filter);
    assert_eq!(selected, keys(&twin), "case or spacing changed the selection");
    assert_eq!(selected.len(), HashSet::<_>::from_iter(&selected).len(), "a skill is selected twice");
    let is_in_state = |disabled: bool| state == State::All || disabled == (state == State::Disabled);
    assert!(LIBRARY.select(&filter).iter().all(|copy| is_in_state(copy.skill.disabled)));
    excludes_only_take_away(include, exclude, state, &selected);
    a_name_leads_to_one_skill(&filter, name);
}

fn parse(include: &str, exclude: &str, state: State) -> Result<Filter, FilterError> {
    Filter::parse(&[include.to_owned()], &[exclude.to_owned()], state)
}

fn keys(filter: &Filter) -> Vec<&'static str> {
    LIBRARY.select(filter).into_iter().map(|copy| &*copy.skill.key).collect()
}

fn names_a_bad_token(error: &FilterError, tokens: &str) {
    let bad = tokens.split(',').map(str::trim).find(|token| parse(token, "", State::All).is_err());
    assert!(bad.is_some_and(|token| error.to_string().starts_with(&format!("`{token}`"))), "{error}");
}

fn excludes_only_take_away(include: &str, exclude: &str, state: State, selected: &[&str]) {
    let mut included = keys(&parse(include, "", state).unwrap());
    included.retain(|key| selected.contains(key));
    assert_eq!(included, selected, "an exclude added a skill or moved one");
    if exclude.split(',').any(|token| !token.trim().is_empty()) {
        let excluded = keys(&parse(exclude, "", state).unwrap());
        assert!(!selected.iter().any(|key| excluded.contains(key)), "an excluded skill is selected");
    }
}

/// Whatever an error offers must work when it is typed back.
fn a_name_leads_to_one_skill(filter: &Filter, name: &str) {
    match LIBRARY.named(filter, name) {
        Ok(copy) => assert_eq!(LIBRARY.named(filter, &copy.skill.key).unwrap().skill.key, copy.skill.key),
        Err(NameError::Ambiguous { choices, .. }) => {
            let meant = choices.iter().map(|choice| &LIBRARY.named(filter, choice).unwrap().skill.key);
            assert_eq!(meant.collect::<HashSet<_>>().len(), choices.len(), "{choices:?}");
        }
        Err(NameError::NotFound { suggestions, .. }) => {
            let is_unknown = |name: &String| matches!(LIBRARY.named(filter, name), Err(NameError::NotFound { .. }));
            assert!(!suggestions.iter().any(is_unknown), "{suggestions:?}");
        }
    }
}
