//! What is said to a program, as text.

use serde_json::{Value, json};
use skilldock_agent::{
    Attachments, ListedSkill, TurnSkill, UNDONE_NOTE, UserContent, inlined, matches_note, system_prompt, tagged_block,
};
use skilldock_protocol::{Block, Turn};

use crate::DelegatedTurn;

const MAX_RECAP_BYTES: usize = 60_000;
const MAX_RECAP_PART_BYTES: usize = 12_000;
const MAX_RECAP_CALL_BYTES: usize = 600;

/// The instructions, the toolbox's sections (if the program gets its tools) and the list of reference skills.
/// It says which skills hold now, so it goes with every turn in which it differs from the last.
pub(crate) fn context(turn: &DelegatedTurn, with_tools: bool) -> String {
    let sections = if with_tools { turn.toolbox.prompt_sections(true) } else { Vec::new() };
    let listed: Vec<TurnSkill> = turn.listed_skills().into_iter().cloned().collect();
    let whole: Vec<&str> = turn.whole_skills().into_iter().map(|skill| skill.id.as_str()).collect();
    let auto = &turn.skills.auto;
    let selection = match (listed.is_empty(), whole.is_empty()) {
        _ if auto.others > 0 || !auto.listed.is_empty() => "The user lets you use any of their skills.".to_owned(),
        (true, true) => "The user has no skills selected in this chat now.".to_owned(),
        (false, true) => "The skills listed above are those that the user has selected now.".to_owned(),
        (true, false) => format!("The user has now selected the skills {whole:?}, whose text is in this conversation."),
        (false, false) => {
            format!(
                "The user has now selected the skills listed above, and {whole:?}, whose text is in this conversation."
            )
        }
    };
    let prompt = system_prompt(&turn.instructions, sections, &listed, auto);
    let text = format!("{prompt}\n\n{selection} This replaces any earlier selection.");
    tagged_block("context", "skilldock", text.trim_start())
}

/// A text as an item of a prompt, which both protocols write alike.
pub(crate) fn text_item(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// A skill's text in a block, and where its folder is.
pub(crate) fn skill(skill: &TurnSkill, turn: &DelegatedTurn) -> String {
    inlined(&[skill], turn.invoking(skill))
}

/// The message to answer, after its files, and its images.
pub(crate) fn message(turn: &DelegatedTurn) -> UserContent {
    let attachments = Attachments::new(turn.attachments.clone(), turn.attachment_folder.clone());
    let Some((last, earlier)) = turn.turns.split_last() else { return "".into() };
    let mut content = attachments.content_of(&last.message.input, true);
    let notes = [
        earlier.last().is_some_and(Turn::is_undone).then(|| UNDONE_NOTE.to_owned()),
        lasting_note(turn),
        dismissed_note(turn, earlier.last()),
        turn.skills.auto.matches.get(&last.seq).and_then(|matches| matches_note(matches)),
    ];
    content.text = notes.into_iter().flatten().chain([content.text]).collect::<Vec<_>>().join("\n\n");
    content
}

/// The program keeps its own history, and may have summarised it without a word.
fn lasting_note(turn: &DelegatedTurn) -> Option<String> {
    let lasting: Vec<ListedSkill> = turn.skills.lasting().into_iter().map(|it| it.skill.listed()).collect();
    let note = "[These skills were used earlier and still apply. Read one again if you no longer have its text.]";
    (!lasting.is_empty()).then(|| format!("{note}\n{}", ListedSkill::lines(&lasting)))
}

fn dismissed_note(turn: &DelegatedTurn, previous: Option<&Turn>) -> Option<String> {
    let since = previous?.seq;
    let ids: Vec<&String> = turn.skills.dismissed.iter().filter(|(_, seq)| **seq >= since).map(|(id, _)| id).collect();
    (!ids.is_empty()).then(|| format!("[The user has taken the skills {ids:?} out. Do not follow them any more.]"))
}

/// The earlier turns that the program has not seen: all of them, unless `turn.thread` was `resumed`.
pub(crate) fn recap(turn: &DelegatedTurn, resumed: bool) -> Option<String> {
    let through = turn.thread.as_ref().filter(|_| resumed).map_or(0, |thread| thread.through_turn_seq);
    let (_, earlier) = turn.turns.split_last()?;
    // A turn that got no answer may never have reached the program.
    let is_unseen = |turn: &&Turn| turn.seq > through || (turn.seq == through && answer(turn).is_empty());
    let (mut told, mut bytes) = (Vec::new(), 0);
    for unseen in earlier.iter().filter(is_unseen).rev() {
        let text = told_turn(unseen);
        bytes += text.len();
        if bytes > MAX_RECAP_BYTES {
            told.push("[Earlier turns are left out.]".to_owned());
            break;
        }
        told.push(text);
    }
    told.reverse();
    let opening = "These turns of this chat took place without you. They are background, and need no answer.";
    (!told.is_empty()).then(|| format!("{opening}\n{}", tagged_block("recap", "earlier turns", &told.join("\n\n"))))
}

fn told_turn(turn: &Turn) -> String {
    let input = &turn.message.input;
    let attached = input.items.iter().map(|item| format!("[Attached: {:?}]\n", item.name()));
    let asked: String = attached.chain([input.text.clone()]).collect();
    let answer = Some(answer(turn)).filter(|text| !text.is_empty()).unwrap_or_else(|| "[No answer.]".to_owned());
    let part = |name, text| tagged_block("message", name, &shortened(text, MAX_RECAP_PART_BYTES));
    format!("{}\n{}", part("user", &asked), part("assistant", &answer))
}

fn answer(turn: &Turn) -> String {
    let parts = turn.blocks.iter().filter_map(|block| match block {
        Block::Text { text, .. } => Some(text.clone()),
        Block::Tool { call, result, .. } => {
            let arguments = shortened(&call.arguments.to_string(), MAX_RECAP_CALL_BYTES);
            let result = result.as_ref().map_or("", |result| &result.result);
            Some(format!(
                "[Called {} with {arguments}. It answered]\n{}",
                call.name,
                shortened(result, MAX_RECAP_CALL_BYTES)
            ))
        }
        _ => None,
    });
    parts.collect::<Vec<_>>().join("\n\n")
}

/// Keeps the start and the end.
pub(crate) fn shortened(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(max_bytes / 2), text.ceil_char_boundary(text.len() - max_bytes / 2));
    format!("{}\n[{} bytes are left out.]\n{}", &text[..head], tail - head, &text[tail..])
}
