use std::sync::Arc;

use skilldock_protocol::{Attributes, AttributesPatch, Catalog, Skill, SkillLocation, SkillMode, estimate_tokens};
use skilldock_viewmodel::picker::{Checked, Filter, Listing, Marked, Picker, Row, RowId};

pub fn skill(path: &str, description: &str) -> Skill {
    let id = path.rsplit('/').next().unwrap();
    Skill {
        id: id.into(),
        key: format!("custom:{path}"),
        name: id.into(),
        description: description.into(),
        skill_path: format!("/skills/{path}/SKILL.md"),
        relative_path: path.into(),
        provider: "custom".into(),
        location: SkillLocation::Custom,
        disabled: false,
        plugin: None,
        source: None,
        command: false,
        tokens: 1000,
        shadows: None,
        disable_model_invocation: false,
        disable_user_invocation: false,
        untrusted: false,
    }
}

/// The dropdown's state, driven as the page drives it.
struct Menu {
    picker: Arc<Picker>,
    attributes: Attributes,
    filter: Filter,
}

impl Menu {
    fn new() -> Self {
        let skills = vec![
            skill("dev/review", "Plan a diff for merging, then build a long guide to it with Python examples."),
            skill("dev/test-driven-development", "Write the failing test first, and review it."),
            skill("home/lists", "Structured lists with items and tags."),
            skill("home/notes", "Café notes in a UI. 会議の議事録を作成します"),
            skill("pdf", "Fill in forms."),
        ];
        let catalog = Catalog { skills, shadowed: vec![skill("old/lists", "An older copy.")], ..Catalog::default() };
        Self {
            picker: Arc::new(Picker::new(Arc::new(catalog))),
            attributes: Attributes::default(),
            filter: Filter::default(),
        }
    }

    fn selecting(entries: &[&str]) -> Self {
        let mut menu = Self::new();
        menu.attributes.selected_skill_ids = entries.iter().map(|entry| (*entry).to_owned()).collect();
        menu
    }

    fn listing(&self, query: &str) -> Listing {
        let selection = self.picker.selection(&self.attributes);
        Listing::new(self.picker.clone(), &self.picker.search(query), &selection, &self.filter)
    }

    fn rows(&self, query: &str) -> Vec<String> {
        let describe = |row| match row {
            Row::Missing(entry) => format!("!{entry}"),
            Row::Group(group) => format!("{}/ {}", group.folder, group.count()),
            Row::Skill { skill, .. } => skill.id.clone(),
        };
        self.listing(query).rows().map(describe).collect()
    }

    fn found(&self, query: &str) -> Vec<String> {
        self.rows(query).into_iter().filter(|row| !row.contains('/')).collect()
    }

    fn toggle(&mut self, query: &str, id: RowId) -> AttributesPatch {
        let listing = self.listing(query);
        let row = listing.row(listing.position(&id).unwrap()).unwrap();
        let patch = listing.toggle(row, &self.picker.selection(&self.attributes));
        self.attributes.apply(&patch);
        patch
    }

    /// The name, description and path of the catalogue's skill at `index`, with matches in brackets.
    fn marks(&self, query: &str, index: usize) -> [String; 3] {
        let marks = self.picker.search(query).marks(&self.picker.catalog().skills[index]);
        let show = |marked: Marked| {
            marked.pieces().into_iter().map(|(text, hit)| if hit { format!("[{text}]") } else { text.into() }).collect()
        };
        [marks.name, marks.description, marks.path].map(show)
    }
}

#[test]
fn skills_are_grouped_by_folder_and_groups_fold() {
    let mut menu = Menu::new();
    assert_eq!(
        menu.rows(" "),
        ["/ 1", "pdf", "dev/ 2", "review", "test-driven-development", "home/ 2", "lists", "notes"]
    );
    menu.filter.folded.insert("dev".into());
    assert_eq!(menu.rows(""), ["/ 1", "pdf", "dev/ 2", "home/ 2", "lists", "notes"]);
    assert_eq!(menu.listing("").skill_count(), 5);
}

#[test]
fn search_covers_name_description_and_path() {
    let menu = Menu::new();
    assert_eq!(menu.found("TDD"), ["test-driven-development"]);
    assert_eq!(menu.found("tags"), ["lists"]);
    assert_eq!(menu.found("home"), ["lists", "notes"]);
    assert_eq!(menu.found("home/lis"), ["lists"]);
    assert_eq!(menu.found("CAFÉ"), ["notes"]);
    assert_eq!(menu.found("議事録"), ["notes"]);
}

#[test]
fn a_name_outranks_a_description_and_its_group_leads() {
    let menu = Menu::new();
    assert_eq!(menu.found("review"), ["review", "test-driven-development"]);
    assert_eq!(menu.rows("no")[..2], ["home/ 1", "notes"]);
    assert_eq!(menu.found("li"), ["lists"]);
    assert_eq!(menu.found("p")[0], "pdf");
}

#[test]
fn every_word_must_match_in_any_order() {
    let menu = Menu::new();
    assert_eq!(menu.found("failing dev"), ["test-driven-development"]);
    assert_eq!(menu.found("failing home"), [""; 0]);
    assert_eq!(menu.found("!?"), [""; 0]);
    assert_eq!(menu.found(&"x".repeat(100_000)), [""; 0]);
}

#[test]
fn letters_scattered_through_a_description_are_no_match() {
    let menu = Menu::new();
    assert_eq!(menu.found("pdf"), ["pdf"]);
    assert_eq!(menu.found("ui"), ["notes"]);
}

#[test]
fn a_slip_of_the_fingers_still_finds_the_skill() {
    let menu = Menu::new();
    assert_eq!(menu.found("structred"), ["lists"]);
    assert_eq!(menu.found("pyhton"), ["review"]);
    assert_eq!(menu.found("reveiw")[0], "review");
}

#[test]
fn matches_are_marked_and_brought_into_sight() {
    let menu = Menu::new();
    assert_eq!(menu.marks("list", 2), ["[list]s", "Structured [list]s with items and tags.", "home/[list]s"]);
    assert_eq!(menu.marks("drdev", 1)[0], "test-[dr]iven-[dev]elopment");
    assert_eq!(menu.marks("tdd", 1)[0], "[t]est-[d]riven-[d]evelopment");
    assert_eq!(menu.marks("developmnet", 1)[0], "test-driven-[developme]n[t]");
    assert_eq!(menu.marks("mriven", 1)[0], "test-d[riven]-development");
    assert_eq!(menu.marks("python", 0)[1], "…guide to it with [Python] examples.");
    assert_eq!(menu.marks("議事録 café", 3)[1], "[Café] notes in a UI. 会議の[議事録]を作成します");
}

#[test]
fn a_group_selects_the_rest_then_nothing() {
    let mut menu = Menu::selecting(&["lists", "pdf"]);
    let home = |menu: &Menu| {
        let listing = menu.listing("");
        let checked = listing.rows().find_map(|row| match row {
            Row::Group(group) if group.folder == "home" => Some(group.checked()),
            _ => None,
        });
        checked.unwrap()
    };
    assert_eq!(home(&menu), Checked::Some);
    assert_eq!(menu.toggle("", RowId::Group("home".into())).add_skill_ids, ["notes"]);
    assert_eq!(home(&menu), Checked::All);
    menu.toggle("", RowId::Group("home".into()));
    assert_eq!(home(&menu), Checked::None);
    assert_eq!(menu.attributes.selected_skill_ids, ["pdf"]);
}

#[test]
fn in_a_search_a_group_selects_its_matches_alone() {
    assert_eq!(Menu::new().toggle("tags", RowId::Group("home".into())).add_skill_ids, ["lists"]);
}

#[test]
fn a_skill_costs_its_line_until_it_is_pinned_or_inlined() {
    let mut menu = Menu::selecting(&["pdf", "custom:pdf"]);
    let picker = menu.picker.clone();
    let lists = &picker.catalog().skills[2];
    let line = u64::from(estimate_tokens("- pdf: Fill in forms. (SKILL: /skills/pdf/SKILL.md)\n".len() as u64));
    assert_eq!(picker.selection(&menu.attributes).tokens(), line);
    menu.attributes.apply(&picker.selection(&menu.attributes).toggle_pin(lists));
    assert_eq!(picker.selection(&menu.attributes).tokens(), line + 1000);
    menu.attributes.apply(&picker.selection(&menu.attributes).toggle_pin(lists));
    assert!(menu.attributes.pinned_skill_ids.is_empty());
    menu.attributes.skill_mode = SkillMode::Inline;
    assert_eq!(picker.selection(&menu.attributes).tokens(), 2000);
}

#[test]
fn a_skill_selected_by_id_and_key_counts_once_and_unticks_whole() {
    let mut menu = Menu::selecting(&["pdf", "custom:pdf"]);
    assert_eq!(menu.picker.selection(&menu.attributes).count(), 1);
    assert_eq!(menu.toggle("", RowId::Skill("custom:pdf".into())).remove_skill_ids, ["pdf", "custom:pdf"]);
}

#[test]
fn a_shadowed_copy_is_listed_while_it_is_selected() {
    let mut menu = Menu::selecting(&["custom:old/lists"]);
    assert!(!menu.picker.selection(&menu.attributes).is_selected(&menu.picker.catalog().skills[2]));
    assert_eq!(menu.rows("older"), ["old/ 1", "lists"]);
    menu.toggle("", RowId::Skill("custom:old/lists".into()));
    assert_eq!(menu.rows("older"), [""; 0]);
}

#[test]
fn vanished_selections_come_first_and_can_be_removed() {
    let mut menu = Menu::selecting(&["pdf", "gone", "lost"]);
    menu.filter.selected_only = true;
    assert_eq!(menu.rows(""), ["!gone", "!lost", "/ 1", "pdf"]);
    assert_eq!(menu.toggle("", RowId::Missing("gone".into())).remove_skill_ids, ["gone"]);
    let clear = menu.picker.selection(&menu.attributes).clear();
    assert_eq!((clear.selected_skill_ids, clear.remove_skill_ids), (None, vec!["pdf".into(), "lost".into()]));
}

#[test]
fn a_search_finds_the_same_however_much_was_prepared() {
    for (prepared, is_more_left) in [(0, true), (3, true), (100, false)] {
        let menu = Menu::new();
        assert_eq!(menu.picker.prepare(prepared), is_more_left);
        assert_eq!(menu.found("in"), Menu::new().found("in"));
        assert_eq!(menu.found("forms"), ["pdf"]);
        assert_eq!(menu.found("python"), ["review"]);
    }
}

#[test]
fn groups_and_skills_are_numbered_apart() {
    let (menu, query) = (Menu::new(), "");
    let listing = menu.listing(query);
    let ordinals: Vec<_> = (0..listing.row_count()).map(|position| listing.ordinal(position)).collect();
    assert_eq!(
        menu.rows(query),
        ["/ 1", "pdf", "dev/ 2", "review", "test-driven-development", "home/ 2", "lists", "notes"]
    );
    assert_eq!(ordinals, [0, 0, 1, 1, 2, 2, 3, 4]);
}
