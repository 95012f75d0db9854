//! Reads an attempt's trace, when it is asked for.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::value::RawValue;

use super::attempt::Author;
use super::foreign::webvoyager;
use super::layout::{REQUESTS, TRACE, TRACE_DIR};
use super::trace_requests::PreviousCalls;
use super::{Attempt, ModelExchange};
use crate::types::{Event, Image};

/// `None` for an event of a type that only a later release knows.
fn parse(line: &RawValue) -> serde_json::Result<Option<Event>> {
    match serde_json::from_str(line.get()) {
        Err(error) if error.to_string().starts_with("unknown variant") => Ok(None),
        parsed => parsed.map(Some),
    }
}

/// A run may come from anyone, and a link to a pipe or a device would be read for ever.
fn read_plain_file(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.is_file() { fs::read(path) } else { Err(io::Error::other("it is no plain file")) }
}

fn read_if_present(path: &Path) -> anyhow::Result<Vec<u8>> {
    match read_plain_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

impl Attempt {
    /// The events in the order in which they began; none where no trace was kept.
    pub fn trace(&self) -> anyhow::Result<Vec<Event>> {
        if self.author == Author::Webvoyager {
            return webvoyager::read_trace(&self.dir);
        }
        let path = self.dir.join(TRACE_DIR).join(TRACE);
        let bytes = read_if_present(&path)?;
        let lines = serde_json::Deserializer::from_slice(&bytes).into_iter();
        let events: Result<Vec<Event>, _> =
            lines.filter_map(|line| line.and_then(parse).transpose()).collect();
        let mut events = events.with_context(|| format!("{} is damaged", path.display()))?;
        events.sort_by_key(|event| event.start_ms);
        Ok(events)
    }

    /// The answered model calls in the order in which they ended; none where they were not recorded.
    pub(super) fn exchanges(&self) -> anyhow::Result<Vec<ModelExchange>> {
        let path = self.dir.join(TRACE_DIR).join(REQUESTS);
        let (bytes, mut previous) = (read_if_present(&path)?, PreviousCalls::default());
        let lines = serde_json::Deserializer::from_slice(&bytes).into_iter();
        let exchanges: anyhow::Result<_> = lines.map(|line| previous.restore(line?)).collect();
        exchanges.with_context(|| format!("{} is damaged", path.display()))
    }

    /// Where the image lies that an event names. `None` for a name that would lead out of the trace.
    pub fn image_path(&self, name: &str) -> Option<PathBuf> {
        let dir = if self.author == Author::Webvoyager { self.dir.clone() } else { self.dir.join(TRACE_DIR) };
        (Path::new(name).file_name()? == name).then(|| dir.join(name))
    }

    pub fn image(&self, name: &str) -> anyhow::Result<Image> {
        let path = self.image_path(name).with_context(|| format!("{name:?} is no image of the trace"))?;
        let bytes = read_plain_file(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_image = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8");
        anyhow::ensure!(is_image, "{} is neither a PNG nor a JPEG", path.display());
        Ok(Image::new(bytes))
    }
}
