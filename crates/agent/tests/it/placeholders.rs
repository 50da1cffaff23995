use skilldock_agent::TurnSkill;

use crate::harness::{skill, turn};

fn with_text(text: &str) -> TurnSkill {
    TurnSkill { text: text.into(), plugin_folder: Some("/plugin".into()), ..skill("move", true) }
}

#[test]
fn arguments_and_folders_are_filled_in_and_prices_are_not() {
    for (text, message, expected) in [
        ("Close $ARGUMENTS today.", "$move 4711 now", "Close 4711 now today."),
        ("Close ${ARGUMENTS}.", "Please $move 4711", "Close Please 4711."),
        ("Close $ARGUMENTS.", "$move-tools and $move  it", "Close $move-tools and it."),
        ("Close $ARGUMENTS.", "/set:move\nit", "Close it."),
        ("From $ARGUMENTS[0] to $ARGUMENTS[1]$ARGUMENTS[7].", "/move \"old town\" Lyon", "From old town to Lyon."),
        ("From $0 to $1.", "/move Paris Lyon", "From Paris to Lyon."),
        (
            "---\nargument-hint: x\n---\nFix $1, then $2.",
            "/move #12 it's",
            "---\nargument-hint: x\n---\nFix #12, then it's.",
        ),
        (
            "$ARGUMENTS: $0.85, $12, $1,000, $2k, $1 each, $9.",
            "/move a b c",
            "a b c: $0.85, $12, $1,000, $2k, $1 each, $9.",
        ),
        ("One is $1 and two are $2. awk '{print $1}'", "/move a b c", "One is $1 and two are $2. awk '{print $1}'"),
        ("Free tier is $0 and the trial is $1.", "/move a b", "Free tier is $0 and the trial is $1."),
        ("$ARGUMENTS\nPro is $1/user, $2/hour", "/move a b", "a b\nPro is $1/user, $2/hour"),
        (
            "$ARGUMENTS\nCompare $1 each time\nawk '{print $2}'",
            "/move a b",
            "a b\nCompare a each time\nawk '{print $2}'",
        ),
        ("---\nname: fancy\n---\n$ARGUMENTS", "/fancy one two", "---\nname: fancy\n---\none two"),
        ("${CLAUDE_SKILL_DIR}/a $CLAUDE_PLUGIN_ROOT/b {baseDir}/c", "", "/skills/move/a /plugin/b /skills/move/c"),
        ("$ARGUMENTS_FILE ${HOME} é$ {", "/move a", "$ARGUMENTS_FILE ${HOME} é$ {"),
        ("Say $ARGUMENTS", "/move $ARGUMENTS {baseDir} !`id`", "Say $ARGUMENTS {baseDir} !`id`"),
    ] {
        assert_eq!(with_text(text).as_invoked(Some(&turn(2, message))), expected);
    }
    assert!(with_text("Close $ARGUMENTS.").as_invoked(None).contains("No arguments were given"));
}

#[test]
fn only_a_command_line_is_a_command_and_an_argument_cannot_change_it() {
    let skill = with_text("State: !`git log $ARGUMENTS` and wow!`no`\n```\n!`example`\n```\n```!\nls\npwd\n```\nEnd");
    assert_eq!(skill.commands(Some("-3 main")), ["git log -3 main", "ls\npwd"]);
    assert_eq!(skill.commands(Some("x; touch y")), ["ls\npwd"]);
    let text = skill.filled(Some("main"), &|command| command.starts_with("git").then(|| "OUT".to_owned()));
    assert!(text.starts_with("State: OUT and wow!`no`\n```\n!`example`\n```\n[`ls\npwd` has not been run."), "{text}");
}
