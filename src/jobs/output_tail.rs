//! The end of what a child process printed. However much comes, memory stays bounded.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};

const MOST_KEPT: usize = 2 << 20;

/// Clones share one text.
#[derive(Clone, Default)]
pub struct OutputTail(Arc<Mutex<Vec<u8>>>);

impl OutputTail {
    /// Reads until the pipe closes.
    pub async fn read(&self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe else { return };
        let mut buffer = vec![0; 16 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
            let mut kept = self.0.lock();
            kept.extend(&buffer[..length]);
            if kept.len() > MOST_KEPT {
                // At a line's end, so that no secret is cut in two and so escapes its mask.
                let middle = kept.len() - MOST_KEPT / 2;
                let line_end = kept[middle..].iter().position(|&byte| byte == b'\n').unwrap_or(0);
                kept.splice(..middle + line_end, *b"(Earlier output is not kept.)");
            }
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock()).into()
    }

    /// The last that is not blank.
    pub fn last_line(&self) -> String {
        self.text().trim_end().lines().next_back().unwrap_or_default().trim().into()
    }
}
