//! Keeps the surface on which Chromium draws a tab at one pixel, since nobody sees it between screenshots.
//!
//! At full size a page is drawn as it loads, at the screenshot's scale, and once more afterwards, and its tiles
//! are kept while the model thinks. A screenshot sizes the surface for itself, and the page's layout and frames
//! follow the emulated viewport, so neither shows a difference.

use std::mem;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    Bounds, GetWindowForTargetParams, SetWindowBoundsParams,
};
use chromiumoxide::types::MethodId;
use chromiumoxide::{Command, Method};
use serde::Serialize;
use serde::de::IgnoredAny;

use super::cdp::Cdp;
use super::clock::timeout;
use super::context::BrowserContext;
use super::error::SessionResult;
use super::world::IsolatedWorld;
use crate::types::Viewport;

/// Chromium holds a new size back until the one before it has been drawn. Where scripts are off, no callback runs.
const TWO_FRAMES: &str = "matchMedia('(scripting: enabled)').matches && \
    new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))";
const FRAME_PATIENCE: Duration = Duration::from_secs(1);
/// In pixels. A window has tabs and an address bar above the page, even if nobody sees it.
const TOOLBAR_ROOM: u32 = 200;

/// chromiumoxide leaves it out as deprecated. A browser that drops it keeps drawing at full size.
#[derive(Serialize)]
struct SetVisibleSize {
    width: u32,
    height: u32,
}

impl Method for SetVisibleSize {
    fn identifier(&self) -> MethodId {
        "Emulation.setVisibleSize".into()
    }
}

impl Command for SetVisibleSize {
    type Response = IgnoredAny;
}

impl BrowserContext {
    /// The tab's viewport must be emulated already.
    pub(super) fn shrink_surface(&self, tab: &Cdp) {
        if self.is_unwatched() {
            tab.post(SetVisibleSize { width: 1, height: 1 });
        }
    }

    /// The wheel needs this, unlike other input: the compositor finds what it turns, and only within the surface.
    pub(super) async fn restore_surface(&self, main: &IsolatedWorld) {
        if self.is_unwatched() {
            let Viewport { width, height } = self.setup.settings.viewport;
            main.tab.post(SetVisibleSize { width, height });
            // A page that has gone or hangs is found out by the next call.
            timeout(FRAME_PATIENCE, main.evaluate(TWO_FRAMES.into())).await;
        }
    }

    /// Chromium would draw a window of full size first. Only a served site's pages get `hooks/window.js`.
    pub(super) fn has_tiny_windows(&self) -> bool {
        self.is_unwatched() && self.scripts.clock.can_stand()
    }

    /// Full Chromium shuts a list or a picker at once if it lies outside the current tab's window.
    pub(super) async fn make_room_for_pop_ups(&self, main: &IsolatedWorld) -> SessionResult<()> {
        let had_room =
            self.state().tabs.last_mut().is_none_or(|tab| mem::replace(&mut tab.has_room_for_pop_ups, true));
        if had_room {
            return Ok(());
        }
        let window = main.tab.call(GetWindowForTargetParams::default()).await?.window_id;
        let Viewport { width, height } = self.setup.settings.viewport;
        let size = Bounds::builder().width(width).height(height + TOOLBAR_ROOM).build();
        self.browser.call(SetWindowBoundsParams::new(window, size)).await?;
        self.restore_surface(main).await;
        Ok(())
    }

    /// A person may look at a window, an outside agent turns the wheel unannounced, and someone else's browser
    /// finds frames of other processes by the surface.
    pub(super) fn is_unwatched(&self) -> bool {
        let settings = &self.setup.settings;
        settings.headless && settings.cdp_url.is_none() && self.protocol_id().is_some()
    }
}
