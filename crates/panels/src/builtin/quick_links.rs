//! Quick Links: lists of links, each a panel of its own.

use serde_json::{Value, json};
use skilldock_protocol::IntentPermission::{Read, Write};
use skilldock_protocol::{IntentCall, IntentResult, PanelAction, PanelBody, PanelContent, PanelItem};
use skilldock_store::{Link, LinkList, Store, StoreError};
use url::Url;

use super::lookup::{Choice, Fit, by_name_or_position, name_or_position_schema};
use super::{Failure, Outcome, action, counted, done, intent, no_params, one_text, schema, text_field, text_param};
use crate::limits::{LABEL_CHARS, LINK_LISTS, LINKS_PER_LIST, NAME_CHARS, URL_CHARS};
use crate::text::{clipped, is_page_path};

pub(super) const ID: &str = "quick-links";
pub(super) const FURTHER_PREFIX: &str = "quick-links-";
const FIRST_LIST: i64 = 1;

pub(super) fn list_of(panel_id: &str) -> Option<i64> {
    if panel_id == ID { Some(FIRST_LIST) } else { panel_id.strip_prefix(FURTHER_PREFIX)?.parse().ok() }
}

fn panel_id(list: i64) -> String {
    if list == FIRST_LIST { ID.into() } else { format!("{FURTHER_PREFIX}{list}") }
}

pub(crate) fn changes_registry(call: &IntentCall) -> bool {
    matches!(call.intent_name.as_str(), "new_list" | "rename_list" | "delete_list")
}

pub(super) fn manifest(list: &LinkList) -> Value {
    let on_first = |mut intent: Value| {
        let example = intent["examples"][0].as_str().unwrap_or_default().to_owned();
        intent["exampleParams"] = json!({ example: { "position": 1 } });
        intent
    };
    let link =
        schema(json!({ "url": text_field("Address", URL_CHARS), "title": text_field("Title", LABEL_CHARS) }), &["url"]);
    let (which, title) = (name_or_position_schema(), one_text("title", "Title", NAME_CHARS));
    let mut intents = vec![
        intent("show_links", Read, "List the links", &["show links", "show all"], no_params()),
        on_first(intent("open_link", Read, "Open a link by name or position", &["open the first link"], which.clone())),
        intent("add_link", Write, "Add a link", &["add a link"], link),
        on_first(intent("remove_link", Write, "Remove a link by name or position", &["remove the first link"], which)),
        intent("new_list", Write, "Make another list of links", &["new link list"], title.clone()),
        intent("rename_list", Write, "Rename this list", &["rename this list"], title),
    ];
    if list.id != FIRST_LIST {
        intents.push(intent(
            "delete_list",
            Write,
            "Delete this list and its links",
            &["delete this list"],
            no_params(),
        ));
    }
    super::manifest(&panel_id(list.id), ID, &list.title, intents)
}

pub(super) async fn run(store: &Store, list: i64, call: &IntentCall) -> Outcome {
    let (links, params) = (store.links(list).await?, &call.params);
    let chosen = |fit| {
        let choices: Vec<Choice<'_>> = (1..)
            .zip(&links)
            .map(|(number, link)| Choice { number, name: &link.title, href: Some(&link.url) })
            .collect();
        by_name_or_position(&choices, "link", params, fit).map(|index| &links[index])
    };
    match call.intent_name.as_str() {
        "show_links" => Ok(done(format!("{}.", counted(links.len(), "link")))),
        "open_link" => {
            let link = chosen(Fit::Part)?;
            Ok(IntentResult { open: Some(link.url.clone()), ..done(format!("Opening “{}”.", link.title)) })
        }
        "add_link" => add_link(store, list, &links, params).await,
        "remove_link" => {
            let link = chosen(Fit::Whole)?;
            store.remove_link(list, &link.url).await?;
            Ok(done(format!("Removed “{}”.", link.title)))
        }
        "new_list" => {
            let title = text_param(params, "title")?;
            if store.link_lists().await?.len() >= LINK_LISTS {
                return Err(Failure::Invalid(format!("There can be at most {LINK_LISTS} lists of links.")));
            }
            let call = IntentCall { panel_id: panel_id(store.add_link_list(&title).await?).into(), ..call.clone() };
            Ok(IntentResult { call: Some(call), ..done(format!("Made the list “{title}”.")) })
        }
        "rename_list" => {
            let title = text_param(params, "title")?;
            store.rename_link_list(list, &title).await?;
            Ok(done(format!("Renamed the list to “{title}”.")))
        }
        "delete_list" => {
            store.delete_link_list(list).await?;
            Ok(done(format!("Deleted the list and its {}.", counted(links.len(), "link"))))
        }
        _ => Err(Failure::NoIntent),
    }
}

async fn add_link(store: &Store, list: i64, links: &[Link], params: &Value) -> Outcome {
    let url = address(&text_param(params, "url")?).ok_or_else(|| {
        Failure::Invalid(
            "The address must start with http or https, or be a path of this page such as /settings.".into(),
        )
    })?;
    let present = links.iter().find(|link| link.url == url);
    if present.is_none() && links.len() >= LINKS_PER_LIST {
        return Err(Failure::Invalid(format!("A list can have at most {LINKS_PER_LIST} links.")));
    }
    let title =
        text_param(params, "title").ok().or_else(|| present.map(|link| link.title.clone())).unwrap_or_else(|| {
            clipped(url.split_once("://").map_or(url.as_str(), |(_, rest)| rest.trim_end_matches('/')), LABEL_CHARS)
        });
    let message = if present.is_some() {
        format!("That link is already here, as “{title}”.")
    } else {
        format!("Added “{title}”.")
    };
    store.save_link(list, &Link { url, title }).await?;
    Ok(done(message))
}

/// One with no scheme, such as `example.com`, means https, unless it is on this machine.
fn address(typed: &str) -> Option<String> {
    if typed.starts_with(['/', '\\']) {
        return is_page_path(typed).then(|| typed.to_owned());
    }
    let url = match Url::parse(typed) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ if typed.split(['?', '#']).next()?.contains("://") => return None,
        _ if matches!(typed.split([':', '/']).next(), Some("localhost" | "127.0.0.1")) => {
            Url::parse(&format!("http://{typed}")).ok().filter(|url| url.username().is_empty())?
        }
        _ => Url::parse(&format!("https://{typed}")).ok().filter(|url| url.username().is_empty())?,
    };
    Some(String::from(url)).filter(|url| url.len() <= URL_CHARS)
}

/// None once the list is deleted.
pub(super) async fn content(store: &Store, list: i64) -> Result<Option<PanelContent>, StoreError> {
    let Some(list) = store.link_lists().await?.into_iter().find(|other| other.id == list) else { return Ok(None) };
    let item = |link: Link| PanelItem {
        // By address, since another tab may have moved the positions.
        actions: vec![action("Remove", "remove_link", json!({ "name": link.url }))],
        text: link.title,
        detail: Some(link.url.clone()),
        href: Some(link.url),
        done: false,
    };
    let mut actions = vec![
        action("Add a link", "add_link", json!({})),
        action("New list", "new_list", json!({})),
        action("Rename list", "rename_list", json!({})),
    ];
    if list.id != FIRST_LIST {
        let confirm = Some(format!("Delete “{}” and its links?", list.title));
        actions.push(PanelAction { confirm, ..action("Delete list", "delete_list", json!({})) });
    }
    let body = PanelBody::List { items: store.links(list.id).await?.into_iter().map(item).collect() };
    Ok(Some(PanelContent { body, empty_text: Some("No links yet.".into()), actions }))
}
