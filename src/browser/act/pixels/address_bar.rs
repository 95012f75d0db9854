//! An address bar that is only told of, for the dialects that have no other way to open an address.

use super::Keys;
use crate::browser::act::fields::quote;
use crate::browser::error::{SessionResult, refuse};
use crate::browser::session::Session;
use crate::browser::text_line::TextLine;

impl Session {
    pub(super) async fn focus_address_bar(&mut self) -> SessionResult<()> {
        let url = self.tab().await?.url;
        self.keep_address(TextLine::selected(if url == "about:blank" { String::new() } else { url }));
        Ok(())
    }

    /// Says whether the address bar had the focus, and so took the keys.
    pub(super) async fn edit_address(&mut self, keys: &Keys<'_>) -> SessionResult<bool> {
        let Some(mut bar) = self.unfinished.address_bar.take() else { return Ok(false) };
        match keys.edit(&mut bar) {
            None => self.keep_address(bar),
            Some(false) => {}
            // It would be taken for a path on the present site.
            Some(true) if !bar.text.contains(['.', '/', ':']) => {
                return refuse(format!(
                    "{} is not an address, and the address bar does not search. Use the page, or a whole URL.",
                    quote(&bar.text)
                ));
            }
            Some(true) => drop(self.go_to(&bar.text).await?),
        }
        Ok(true)
    }

    fn keep_address(&mut self, bar: TextLine) {
        self.tell(format!(
            "The address bar has the focus, and holds {}. Screenshots do not show it. Enter opens the address that \
             you type, and Escape goes back to the page.",
            quote(&bar.text)
        ));
        self.unfinished.address_bar = Some(bar);
    }
}
