//! One replay by a new visitor, as the solution is written or with something changed.

use futures::future::BoxFuture;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use url::Url;

use super::site::{ServedSite, blame_page};
use crate::agent::{self, Replay, ReplayPlan};
use crate::dataset::Solution;
use crate::env::{Clock, Episode, EpisodeOptions, RandomPin};
use crate::types::{Ending, Fault};

/// Of one task. A replay leaves a core idle while it waits for the browser.
const AT_ONCE: usize = 3;

#[derive(Clone, Default)]
pub struct Trial {
    pub plan: ReplayPlan,
    /// In place of the start page.
    pub entry: Option<Url>,
    pub start_time: Option<Timestamp>,
    pub random_pin: Option<RandomPin>,
    /// Observations show the whole page, which no agent's do.
    pub whole_page: bool,
}

impl Trial {
    pub fn of(plan: ReplayPlan) -> Self {
        Self { plan, ..Self::default() }
    }

    pub fn without(steps: impl IntoIterator<Item = usize>) -> Self {
        Self::of(ReplayPlan { left_out: steps.into_iter().collect(), ..ReplayPlan::default() })
    }

    /// The solution as it is written, with all that the probes need to know of its pages.
    pub fn in_full() -> Self {
        Self::of(ReplayPlan { reads_whole_pages: true, ..ReplayPlan::default() })
    }

    /// The inner error is the page's: it crashed or hung, twice.
    pub fn play<'a>(
        &'a self,
        site: &'a ServedSite<'_>,
        solution: &'a Solution,
        clock: Clock,
    ) -> BoxFuture<'a, anyhow::Result<Result<(Replay, Episode), String>>> {
        Box::pin(blame_page(move || self.play_once(site, solution, clock)))
    }

    /// For a caller that goes on in the episode, and so has more to do again after a crash.
    pub async fn play_once(
        &self,
        site: &ServedSite<'_>,
        solution: &Solution,
        clock: Clock,
    ) -> Result<(Replay, Episode), Fault> {
        let Self { start_time, random_pin, whole_page, .. } = *self;
        let options = EpisodeOptions { clock, start_time, random_pin, whole_page, ..site.options() };
        let mut episode = site.visit_with(self.entry.as_ref().unwrap_or(&site.start), options).await?;
        let mut replay = agent::replay(&mut episode, solution, &self.plan).await?;
        if site.task.code.check.is_some() {
            let answer = replay.answer.clone().unwrap_or_default();
            replay.check = episode.finish(Ok(Ending::answered(answer, true))).await?.check;
        }
        Ok((replay, episode))
    }
}

/// Does a few at a time, and gives the results in order.
pub async fn together<T>(jobs: Vec<BoxFuture<'_, anyhow::Result<T>>>) -> anyhow::Result<Vec<T>> {
    stream::iter(jobs).buffered(AT_ONCE).try_collect().await
}
