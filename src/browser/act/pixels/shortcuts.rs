//! The shortcuts of a desktop browser's window, which keys sent to a page never reach.

use std::time::Duration;

use super::key_names::Chord;
use crate::browser::error::{SessionResult, refuse};
use crate::browser::session::Session;

#[derive(Clone, Copy)]
pub enum Shortcut {
    Back,
    Forward,
    Reload,
    AddressBar,
    NewTab,
    CloseTab,
    /// By this many places.
    OtherTab(isize),
    /// What this browser lacks, and what to do instead.
    Missing(&'static str),
}

/// The chords are written as [`Chord::name`] does.
const SHORTCUTS: [(&str, Shortcut); 11] = [
    ("Alt+ArrowLeft", Shortcut::Back),
    ("Alt+ArrowRight", Shortcut::Forward),
    ("F5 Control+F5 Shift+F5 Control+r Control+Shift+R", Shortcut::Reload),
    ("Control+l Alt+d F6", Shortcut::AddressBar),
    ("Control+t Control+n", Shortcut::NewTab),
    ("Control+w Control+F4", Shortcut::CloseTab),
    ("Control+Tab Control+PageDown", Shortcut::OtherTab(1)),
    ("Control+Shift+Tab Control+PageUp", Shortcut::OtherTab(-1)),
    ("Control+f Control+g F3", Shortcut::Missing("find bar. Scroll to look for the text")),
    (
        "Control++ Control+Shift++ Control+= Control+- Control+0",
        Shortcut::Missing("page zoom. Scroll to see more of the page"),
    ),
    (
        "Control+d Control+h Control+j Control+o Control+p Control+s Control+Shift+I Control+Shift+J Control+Shift+T F11 F12",
        Shortcut::Missing("window or menu for these keys. Use the page's own controls"),
    ),
];

impl Shortcut {
    pub fn of(chord: &Chord) -> Option<Self> {
        let name = chord.name();
        SHORTCUTS.iter().find(|(chords, _)| chords.split(' ').any(|it| it == name)).map(|&(_, it)| it)
    }

    /// A desktop browser never lets a page have these.
    fn is_reserved(self) -> bool {
        matches!(self, Self::NewTab | Self::CloseTab | Self::OtherTab(_))
    }
}

impl Session {
    pub(super) async fn use_shortcut(
        &mut self,
        shortcut: Shortcut,
        chord: &Chord,
        times: u32,
    ) -> SessionResult<()> {
        let is_for_page = self.unfinished.address_bar.take().is_none() && !shortcut.is_reserved();
        for round in 0..times {
            if round > 0 {
                self.settle(Duration::ZERO).await?;
            }
            if is_for_page {
                self.press_chord(chord, Duration::ZERO).await?;
                if self.page_took_input().await? {
                    continue;
                }
            }
            self.unfinished.button = None;
            match shortcut {
                Shortcut::Back => self.go_back().await?,
                Shortcut::Forward => self.go_forward().await?,
                Shortcut::CloseTab => self.close_tab().await?,
                Shortcut::OtherTab(step) => self.switch_tab(self.tab_beside(step)?)?,
                // To repeat the rest would gain nothing.
                Shortcut::Reload => return self.reload().await.map(drop),
                Shortcut::AddressBar => return self.focus_address_bar().await,
                Shortcut::NewTab => {
                    self.context.open_tab().await?;
                    return self.focus_address_bar().await;
                }
                // A refusal also stops the typing that the model meant for the missing window.
                Shortcut::Missing(what) => {
                    self.settle(Duration::ZERO).await?;
                    return refuse(format!("Only the page got the keys: this browser has no {what}."));
                }
            };
        }
        Ok(())
    }

    /// In the order of their opening, and round from the last to the first.
    fn tab_beside(&self, step: isize) -> SessionResult<u32> {
        let state = self.context.state();
        let mut ids: Vec<_> = state.tabs.iter().map(|tab| tab.id).collect();
        ids.sort_unstable();
        match ids.iter().position(|&id| state.current().is_some_and(|tab| tab.id == id)) {
            Some(at) if ids.len() > 1 => Ok(ids[(at + ids.len()).saturating_add_signed(step) % ids.len()]),
            _ => refuse("This is the only tab. Go on in it."),
        }
    }
}
