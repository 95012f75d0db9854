//! A look at a live site: its start page, and a few of the pages that it links to.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use url::Url;

use crate::config::Config;
use crate::env::{Env, Episode, EpisodeOptions, Observation, Screenshot};
use crate::types::{Action, ErrorCause, Fault, Image, Task, pattern, shortened, without_login};

const MOST_LINKED_PAGES: usize = 5;
const LONGEST_START_PAGE: usize = 12_000;
const LONGEST_LINKED_PAGE: usize = 4000;

/// Searches, actions and files say little about a site.
static NO_SECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(log|sign)[-_]?(out|off)|delete|remove|cancel|unsubscribe|\?|\.(pdf|zip|gz|exe|dmg|mp[34])$",
    )
});

#[derive(Serialize)]
pub struct SurveyedPage {
    url: String,
    title: String,
    text: String,
}

pub struct Survey {
    pub pages: Vec<SurveyedPage>,
    /// Of the start page.
    pub screenshot: Option<Image>,
}

pub async fn survey(env: &Env, config: &Config, start: &Url) -> Result<Survey, Fault> {
    let task = Task { url: start.to_string(), ..Task::default() };
    let screenshot = if config.image.use_image { Screenshot::Plain } else { Screenshot::None };
    let mut episode = env.reset(&task, EpisodeOptions::default()).await?;
    if let Some(wall) = episode.wall().await? {
        return Err(Fault::infrastructure(ErrorCause::Site, format!("the site cannot be seen past {wall}")));
    }
    let mut page = episode.observe(screenshot).await?;
    let screenshot = page.screenshot.take();
    let here = Url::parse(&page.url).unwrap_or_else(|_| start.clone());
    // For a visitor who is signed in, any link may sign out or delete something.
    let is_signed_in = config.storage_state_for(&task).is_some() || without_login(start) != *start;
    let links = if is_signed_in { Vec::new() } else { spread(episode.links().await?, &here) };
    let mut pages = vec![read(&mut episode, page, LONGEST_START_PAGE).await?];
    for link in links {
        let has_opened = episode.act(&Action::GoToUrl { url: link.into() }).await?.ok;
        let page = episode.observe(Screenshot::None).await?;
        if has_opened && !page.has_failed && episode.wall().await?.is_none() {
            pages.push(read(&mut episode, page, LONGEST_LINKED_PAGE).await?);
        }
    }
    Ok(Survey { pages, screenshot })
}

/// The first screen with its fields and buttons, which tell what can be done there, and then the whole text.
async fn read(episode: &mut Episode, page: Observation, longest: usize) -> Result<SurveyedPage, Fault> {
    let in_view = shortened(&page.content, longest / 2);
    let whole =
        if page.below > 0 { shortened(&episode.markdown().await?, longest / 2) } else { String::new() };
    Ok(SurveyedPage { url: page.url, title: page.title, text: format!("{in_view}\n\n{whole}").trim().into() })
}

/// Pages of the same site, from as many of its sections as there are.
fn spread(mut links: Vec<Url>, start: &Url) -> Vec<Url> {
    let mut paths = HashSet::from([start.path().to_owned()]);
    let is_section =
        |link: &Url| !NO_SECTION.is_match(&link[url::Position::BeforePath..url::Position::AfterQuery]);
    links.retain(|link| {
        link.origin() == start.origin() && is_section(link) && paths.insert(link.path().into())
    });
    let section = |link: &Url| {
        let inner = link.path().strip_prefix(start.path()).unwrap_or(link.path());
        inner.split('/').find(|step| !step.is_empty()).map(String::from)
    };
    let mut sections = HashSet::new();
    let (firsts, rest): (Vec<_>, Vec<_>) = links.into_iter().partition(|link| sections.insert(section(link)));
    firsts.into_iter().chain(rest).take(MOST_LINKED_PAGES).collect()
}
