//! Runs a task's own code on an attempt in which nothing is done. It must work, and give no credit.

use super::finding::{Check, Findings};
use super::site::{ServedSite, blame_page};
use crate::env::Clock;
use crate::types::{Ending, Fault};

/// Says whether the code works, and so whether a solution can be tried.
pub async fn check(site: &ServedSite<'_>, findings: &mut Findings) -> anyhow::Result<bool> {
    let do_nothing = || async {
        let mut episode = site.visit(&site.start, Clock::Virtual).await?;
        let is_done = episode.is_done().await?;
        let check = episode.finish(Ok(Ending::answered("", false))).await?.check;
        Ok::<_, Fault>((episode, is_done, check))
    };
    let (mut episode, is_done, check) = match blame_page(do_nothing).await? {
        Ok(played) => played,
        Err(cause) => {
            findings.error(
                Check::TaskCode,
                "row",
                format!("an attempt that does nothing ends in an error: {cause}"),
            );
            return Ok(false);
        }
    };
    site.report_faults(&mut episode, findings);
    if is_done {
        findings.error(
            Check::TaskCode,
            "done",
            "it is true before anything is done, so the first action ends the task",
        );
    }
    match check {
        Some(check) if check.correct => {
            findings.error(
                Check::TaskCode,
                "check",
                format!("it passes when nothing is done: {}", check.reason),
            );
        }
        Some(check) if check.reward > 0.0 => {
            findings.warning(
                Check::TaskCode,
                "check",
                format!("doing nothing earns a reward of {}", check.reward),
            );
        }
        _ => {}
    }
    Ok(true)
}
