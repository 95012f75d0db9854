//! Writes an attempt's trace, and its downloads, off the hot path.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::Context;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::ModelExchange;
use super::downloads::KeptDownloads;
use super::layout::{DOWNLOAD_DIR, REQUESTS, TRACE};
use super::trace_requests::PreviousCalls;
use crate::config::redacted_json;
use crate::files::PARTIAL_PREFIX;
use crate::types::{Event, Image};

/// Clones write to the same trace. Nothing here waits for the disk.
#[derive(Clone)]
pub struct TraceWriter(Option<Arc<Shared>>);

struct Shared {
    entries: mpsc::Sender<Entry>,
    names_by_hash: Mutex<HashMap<String, String>>,
    failure: CancellationToken,
}

enum Entry {
    Event(Box<Event>),
    Exchange(Box<ModelExchange>),
    Image { name: String, image: Image },
    Download { name: String, bytes: Bytes },
    End(oneshot::Sender<anyhow::Result<()>>),
}

impl TraceWriter {
    /// A writer that keeps nothing.
    pub fn disabled() -> Self {
        Self(None)
    }

    pub(super) fn start(dir: PathBuf) -> anyhow::Result<Self> {
        let (entries, queue) = mpsc::channel();
        let failure = CancellationToken::new();
        let alarm = failure.clone();
        let write = move || {
            let mut files = Files::create(&dir);
            let mut downloads = KeptDownloads::new(dir.with_file_name(DOWNLOAD_DIR));
            for entry in queue {
                files = match entry {
                    Entry::Event(event) => files.and_then(|files| files.add_event(&event)),
                    Entry::Exchange(exchange) => files.and_then(|files| files.add_exchange(*exchange)),
                    Entry::Image { name, image } => files.and_then(|files| files.add_image(&name, &image)),
                    Entry::Download { name, bytes } => downloads.keep(&name, &bytes).and(files),
                    Entry::End(done) => {
                        let written = files.and_then(Files::close);
                        return drop(
                            done.send(written.with_context(|| format!("cannot write {}", dir.display()))),
                        );
                    }
                };
                if files.is_err() {
                    alarm.cancel();
                }
            }
        };
        std::thread::Builder::new().name("trace".into()).spawn(write).context("cannot start a thread")?;
        Ok(Self(Some(Arc::new(Shared { entries, names_by_hash: Mutex::default(), failure }))))
    }

    pub fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    pub fn event(&self, event: Event) {
        self.send(Entry::Event(Box::new(event)));
    }

    pub fn exchange(&self, exchange: ModelExchange) {
        self.send(Entry::Exchange(Box::new(exchange)));
    }

    /// The name under which the image is stored: once, however often it is given. `None` if disabled.
    pub fn image(&self, image: &Image) -> Option<String> {
        let mut names = self.0.as_ref()?.names_by_hash.lock();
        let number = names.len() + 1;
        let name = names.entry(image.digest().into()).or_insert_with(|| {
            let name = format!("{number:03}.{}", if image.is_png() { "png" } else { "jpg" });
            self.send(Entry::Image { name: name.clone(), image: image.clone() });
            name
        });
        Some(name.clone())
    }

    pub fn download(&self, name: String, bytes: Bytes) {
        self.send(Entry::Download { name, bytes });
    }

    /// Returns once a write has failed. [`Self::finish`] says why.
    pub async fn failed(&self) {
        match &self.0 {
            Some(shared) => shared.failure.cancelled().await,
            None => std::future::pending().await,
        }
    }

    /// Waits until all that was given is stored. What comes later is dropped.
    pub async fn finish(&self) -> anyhow::Result<()> {
        let (done, written) = oneshot::channel();
        self.send(Entry::End(done));
        if self.is_enabled() { written.await.context("the trace's writer has stopped")? } else { Ok(()) }
    }

    fn send(&self, entry: Entry) {
        if let Some(shared) = &self.0 {
            let _ = shared.entries.send(entry);
        }
    }
}

/// A trace's folder while it is written. Each file gets its name only when it is whole.
struct Files {
    dir: PathBuf,
    events: BufWriter<File>,
    /// `None` until a model has answered.
    requests: Option<BufWriter<File>>,
    previous_calls: PreviousCalls,
}

impl Files {
    fn create(dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(dir)?;
        let events = BufWriter::new(File::create(partial(dir, "events"))?);
        Ok(Self { dir: dir.into(), events, requests: None, previous_calls: PreviousCalls::default() })
    }

    fn add_event(mut self, event: &Event) -> io::Result<Self> {
        writeln!(self.events, "{}", redacted_json(event)?)?;
        Ok(self)
    }

    fn add_exchange(mut self, exchange: ModelExchange) -> io::Result<Self> {
        let requests = match &mut self.requests {
            Some(file) => file,
            none => none.insert(BufWriter::new(File::create(partial(&self.dir, "requests"))?)),
        };
        writeln!(requests, "{}", redacted_json(&self.previous_calls.shorten(exchange))?)?;
        Ok(self)
    }

    fn add_image(self, name: &str, image: &Image) -> io::Result<Self> {
        fs::write(partial(&self.dir, "image"), image.bytes())?;
        fs::rename(partial(&self.dir, "image"), self.dir.join(name))?;
        Ok(self)
    }

    fn close(mut self) -> io::Result<()> {
        let files =
            [(self.requests.as_mut(), "requests", REQUESTS), (Some(&mut self.events), "events", TRACE)];
        for (file, what, name) in files {
            let Some(file) = file else { continue };
            file.flush()?;
            file.get_ref().sync_data()?;
            fs::rename(partial(&self.dir, what), self.dir.join(name))?;
        }
        Ok(())
    }
}

impl Drop for Files {
    /// After a failed write, these would only fill the disk further.
    fn drop(&mut self) {
        for what in ["events", "requests", "image"] {
            let _ = fs::remove_file(partial(&self.dir, what));
        }
    }
}

fn partial(dir: &Path, what: &str) -> PathBuf {
    dir.join(format!("{PARTIAL_PREFIX}{what}"))
}
