//! Files that pages download.

use std::fs;
use std::sync::Arc;

use bytes::Bytes;
use chromiumoxide::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use serde::Deserialize;
use url::Url;

use super::BrowserContext;
use super::state::{ContextState, Navigation};
use crate::browser::cdp::CdpEvent;
use crate::browser::error::SessionError;
use crate::browser::process::{MIN_FREE_BYTES, ScratchRoot, lack_of_space};
use crate::browser::truncate::brief;

pub(super) const LARGEST_DOWNLOAD: f64 = 64e6;
/// How many are kept for an agent that never asks for them.
const KEPT_DOWNLOADS: usize = 8;
/// How many of one action's are kept with the attempt.
const MOST_AT_ONCE: usize = 20;
const QUOTED_CHARS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Download {
    pub name: String,
    pub bytes: Bytes,
}

pub struct PendingDownload {
    name: String,
    /// It comes from the served site, or from the page's own memory.
    is_local: bool,
    /// As far as it is known.
    size: f64,
    has_begun_to_arrive: bool,
}

impl PendingDownload {
    pub(super) fn named(name: String) -> Self {
        Self { name, is_local: false, size: 0.0, has_begun_to_arrive: false }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct DownloadEvent {
    guid: String,
    frame_id: String,
    url: String,
    suggested_filename: String,
    state: String,
    received_bytes: f64,
    total_bytes: f64,
}

impl BrowserContext {
    pub(super) fn allow_downloads(&self) {
        let folder = self.setup.downloads.as_ref();
        let behavior =
            folder.map_or(SetDownloadBehaviorBehavior::Deny, |_| SetDownloadBehaviorBehavior::AllowAndName);
        self.browser.post(SetDownloadBehaviorParams {
            browser_context_id: self.protocol_id(),
            download_path: folder.map(|folder| folder.to_string_lossy().into()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(behavior)
        });
    }

    pub(super) fn on_download_event(
        self: &Arc<Self>,
        state: &mut ContextState,
        event: &CdpEvent<'_>,
    ) -> Option<()> {
        let download: DownloadEvent = event.parse()?;
        if event.method == "Browser.downloadWillBegin" {
            return self.on_download_begun(state, download);
        }
        let known = state.downloading.get_mut(&download.guid)?;
        known.size = known.size.max(download.received_bytes).max(download.total_bytes);
        known.has_begun_to_arrive |= download.received_bytes > 0.0;
        let is_too_large = known.size > LARGEST_DOWNLOAD;
        if download.state == "inProgress" {
            if is_too_large {
                self.browser.post(CancelDownloadParams {
                    guid: download.guid,
                    browser_context_id: self.protocol_id(),
                });
            }
            return None;
        }
        let ended = state.downloading.remove(&download.guid)?;
        let path = self.setup.downloads.as_ref()?.join(&download.guid);
        let root = &self.setup.scratch_root;
        if is_too_large {
            let (name, limit) = (ended.name, LARGEST_DOWNLOAD / 1e6);
            state.note(format!("\"{name}\" was not downloaded: it is larger than the limit of {limit} MB."));
        } else if download.state != "completed" {
            on_failed(state, root, &ended, "Chromium broke it off");
        } else {
            match fs::read(&path) {
                Ok(bytes) => keep(state, Download { name: ended.name, bytes: bytes.into() }),
                Err(error) => {
                    on_failed(state, root, &PendingDownload { is_local: true, ..ended }, &error.to_string())
                }
            }
        }
        // Chromium keeps the part that it got of a failed one, in case it is resumed.
        let _ = fs::remove_file(path.with_extension("crdownload"));
        let _ = fs::remove_file(path);
        Some(())
    }

    fn on_download_begun(self: &Arc<Self>, state: &mut ContextState, download: DownloadEvent) -> Option<()> {
        let frame = &download.frame_id;
        let tab = state.tabs.iter_mut().find(|tab| tab.target == *frame || tab.worlds.contains_key(frame))?;
        tab.navigation = Navigation::Idle;
        tab.loading.clear();
        let id = tab.id;
        self.close_if_empty(state, id);
        state.has_begun_download = true;
        let is_local = Url::parse(&download.url)
            .is_ok_and(|url| self.setup.policy.is_site(&url) || !url.scheme().starts_with("http"));
        let name = brief(&download.suggested_filename);
        if self.setup.downloads.is_none() {
            return self.fetch_file(state, download.url, name);
        }
        state.downloading.insert(download.guid, PendingDownload { is_local, ..PendingDownload::named(name) });
        Some(())
    }
}

pub(super) fn keep(state: &mut ContextState, download: Download) {
    state.note(describe(&download.name, &download.bytes));
    for (waiting, most) in
        [(&mut state.downloads, KEPT_DOWNLOADS), (&mut state.unrecorded_downloads, MOST_AT_ONCE)]
    {
        waiting.drain(..waiting.len().saturating_sub(most - 1));
        waiting.push(download.clone());
    }
}

/// Chromium gives no cause. Nothing arrives of a file that is missing, and an outside agent may cancel or move its own.
fn on_failed(
    state: &mut ContextState,
    root: &ScratchRoot,
    PendingDownload { name, is_local, size, has_begun_to_arrive }: &PendingDownload,
    cause: &str,
) {
    if let Some(why) = lack_of_space(root, *size as u64 + MIN_FREE_BYTES) {
        state.fail(SessionError::Infrastructure(format!("the download of \"{name}\" failed, since {why}")));
    } else if *is_local && *has_begun_to_arrive && !state.is_handed_over() {
        state.fail(SessionError::Infrastructure(format!(
            "the download of \"{name}\" failed: {cause}. Check that the temporary folder (TMPDIR) can be written to"
        )));
    } else {
        state.note(format!("The download of \"{name}\" failed."));
    }
}

/// A person would open the file, so the model is shown the start of one that is text.
fn describe(name: &str, bytes: &[u8]) -> String {
    let note = format!("Downloaded \"{name}\" ({} bytes).", bytes.len());
    match str::from_utf8(bytes) {
        Ok(text) if !text.is_empty() && !text.contains('\0') && !text.starts_with("%PDF") => {
            let start: String = text.chars().take(QUOTED_CHARS).collect();
            let verb = if start.len() < text.len() { "begins" } else { "reads" };
            format!("{note} It {verb}:\n{}", start.trim_end())
        }
        _ => note,
    }
}
