//! Opens a site's pages without doing anything on them: all that links lead to, and those that none does.

use std::collections::HashSet;
use std::path::PathBuf;

use futures::FutureExt;
use url::Url;

use super::code::Code;
use super::files::ServedFile;
use super::finding::{Check, Findings};
use super::links::{MOST_SUSPECTS, Suspects};
use super::site::{ServedSite, blame_page, is_web};
use super::sources;
use crate::agent::Replay;
use crate::env::{Clock, Episode, Screenshot, SuspectLink};
use crate::site::is_page;
use crate::types::Fault;

/// A calendar's links never end.
const MOST_PAGES: usize = 100;
/// Each costs the browser's whole deadline, twice.
const MOST_FAILED_PAGES: usize = 3;

/// A page that showed the operation code.
pub struct CodeSighting {
    url: Url,
    /// Opening it may be the very work that the task asks for: its address holds choices, or it shows the code
    /// only after other pages.
    may_be_work: bool,
}

impl CodeSighting {
    pub fn report(&self, site: &ServedSite<'_>, replay: Option<&Replay>, findings: &mut Findings) {
        let place = site.name(self.url.as_str());
        let is_off_the_path = replay.is_some_and(|replay| !replay.pages().contains(&self.url.as_str()));
        if self.may_be_work && !is_off_the_path {
            let message = "following links is enough to put the operation code on show here";
            findings.warning(Check::CodeOnShow, &place, message);
        } else {
            let message =
                "the operation code is on show before the work is done: opening this page is enough";
            findings.error(Check::CodeOnShow, &place, message);
        }
    }
}

/// Then tries the links that seem to lead nowhere. `None` if the start page does not load.
pub async fn crawl(
    site: &ServedSite<'_>,
    files: &[ServedFile],
    codes: &[Code],
    findings: &mut Findings,
) -> anyhow::Result<Option<Vec<CodeSighting>>> {
    // A `setup` may be meant for some of a site's pages only, and the others would show faults that no agent meets.
    let opens_unlinked = site.task.code.setup.is_none();
    let pages = files.iter().filter(|file| opens_unlinked && is_page(&file.path));
    let unlinked =
        pages.filter_map(|file| Some((site.base().join(&file.url_path()).ok()?, file.path.clone())));
    let mut frontier = Frontier { unlinked: unlinked.collect(), ..Frontier::default() };
    frontier.add(site.start.clone(), site.file(&site.start).unwrap_or_default());

    let (mut episode, mut sightings, mut failed) = (None, Vec::new(), 0);
    let mut suspects = Suspects::default();
    for opened in 0.. {
        let Some(url) = frontier.next() else { break };
        let place = site.name(url.as_str());
        if opened == MOST_PAGES || failed == MOST_FAILED_PAGES {
            let message =
                format!("this and the remaining pages were not opened: the check ends after {opened}");
            findings.warning(Check::Page, &place, message);
            break;
        }
        let mut page = match blame_page(|| open(site, episode.take(), &url)).await? {
            Ok(page) => page,
            Err(cause) if opened == 0 => {
                let message = format!("the start page does not load: {cause}");
                findings.error(Check::StartPage, &place, message);
                return Ok(None);
            }
            Err(cause) => {
                findings.warning(Check::Page, &place, format!("it does not load: {cause}"));
                failed += 1;
                continue;
            }
        };
        if opened == 0 && page.is_blank {
            findings.warning(Check::StartPage, &place, "the start page shows no text and nothing to use");
        }
        if page.shows(codes) {
            let is_plain = url.query().is_none() && url.fragment().is_none();
            let needs_others = async || {
                anyhow::Ok(blame_page(|| open(site, None, &url)).await?.is_ok_and(|anew| !anew.shows(codes)))
            };
            let may_be_work = opened > 0 && (!is_plain || needs_others().await?);
            sightings.push(CodeSighting { url: url.clone(), may_be_work });
        }
        site.report_faults(&mut page.episode, findings);
        sources::check_page(site, &url, findings);
        for (link, file) in check_links(site, &page.url, page.links, findings) {
            frontier.add(link, file);
        }
        suspects.add(&url, page.suspects);
        episode = Some(page.episode);
    }
    drop(episode);
    suspects.check(site, findings).boxed().await?;
    Ok(Some(sightings))
}

struct Page {
    episode: Episode,
    /// After any redirect.
    url: String,
    text: String,
    is_blank: bool,
    links: Vec<Url>,
    suspects: Vec<SuspectLink>,
}

impl Page {
    fn shows(&self, codes: &[Code]) -> bool {
        codes.iter().any(|code| code.is_in(&self.text))
    }
}

async fn open(site: &ServedSite<'_>, episode: Option<Episode>, url: &Url) -> Result<Page, Fault> {
    let mut episode = match episode {
        Some(mut episode) => episode.load(url).await.map(|()| episode)?,
        None => site.visit(url, Clock::Virtual).await?,
    };
    let seen = episode.observe(Screenshot::None).await?;
    let (whole, links) = (episode.markdown().await?, episode.links().await?);
    let suspects = episode.suspect_links(MOST_SUSPECTS).await?;
    let is_blank = seen.content.trim().is_empty() && whole.trim().is_empty();
    Ok(Page {
        episode,
        url: seen.url,
        text: site.tidy(&format!("{}\n{whole}", seen.text)),
        is_blank,
        links,
        suspects,
    })
}

/// Reports the links that lead nowhere, and gives those that lead to pages, each with its file.
pub fn check_links(
    site: &ServedSite<'_>,
    page: &str,
    links: Vec<Url>,
    findings: &mut Findings,
) -> Vec<(Url, PathBuf)> {
    let (place, mut pages) = (site.name(page), Vec::new());
    for mut link in links.into_iter().filter(is_web) {
        // Any other fragment is a place on the same page.
        if !link.fragment().is_some_and(|route| route.starts_with(['/', '!'])) {
            link.set_fragment(None);
        }
        if link.origin() != site.start.origin() {
            let message = format!("it links to {link}, on an outside host where no agent can follow");
            findings.warning(Check::OutsideHost, &place, message);
        } else if let Some(file) = site.file(&link) {
            pages.extend(is_page(&file).then_some((link, file)));
        } else {
            link.set_query(None);
            let message = format!("the link to {} is dead: there is no such file", site.name(link.as_str()));
            findings.warning(Check::Link, &place, message);
        }
    }
    pages
}

/// The pages yet to be opened. Every file has its turn before any is opened again under another address.
#[derive(Default)]
struct Frontier {
    linked: Vec<(Url, PathBuf)>,
    /// Every page by its bare address, as a visitor might guess it.
    unlinked: Vec<(Url, PathBuf)>,
    known: HashSet<Url>,
    opened: HashSet<PathBuf>,
}

impl Frontier {
    fn add(&mut self, url: Url, file: PathBuf) {
        if self.known.insert(url.clone()) {
            self.linked.push((url, file));
        }
    }

    fn next(&mut self) -> Option<Url> {
        self.unlinked.retain(|(url, _)| !self.known.contains(url));
        let new_in =
            |pages: &[(Url, PathBuf)]| pages.iter().position(|(_, file)| !self.opened.contains(file));
        let (url, file) = match (new_in(&self.linked), new_in(&self.unlinked)) {
            (Some(at), _) => self.linked.remove(at),
            (None, Some(at)) => self.unlinked.remove(at),
            (None, None) if !self.linked.is_empty() => self.linked.remove(0),
            (None, None) => self.unlinked.pop()?,
        };
        self.known.insert(url.clone());
        self.opened.insert(file);
        Some(url)
    }
}
