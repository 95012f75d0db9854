//! Starts and ends a Chromium process.

mod disk_space;
mod executable;
mod flags;
mod playwright_cache;
mod profile;
mod scratch_root;

use std::fs::{self, File};
use std::io;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, getpgid};
use tokio::net::unix::pipe;

pub use disk_space::{LOW_FREE_BYTES, MIN_FREE_BYTES, lack_of_space};
pub use executable::{HOW_TO_INSTALL, find_executables};
pub use flags::is_sandboxed;
pub use profile::ChromiumProfile;
pub use scratch_root::ScratchRoot;

use crate::config::{BrowserSettings, variables_for_browser};

/// Where Chromium expects its ends of the DevTools pipe.
const COMMANDS_FD: RawFd = 3;
const REPLIES_FD: RawFd = 4;

/// Which browser to start, and where its files go.
#[derive(Debug, Clone)]
pub struct LaunchPlan {
    pub executable: PathBuf,
    pub scratch_root: ScratchRoot,
}

impl LaunchPlan {
    pub fn of(executable: PathBuf) -> Self {
        Self { scratch_root: ScratchRoot::for_browser(&executable), executable }
    }
}

/// Dropping it kills the browser with all its helpers, and removes its profile.
pub struct ChromiumProcess {
    pub plan: LaunchPlan,
    child: Child,
    profile: ChromiumProfile,
}

impl ChromiumProcess {
    /// Also gives our ends of the DevTools pipe.
    pub fn spawn(
        plan: LaunchPlan,
        profile: ChromiumProfile,
        settings: &BrowserSettings,
        extra_flags: &[String],
    ) -> io::Result<(Self, pipe::Sender, pipe::Receiver)> {
        let (their_input, commands) = io::pipe()?;
        let (replies, their_output) = io::pipe()?;
        let mut command = Command::new(&plan.executable);
        command
            .args(flags::flags(settings))
            .args(extra_flags)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env_clear()
            .envs(variables_for_browser())
            .env("TMPDIR", plan.scratch_root.path())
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
        let process = Self { child: command.spawn()?, plan, profile };
        Ok((
            process,
            pipe::Sender::from_owned_fd(commands.into())?,
            pipe::Receiver::from_owned_fd(replies.into())?,
        ))
    }

    pub fn folder(&self) -> &Path {
        self.profile.path()
    }

    /// All that the browser printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.profile.log()).unwrap_or_default()).into_owned()
    }

    /// A browser that numbers its processes apart from ours gives a `pid` that is some other program's here.
    pub fn is_profile_hidden_from(&self, pid: i32) -> bool {
        getpgid(Some(Pid::from_raw(pid))) == Ok(self.group()) && self.profile.is_hidden_from(pid)
    }

    fn group(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }
}

impl Drop for ChromiumProcess {
    fn drop(&mut self) {
        let _ = killpg(self.group(), Signal::SIGKILL);
        let _ = self.child.wait();
    }
}
