//! The page's calls, each handled once: over HTTP for the browser, and in-process while the server draws a page.

use std::any::Any;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures::FutureExt;
use futures::future::BoxFuture;
use skilldock_protocol::calls::*;
use skilldock_protocol::{ApiError, ErrorCode, Name, all_into};
use skilldock_service::Services;
use skilldock_service::library::Conflicts;

use crate::Failure;
use crate::error::method_not_allowed;
use crate::extract::{Id, RawBody, parse_call};

type Pending<T> = BoxFuture<'static, Result<T, ApiError>>;
/// A call or its reply.
type Erased = Box<dyn Any + Send>;

/// The route of all calls. It checks nothing itself: put it behind [`guard`](crate::guard).
pub fn routes(services: Arc<Services>) -> Router {
    let route = format!("{ROUTE_PREFIX}{{name}}");
    Router::new().route(&route, post(answer_json)).method_not_allowed_fallback(method_not_allowed).with_state(services)
}

/// Answers a call without JSON. `call` must have the type that `kind` names, and the answer has its reply type.
pub fn answer_in_process(services: Arc<Services>, kind: CallKind, call: Erased) -> Pending<Erased> {
    (handler(kind).answer)(services, call)
}

async fn answer_json(
    State(services): State<Arc<Services>>,
    Id(name): Id<Name>,
    RawBody(body): RawBody,
) -> Result<Response, Failure> {
    let Some(&(_, kind)) = CallKind::ALL.iter().find(|(known, _)| name == *known) else {
        return Err(Failure::new(ErrorCode::NotFound, format!("There is no route {ROUTE_PREFIX}{name}.")));
    };
    let handler = handler(kind);
    let reply = (handler.answer)(services, (handler.read)(&body)?).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], (handler.write)(reply)).into_response())
}

struct Handler {
    read: fn(&Bytes) -> Result<Erased, ApiError>,
    answer: fn(Arc<Services>, Erased) -> Pending<Erased>,
    write: fn(Erased) -> Vec<u8>,
}

fn read<C: Call>(body: &Bytes) -> Result<Erased, ApiError> {
    Ok(Box::new(parse_call::<C>(body)?))
}

fn write<C: Call>(reply: Erased) -> Vec<u8> {
    serde_json::to_vec(&restore::<C::Reply>(reply)).expect("wire types have string keys alone")
}

fn restore<T: 'static>(value: Erased) -> T {
    *value.downcast().expect("a call and its reply have the types that its kind names")
}

/// Makes `handler` from rows of `Call { fields } => reply`, in which `?` refuses the call.
macro_rules! handlers {
    ($services:ident; $($call:ident { $($field:ident),* } => $reply:expr,)*) => {
        fn handler(kind: CallKind) -> Handler {
            match kind {$(
                CallKind::$call => Handler {
                    read: read::<$call>,
                    write: write::<$call>,
                    answer: |#[allow(unused_variables)] $services, call| {
                        let $call { $($field),* } = restore(call);
                        async move {
                            let reply: Box<<$call as Call>::Reply> = Box::new($reply);
                            Ok(reply as Erased)
                        }
                        .boxed()
                    },
                },
            )*}
        }
    };
}

handlers! {
    services;

    LoadOverview {} => services.overview().await?,
    ListSessions { filter } => services.sessions.session_page(&filter).await?,
    DeleteSessions { ids } => services.sessions.delete_sessions(ids).await?,
    BlankChat { folder } => services.sessions.blank_session(folder.as_deref()).await?,
    SendWaiting { session_id, input } => services.sessions.open(&session_id).send(input).await.map(drop)?,
    RecentSkills {} => services.sessions.recent_skills().await?,
    LoadSnapshot { session_id } => services.sessions.open(&session_id).snapshot().await?,
    EarlierTurns { session_id, before } => services.sessions.open(&session_id).earlier_turns(before).await?,
    UpdateAttributes { session_id, patch } => services.sessions.open(&session_id).update_attributes(patch).await?,
    DeleteSession { session_id } => services.sessions.open(&session_id).delete().await?,
    LoadCatalog { session_id } => services.sessions.open(&session_id).catalog().await?,
    Refresh { session_id } => services.sessions.open(&session_id).refresh().await?,
    Fork { session_id, through_turn_seq } =>
        services.sessions.open(&session_id).fork(Some(through_turn_seq)).await?.summary.session_id,
    Search { query } => services.sessions.search(&query).await?,
    FindFiles { session_id, query } => services.find_files(&session_id, query).await?,
    SentRequest { session_id, digest } => services.sessions.open(&session_id).request(&digest).await.map(|body| format!("{body:#}"))?,
    SkillsNow { session_id, turn_seq } => services.sessions.open(&session_id).skills_now(turn_seq).await?,
    LoadSkillVersion { session_id, turn_seq, skill_id } =>
        services.sessions.open(&session_id).skill_version(turn_seq, &skill_id).await?,
    HighlightRuns { language, code } => services.applets.highlight(language, code).await?,
    LoadReplaySetup { session_id, turn_seq } => services.sessions.open(&session_id).replay_setup(turn_seq).await?,
    StartReplay { session_id, turn_seq, choices } => services.sessions.open(&session_id).start_replay(turn_seq, choices).await?,
    EndReplay { replay_id, keep } => match keep {
        true => services.sessions.open(&replay_id).promote_replay().await?,
        false => services.sessions.open(&replay_id).drop_replay().await?,
    },

    LoadWorkspace { session_id } => services.sessions.open(&session_id).workspace_info().await?,
    LoadFolderAdvice { session_id } => services.sessions.open(&session_id).folder_advice().await?,
    RecentProjects {} => services.sessions.recent_projects().await?,
    BrowseFolders { path } => services.sessions.browse_folders(path.into()).await?,
    IsBroadFolder { folder } => services.sessions.is_broad_folder(&folder),
    Trust { folder, trusted, mode } => services.sessions.set_trust(&folder, trusted, mode).await?,
    Revoke { session_id, grant_id } => services.sessions.open(&session_id).revoke(&grant_id).await?,
    LoadChanges { session_id, turn_seq } => services.sessions.open(&session_id).changes(Some(turn_seq)).await?,
    LoadChangeDiff { session_id, turn_seq, path } => services.sessions.open(&session_id).change_diff(turn_seq, path.into()).await?,
    Undo { session_id, turn_seq, force } => services.sessions.open(&session_id).undo(turn_seq, force).await?,
    UndoSince { session_id, turn_seq } => services.sessions.open(&session_id).undo_since(turn_seq).await?,
    Redo { session_id, turn_seq } => services.sessions.open(&session_id).redo(turn_seq).await?,

    LoadSkillTests { skill } => services.evals.tests(&skill).await?,
    SaveCase { skill, version, case, turn } => services.evals.save_case(&skill, version, case, turn).await?,
    DeleteCase { skill, version, index } => services.evals.delete_case(&skill, version, index).await?,
    DraftAssertions { session_id, turn_seq } => services.evals.draft_assertions(&session_id, turn_seq).await?,
    PlanEval { skill, request } => services.evals.plan(&skill, request).await?,
    StartEval { skill, request } => services.evals.start(&skill, request).await?,
    UnfinishedEval { skill, request } => services.evals.unfinished(&skill, request).await?,
    LoadEval { id } => services.evals.load(id).await?,
    ActOnEval { id, action } => services.evals.act(id, action).await?,
    LoadVersionDiff { skill, digest } => services.library.version_diff(&skill, &digest).await?,
    RestoreVersion { skill, digest } => services.library.restore_version(&skill, &digest).await?,

    LoadSettings {} => services.agents.settings().await,
    SaveAgent { draft } => services.agents.save_agent(draft).await?,
    RemoveAgent { agent_id } => services.agents.remove_agent(&agent_id).await?,
    TestConnection { draft } => services.agents.test_connection(draft).await,
    PreviewRoots { roots, working_dir } => services.library.preview_roots(roots.map(all_into), working_dir.into()).await?,
    ActOnBuiltin { action } => services.agents.act_on_builtin(action).await?,
    FolderCatalog { agent_id, working_dir } => services.library.catalog(Some(&agent_id), Some(&working_dir)).await?,

    ListMcpServers {} => services.mcp.list(),
    AddMcpServers { snippet, name } => services.mcp.add(snippet, name).await?,
    ActOnMcpServer { name, action } => services.mcp.act(name, action).await?,
    McpSignIn { name, origin } => services.mcp.sign_in(&name, &origin).await?,
    McpPrompts { session_id } => services.sessions.open(&session_id).mcp_prompts().await?,
    RemoveRule { ruling, rule } => services.agents.remove_rule(ruling, rule).await?,
    LoadImportOffer {} => services.agents.import_offer().await?,
    ImportableTools {} => services.agents.import_offer().await.unwrap_or_default().tools(),
    RunImport { ids } => services.agents.import(ids).await?,

    LoadShelf { scope, query } => services.library.list(&scope, query).await?,
    LoadSkillDetail { scope, key } => services.library.detail(&scope, key).await?,
    LoadSkillRecord { scope, key, page } => services.library.record(&scope, key, page).await?,
    SkillFile { scope, key, file, request } => services.library.text_file(&scope, key, file, request).await?,
    EnableSkill { scope, key, enabled } => services.library.set_enabled(&scope, key, enabled).await?,
    ChatWithSkill { scope, key } => services.library.session_with_skill(&scope, key).await?,
    LoadSkillHomes { scope } => services.library.homes(&scope).await?,
    CreateSkill { scope, draft } => services.library.create(&scope, draft).await?,
    SkillCopies { scope, key } => services.library.copies(&scope, key).await?,
    PreviewCopy { scope, from, to } => services.library.preview_copy(&scope, from, to).await?,
    CopyOver { scope, from, to, token } => services.library.copy_over(&scope, from, to, token).await?,
    ChangedSkills { session_id } => services.library.changed_skills(&session_id).await?,
    LoadPreview { session_id, path, known } => services.applets.preview(&session_id, path, known).await?,
    OpenPage { session_id, path, network } => services.applets.open_page(&session_id, path, network).await?,
    ListBackground { session_id } => services.sessions.open(&session_id).background().await?.list(),
    BackgroundLog { session_id, id, stop } =>
        services.sessions.open(&session_id).background().await?.log(id, stop).await.map_err(ApiError::invalid)?,
    MissingSkills { session_id } => services.sessions.open(&session_id).missing_skills().await?,
    SkillChanges { session_id, key } => services.library.skill_changes(&session_id, &key).await?,
    SuggestSkills { session_id, draft, taken } => services.library.suggest(&session_id, draft, taken).await?,
    LoadOrigin { scope, key } => services.library.origin(&scope, key).await?,
    CheckUpdate { scope, key } => services.library.check_update(&scope, key).await?,
    ApplyUpdate { scope, ticket, overwrite } =>
        services.library.apply_update(&scope, &ticket, if overwrite { Conflicts::Overwrite } else { Conflicts::Refuse }).await?,
    MarkUpdate { scope, ticket } => services.library.apply_update(&scope, &ticket, Conflicts::Mark).await?,
    CheckUpdates { scope } => services.library.check_updates(&scope).await?,
    ApplyUpdates { scope, ticket } => services.library.apply_updates(&scope, &ticket).await?,
    UnmetLock { scope } => services.library.unmet_lock(&scope).await?,
    SyncLock { scope, seen } => services.library.sync_lock(&scope, seen).await?,
    DeleteSkill { scope, key } => services.library.delete(&scope, key).await?,
    RemoveSkill { scope, key, seen } => services.library.remove(&scope, key, seen).await?,
    OpenSource { scope, address, branch, plugin } => services.library.open_source(&scope, address, branch, plugin).await?,
    PreviewInstall { ticket, choice } => services.library.preview_install(&ticket, choice).await?,
    PreviewedText { ticket, id, name } => services.library.previewed_text(&ticket, id, name).await?,
    InstallSkills { scope, ticket, replace } => services.library.install(&scope, &ticket, replace).await?,

    LoadPresets { agent_id, working_dir } => services.presets.choices(&agent_id, &working_dir).await?,
    EditPresets { edit } => services.presets.edit(edit).await?,

    LoadPanels {} => services.panels.registry().await.list(),
    UsePanel { session_id, call } => services.sessions.open(&session_id).use_panel(call).await?,
    RemovePanel { panel_id } => services.panels.remove(&panel_id).await?,

    LoadApplets { session_id } => services.sessions.open(&session_id).applets().await?,
    CheckPath { session_id, path } => services.applets.check_path(&session_id, path).await?,
    AllowFolder { session_id, folder } => services.applets.allow_folder(&session_id, folder).await?,
    NoteAppletOpened { label, href, is_file } => services.applets.note_opened(label, href, is_file).await?,
    ListFolder { session_id, query } => services.applets.list_folder(&session_id, query).await?,
    LoadImageInfo { session_id, path } => services.applets.image_info(&session_id, path).await?,
    TextFile { session_id, path, request } => services.applets.text_file(&session_id, path, request).await?,
    LoadGitStatus { session_id, path } => services.applets.git_status(&session_id, path).await?,
    LoadGitDiff { session_id, query } => services.applets.git_diff(&session_id, query).await?,
    ActOnGit { session_id, path, action } => services.applets.act_on_git(&session_id, path, action).await?,

    LoadJobs { history_of } => services.jobs.list(history_of).await?,
    ActOnJob { action } => services.jobs.act(action).await?,
    PreviewSchedule { schedule } => skilldock_service::preview_schedule(&schedule)?,
    LoadUsage { query } => services.usage.report(&query).await?,
}
