//! One of the command's output streams, on its way into the trace. However much comes, memory stays bounded.

use std::time::Instant;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::env::Journal;
use crate::types::EventKind;

const LONGEST_LINE: usize = 1 << 20;
const MOST_TRACED: usize = 4 << 20;

pub struct OutputStream {
    stream: &'static str,
    journal: Journal,
    /// The line that has no end yet. Only whole lines are traced, so that no secret is split in two.
    open_line: Vec<u8>,
    /// The last that is not blank.
    last_line: Vec<u8>,
    traced: usize,
}

impl OutputStream {
    pub fn new(stream: &'static str, journal: &Journal) -> Self {
        Self { stream, journal: journal.clone(), open_line: Vec::new(), last_line: Vec::new(), traced: 0 }
    }

    pub async fn read(&mut self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe else { return };
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
            self.take_in(&buffer[..length]);
        }
    }

    /// The last line that is not blank.
    pub fn finish(mut self) -> Result<String, String> {
        self.end_open_line();
        if self.last_line.len() > LONGEST_LINE {
            return Err(format!(
                "the last line of the command's {} is over {} MiB",
                self.stream,
                LONGEST_LINE >> 20
            ));
        }
        Ok(String::from_utf8_lossy(&self.last_line).trim().into())
    }

    fn end_open_line(&mut self) {
        if !self.open_line.is_empty() {
            self.take_in(b"\n");
        }
    }

    fn take_in(&mut self, bytes: &[u8]) {
        let mut ended = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.open_line.len() <= LONGEST_LINE {
                self.open_line.extend(piece);
            }
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.open_line);
                ended.extend(&line);
                if !line.trim_ascii().is_empty() {
                    self.last_line = line;
                }
            }
        }
        if ended.is_empty() || self.traced > MOST_TRACED {
            return;
        }
        self.traced += ended.len();
        let mut text = String::from_utf8_lossy(&ended).into_owned();
        if self.traced > MOST_TRACED {
            text.push_str("(Further output is not kept.)\n");
        }
        self.journal.record(Instant::now(), EventKind::Output { stream: self.stream.into(), text });
    }
}

/// A command that is cut off in mid-line has still said something.
impl Drop for OutputStream {
    fn drop(&mut self) {
        self.end_open_line();
    }
}
