//! A process group that does not outlive its owner.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::process::{Child, Command};

/// It leads the group and waits for its input to close, as that does even when we are killed outright.
const WATCHDOG: [&str; 2] = ["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"];

/// Dropping it kills every process in the group.
pub struct ProcessGroup {
    id: Pid,
    /// Until it is waited for, no other group can get its id.
    _watchdog: Child,
}

impl ProcessGroup {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(WATCHDOG).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = watchdog.process_group(0).spawn()?;
        let id = watchdog.id().ok_or_else(|| io::Error::other("its watchdog ended"))?.cast_signed();
        let group = Self { id: Pid::from_raw(id), _watchdog: watchdog };
        Ok((group, command.process_group(id).spawn()?))
    }

    /// Waits for `child` while `reading` takes in its output, and then ends all that it left running.
    pub async fn wait_reading(&self, child: &mut Child, reading: impl Future) -> io::Result<ExitStatus> {
        /// Only a process that left the group can hold the output open this long.
        const DRAINING: Duration = Duration::from_secs(2);
        let mut reading = std::pin::pin!(reading);
        let status = tokio::select! {
            _ = &mut reading => child.wait().await,
            status = child.wait() => {
                self.end();
                let _ = tokio::time::timeout(DRAINING, reading).await;
                status
            }
        };
        self.end();
        status
    }

    fn end(&self) {
        let _ = killpg(self.id, Signal::SIGKILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.end();
    }
}
