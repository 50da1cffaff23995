//! The two ways in: standard input and output, and streamable HTTP.

use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use rmcp::transport::streamable_http_server::StreamableHttpServerConfig;
use skilldock_api::Access;
use skilldock_mcp::host::{http_routes, serve_stdio};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::net::TcpListener;

use super::refresh::ServedUpdates;
use super::server::SkillService;
use crate::data_folder::{fixed_token, stored_token};
use crate::output::{note, print};

/// A token that opens this server alone, since it goes into other programs' configs.
const TOKEN_FILE: &str = "mcp-token";
const INPUT_BUFFER_BYTES: usize = 64 * 1024;

/// Returns once the input has closed and every request is answered. Dropping `live` ends the updates.
pub async fn stdio(updates: ServedUpdates, live: Box<dyn Send>) -> Result<()> {
    let (input, mut feed) = tokio::io::duplex(INPUT_BUFFER_BYTES);
    tokio::spawn(async move {
        pass_input(&mut feed).await.ok();
        // This ends any subscription, which is a request that the library would wait for.
        drop(live);
    });
    serve_stdio(Box::new(SkillService::new(updates)), input).await.map_err(anyhow::Error::msg)
}

/// The library drops a line that is too long, and answers only "Invalid request". So the cause is told here.
async fn pass_input(feed: &mut DuplexStream) -> std::io::Result<()> {
    let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, tokio::io::stdin());
    loop {
        let mut line = Vec::new();
        if (&mut input).take(DEFAULT_MAX_LINE_LENGTH as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        if line.strip_suffix(b"\n").unwrap_or(&line).len() > DEFAULT_MAX_LINE_LENGTH {
            note(&format!("refused: a message may have at most {} MiB", DEFAULT_MAX_LINE_LENGTH >> 20));
        }
        feed.write_all(&line).await?;
    }
}

pub async fn http(updates: ServedUpdates, port: u16, data_dir: Option<PathBuf>) -> Result<()> {
    let data_dir = super::data_dir(data_dir)?;
    let (token, token_place) = (stored_token(&data_dir, TOKEN_FILE)?, data_dir.join(TOKEN_FILE).display().to_string());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is in use; stop what is using it, or choose another with --port"),
        _ => anyhow!("cannot listen on 127.0.0.1:{port}: {error}"),
    })?;
    let bound = listener.local_addr()?;
    let routes = http_routes(
        Box::new(move || Box::new(SkillService::new(updates.clone()))),
        StreamableHttpServerConfig::default(),
    );
    let routes = Access::guard_for_programs(routes, token, fixed_token(), bound);
    note(&format!("Clients send `Authorization: Bearer TOKEN`, with the token in {token_place}"));
    print(|out| writeln!(out, "Skilldock serves MCP at http://{bound}/mcp"))?;
    Ok(routes.serve(listener).await?)
}
