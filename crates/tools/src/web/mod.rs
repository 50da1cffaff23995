//! The tool that fetches a web page.

mod address;
mod page;

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, Url};
use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec};
use skilldock_base::http::{client, is_loopback, root_cause};
use skilldock_protocol::{Grant, Preview, ToolCall};

pub use self::address::is_public_address;
use crate::Question;
use crate::toolbox::{arguments_of, run_blocking, tool_spec};

pub(crate) const NAME: &str = "web_fetch";
const MAX_REDIRECTS: usize = 5;
const MAX_BODY_BYTES: usize = 5 << 20;
const MAX_URL_BYTES: usize = 4096;
const PAGE_BYTES: usize = 50 * 1024;
/// For each request, to the end of its body.
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Arguments {
    url: String,
    offset: Option<usize>,
}

pub(crate) fn spec() -> ToolSpec {
    let properties = json!({ "url": { "type": "string" }, "offset": { "type": "integer" } });
    tool_spec(NAME, "Fetch a web page as Markdown. The user is asked about each new host.", properties, &["url"])
}

/// `working_dir` is where a lasting rule holds.
pub(crate) async fn call(working_dir: &str, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
    let Arguments { url, offset } = arguments_of(call)?;
    let mut url = Url::parse(url.trim()).map_err(|error| format!("`url` is not a whole address: {error}."))?;
    let mut clients: HashMap<String, Client> = HashMap::new();
    for _ in 0..=MAX_REDIRECTS {
        let host = host_of(&url)?;
        if !clients.contains_key(&host) {
            clients.insert(host.clone(), approved_client(&url, &host, working_dir, call, context).await?);
        }
        let request = clients[&host].get(url.clone()).header(ACCEPT, "text/markdown, text/html, text/*, */*;q=0.5");
        let response = request.send().await.map_err(|error| failure(&host, &error))?;
        let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok());
        match location.filter(|_| response.status().is_redirection()) {
            Some(next) => url = url.join(next).map_err(|error| format!("{host} redirects to no address: {error}."))?,
            None => return read(response, &host, offset.unwrap_or(0)).await,
        }
    }
    Err(format!("The address redirects more than {MAX_REDIRECTS} times."))
}

/// With the port, unless that is the scheme's own.
fn host_of(url: &Url) -> Result<String, String> {
    let is_plain = matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    let host = url.host_str().filter(|_| is_plain && url.as_str().len() <= MAX_URL_BYTES);
    let host = host.ok_or_else(|| {
        format!("Only an http or https address of up to {MAX_URL_BYTES} bytes, with no login, is fetched.")
    })?;
    Ok(url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}")))
}

/// A client that reaches only the addresses that were checked, whatever the name leads to later.
async fn approved_client(
    url: &Url,
    host: &str,
    working_dir: &str,
    call: &ToolCall,
    context: &CallContext,
) -> Result<Client, String> {
    let question = |private_address: Option<String>| {
        let place = private_address.as_ref().map_or_else(|| host.to_owned(), |address| format!("{host} at {address}"));
        let grant = Grant { scope: format!("fetch:{working_dir:?}:{place}"), covers: format!("pages from {place}") };
        let caution = private_address.as_ref().map(|it| format!("{it} is on this machine or its private network."));
        let preview = Preview::Fetch { url: url.to_string(), private_address };
        Question { grant: Some(grant.clone()), rule: Some(grant), caution, ..Question::new(preview) }
    };
    let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let literal = name.parse::<IpAddr>().ok();
    let mut first = question(None);
    if literal.is_some_and(|address| !is_public_address(address)) || is_loopback(url) {
        first.caution = Some(format!("{host} is on this machine or its private network."));
    }
    // Before the look-up, since a name can itself carry text away.
    first.ask(call, context).await?;

    let found = tokio::net::lookup_host((name, url.port_or_known_default().unwrap_or(80))).await;
    let addresses: Vec<SocketAddr> = found.map_err(|error| format!("{name} was not found: {error}."))?.collect();
    let private: Vec<IpAddr> = addresses.iter().map(SocketAddr::ip).filter(|it| !is_public_address(*it)).collect();
    let is_named = |address: &IpAddr| literal.is_some() || is_loopback(url) && address.is_loopback();
    for address in private.iter().filter(|address| !is_named(address)) {
        question(Some(address.to_string())).ask(call, context).await?;
    }
    let built = client(|builder| {
        let builder = builder.timeout(TIME_LIMIT).resolve_to_addrs(name, &addresses);
        if private.is_empty() { builder } else { builder.no_proxy() }
    });
    built.map_err(|error| failure(host, &error))
}

async fn read(mut response: Response, host: &str, offset: usize) -> Result<ToolOutput, String> {
    let (status, url) = (response.status(), response.url().clone());
    let content_type =
        response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default().to_owned();
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| failure(host, &error))? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY_BYTES {
            return Err(format!("The page is over {} MB. Download it with a command.", MAX_BODY_BYTES >> 20));
        }
    }
    let text = run_blocking(move || page::text_of(&content_type, &body)).await?;
    let text = text.ok_or("What is there is not text. Download it with a command.")?;
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    let more = if end < text.len() { format!("\n[Read on with offset {end}.]") } else { String::new() };
    let text = format!("[{url} answered {status}]\n{}{more}", &text[start..end]);
    Ok(ToolOutput { ok: status.is_success(), text, ..ToolOutput::default() })
}

fn failure(host: &str, error: &reqwest::Error) -> String {
    match error.is_timeout() {
        true => format!("{host} did not finish its answer within {} s.", TIME_LIMIT.as_secs()),
        false => format!("{host} could not be fetched: {}.", root_cause(error)),
    }
}
