//! Files that someone else's browser does not hand over: a hosted one's downloads, which would land on its own
//! machine, and the PDFs that a full Chrome shows in a viewer. The browser is made to ask for them once more.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::io::{CloseParams, ReadParams};
use chromiumoxide::cdp::browser_protocol::network::{LoadNetworkResourceOptions, LoadNetworkResourceParams};

use super::BrowserContext;
use super::downloads::{Download, LARGEST_DOWNLOAD, PendingDownload, keep};
use super::state::ContextState;
use crate::browser::cdp::Cdp;

impl BrowserContext {
    /// The page counts as loading until the file is there.
    pub(super) fn fetch_file(
        self: &Arc<Self>,
        state: &mut ContextState,
        url: String,
        name: String,
    ) -> Option<()> {
        let (tab, frame) = state.current().map(|tab| (tab.cdp.clone(), tab.target.clone()))?;
        state.downloading.insert(url.clone(), PendingDownload::named(name.clone()));
        let context = Arc::clone(self);
        tokio::spawn(async move {
            let bytes = fetch(&tab, frame, &url).await;
            let state = &mut *context.state();
            state.downloading.remove(&url);
            match bytes {
                Some(bytes) => keep(state, Download { name, bytes: bytes.into() }),
                None => state.note(format!("The download of \"{name}\" failed.")),
            }
        });
        Some(())
    }
}

async fn fetch(tab: &Cdp, frame: String, url: &str) -> Option<Vec<u8>> {
    let with_cookies = LoadNetworkResourceParams::new(url, LoadNetworkResourceOptions::new(false, true));
    let loaded = tab.call(LoadNetworkResourceParams { frame_id: Some(frame.into()), ..with_cookies }).await;
    let (stream, mut bytes) = (loaded.ok()?.resource.stream?, Vec::new());
    while bytes.len() as f64 <= LARGEST_DOWNLOAD {
        let part = tab.call(ReadParams::new(stream.clone())).await.ok()?;
        let is_binary = part.base64_encoded == Some(true);
        bytes.extend(if is_binary { STANDARD.decode(part.data).ok()? } else { part.data.into_bytes() });
        if part.eof {
            break;
        }
    }
    tab.post(CloseParams::new(stream));
    (bytes.len() as f64 <= LARGEST_DOWNLOAD).then_some(bytes)
}
