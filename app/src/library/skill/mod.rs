//! A skill's page, and the form that makes a skill.

mod editing;
mod files;
mod findings;
mod head;
mod new;
mod record;

use leptos::prelude::*;
use skilldock_protocol::{SkillDetail, SkillRef, calls};
use skilldock_viewmodel::format;

use super::drift::Copies;
use super::source::SkillSource;
use super::{LibraryFrame, LibraryPage};
use crate::evals::tests_section;
use crate::transport::call_optional;
use crate::ui::{ErrorBanner, LongText, Markdown, Note, PageGuard, use_address_params, use_serial_query};
pub use new::NewSkillPage;

/// A longer text is shown plain and in parts, which keeps the page quick.
const MAX_RENDERED_BYTES: usize = 200_000;

const NOT_LOADED: &str = "The skill could not be loaded.";

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct SkillPageState {
    page: LibraryPage,
    key: StoredValue<String>,
    /// The last that was loaded, so that the editor outlives a file that vanishes.
    detail: Memo<SkillDetail>,
    /// The file in the editor. `Some(None)` is the skill file, whose name changes when it is disabled.
    editing: RwSignal<Option<Option<String>>>,
    line: RwSignal<Option<usize>>,
    guard: PageGuard,
    error: RwSignal<Option<String>>,
}

impl SkillPageState {
    fn edit(self, file: Option<String>, line: Option<usize>) {
        if self.editing.read_untracked().as_ref() == Some(&file) {
            return self.line.set(line);
        }
        self.guard.ask(move || {
            self.line.set(line.or(Some(1)));
            self.editing.set(Some(file.clone()));
        });
    }
}

/// The page of the skill that the address names.
#[component]
pub fn SkillPage() -> impl IntoView {
    let (page, param) = (LibraryPage::new(), use_address_params());
    let key = Memo::new(move |_| param("key"));
    let skill = move || {
        let key = key.get();
        untrack(|| load(page, key, !param("edit").is_empty()))
    };
    view! { <LibraryFrame title="Skill">{skill}</LibraryFrame> }.into_any()
}

fn load(page: LibraryPage, key: String, starts_editing: bool) -> AnyView {
    let (key, loaded, is_gone) = (StoredValue::new(key), RwSignal::new(None::<SkillDetail>), RwSignal::new(false));
    let (editing, error) = (RwSignal::new(starts_editing.then_some(None)), RwSignal::new(None));
    let request = move || {
        page.changed.track();
        call_optional(calls::LoadSkillDetail { scope: page.scope.get(), key: key.get_value().into() })
    };
    use_serial_query(request, move |answer| match answer {
        Ok(detail) => {
            is_gone.set(detail.is_none());
            error.maybe_update(|error| error.take_if(|it: &mut String| it.starts_with(NOT_LOADED)).is_some());
            if detail.is_some() {
                loaded.set(detail);
            }
        }
        Err(cause) => error.set(Some(format!("{NOT_LOADED} {cause}"))),
    });
    let is_shown = Memo::new(move |_| loaded.read().is_some() && (!is_gone.get() || editing.read().is_some()));
    let guard = PageGuard::current();
    let content = move || match is_shown.get().then(|| loaded.get_untracked()).flatten() {
        Some(first) => {
            let detail = Memo::new(move |_| loaded.get().unwrap_or_else(|| first.clone()));
            untrack(|| {
                sections(SkillPageState { page, key, detail, editing, line: RwSignal::new(Some(1)), guard, error })
            })
        }
        None if is_gone.get() => view! {
            <Note title="This skill is not here" hint="It has been moved or removed, or it belongs to another project.">
                <a class="button" href=page.href("/library")>"Show all skills"</a>
            </Note>
        }
        .into_any(),
        None if error.read().is_some() => {
            let again = move |_| {
                error.set(None);
                page.changed.notify();
            };
            view! { <button type="button" class="button" on:click=again>"Try again"</button> }.into_any()
        }
        None => view! { <p class="skill-quiet" role="status">"Loading the skill…"</p> }.into_any(),
    };
    view! { <div class="skill-page"><ErrorBanner message=error />{content}</div> }.into_any()
}

fn sections(state: SkillPageState) -> AnyView {
    let (page, key) = (state.page, state.key);
    let main = move || match state.editing.get() {
        Some(file) => untrack(|| editing::editor(state, file)),
        None => untrack(|| text(state)),
    };
    let shows_tests = RwSignal::new(untrack(|| use_address_params()("tab")) == "tests");
    Effect::new(move || _ = state.editing.read().as_ref().map(|_| shows_tests.set(false)));
    let tab = move |label: &'static str, is_tests: bool| {
        let is_on = move || (shows_tests.get() == is_tests).to_string();
        view! { <button type="button" aria-pressed=is_on on:click=move |_| shows_tests.set(is_tests)>{label}</button> }
    };
    let tests = move || {
        let skill = SkillRef { scope: page.scope.get(), skill: key.get_value() };
        let href_of = Callback::new(move |key: String| page.skill_href(&key));
        untrack(|| tests_section(skill, page.changed, state.detail.read().locked.is_none(), href_of))
    };
    let own_folder = state.detail.with_untracked(|it| {
        let (folder, _) = it.skill.skill_path.rsplit_once('/')?;
        (it.locked.is_none() && !it.skill.command).then(|| folder.to_owned())
    });
    let edit = Callback::new(move |name: String| {
        state.edit(Some(name).filter(|it| !it.trim_start_matches('.').eq_ignore_ascii_case("SKILL.md")), None)
    });
    let others = RwSignal::new(0);
    view! {
        {head::head(state)}
        {head::other_copies(state, others, shows_tests)}
        {findings::findings(state)}
        <div class="skill-tabs">{tab("Overview", false)}{tab("Tests", true)}</div>
        {move || shows_tests.get().then(tests)}
        <div class="skill-columns" hidden=shows_tests>
            <div class="skill-main">{main}</div>
            <div class="skill-side">{head::cost(state)} {files::files(state)} {record::record(state)}</div>
        </div>
        <div class="skill-rest" hidden=shows_tests>
            <Copies page key=key.get_value() others />
            <SkillSource page key=key.get_value() own_folder edit />
        </div>
        {editing::discard_dialog(state)}
    }
    .into_any()
}

fn text(state: SkillPageState) -> AnyView {
    let parts = Memo::new(move |_| state.detail.with(|detail| (detail.frontmatter.clone(), detail.body.clone())));
    let content = move || {
        let (frontmatter, text) = parts.get();
        let body = match text.trim().len() {
            0 => view! { <p class="skill-quiet">"There are no instructions to show."</p> }.into_any(),
            1..=MAX_RENDERED_BYTES => view! { <Markdown text /> }.into_any(),
            _ => view! { <LongText text /> }.into_any(),
        };
        let frontmatter = (!frontmatter.is_empty()).then(|| {
            view! { <details class="skill-frontmatter"><summary>"Frontmatter"</summary><pre>{frontmatter}</pre></details> }
        });
        view! { {frontmatter} <div class="skill-body">{body}</div> }.into_any()
    };
    view! { <section class="skill-text" aria-label="Instructions">{content}</section> }.into_any()
}

/// The name of a provider's tool. None for what belongs to no tool.
fn tool_label(provider: &str) -> Option<String> {
    (!matches!(provider, "custom" | "starter")).then(|| format::provider(provider))
}
