//! The attempt's clipboard. Chromium has one for all its contexts, or with a window the user's own, so no page
//! reads that: `hooks/clipboard.js` reports here what is copied, and every frame is told.

use serde_json::{Value, json};

use super::{BrowserContext, ContextState};
use crate::browser::cdp::CdpEvent;
use crate::browser::world::IsolatedWorld;

impl BrowserContext {
    /// A frame has copied something, or with no payload asks what there is.
    pub(super) fn on_clipboard_call(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let call: Value = event.parse()?;
        // An outside agent may have bindings of its own.
        let payload = call["payload"].as_str().filter(|_| call["name"] == self.scripts.clipboard_binding)?;
        if !payload.is_empty() {
            state.clipboard = payload.into();
        }
        state
            .tabs
            .iter()
            .flat_map(|tab| tab.worlds.values())
            .for_each(|world| self.tell_clipboard(world, &state.clipboard));
        Some(())
    }

    pub(super) fn tell_clipboard(&self, world: &IsolatedWorld, clipboard: &str) {
        let (name, detail) = (json!(self.scripts.clipboard_binding), json!(clipboard));
        drop(world.evaluate(format!(
            "void performance.dispatchEvent(new CustomEvent({name}, {{detail: {detail}}}))"
        )));
    }
}
