//! Starts the first browser on this machine that works, or says whose fault it is that none does.

use std::sync::{Arc, LazyLock};

use chromiumoxide::cdp::browser_protocol::browser::{GetVersionParams, GetVersionReturns};
use chromiumoxide::cdp::browser_protocol::system_info::GetProcessInfoParams;
use regex::Regex;

use super::cdp::Cdp;
use super::context::EventRouter;
use super::error::BrowserError;
use super::process::{
    ChromiumProcess, ChromiumProfile, HOW_TO_INSTALL, LOW_FREE_BYTES, LaunchPlan, ScratchRoot,
    find_executables, is_sandboxed, lack_of_space,
};
use super::version::check_version;
use crate::config::BrowserSettings;
use crate::types::pattern;

const QUOTED_LOG_LINES: usize = 5;

/// A process that answers.
pub struct Launched {
    pub process: ChromiumProcess,
    pub cdp: Cdp,
    pub router: Arc<EventRouter>,
    pub version: GetVersionReturns,
}

enum LaunchFailure {
    /// Another browser may do better.
    Browser { cause: String, remedy: String },
    /// The words name the folder and the remedy.
    Folder(String),
}

/// With the plan of an earlier launch it tries no other, so that one command never mixes two browsers.
pub async fn launch(
    settings: &BrowserSettings,
    earlier: Option<&LaunchPlan>,
    flags: &[String],
) -> Result<Launched, BrowserError> {
    let plans = match earlier {
        Some(plan) => vec![plan.clone()],
        None => find_executables(settings)?.into_iter().map(LaunchPlan::of).collect(),
    };
    let (mut causes, mut remedies) = (Vec::new(), Vec::new());
    for plan in plans {
        match launch_in_a_shared_folder(&plan, settings, flags).await {
            Ok(launched) => {
                let chosen = plan.executable.display();
                causes.iter().for_each(|cause| tracing::warn!("using {chosen}, because {cause}"));
                return Ok(launched);
            }
            Err(LaunchFailure::Folder(words)) => return Err(BrowserError::Unavailable(words)),
            Err(LaunchFailure::Browser { cause, remedy }) => {
                causes.push(format!("the browser {} {cause}", plan.executable.display()));
                remedies.extend(Some(remedy).filter(|remedy| !remedies.contains(remedy)));
            }
        }
    }
    Err(BrowserError::Unavailable([causes, remedies].concat().join("\n")))
}

/// A confined browser starts well enough with a temporary folder of its own, but then reads none of our preferences,
/// and we get none of its downloads.
async fn launch_in_a_shared_folder(
    plan: &LaunchPlan,
    settings: &BrowserSettings,
    flags: &[String],
) -> Result<Launched, LaunchFailure> {
    for scratch_root in
        [Some(plan.scratch_root.clone()), plan.scratch_root.alternative()].into_iter().flatten()
    {
        let launched = launch_once(LaunchPlan { scratch_root, ..plan.clone() }, settings, flags).await?;
        if !is_kept_from_its_profile(&launched).await {
            return Ok(launched);
        }
    }
    Err(LaunchFailure::Browser {
        cause: format!("is confined, and does not see our files in {}", plan.scratch_root.path().display()),
        remedy: "Set TMPDIR to a folder that the browser shares with other programs".into(),
    })
}

async fn launch_once(
    plan: LaunchPlan,
    settings: &BrowserSettings,
    flags: &[String],
) -> Result<Launched, LaunchFailure> {
    let root = plan.scratch_root.clone();
    let profile = ChromiumProfile::create(&root).map_err(LaunchFailure::Folder)?;
    let (process, commands, replies) = ChromiumProcess::spawn(plan, profile, settings, flags)
        .map_err(|error| diagnose(&error.to_string(), "", &root, settings))?;
    let (cdp, router) = EventRouter::listen(commands, replies);
    let version = cdp.call(GetVersionParams::default()).await;
    let version =
        version.map_err(|failure| diagnose(&failure.to_string(), &process.log(), &root, settings))?;
    check_version(&version.product).map_err(|why| LaunchFailure::Browser {
        cause: format!("is too old: {why}"),
        remedy: format!("Get a newer browser. {HOW_TO_INSTALL}"),
    })?;
    Ok(Launched { process, cdp, router, version })
}

/// The process that we started may be a script outside the confinement, so the browser is asked for its own.
async fn is_kept_from_its_profile(Launched { process, cdp, .. }: &Launched) -> bool {
    let listed =
        cdp.call(GetProcessInfoParams::default()).await.map(|it| it.process_info).unwrap_or_default();
    let browser = listed.iter().find(|it| it.r#type == "browser").and_then(|it| i32::try_from(it.id).ok());
    browser.is_some_and(|pid| process.is_profile_hidden_from(pid))
}

/// Why a browser did not answer, from all that it printed.
fn diagnose(failure: &str, log: &str, root: &ScratchRoot, settings: &BrowserSettings) -> LaunchFailure {
    static SANDBOX_FAILED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)usable sandbox|SUID sandbox|move to new namespace|sandbox initialization failed|(zygote_host_impl_linux|credentials)\.cc.*check failed",
        )
    });
    if let Some(words) = lack_of_space(root, LOW_FREE_BYTES) {
        return LaunchFailure::Folder(words);
    }
    if log.contains("Socket path too long") {
        return LaunchFailure::Folder(format!(
            "the path of the temporary folder {} is too long for the socket that Chromium makes there. Set TMPDIR to \
             a shorter one, such as /tmp",
            root.path().display()
        ));
    }
    // Chromium's own advice is a switch that `browser.args` refuses, so it is not quoted.
    if is_sandboxed(settings) && SANDBOX_FAILED.is_match(log) {
        return LaunchFailure::Browser {
            cause: "cannot start its sandbox".into(),
            remedy:
                "Docker and Ubuntu 23.10 and later often forbid the sandbox. If you trust the pages of your \
                     tasks, set `browser.sandbox: false` in the config, or pass --set browser.sandbox=false"
                    .into(),
        };
    }
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    let tail = &lines[lines.len().saturating_sub(QUOTED_LOG_LINES)..];
    let remedy = if log.contains("error while loading shared libraries") {
        "Install the libraries that it lacks: for Playwright's browser, run `playwright install-deps chromium`"
    } else if settings.args.is_empty() {
        "Set browser.executable to a working Chrome or Chromium"
    } else {
        "Check browser.args, or set browser.executable to a working Chrome or Chromium"
    };
    LaunchFailure::Browser {
        cause: format!("does not start: {}", [&[failure], tail].concat().join("\n")),
        remedy: remedy.into(),
    }
}
