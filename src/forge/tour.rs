//! Visits the pages that the solution passes by, so that the reviewer sees them too.

use std::collections::{BTreeSet, VecDeque};

use futures::FutureExt;
use url::Url;

use super::candidate::CandidateError;
use super::inspect::CandidateSite;
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Clock, Observation};
use crate::types::{BadInput, Fault};
use crate::validate::{Trial, blame_page, file_of};

const MOST_PAGES: usize = 8;

/// One view of each page file that links lead to, and that the replay did not open. The inner error is a page's.
pub async fn pages_off_the_path(
    work: &CandidateSite<'_>,
    solution: &Solution,
    replay: &Replay,
) -> Result<Result<Vec<Observation>, String>, CandidateError> {
    let path: Vec<_> = replay.pages().into_iter().filter_map(|page| Url::parse(page).ok()).collect();
    let is_on_path = |file: &str| path.iter().any(|page| page.path().ends_with(&format!("/{file}")));
    if work.draft.files().keys().all(|file| !file.ends_with(".html") || is_on_path(file)) {
        return Ok(Ok(Vec::new()));
    }
    let task = work.task();
    let site = work.site_of(&task).await?.map_err(BadInput::new)?;
    let trial = Trial { whole_page: true, ..Trial::default() };
    let tour = || async {
        // Pages are then seen as by a visitor who has signed in and made choices, not in their empty states.
        let (_, mut episode) = trial.play_once(&site, solution, Clock::Virtual).boxed().await?;
        // The replay was served on another port.
        let mut waiting: VecDeque<_> =
            path.iter().filter_map(|page| site.start.join(&page[url::Position::BeforePath..]).ok()).collect();
        let (mut opened, mut views) = (BTreeSet::new(), Vec::new());
        while let Some(url) = waiting.pop_front().filter(|_| views.len() < MOST_PAGES) {
            let is_page = url.origin() == site.start.origin() && url.path().ends_with(".html");
            if !is_page || !opened.insert(file_of(url.as_str()).to_owned()) {
                continue;
            }
            episode.load(&url).boxed().await?;
            if path.iter().all(|page| page.path() != url.path()) {
                views.push(episode.observe(work.screenshot()).await?);
            }
            waiting.extend(episode.links().await?);
        }
        Ok::<_, Fault>(views)
    };
    Ok(blame_page(tour).await?)
}
