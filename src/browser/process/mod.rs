//! Starts and ends a Chromium process.

mod disk_space;
mod executable;
mod flags;
mod profile;

use std::fs::{self, File};
use std::io;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::net::unix::pipe;

pub use disk_space::{LOW_FREE_BYTES, MIN_FREE_BYTES, lack_of_space};
pub use executable::find_executable;
pub use profile::ChromiumProfile;

use crate::config::{BrowserSettings, variables_for_browser};

/// Where Chromium expects its ends of the DevTools pipe.
const COMMANDS_FD: RawFd = 3;
const REPLIES_FD: RawFd = 4;
const QUOTED_LOG_LINES: usize = 5;

/// Dropping it kills the browser with all its helpers, and removes its profile.
pub struct ChromiumProcess {
    child: Child,
    profile: ChromiumProfile,
}

impl ChromiumProcess {
    /// Also gives our ends of the DevTools pipe.
    pub fn spawn(
        executable: &Path,
        settings: &BrowserSettings,
        extra_flags: &[String],
    ) -> io::Result<(Self, pipe::Sender, pipe::Receiver)> {
        let profile = ChromiumProfile::create()?;
        let (their_input, commands) = io::pipe()?;
        let (replies, their_output) = io::pipe()?;
        let mut command = Command::new(executable);
        command
            .args(flags::flags(settings))
            .args(extra_flags)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env_clear()
            .envs(variables_for_browser())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.log())?)
            // A group of its own can be killed as one, and does not get the terminal's Ctrl-C.
            .process_group(0);
        let pipe_ends = vec![
            FdMapping { parent_fd: their_input.into(), child_fd: COMMANDS_FD },
            FdMapping { parent_fd: their_output.into(), child_fd: REPLIES_FD },
        ];
        command.fd_mappings(pipe_ends).map_err(io::Error::other)?;
        let process = Self { child: command.spawn()?, profile };
        Ok((
            process,
            pipe::Sender::from_owned_fd(commands.into())?,
            pipe::Receiver::from_owned_fd(replies.into())?,
        ))
    }

    pub fn folder(&self) -> &Path {
        self.profile.path()
    }

    /// The end of what the browser printed.
    pub fn log_tail(&self) -> String {
        let log = fs::read_to_string(self.profile.log()).unwrap_or_default();
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(QUOTED_LOG_LINES)..].join("\n")
    }
}

impl Drop for ChromiumProcess {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.child.id().cast_signed()), Signal::SIGKILL);
        let _ = self.child.wait();
    }
}
