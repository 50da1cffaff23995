//! Tells our own `Host` and `Origin` from a foreign one, which is what stops DNS rebinding and other sites' pages.

use std::net::SocketAddr;

use axum::http::{HeaderMap, header};
use url::{Host, Url};

/// Gives the config's `publicUrl` as it now stands.
pub type PublicUrl = Box<dyn Fn() -> Option<String> + Send + Sync>;

/// The header that is not ours.
pub(super) enum Foreign {
    Host,
    Origin,
}

pub(super) struct OwnAddresses {
    /// The first is the one to print.
    local: Vec<Url>,
    public_url: PublicUrl,
    /// Set when listening on every interface, where any of the machine's IP addresses may be used.
    any_ip_port: Option<u16>,
}

impl OwnAddresses {
    pub fn new(host: &str, bound: SocketAddr, public_url: PublicUrl) -> Self {
        let port = bound.port();
        let everywhere = bound.ip().is_unspecified();
        let given = (!everywhere).then(|| [format!("{host}:{port}"), bound.to_string()]);
        let loopback = ["127.0.0.1", "localhost", "[::1]"].map(|name| format!("{name}:{port}"));
        Self {
            local: given.into_iter().flatten().chain(loopback).filter_map(|own| address("http", &own)).collect(),
            public_url,
            any_ip_port: everywhere.then_some(port),
        }
    }

    pub fn local_origin(&self) -> String {
        self.local.first().map(origin_of).unwrap_or_default()
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<(), Foreign> {
        let host = host_of(headers);
        let by_ip = address("http", host).filter(|url| {
            matches!(url.host(), Some(Host::Ipv4(_) | Host::Ipv6(_))) && url.port_or_known_default() == self.any_ip_port
        });
        let public = self.public();
        let mut own = self.local.iter().chain(&public).chain(&by_ip);
        if !own.clone().any(|url| is_host_of(url, host)) {
            return Err(Foreign::Host);
        }
        match headers.get(header::ORIGIN) {
            Some(origin) if !own.any(|url| origin_of(url).as_bytes() == origin.as_bytes()) => Err(Foreign::Origin),
            _ => Ok(()),
        }
    }

    /// Whether the browser came by an https `publicUrl`.
    pub fn is_secure(&self, headers: &HeaderMap) -> bool {
        self.public().is_some_and(|url| url.scheme() == "https" && is_host_of(&url, host_of(headers)))
    }

    fn public(&self) -> Option<Url> {
        Url::parse(&(self.public_url)()?).ok()
    }
}

fn host_of(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default()
}

fn is_host_of(url: &Url, host: &str) -> bool {
    address(url.scheme(), host).is_some_and(|given| given.origin() == url.origin())
}

fn address(scheme: &str, authority: &str) -> Option<Url> {
    let plain = !authority.contains(['@', '/', '\\', '?', '#']);
    Url::parse(&format!("{scheme}://{authority}")).ok().filter(|_| plain)
}

fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}
