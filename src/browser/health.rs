//! Finds out whether what a session shows can be trusted, and names the cause where it cannot.

use std::fs;

use chromiumoxide::cdp::browser_protocol::system_info::GetProcessInfoParams;

use super::assets::FETCH_DEADLINE;
use super::clock::Instant;
use super::context::ContextState;
use super::error::{BrowserError, SessionError, SessionResult};
use super::process::{LOW_FREE_BYTES, MIN_FREE_BYTES, ScratchRoot, lack_of_space};
use super::session::Session;

const NETWORK_PROCESS: &str = "network.mojom.NetworkService";

impl Session {
    /// For an agent that drove the browser itself, once it has ended: whether the site's server, an outside
    /// host, Chromium's network process or the temporary folder failed it. Tabs or a browser that are gone do
    /// not count, since it may have closed them.
    pub async fn check_infrastructure(&mut self) -> Result<(), BrowserError> {
        let _paused = self.stopwatch.pause();
        // It may have given up on a page whose script is yet to fail.
        let is_decided =
            |state: &ContextState| (!state.tabs.iter().any(|tab| tab.needs_outside_file())).then_some(());
        self.context.wait_for(Instant::now() + FETCH_DEADLINE, is_decided).await;
        self.check_machine(false).await?;
        Ok(self.check_deliveries()?)
    }

    pub fn is_healthy(&self) -> bool {
        self.check_health().is_ok()
    }

    /// All that is known without asking.
    pub(super) fn check_health(&self) -> SessionResult<()> {
        if self.context.browser.is_closed() {
            Err(SessionError::Infrastructure("Chromium crashed or was killed".into()))
        } else if self.context.state().has_crashed {
            Err(SessionError::Infrastructure("the tab crashed".into()))
        } else {
            self.check_deliveries()
        }
    }

    /// Passes an outcome on, unless a fault of the machine or the site lies behind it or spoils it.
    pub(super) async fn vouch_for<T>(&mut self, outcome: SessionResult<T>) -> Result<T, BrowserError> {
        let has_failed = outcome.as_ref().is_err_and(|failure| !matches!(failure, SessionError::Site(_)));
        self.check_machine(has_failed).await?;
        self.check_deliveries()?;
        Ok(outcome?)
    }

    fn check_deliveries(&self) -> SessionResult<()> {
        match self.context.setup.serve_errors.as_ref().and_then(|watch| watch.failure()) {
            Some(why) => Err(SessionError::Site(why.into())),
            None => self.context.state().failure.clone().map_or(Ok(()), Err),
        }
    }

    async fn check_machine(&mut self, has_failed: bool) -> SessionResult<()> {
        // What did not fit has been removed again by now, so after a failure even some room is too little.
        let is_suspect = has_failed || self.context.state().was_short_of_resources;
        let is_explained = self.check_deliveries().is_err();
        let needed = if is_suspect && !is_explained { LOW_FREE_BYTES } else { MIN_FREE_BYTES };
        if let Some(why) = lack_of_space(&self.context.setup.scratch_root, needed) {
            return Err(SessionError::Infrastructure(why));
        }
        self.check_network_process().await
    }

    /// Chromium replaces one that dies and tells nobody, but requests have failed, and cookies are gone.
    pub(super) async fn check_network_process(&mut self) -> SessionResult<()> {
        let is_ours = self.context.setup.settings.cdp_url.is_none();
        if is_ours && self.network_process.is_some_and(is_running_network_process) {
            return Ok(());
        }
        let Ok(listed) = self.context.browser.call(GetProcessInfoParams::default()).await else {
            // A browser that is gone is found out elsewhere.
            return Ok(());
        };
        let present = listed.process_info.iter().find(|it| it.r#type == NETWORK_PROCESS).map(|it| it.id);
        // It also ends when an outside agent closes the browser.
        let may_be_closing = present.is_none() && self.context.state().is_handed_over();
        self.network_process = self.network_process.or(present);
        if self.network_process == present || may_be_closing {
            return Ok(());
        }
        Err(SessionError::Infrastructure(
            "Chromium's network process crashed or was killed. If the machine is short of memory, use fewer \
             --workers"
                .into(),
        ))
    }
}

/// On Linux this saves asking Chromium, which looks at the processes of all attempts to answer. One that has ended
/// has no command line, even before it is reaped.
fn is_running_network_process(id: i64) -> bool {
    fs::read_to_string(format!("/proc/{id}/cmdline")).is_ok_and(|command| command.contains(NETWORK_PROCESS))
}

/// A browser that has no room even for a start page can serve no attempt, so the run must stop.
pub(super) fn at_the_start(error: BrowserError, root: &ScratchRoot) -> BrowserError {
    let full =
        lack_of_space(root, LOW_FREE_BYTES).filter(|_| matches!(error, BrowserError::Infrastructure(_)));
    full.map_or(error, BrowserError::Unavailable)
}
