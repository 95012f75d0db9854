//! From a goal to actions: the page is compressed, clustered and filtered, and Act sees what is left.

use super::cluster::{self, ElementCluster};
use super::roles::{Act, Filter, RoleCaller};
use super::{actions, compress, regions, replies};
use crate::env::{Element, Episode, Observation, excerpt, with_content};
use crate::types::{Fault, Image};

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
    let (kept, dropped) = filter(team, goal, clusters).await?;

    let text = with_content(page, &kept.iter().map(ElementCluster::text).collect::<Vec<_>>().join("\n"));
    let picture = picture(page, &kept, &dropped).await;
    let reply = team.ask(&Act { goal, page: &text, extra_actions }, picture.as_slice()).await?;

    let shown: Vec<_> = kept.iter().flat_map(ElementCluster::elements).map(|element| element.index).collect();
    let actions = match actions::read(&reply.text, &shown, extra_actions) {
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

/// The clusters that stay, and those that go.
async fn filter<'a>(
    team: &RoleCaller<'_>,
    goal: &str,
    clusters: Vec<ElementCluster<'a>>,
) -> Result<(Vec<ElementCluster<'a>>, Vec<ElementCluster<'a>>), Fault> {
    if clusters.len() < 2 {
        return Ok((clusters, Vec::new()));
    }
    let texts: Vec<_> = clusters.iter().map(ElementCluster::text).collect();
    let reply = match team.ask(&Filter { goal, clusters: &texts }, &[]).await {
        Ok(reply) => reply,
        Err(fatal @ Fault::Fatal(_)) => return Err(fatal),
        // The filter only saves tokens. Without it Act sees more, and never less.
        Err(error) => {
            tracing::warn!("the relevance filter failed, so the whole page is kept: {error}");
            return Ok((clusters, Vec::new()));
        }
    };
    let mut stays = replies::kept(&reply.text, clusters.len()).into_iter();
    Ok(clusters.into_iter().partition(|_| stays.next().unwrap_or(true)))
}

async fn picture(
    page: &Observation,
    kept: &[ElementCluster<'_>],
    dropped: &[ElementCluster<'_>],
) -> Option<Image> {
    let (plain, area) = (page.screenshot.clone()?, page.area);
    let regions = regions::shown(kept, dropped, area);
    let marked: Vec<Element> = kept.iter().flat_map(ElementCluster::elements).cloned().collect();
    tokio::task::spawn_blocking(move || excerpt(&plain, area, &regions, &marked)).await.ok()?
}
