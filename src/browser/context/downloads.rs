//! Files that pages download.

use std::fs;

use chromiumoxide::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use serde::Deserialize;

use super::Context;
use super::state::{Navigation, State};
use crate::browser::cdp::Event;

const LARGEST_DOWNLOAD: f64 = 64e6;
/// How many are kept for an agent that never asks for them.
const KEPT_DOWNLOADS: usize = 8;
const QUOTED_CHARS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct DownloadEvent {
    guid: String,
    frame_id: String,
    suggested_filename: String,
    state: String,
    received_bytes: f64,
}

impl Context {
    pub(super) fn allow_downloads(&self) {
        self.browser.post(SetDownloadBehaviorParams {
            browser_context_id: self.protocol_id(),
            download_path: Some(self.setup.downloads.to_string_lossy().into()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        });
    }

    pub(super) fn on_download_event(&self, state: &mut State, event: &Event<'_>) -> Option<()> {
        let download: DownloadEvent = event.parse()?;
        if event.method == "Browser.downloadWillBegin" {
            return self.on_download_begun(state, download);
        }
        if download.state == "inProgress" {
            if download.received_bytes > LARGEST_DOWNLOAD && state.downloading.contains_key(&download.guid) {
                self.browser.post(CancelDownloadParams {
                    guid: download.guid,
                    browser_context_id: self.protocol_id(),
                });
            }
            return None;
        }
        let name = state.downloading.remove(&download.guid)?;
        let path = self.setup.downloads.join(&download.guid);
        match fs::read(&path) {
            Ok(bytes) if download.state == "completed" => {
                state.note(describe(&name, &bytes));
                state.downloads.drain(..state.downloads.len().saturating_sub(KEPT_DOWNLOADS - 1));
                state.downloads.push(Download { name, bytes });
            }
            _ => state.note(format!("The download of \"{name}\" failed.")),
        }
        let _ = fs::remove_file(path);
        Some(())
    }

    fn on_download_begun(&self, state: &mut State, download: DownloadEvent) -> Option<()> {
        let (frame, is_only_tab) = (&download.frame_id, state.tabs.len() == 1);
        let tab = state.tabs.iter_mut().find(|tab| tab.target == *frame || tab.worlds.contains_key(frame))?;
        tab.navigation = Navigation::Idle;
        tab.loading.clear();
        // A tab that was opened for the download has nothing to show.
        if tab.url.is_empty() && !is_only_tab {
            let target = tab.target.clone();
            state.tabs.retain(|tab| tab.target != target);
            self.browser.post(CloseTargetParams::new(target));
        }
        state.has_begun_download = true;
        state.downloading.insert(download.guid, download.suggested_filename);
        Some(())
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
