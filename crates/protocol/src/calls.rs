//! The page's calls to the server, each with its route and its reply. A call's fields are its JSON body.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::*;

/// What comes before a call's name in its route.
pub const ROUTE_PREFIX: &str = "/api/fn/";

/// A request that the page makes. The server answers with a `Reply` or an [`ApiError`].
pub trait Call: Serialize + DeserializeOwned + Send + 'static {
    const KIND: CallKind;
    /// The last part of its route.
    const NAME: &'static str;
    type Reply: Serialize + DeserializeOwned + Send + 'static;
}

/// Declares every call as `"name" => Type { fields } -> Reply;`.
macro_rules! calls {
    ($($(#[$doc:meta])* $name:literal => $call:ident { $($field:ident: $type:ty),* } -> $reply:ty;)*) => {
        /// Which call is meant. The server matches on it, so a call without a handler does not compile.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum CallKind {
            $($call),*
        }

        impl CallKind {
            /// Every call, by the name in its route.
            pub const ALL: &[(&str, Self)] = &[$(($name, Self::$call)),*];
        }

        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $call {
                $(pub $field: $type),*
            }

            impl Call for $call {
                const KIND: CallKind = CallKind::$call;
                const NAME: &'static str = $name;
                type Reply = $reply;
            }
        )*
    };
}

calls! {
    // Sessions

    /// Loads what every page shows: the agents and the list of chats.
    "overview" => LoadOverview {} -> Overview;
    /// Lists a page of the chats.
    "sessions" => ListSessions { filter: SessionFilter } -> SessionPage;
    /// Deletes several chats.
    "delete_sessions" => DeleteSessions { ids: Vec<SessionId> } -> ();
    /// Gives the id of a chat in which nothing has happened. It works in `folder`, if that is there.
    "blank_chat" => BlankChat { folder: Option<PathText> } -> SessionId;
    /// Sends a message that waited in the browser while its chat was not open.
    "send_waiting" => SendWaiting { session_id: SessionId, input: TextInput } -> ();
    /// Gives the paths of the skills that were last read or inlined, the newest first.
    "recent_skills" => RecentSkills {} -> Vec<String>;
    /// Loads a chat with its last turns.
    "snapshot" => LoadSnapshot { session_id: SessionId } -> ChatSnapshot;
    /// Loads a page of the turns that come just before the one at index `before`, oldest first.
    "earlier_turns" => EarlierTurns { session_id: SessionId, before: usize } -> Vec<Turn>;
    /// Changes a chat's attributes. The page sends it as a Leptos server function.
    "update_attributes" => UpdateAttributes { session_id: SessionId, patch: AttributesPatch } -> Session;
    /// Deletes a chat.
    "delete_session" => DeleteSession { session_id: SessionId } -> ();
    /// Describes a file for the dock, with its content unless the version `known` still holds.
    "file_preview" => LoadPreview { session_id: SessionId, path: PathText, known: Option<String> } -> FilePreview;
    /// Gives the address at which a frame can load an HTML file.
    "open_page" => OpenPage { session_id: SessionId, path: PathText, network: bool } -> String;
    /// Lists a chat's background commands.
    "background" => ListBackground { session_id: SessionId } -> Vec<BackgroundCommand>;
    /// Gives the end of a background command's output, after stopping it if `stop` is set.
    "background_log" => BackgroundLog { session_id: SessionId, id: u32, stop: bool } -> String;
    /// Discovers a chat's skills. The page sends it as a Leptos server function.
    "catalog" => LoadCatalog { session_id: SessionId } -> Catalog;
    /// Searches again for a chat's skills and its agent's models.
    "refresh" => Refresh { session_id: SessionId } -> ();
    /// Forks a chat, and gives the new one's id.
    "fork" => Fork { session_id: SessionId, through_turn_seq: u64 } -> SessionId;
    /// Searches what was said in all chats.
    "search" => Search { query: String } -> Vec<SearchHit>;
    /// Finds paths within a chat's project folder, the best fit first.
    "find_files" => FindFiles { session_id: SessionId, query: String } -> Vec<String>;
    /// Gives the body of a request to the model, as indented JSON.
    "sent_request" => SentRequest { session_id: SessionId, digest: Digest } -> String;
    /// Says what has become of a turn's skills, in the order of its receipt.
    "skills_now" => SkillsNow { session_id: SessionId, turn_seq: u64 } -> Vec<SkillNow>;
    /// Loads a skill's text as a turn used it.
    "skill_version" => LoadSkillVersion { session_id: SessionId, turn_seq: u64, skill_id: SkillId } -> SkillVersion;
    /// Colours code. Gives each run's kind and end offset, which the page reads far faster than the runs' texts.
    "highlight_runs" => HighlightRuns { language: String, code: String } -> Vec<(CodeKind, usize)>;
    /// Loads the choices with which a turn ran.
    "replay_setup" => LoadReplaySetup { session_id: SessionId, turn_seq: u64 } -> ReplaySetup;
    /// Runs a turn again with other choices.
    "start_replay" => StartReplay { session_id: SessionId, turn_seq: u64, choices: Attributes } -> Replay;
    /// Makes a replay an ordinary fork, or deletes it. One that has been kept is left alone.
    "end_replay" => EndReplay { replay_id: SessionId, keep: bool } -> ();

    // The project folder

    /// Says whether a chat's folder is trusted and sandboxed, and what is granted.
    "workspace" => LoadWorkspace { session_id: SessionId } -> WorkspaceInfo;
    /// Says what the person should decide about a chat's folder, if anything.
    "folder_advice" => LoadFolderAdvice { session_id: SessionId } -> Option<FolderAdvice>;
    /// Lists the folders in which chats last worked.
    "recent_projects" => RecentProjects {} -> Vec<String>;
    /// Lists the folders in `path` or, if it is only the start of a name, those that fit it.
    "browse_folders" => BrowseFolders { path: PathText } -> FolderChoices;
    /// Says whether a folder is the home folder or one above it.
    "is_broad_folder" => IsBroadFolder { folder: PathText } -> bool;
    /// Trusts a project or takes that back, and sets the mode with which its new chats start.
    "trust" => Trust { folder: PathText, trusted: bool, mode: Option<ApprovalMode> } -> ();
    /// Withdraws a grant.
    "revoke" => Revoke { session_id: SessionId, grant_id: Name } -> ();
    /// Lists the files that a turn changed.
    "changes" => LoadChanges { session_id: SessionId, turn_seq: u64 } -> Vec<ChangedFile>;
    /// Gives the unified diff of one of them, or none for a binary file.
    "change_diff" => LoadChangeDiff { session_id: SessionId, turn_seq: u64, path: PathText } -> Option<String>;
    /// Undoes a turn's changes.
    "undo" => Undo { session_id: SessionId, turn_seq: u64, force: bool } -> Restored;
    /// Undoes the changes of a turn and of all after it, the newest first.
    "undo_since" => UndoSince { session_id: SessionId, turn_seq: u64 } -> Restored;
    /// Undoes the undoing of a turn's changes.
    "redo" => Redo { session_id: SessionId, turn_seq: u64 } -> Restored;

    // Agents

    /// Loads Settings. It looks again for model servers on the machine, if the agents come from there.
    "settings" => LoadSettings {} -> Settings;
    /// Saves an agent and gives its id. It is in force, and `agents_changed` is sent, before this answers.
    "save_agent" => SaveAgent { draft: AgentDraft } -> String;
    /// Removes an agent from the config.
    "remove_agent" => RemoveAgent { agent_id: AgentId } -> ();
    /// Tries a draft's connection without saving anything.
    "test_connection" => TestConnection { draft: AgentDraft } -> ConnectionTest;
    /// Searches `roots` for skills or, given none, the standard roots of `working_dir`.
    "preview_roots" => PreviewRoots { roots: Option<Vec<PathText>>, working_dir: PathText } -> RootsPreview;
    /// Acts on a built-in model. What comes of it arrives as `builtin_changed`.
    "builtin_action" => ActOnBuiltin { action: BuiltinAction } -> ();
    /// Lists the skills that a new chat with this agent and folder would be offered.
    "job_catalog" => FolderCatalog { agent_id: AgentId, working_dir: PathText } -> Catalog;

    // MCP servers, rules and other tools' settings

    /// Lists the servers as they are now. It starts none.
    "mcp_servers" => ListMcpServers {} -> Vec<McpServerInfo>;
    /// Adds the servers of a pasted snippet, and gives their names. `name` is for an entry that has none.
    "add_mcp_servers" => AddMcpServers { snippet: String, name: String } -> Vec<String>;
    /// Tests, switches or removes a server, or signs out of it.
    "act_on_mcp_server" => ActOnMcpServer { name: String, action: McpAction } -> ();
    /// Gives the address at which the person signs in to a server. It leads back to `origin`.
    "mcp_sign_in" => McpSignIn { name: String, origin: String } -> String;
    /// Lists the prompts of a chat's servers, which it starts.
    "mcp_prompts" => McpPrompts { session_id: SessionId } -> Vec<McpPrompt>;
    /// Takes a rule out of the config.
    "remove_rule" => RemoveRule { ruling: Ruling, rule: String } -> ();
    /// Finds what other tools have set up.
    "import_offer" => LoadImportOffer {} -> ImportOffer;
    /// Names the tools that have something to bring over.
    "importable_tools" => ImportableTools {} -> Vec<String>;
    /// Brings over the items with these ids.
    "import" => RunImport { ids: Vec<String> } -> ();

    // The library

    /// Loads one page of the library's list.
    "shelf" => LoadShelf { scope: LibraryScope, query: ShelfQuery } -> ShelfPage;
    /// Loads one skill's page.
    "skill_detail" => LoadSkillDetail { scope: LibraryScope, key: SkillId } -> SkillDetail;
    /// Loads a page of the turns that had a skill.
    "skill_record" => LoadSkillRecord { scope: LibraryScope, key: SkillId, page: u32 } -> SkillRecord;
    /// Reads or saves a skill's bundled `file` or, given none, its skill file.
    "skill_file" => SkillFile { scope: LibraryScope, key: SkillId, file: Option<String>, request: TextRequest } -> TextReply;
    /// Turns a skill on or off.
    "enable_skill" => EnableSkill { scope: LibraryScope, key: SkillId, enabled: bool } -> ();
    /// Gives the id of a new chat that has the skill selected.
    "chat_with_skill" => ChatWithSkill { scope: LibraryScope, key: SkillId } -> SessionId;
    /// Lists the folders in which a skill can be made.
    "skill_homes" => LoadSkillHomes { scope: LibraryScope } -> Vec<SkillHome>;
    /// Makes a skill, and gives its key.
    "create_skill" => CreateSkill { scope: LibraryScope, draft: NewSkill } -> String;
    /// Lists a skill's copies by content. The group of the skill with this key comes first.
    "skill_copies" => SkillCopies { scope: LibraryScope, key: SkillId } -> Vec<CopyGroup>;
    /// Says what copying one skill over another would change. `from` and `to` are keys.
    "preview_copy" => PreviewCopy { scope: LibraryScope, from: SkillId, to: SkillId } -> FolderChanges;
    /// Copies one skill over another, if both are still as the preview with this token found them.
    "copy_over" => CopyOver { scope: LibraryScope, from: SkillId, to: SkillId, token: String } -> ();
    /// Lists a chat's selected skills that have changed since it last used them.
    "changed_skills" => ChangedSkills { session_id: SessionId } -> Vec<ChangedSkill>;
    /// Says, for each selected skill that a chat cannot use, why and what to do.
    "missing_skills" => MissingSkills { session_id: SessionId } -> Vec<(String, String)>;
    /// Says how a skill has changed since a chat last used it.
    "skill_changes" => SkillChanges { session_id: SessionId, key: SkillId } -> FolderChanges;
    /// Lists a chat's skills that fit `draft`, the best first, without the ids and keys in `taken`.
    "suggest_skills" => SuggestSkills { session_id: SessionId, draft: String, taken: Vec<SkillId> } -> Vec<Skill>;
    /// Says where a skill was installed from, if it was. Nothing is fetched.
    "load_origin" => LoadOrigin { scope: LibraryScope, key: SkillId } -> Option<SkillOrigin>;
    /// Fetches an installed skill's source, and says what an update would change.
    "check_update" => CheckUpdate { scope: LibraryScope, key: SkillId } -> UpdateCheck;
    /// Applies the update that was checked.
    "apply_update" => ApplyUpdate { scope: LibraryScope, ticket: Ticket, overwrite: bool } -> ();
    /// Applies it with both versions of each conflict left in the file, between markers.
    "mark_update" => MarkUpdate { scope: LibraryScope, ticket: Ticket } -> ();
    /// Fetches the source of every installed skill.
    "check_updates" => CheckUpdates { scope: LibraryScope } -> AllUpdates;
    /// Applies those updates that need no decision, and gives a sentence for each that failed.
    "apply_updates" => ApplyUpdates { scope: LibraryScope, ticket: Ticket } -> Vec<String>;
    /// Lists what differs from the project's lock. Nothing is fetched.
    "unmet_lock" => UnmetLock { scope: LibraryScope } -> Vec<UnmetSkill>;
    /// Installs what was `seen` to differ, and gives a sentence for each failure and each copy that was set aside.
    "sync_lock" => SyncLock { scope: LibraryScope, seen: Vec<UnmetSkill> } -> Vec<String>;
    /// Deletes a skill that was not installed from a source.
    "delete_skill" => DeleteSkill { scope: LibraryScope, key: SkillId } -> ();
    /// Removes an installed skill. `seen` holds the local edits that the person agreed to lose.
    "remove_skill" => RemoveSkill { scope: LibraryScope, key: SkillId, seen: Vec<LocalEdit> } -> ();
    /// Fetches a source, and lists the skills in it.
    "open_source" => OpenSource { scope: LibraryScope, address: String, branch: String, plugin: Option<String> } -> SourceOffer;
    /// Says what installing some skills of a fetched source would do.
    "preview_install" => PreviewInstall { ticket: Ticket, choice: InstallChoice } -> InstallPreview;
    /// Gives the text of a previewed skill's file, or none for a binary file.
    "previewed_text" => PreviewedText { ticket: Ticket, id: String, name: String } -> Option<String>;
    /// Installs what was previewed. `replace` holds the targets that the person chose to overwrite.
    "install_skills" => InstallSkills { scope: LibraryScope, ticket: Ticket, replace: Vec<String> } -> Vec<InstallStep>;

    // Evals

    /// Loads a skill's cases, evals and versions.
    "skill_tests" => LoadSkillTests { skill: SkillRef } -> SkillTests;
    /// Adds or changes a case. A new one may take the attachments of a turn, given by its chat and its `seq`.
    "save_case" => SaveCase { skill: SkillRef, version: String, case: EvalCase, turn: Option<(SessionId, u64)> } -> ();
    /// Deletes the case at this place in the file.
    "delete_case" => DeleteCase { skill: SkillRef, version: String, index: usize } -> ();
    /// Has a turn's model write assertions for that turn.
    "draft_assertions" => DraftAssertions { session_id: SessionId, turn_seq: u64 } -> Vec<Assertion>;
    /// Says what an eval would run and cost.
    "plan_eval" => PlanEval { skill: SkillRef, request: EvalRequest } -> EvalPlan;
    /// Starts an eval, and gives its id.
    "start_eval" => StartEval { skill: SkillRef, request: EvalRequest } -> i64;
    /// Gives the id of the skill's last eval, if that has runs left to make and would make the same ones.
    "unfinished_eval" => UnfinishedEval { skill: SkillRef, request: EvalRequest } -> Option<i64>;
    /// Loads an eval with its runs.
    "eval" => LoadEval { id: i64 } -> Eval;
    /// Stops, resumes or deletes an eval, or overrules a grade.
    "act_on_eval" => ActOnEval { id: i64, action: EvalAction } -> ();
    /// Gives the changes from an earlier version of a SKILL.md to the present one.
    "version_diff" => LoadVersionDiff { skill: SkillRef, digest: Digest } -> Vec<DiffHunk>;
    /// Makes an earlier version the present one, which is kept as a version.
    "restore_version" => RestoreVersion { skill: SkillRef, digest: Digest } -> ();

    // Presets

    /// Lists the presets as a chat with this agent and folder could use them.
    "presets" => LoadPresets { agent_id: AgentId, working_dir: PathText } -> PresetChoices;
    /// Changes the presets.
    "edit_presets" => EditPresets { edit: PresetEdit } -> ();

    // Panels

    /// Lists the panels.
    "panels" => LoadPanels {} -> PanelList;
    /// Runs an intent for the dock. It asks nothing, since the person clicked, and leaves nothing in the chat.
    "use_panel" => UsePanel { session_id: SessionId, call: IntentCall } -> IntentResult;
    /// Removes a panel that was registered over REST.
    "remove_panel" => RemovePanel { panel_id: PanelId } -> ();

    // Applets

    /// Lists the applets that were there when a chat started.
    "applets" => LoadApplets { session_id: SessionId } -> AppletList;
    /// Says whether a chat's applets may reach a path.
    "check_path" => CheckPath { session_id: SessionId, path: PathText } -> PathAccess;
    /// Opens a folder to a chat's applets, but not to its model.
    "allow_folder" => AllowFolder { session_id: SessionId, folder: PathText } -> ();
    /// Puts an applet's link in Recent.
    "note_applet_opened" => NoteAppletOpened { label: String, href: String, is_file: bool } -> ();
    /// Lists one page of a folder.
    "list_folder" => ListFolder { session_id: SessionId, query: FolderQuery } -> FolderPage;
    /// Gives an image file's kind and size.
    "image_info" => LoadImageInfo { session_id: SessionId, path: PathText } -> ImageInfo;
    /// Reads or saves a file for the editor.
    "text_file" => TextFile { session_id: SessionId, path: PathText, request: TextRequest } -> TextReply;
    /// Loads a repository's status.
    "git_status" => LoadGitStatus { session_id: SessionId, path: PathText } -> GitView<RepoStatus>;
    /// Loads a repository's diff. None within the view means that the version which the query knows still holds.
    "git_diff" => LoadGitDiff { session_id: SessionId, query: GitDiffQuery } -> GitView<Option<RepoDiff>>;
    /// Changes a repository.
    "git_act" => ActOnGit { session_id: SessionId, path: PathText, action: GitAction } -> GitOutcome;

    // Jobs and usage

    /// Lists every job with its last run, and one with its whole history.
    "jobs" => LoadJobs { history_of: Option<i64> } -> Vec<Job>;
    /// Makes, changes, runs or deletes a job.
    "act_on_job" => ActOnJob { action: JobAction } -> ();
    /// Says when a schedule would run.
    "preview_schedule" => PreviewSchedule { schedule: Schedule } -> SchedulePreview;
    /// Adds up the tokens and the cost of turns.
    "usage" => LoadUsage { query: UsageQuery } -> UsageReport;
}
