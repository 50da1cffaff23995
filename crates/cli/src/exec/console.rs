//! Standard output and error, written in order by a thread, so that a slow reader stalls neither the turn nor Ctrl+C.

use std::io::{self, Write};
use std::sync::mpsc;

use anstyle::Style;
use anyhow::Result;
use tokio::sync::oneshot;

use crate::output::{WARNING, delivered, plain};

enum Piece {
    Out(String),
    Aside(String),
}

pub struct Console {
    pieces: mpsc::Sender<Piece>,
    written: oneshot::Receiver<io::Result<()>>,
}

impl Console {
    pub fn open() -> Self {
        let (pieces, queue) = mpsc::channel();
        let (done, written) = oneshot::channel();
        std::thread::spawn(move || {
            let (mut stdout, mut result) = (io::stdout(), Ok(()));
            for piece in queue {
                match piece {
                    Piece::Out(text) => {
                        result = result.and_then(|()| stdout.write_all(text.as_bytes())).and_then(|()| stdout.flush());
                    }
                    Piece::Aside(line) => drop(anstream::stderr().write_all(line.as_bytes())),
                }
            }
            let _ = done.send(result);
        });
        Self { pieces, written }
    }

    pub fn out(&self, text: String) {
        let _ = self.pieces.send(Piece::Out(text));
    }

    /// One line on standard error.
    pub fn aside(&self, style: Style, label: &str, text: &str) {
        let _ = self.pieces.send(Piece::Aside(format!("{style}{label}:{style:#} {}\n", plain(text).trim_end())));
    }

    pub fn warn(&self, text: &str) {
        self.aside(WARNING, "warning", text);
    }

    /// Waits until everything is written.
    pub async fn close(self) -> Result<()> {
        drop(self.pieces);
        delivered(self.written.await?)
    }
}
