//! What the model is told about applets.

use skilldock_base::permissions::Workspace;
use skilldock_protocol::{AppletMeta, LIST_APPLETS};

const HOW_TO_LINK: &str = "A markdown link to an applet's URL opens it beside the chat. \
Percent-encode each value: a space is %20, # is %23, & is %26, + is %2B, % is %25, ( is %28 and ) is %29. \
Paths are absolute, or from the project folder. For one outside the two folders below, the user is asked first.";

/// The prompt's section on applets. It is sent with every request, so the details are left to the tool.
pub fn prompt_section(slugs: &[String], with_tools: bool) -> String {
    let pointer =
        if with_tools { format!(" Use {LIST_APPLETS} tool for URL params and details.") } else { String::new() };
    format!(
        "## Applets\nAvailable applets: {}.{pointer}\n\
         Provide clickable markdown links: [View status](/?applet=git-status&path=/repo)",
        slugs.join(", ")
    )
}

/// Describes each applet and its params, as the answer of `list_applets`.
pub fn details(applets: &[AppletMeta], workspace: &Workspace) -> String {
    let (working, scratch) = (workspace.working_dir.display(), workspace.scratch_dir.display());
    let opening = format!(
        "{HOW_TO_LINK}\nProject folder: {working}\nScratch folder, for long output, images and drafts: {scratch}"
    );
    std::iter::once(opening).chain(applets.iter().map(entry)).collect::<Vec<_>>().join("\n\n")
}

fn entry(applet: &AppletMeta) -> String {
    let mut params: Vec<_> = applet.params.iter().collect();
    params.sort_by_key(|(_, param)| !param.required);
    let query: String = params.iter().map(|(name, _)| format!("&{name}=<{name}>")).collect();
    let mut lines = vec![
        format!("### {}", applet.slug),
        labelled(&applet.name, &applet.description),
        format!("URL: /?applet={}{query}", applet.slug),
    ];
    lines.extend(params.iter().map(|(name, param)| {
        let need = if param.required { "required" } else { "optional" };
        labelled(&format!("- {name} ({need})"), &param.description)
    }));
    if !applet.triggers.is_empty() {
        lines.push(format!("Useful for: {}", applet.triggers.join("; ")));
    }
    lines.join("\n")
}

fn labelled(label: &str, text: &str) -> String {
    if text.is_empty() { label.to_owned() } else { format!("{label}: {text}") }
}
