//! From a goal to actions: the page is compressed, clustered and filtered, and Act sees what is left.

use std::time::Instant;

use super::actions::ActionOffer;
use super::cluster::{self, ElementCluster};
use super::roles::{Act, Filter, RoleCaller};
use super::{actions, compress, regions, replies};
use crate::env::{Episode, Observation, excerpt, with_content};
use crate::types::{EventKind, Fault, FilteredPart, Image, shortened};

/// Enough of a cluster's labels for a reader of the trace to know which it is.
const LABEL_CHARS: usize = 160;

#[derive(Default)]
pub struct ActOutcome {
    /// What came of each action, or why there was none.
    pub results: Vec<String>,
    /// An action reached the browser.
    pub tried: bool,
}

pub async fn pursue(
    team: &RoleCaller<'_>,
    episode: &mut Episode,
    goal: &str,
    page: &Observation,
    extra_actions: bool,
) -> Result<ActOutcome, Fault> {
    let items = compress::items(&page.content, &page.elements);
    let clusters = cluster::clusters(&items, page.area);
    let stays = filter(team, goal, &clusters).await?;
    let parts = clusters.iter().zip(&stays).map(|(cluster, &kept)| FilteredPart {
        kept,
        elements: cluster.elements().map(|element| element.index).collect(),
        labels: shortened(
            &Vec::from_iter(cluster.elements().map(|it| it.label.as_str())).join(" · "),
            LABEL_CHARS,
        ),
    });
    let (parts, mut stays): (Vec<_>, _) = (parts.collect(), stays.into_iter());
    let (kept, dropped): (Vec<_>, Vec<_>) = clusters.into_iter().partition(|_| stays.next().unwrap_or(true));

    let text = with_content(page, &kept.iter().map(ElementCluster::text).collect::<Vec<_>>().join("\n"));
    let (picture, journal) = (picture(page, &kept, &dropped).await, episode.journal());
    let [before, after] = [&page.screenshot, &picture].map(|image| journal.image(image.as_ref()?));
    journal.record(Instant::now(), EventKind::Filter { parts, before, after });

    let shown: Vec<_> = kept.iter().flat_map(ElementCluster::elements).map(|element| element.index).collect();
    let offer = ActionOffer { shown: &shown, extra_actions, search_engine: episode.search_engine() };
    let question = Act { goal, page: &text, extra_actions, can_search: offer.search_engine.is_some() };
    let actions = match actions::read(&team.ask(&question, picture.as_slice()).await?.text, &offer) {
        Ok(actions) => actions,
        Err(why) => return Ok(ActOutcome { results: vec![why], tried: false }),
    };
    let mut results: Vec<_> =
        episode.act_in_order(&actions).await?.into_iter().map(|acted| acted.message).collect();
    if results.len() < actions.len() {
        results.push(format!("The {} actions after it were skipped.", actions.len() - results.len()));
    }
    Ok(ActOutcome { results, tried: true })
}

/// For each cluster, whether it stays.
async fn filter(
    team: &RoleCaller<'_>,
    goal: &str,
    clusters: &[ElementCluster<'_>],
) -> Result<Vec<bool>, Fault> {
    let all = vec![true; clusters.len()];
    if clusters.len() < 2 {
        return Ok(all);
    }
    let texts: Vec<_> = clusters.iter().map(ElementCluster::text).collect();
    match team.ask(&Filter { goal, clusters: &texts }, &[]).await {
        Ok(reply) => Ok(replies::kept(&reply.text, clusters.len())),
        Err(fatal @ Fault::Fatal(_)) => Err(fatal),
        // The filter only saves tokens. Without it Act sees more, and never less.
        Err(error) => {
            tracing::warn!("the relevance filter failed, so the whole page is kept: {error}");
            Ok(all)
        }
    }
}

async fn picture(
    page: &Observation,
    kept: &[ElementCluster<'_>],
    dropped: &[ElementCluster<'_>],
) -> Option<Image> {
    let (plain, area) = (page.screenshot.clone()?, page.area);
    let (parts, visible) = regions::shown(kept, dropped, area);
    tokio::task::spawn_blocking(move || excerpt(&plain, area, &visible, &parts)).await.ok()?
}
