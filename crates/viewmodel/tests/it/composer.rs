use skilldock_protocol::{InputItem, Skill};
use skilldock_viewmodel::composer::{ActiveMention, MentionKind, items_after_edit, suggest_files, suggest_skills};

use crate::picker::skill;

fn skills() -> Vec<Skill> {
    let ids = ["review-diff", "review", "test-driven-development", "home", "5", "5-whys", "my skill"];
    let mut skills: Vec<Skill> = ids.iter().map(|id| skill(id, "Says where the path goes.")).collect();
    skills.push(Skill { disable_user_invocation: true, ..skill("review-rules", "") });
    skills.push(Skill { disabled: true, ..skill("review-old", "") });
    skills
}

/// `|` marks the caret.
fn typing(text: &str) -> Option<ActiveMention> {
    let caret = text.split('|').next().unwrap().encode_utf16().count();
    ActiveMention::at(&text.replace('|', ""), caret as u32)
}

fn offered(text: &str) -> Vec<String> {
    let typing = typing(text).filter(|typing| typing.kind == MentionKind::Skill);
    let suggestions = typing.map(|typing| suggest_skills(&skills(), &typing.query)).unwrap_or_default();
    suggestions.into_iter().map(|suggestion| suggestion.name).collect()
}

fn completed(text: &str, name: &str) -> String {
    let replacement = typing(text).unwrap().complete(name);
    let mut units: Vec<u16> = text.replace('|', "").encode_utf16().collect();
    units.splice(replacement.start as usize..replacement.end as usize, replacement.text.encode_utf16());
    String::from_utf16(&units).unwrap()
}

fn chips(text: &str) -> Vec<String> {
    items_after_edit(&[], "", text, &skills()).iter().map(|item| item.name().to_owned()).collect()
}

#[test]
fn a_dollar_at_the_start_of_a_word_offers_skills_that_a_person_may_invoke() {
    assert_eq!(offered("$rev|"), ["review", "review-diff"]);
    assert_eq!(offered("use ($Rev|)"), ["review", "review-diff"]);
    assert_eq!(offered("`code` 🙂 $tdd| now"), ["test-driven-development"]);
    assert_eq!(offered("a stray `\n$5-|"), ["5-whys"]);
    assert_eq!(offered("$|").len(), 7);
}

#[test]
fn the_best_eight_of_many_are_offered() {
    let many: Vec<Skill> = (0..10_000).rev().map(|number| skill(&format!("skill-{number}"), "")).collect();
    let suggestions = suggest_skills(&many, "skill-7");
    assert_eq!((suggestions.len(), suggestions[0].name.as_str()), (8, "skill-7"));
}

#[test]
fn amounts_variables_addresses_and_code_stay_text() {
    let texts = ["$5", "$4.99", "$HOME", "${home}", "$path", "a$review", "\\$review", "`$review", "``a ` $review"];
    for text in texts.into_iter().chain(["```sh\necho\n$review"]) {
        assert_eq!(offered(&format!("{text}|")), [""; 0], "{text}");
        assert_eq!(chips(text), [""; 0], "{text}");
    }
    for text in ["ann@example.com|", "`@src|`", "|@src", "@src |", "@\"a b\"|"] {
        assert_eq!(typing(text), None, "{text}");
    }
}

#[test]
fn completing_replaces_the_whole_word_at_utf16_offsets() {
    assert_eq!(completed("🙂é $re|", "review"), "🙂é $review ");
    assert_eq!(completed("🙂 $re|vw 🙂", "review"), "🙂 $review 🙂");
    assert_eq!(completed("($re|), then", "review"), "($review), then");
    assert_eq!(completed("@main.|", "src/main.rs"), "@src/main.rs ");
    assert_eq!(completed("@my|", "my notes.txt"), "@\"my notes.txt\" ");
    assert_eq!(completed("@\"my n| and more", "my notes.txt"), "@\"my notes.txt\" and more");
    assert_eq!(typing("🙂 @\"my n|otes\"").unwrap().query, "my n");
}

#[test]
fn an_id_in_full_gets_one_chip() {
    assert_eq!(chips("$home, ($review-diff). $home $\"my skill\""), ["home", "review-diff", "my skill"]);
    assert_eq!(chips("$revie $review-rules $review-old @review"), [""; 0]);
}

#[test]
fn a_chip_goes_with_its_word_and_stays_away_once_removed() {
    let file = suggest_files(&["docs/my notes.txt".into()], "my").remove(0).item;
    let image = InputItem::Image { name: "cat.png".into(), data: None, digest: Some("abc".into()) };
    let text = "$review @\"docs/my notes.txt\"";
    let items = items_after_edit(&[image.clone(), file.clone()], "", text, &skills());
    let review = InputItem::Skill { name: "review".into(), path: Some("/skills/review/SKILL.md".into()) };
    assert_eq!(items, [image.clone(), file.clone(), review.clone()]);
    assert_eq!(items_after_edit(&items, text, "$review", &skills()), [image.clone(), review]);
    assert_eq!(items_after_edit(&items, text, &text[1..], &skills()), [image, file]);
    assert_eq!(items_after_edit(&[], "$review", "$review it", &skills()), []);
}

#[test]
fn file_completion_puts_names_first() {
    let named = ["report/index.md", "src/a/b/Report.md", "re-export.md", ".gitignore"].map(str::to_owned);
    let paths: Vec<String> = named.into_iter().chain((0..30).map(|number| format!("many/{number}.txt"))).collect();
    let find = |query| skilldock_viewmodel::composer::rank_paths(paths.clone(), query);

    assert_eq!(find("report"), ["src/a/b/Report.md", "re-export.md", "report/index.md"]);
    assert_eq!(find("./src/a/rep"), ["src/a/b/Report.md"]);
    assert_eq!((find("").len(), find("")[0].as_str()), (20, ".gitignore"));
}
