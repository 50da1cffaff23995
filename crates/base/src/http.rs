//! The set-up that every HTTP client shares.

use std::error::Error;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Url, redirect};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Builds a client with TLS and our user agent. It follows no redirect, which could carry a key to another host.
pub fn client(configure: impl Fn(ClientBuilder) -> ClientBuilder) -> reqwest::Result<Client> {
    // It fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        let builder = Client::builder().redirect(redirect::Policy::none());
        configure(builder.user_agent(concat!("skilldock/", env!("CARGO_PKG_VERSION"))))
    };
    // A machine with no root certificates can still speak plain HTTP.
    builder().build().or_else(|_| builder().tls_certs_only([]).build())
}

/// The shared client for an address. It uses the system's proxy unless the address is on this machine.
pub fn client_for(url: &Url) -> Result<Client, &'static reqwest::Error> {
    static DIRECT: OnceLock<reqwest::Result<Client>> = OnceLock::new();
    static PROXIED: OnceLock<reqwest::Result<Client>> = OnceLock::new();
    let client = if is_loopback(url) {
        DIRECT.get_or_init(|| client(|builder| builder.connect_timeout(CONNECT_TIMEOUT).no_proxy()))
    } else {
        PROXIED.get_or_init(|| client(|builder| builder.connect_timeout(CONNECT_TIMEOUT)))
    };
    client.as_ref().cloned()
}

/// Whether an address names this machine.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// The innermost cause of an error, such as "Connection refused".
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
