//! The MCP client, against servers that are shell scripts.

use serde_json::{Value, json};
use skilldock_agent::{ToolSpec, Toolbox};

use crate::support::Project;

/// A server with awkward tool names. `env` shows a variable, `long` says too much, and `quit` ends it.
const SERVER: &str = r#"
echo started >> starts
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { reply "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"; }
tool() { printf '{"name":"%s","inputSchema":{}}' "$1"; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*)
      reply '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*)
      reply "{\"tools\":[$(tool quit),$(tool env),$(tool long),$(tool a.b),$(tool a/b),$(tool "$(printf %080d 0)")]}";;
    *'"env"'*) say "passed $PASSED";;
    *'"long"'*) say "$(printf %0100000d 0)";;
    *'"quit"'*) exit;;
  esac
done
"#;

fn server(project: &Project, script: &str) -> Value {
    json!({"command": "/bin/sh", "args": ["-c", script], "cwd": project.path("work")})
}

async fn offered(project: &Project) -> Vec<ToolSpec> {
    project.tools().await.0.specs().into_iter().filter(|spec| spec.name.starts_with("mcp__")).collect()
}

fn starts(project: &Project) -> usize {
    project.file("work/starts").lines().count()
}

#[tokio::test]
async fn a_server_that_cannot_start_gives_a_notice() {
    let mut project = Project::new();
    project.mcp_config = json!({
        "missing": {"command": "no-such-program"},
        "unset": {"command": "/bin/sh", "env": {"A": "${NOT_SET}"}},
        "crash": {"command": "/bin/sh", "args": ["-c", "echo bad key $KEY >&2"], "env": {"KEY": "my-secret"}},
        "trace": server(&project, r"printf 'throw err;\nError: no module\n    at load (a.js:1)\nNode.js v20' >&2"),
        "off": {"command": "no-such-program", "disabled": true},
        "good": server(&project, SERVER),
    });
    let expected = [
        "`crash`: it closed the connection. It wrote: bad key [hidden].",
        "`missing`: the command `no-such-program` was not found.",
        "`trace`: it closed the connection. It wrote: Error: no module.",
        "`unset`: the variable NOT_SET is not set.",
    ];
    assert_eq!(project.tools().await.1, expected.map(|end| format!("This turn ran without the MCP server {end}")));
    assert_eq!(offered(&project).await.len(), 6);
}

#[tokio::test]
async fn the_lists_decide_which_tools_exist_and_which_servers_start() {
    let mut project = Project::new();
    project.policy.allowlist = Some(["read*", "mcp__go?d__*", "mcp__denied*"].map(String::from).into());
    project.policy.denylist = ["mcp__*__quit", "mcp__good__a*", "*000*", "mcp__denied__*"].map(String::from).into();
    let server = server(&project, SERVER);
    project.mcp_config = json!({"good": server, "denied": server, "unlisted": server});
    let names: Vec<String> = offered(&project).await.into_iter().map(|spec| spec.name).collect();
    assert_eq!(names, ["mcp__good__env", "mcp__good__long"]);
    project.refused("mcp__good__quit", json!({}), "no tool named").await;
    assert_eq!(starts(&project), 1);
}

#[tokio::test]
async fn names_are_made_valid_and_results_are_cut() {
    let mut project = Project::new();
    project.mcp_config = json!({"my.sh": server(&project, SERVER)});
    let names: Vec<String> = offered(&project).await.into_iter().map(|spec| spec.name).collect();
    assert!(names.len() == 6 && names.is_sorted_by(|a, b| a < b), "{names:?}");
    let is_valid = |name: &String| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    assert!(names.iter().all(is_valid), "{names:?}");
    assert!(project.text("mcp__my_sh__long", json!({})).await.ends_with("0\n[Cut: 34464 more bytes are left out.]"));
}

#[tokio::test]
async fn a_server_is_kept_and_starts_again_when_it_dies_or_its_entry_changes() {
    let mut project = Project::new();
    project.mcp_config = json!({"sh": server(&project, SERVER)});
    offered(&project).await;
    let quit = project.call("mcp__sh__quit", json!({})).await.output;
    assert_eq!((&*quit.text, starts(&project)), ("The MCP server `sh` failed: it closed the connection.", 1));
    assert_eq!((&*project.text("mcp__sh__env", json!({})).await, starts(&project)), ("passed ", 2));
    project.mcp_config["sh"]["env"] = json!({"PASSED": "new"});
    assert_eq!(project.text("mcp__sh__env", json!({})).await, "passed new");
}

#[tokio::test]
async fn a_schema_with_branches_at_its_root_is_offered_as_one_object() {
    let (text, list) = (json!({"type": "string"}), json!({"type": "array"}));
    let schema = json!({
        "$defs": {"page": {"properties": {"kind": {"const": "page"}, "id": text}, "required": ["kind", "id"]}},
        "oneOf": [{"$ref": "#/$defs/page"}, {"properties": {"kind": {"const": "tags"}, "tags": list}, "required": ["kind"]}],
        "allOf": [{"properties": {"note": text}, "required": ["note"]}],
    });
    let tools = json!({"tools": [{"name": "a", "inputSchema": schema}, {"name": "b", "inputSchema": {"$ref": "#"}}]});
    let script = SERVER.replace("*tools/list*)", &format!("*tools/list*) reply '{tools}';; *tools/list*)"));
    let mut project = Project::new();
    project.mcp_config = json!({"sh": server(&project, &script)});
    let properties = json!({
        "kind": {"anyOf": [{"const": "page"}, {"const": "tags"}]}, "id": text, "note": text,
        "tags": {"type": "array", "items": {}},
    });
    let expected =
        json!({"$defs": schema["$defs"], "type": "object", "properties": properties, "required": ["note", "kind"]});
    let sent: Vec<Value> = offered(&project).await.into_iter().map(|spec| spec.parameters).collect();
    assert_eq!(sent, [expected, json!({"type": "object", "properties": {}})]);
}
