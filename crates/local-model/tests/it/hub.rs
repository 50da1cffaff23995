//! A hub on the loopback interface, which can be told to misbehave.

use std::sync::{Arc, Mutex};

use ring::digest::{SHA256, digest};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

pub const WEIGHTS_BYTES: usize = 200_000;
pub const HALF: usize = WEIGHTS_BYTES / 2;
pub const SMALL_FILE: &[u8] = b"{}";

/// What happens to a request for the weights.
#[derive(Clone, Default)]
pub enum Habit {
    #[default]
    Serve,
    BreakHalfway,
    StallHalfway,
    IgnoreRange,
    Corrupt,
    Status(u16),
    RedirectTo(String),
    /// Tags the file with a hash that is not its SHA-256, as a storage host does.
    Storage,
}

#[derive(Default)]
pub struct Script {
    pub habit: Habit,
    pub edition: u8,
    pub requests: Vec<Request>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub start: Option<usize>,
    pub authorization: Option<String>,
}

pub struct Hub {
    pub address: String,
    pub script: Arc<Mutex<Script>>,
}

pub fn weights(edition: u8) -> Vec<u8> {
    (0..WEIGHTS_BYTES).map(|index| (index % 251) as u8 ^ edition).collect()
}

impl Hub {
    pub async fn start(habit: Habit) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let script = Arc::new(Mutex::new(Script { habit, ..Script::default() }));
        let shared = script.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, shared.clone()));
            }
        });
        Self { address, script }
    }

    pub fn set(&self, habit: Habit) {
        self.script.lock().unwrap().habit = habit;
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }
}

async fn serve(mut stream: TcpStream, script: Arc<Mutex<Script>>) -> std::io::Result<()> {
    let request = read_request(&mut stream).await?;
    let (habit, mut body) = {
        let mut script = script.lock().unwrap();
        script.requests.push(request.clone());
        match request.path.ends_with(".safetensors") {
            true => (script.habit.clone(), weights(script.edition)),
            false => (Habit::Serve, SMALL_FILE.to_vec()),
        }
    };
    let (total, sha256) = (body.len(), hex::encode(digest(&SHA256, &body)));
    let start = request.start.filter(|_| !matches!(habit, Habit::IgnoreRange));
    let head = match (&habit, start) {
        (Habit::Status(code), _) => format!("{code} No"),
        (Habit::RedirectTo(host), _) => {
            format!("302 Found\r\nlocation: {host}{}\r\nx-linked-etag: \"{sha256}\"", request.path)
        }
        (Habit::Storage, _) => format!("200 OK\r\netag: \"{}\"", "a".repeat(64)),
        (_, Some(start)) => {
            format!("206 Partial\r\netag: \"{sha256}\"\r\ncontent-range: bytes {start}-{}/{total}", total - 1)
        }
        (_, None) => format!("200 OK\r\netag: \"{sha256}\""),
    };
    match habit {
        Habit::Corrupt => body[HALF] ^= 1,
        Habit::BreakHalfway | Habit::StallHalfway => body.truncate(HALF),
        _ => {}
    }
    let start = start.unwrap_or(0);
    let head = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", total - start);
    stream.write_all(&[head.as_bytes(), &body[start..]].concat()).await?;
    if matches!(habit, Habit::StallHalfway) {
        std::future::pending::<()>().await;
    }
    Ok(())
}

async fn read_request(stream: &mut TcpStream) -> std::io::Result<Request> {
    let (mut lines, mut head) = (BufReader::new(stream).lines(), Vec::new());
    while let Some(line) = lines.next_line().await?.filter(|line| !line.is_empty()) {
        head.push(line);
    }
    let after = |prefix: &str| head.iter().find_map(|line| line.strip_prefix(prefix));
    Ok(Request {
        path: after("GET ").unwrap_or_default().trim_end_matches(" HTTP/1.1").into(),
        start: after("range: bytes=").map(|range| range.trim_end_matches('-').parse().unwrap()),
        authorization: after("authorization: ").map(str::to_owned),
    })
}
