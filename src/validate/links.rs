//! Finds links that do nothing. Markup cannot tell, since a handler may be delegated or empty, so each is clicked.

use std::collections::HashSet;

use url::Url;

use super::finding::{Check, Findings};
use super::site::{ServedSite, blame_page};
use crate::env::{Clock, Episode, LinkOutcome, SuspectLink};
use crate::types::{Fault, shortened};

/// Of a whole site. Each takes at most five clicks.
pub const MOST_SUSPECTS: usize = 60;
/// Each takes an episode or more.
const MOST_PAGES: usize = 20;
const LONGEST_ADDRESS: usize = 60;

/// The links to try, each on the first page that has it.
#[derive(Default)]
pub struct Suspects {
    pages: Vec<(Url, Vec<SuspectLink>)>,
    known: HashSet<SuspectLink>,
}

impl Suspects {
    pub fn add(&mut self, page: &Url, mut links: Vec<SuspectLink>) {
        links.retain(|link| self.known.len() < MOST_SUSPECTS && self.known.insert(link.clone()));
        if !links.is_empty() && self.pages.len() < MOST_PAGES {
            self.pages.push((page.clone(), links));
        }
    }

    pub async fn check(&self, site: &ServedSite<'_>, findings: &mut Findings) -> anyhow::Result<()> {
        for (page, links) in &self.pages {
            let place = site.name(page.as_str());
            match blame_page(|| dead_links(site, page, links)).await? {
                Ok(dead) => {
                    dead.iter().for_each(|link| findings.warning(Check::Link, &place, in_words(link)))
                }
                Err(cause) => {
                    // Further pages may have the same script, and each failure costs the browser's deadline.
                    findings.warning(Check::Page, &place, format!("its links could not be tried: {cause}"));
                    break;
                }
            }
        }
        Ok(())
    }
}

fn in_words(SuspectLink { label, href }: &SuspectLink) -> String {
    let link =
        if label.is_empty() { "a link without a label".into() } else { format!("the link \"{label}\"") };
    format!(
        "{link} does nothing when it is clicked (href=\"{}\"). Make it lead somewhere, or remove it",
        shortened(href, LONGEST_ADDRESS)
    )
}

/// Those that do nothing on the page as it loads, nor after the nearest link that works: the first tab and a pager's
/// "Previous" have nothing to do until then.
async fn dead_links<'a>(
    site: &ServedSite<'_>,
    page: &Url,
    links: &'a [SuspectLink],
) -> Result<Vec<&'a SuspectLink>, Fault> {
    let mut visitor = Visitor { site, page, episode: None, has_changed_page: false };
    let (mut working, mut doubtful, mut idle) = (Vec::new(), Vec::new(), Vec::new());
    // Most links work whatever was clicked before, which saves an episode for each.
    for (position, link) in links.iter().enumerate() {
        match visitor.click(link).await? {
            LinkOutcome::Effect => working.push((position, link)),
            _ if visitor.has_changed_page => doubtful.push((position, link)),
            LinkOutcome::Nothing => idle.push((position, link)),
            LinkOutcome::Absent => {}
        }
    }
    for (position, link) in doubtful {
        visitor.forget_changes();
        match visitor.click(link).await? {
            LinkOutcome::Effect => working.push((position, link)),
            LinkOutcome::Nothing => idle.push((position, link)),
            LinkOutcome::Absent => {}
        }
    }
    let mut dead = Vec::new();
    for (position, link) in idle {
        if let Some((_, neighbour)) = working.iter().min_by_key(|(other, _)| other.abs_diff(position)) {
            if visitor.click(neighbour).await? == LinkOutcome::Absent {
                visitor.forget_changes();
                visitor.click(neighbour).await?;
            }
            if visitor.click(link).await? == LinkOutcome::Effect {
                continue;
            }
        }
        dead.push(link);
    }
    Ok(dead)
}

struct Visitor<'a> {
    site: &'a ServedSite<'a>,
    page: &'a Url,
    /// It is opened for the first click.
    episode: Option<Episode>,
    has_changed_page: bool,
}

impl Visitor<'_> {
    async fn click(&mut self, link: &SuspectLink) -> Result<LinkOutcome, Fault> {
        let episode = match &mut self.episode {
            Some(episode) => episode,
            None => self.episode.insert(self.site.visit(self.page, Clock::Virtual).await?),
        };
        let outcome = episode.try_link(link).await?;
        self.has_changed_page |= outcome == LinkOutcome::Effect;
        Ok(outcome)
    }

    fn forget_changes(&mut self) {
        if std::mem::take(&mut self.has_changed_page) {
            self.episode = None;
        }
    }
}
