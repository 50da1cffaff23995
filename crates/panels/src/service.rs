//! Calling a custom panel's own service.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::OnceLock;

use reqwest::{Client, Response};
use serde_json::{Value, json};
use skilldock_base::http;
use skilldock_protocol::{ApiError, ErrorCode, IntentResult, IntentSpec, PanelManifest};
use url::{Host, Url};

use crate::answer;
use crate::limits::{ANSWER_BYTES, SERVICE_TIME};
use crate::manifest::handler_segment;

pub(crate) fn allowed_endpoint(endpoint: &str, allowed_hosts: &[String]) -> Result<Url, String> {
    let url = Url::parse(endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("`endpoint` must be an http or https address, such as http://127.0.0.1:4100.")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err("`endpoint` cannot have a user name, password, query or fragment.".into());
    }
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let spellings = [host, host.trim_matches(['[', ']']), &with_port];
    let is_allowed = |allowed: &String| spellings.iter().any(|host| allowed.trim().eq_ignore_ascii_case(host));
    if !is_loopback && !allowed_hosts.iter().any(is_allowed) {
        return Err(format!("`endpoint` must be on loopback, unless the config allows its host, {host}."));
    }
    Ok(url)
}

pub(crate) async fn call(
    panel: &PanelManifest,
    intent: &IntentSpec,
    session_id: &str,
    params: &Value,
    allowed_hosts: &[String],
) -> Result<IntentResult, ApiError> {
    let exchange = async {
        let endpoint = allowed_endpoint(panel.endpoint.as_deref().unwrap_or_default(), allowed_hosts);
        let endpoint = endpoint.map_err(|reason| format!("cannot be called: {}", reason.trim_end_matches('.')))?;
        let segment = handler_segment(&panel.panel_id, intent).unwrap_or(&intent.name);
        let address = format!("{}/{segment}", endpoint.as_str().trim_end_matches('/'));
        let request = client()?.post(address).json(&json!({ "sessionId": session_id, "params": params }));
        let response = request.send().await.map_err(|error| failure(&error, &endpoint))?;
        let status = response.status();
        if status.is_redirection() {
            return Err(format!("answered with a redirect ({status}), which is not followed"));
        }
        let body = read_body(response, &endpoint).await?;
        if !status.is_success() {
            let reason = answer::error_message(&body).map(|reason| format!(": {reason}")).unwrap_or_default();
            return Err(format!("answered {status}{}", reason.trim_end_matches('.')));
        }
        answer::read(&body, panel).map_err(|reason| format!("gave an answer that cannot be used: {reason}"))
    };
    let unreachable =
        |what: String| ApiError::new(ErrorCode::PanelUnreachable, format!("The {} panel {what}.", panel.title));
    exchange.await.map_err(unreachable)
}

async fn read_body(mut response: Response, endpoint: &Url) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| failure(&error, endpoint))? {
        if body.len() + chunk.len() > ANSWER_BYTES {
            return Err(format!("gave an answer larger than {} KiB", ANSWER_BYTES / 1024));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn failure(error: &reqwest::Error, endpoint: &Url) -> String {
    if error.is_timeout() {
        return format!("did not answer within {} seconds", SERVICE_TIME.as_secs());
    }
    let cause = http::root_cause(error);
    format!("could not be reached at {endpoint}: {cause}. Check that its service is running")
}

fn client() -> Result<&'static Client, String> {
    static CLIENT: OnceLock<reqwest::Result<Client>> = OnceLock::new();
    let client = CLIENT.get_or_init(|| {
        let loopback: [SocketAddr; 2] = [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
        http::client(|builder| {
            // A service that was restarted would leave a dead connection in the pool.
            builder.no_proxy().timeout(SERVICE_TIME).pool_max_idle_per_host(0).resolve_to_addrs("localhost", &loopback)
        })
    });
    client.as_ref().map_err(|error| format!("cannot be called, as the HTTP client did not start: {error}"))
}
