//! Server-sent events. All three wire formats repeat an event's name in its data, so only data is read.
//!
//! The `eventsource-stream` crate is not used: it panics on a byte-order mark, reads nothing past a byte that
//! is no UTF-8, and loses a last event that has no blank line after it.

/// Takes a stream in pieces that are cut anywhere, and gives the data of each event.
#[derive(Default)]
pub struct SseParser {
    line: Vec<u8>,
    data: Vec<u8>,
    after_carriage_return: bool,
}

impl SseParser {
    /// The events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        events
    }

    /// The last event, for servers that close the stream with no blank line. It may have been cut short.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        self.end_line().or_else(|| self.end_line())
    }

    fn end_line(&mut self) -> Option<Vec<u8>> {
        if self.line.is_empty() {
            let data = std::mem::take(&mut self.data);
            return Some(data.trim_ascii().to_vec()).filter(|data| !data.is_empty());
        }
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(data.strip_prefix(b" ").unwrap_or(data));
            self.data.push(b'\n');
        } else if let Some(error) = line.strip_prefix(b"error:") {
            // Older llama.cpp reports a failure in a field of its own.
            self.data = [b"{\"error\":", error, b"}"].concat();
        }
        self.line.clear();
        None
    }
}
