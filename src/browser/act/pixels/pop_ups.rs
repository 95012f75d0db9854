//! The browser's own pop-ups, which `page/pickers.js` finds.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{DispatchKeyEventParams, DispatchKeyEventType};
use serde::Deserialize;
use serde_json::json;

use crate::browser::act::keyboard;
use crate::browser::error::{SessionResult, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::IsolatedWorld;

const ESCAPE_CODE: i64 = 27;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum PopUp {
    List,
    Picker { advice: String },
    Suggestions { advice: String },
}

impl Session {
    /// Whatever has opened one: a click, a key, or the page's script in answer to either.
    pub(in crate::browser::act) async fn replace_pop_up(&mut self) -> SessionResult<()> {
        for (world, pop_up) in self.ask_frames("popUp", json!([])).await? {
            match pop_up {
                PopUp::List => drop(unless_gone(self.reopen_list(&world).await)?),
                PopUp::Picker { advice } => {
                    // The picker takes the key as it goes down. Its release would reach the page.
                    let escape = DispatchKeyEventParams {
                        key: Some("Escape".into()),
                        windows_virtual_key_code: Some(ESCAPE_CODE),
                        ..DispatchKeyEventParams::new(DispatchKeyEventType::RawKeyDown)
                    };
                    unless_gone(world.tab.call(escape).await)?;
                    self.tell(advice);
                }
                PopUp::Suggestions { advice } if self.unfinished.address_bar.is_none() => self.tell(advice),
                PopUp::Suggestions { .. } => {}
            }
        }
        Ok(())
    }

    async fn reopen_list(&mut self, world: &IsolatedWorld) -> SessionResult<()> {
        // A frame from another origin may not call `showPicker`.
        keyboard::press(&world.tab, "ArrowDown").await?;
        match world.call("finishOpening", json!([])).await? {
            Some(true) => self.tell(
                "The list has more options than it shows. Scroll over it, or type an option's name and press Enter.",
            ),
            Some(false) => {}
            None => self.tell("The list cannot be shown. Type an option's name, or use the arrow keys."),
        }
        self.settle(Duration::ZERO).await
    }
}
