//! Walls: what a live site puts in an agent's way that is not the agent's doing. They are challenges to prove that
//! one is human, refusals, outages and dead connections.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;
use url::Url;

use super::addresses::host_and_port;
use super::assets::LoadFailure;
use super::challenge::reads_as_challenge;
use super::clock::Instant;
use super::context::Arrival;
use super::error::{BrowserError, SessionResult, unless_gone};
use super::session::Session;
use crate::types::PageLoad;

/// A challenge stands in place of a page and says little. A longer page merely speaks of one, or holds one.
const LONGEST_CHALLENGE: usize = 1500;
/// One with less than this may be only a frame around a challenge. A form that holds a CAPTCHA has more.
const LONGEST_WRAPPER: usize = 60;
const POLL: Duration = Duration::from_millis(100);

/// `WallSigns` of `page/signs.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WallSigns {
    title: String,
    text: Option<String>,
    can_change: bool,
    has_changed: bool,
    blank_for_ms: Option<u64>,
}

struct Wall {
    arrival: Arrival,
    /// Nothing that has no script and no refresh goes away by itself.
    may_clear: bool,
    /// The page came as a wall, but has put other words in its place, which are no challenge.
    seems_cleared: bool,
}

impl Session {
    /// What stands in the agent's way now, in words for the user. A site that we serve has no walls: whatever it
    /// shows is part of its task.
    pub async fn wall(&mut self) -> Result<Option<String>, BrowserError> {
        let found = self.find_wall().await?;
        Ok(found.map(|Wall { arrival, .. }| {
            let challenge = if arrival.is_challenge { "a challenge page for bots, " } else { "" };
            format!("{} ({challenge}{})", arrival.load.url, arrival.load.outcome())
        }))
    }

    /// Gives a wall that has just appeared the settling time to clear itself, as many do once a script has run. Says
    /// whether one seems to have done so without leaving its page.
    pub(super) async fn outwait_wall(&mut self) -> SessionResult<bool> {
        let deadline = Instant::now() + self.context.settle_limit();
        let mut _not_the_agents = None;
        while let Some(Wall { arrival, may_clear, seems_cleared }) = self.find_wall().await? {
            let has_had_its_time =
                Instant::now() >= deadline || self.lasting_wall.as_ref() == Some(&arrival.id);
            if !may_clear || seems_cleared || has_had_its_time {
                self.lasting_wall = Some(arrival.id);
                return Ok(seems_cleared);
            }
            _not_the_agents.get_or_insert_with(|| self.stopwatch.pause());
            self.cpu_permit.release();
            sleep(POLL).await;
            self.settle(Duration::ZERO).await?;
        }
        Ok(false)
    }

    async fn find_wall(&mut self) -> SessionResult<Option<Wall>> {
        if !self.context.setup.policy.is_live() {
            return Ok(None);
        }
        let page = self.signs_once_drawn().await?;
        let state = self.context.state();
        let Some(mut arrival) = state.latest_arrival().cloned() else { return Ok(None) };
        let reads_so =
            |text: &String| reads_as_challenge(&page.title, text, arrival.load.status, &state.typed);
        let reads_as_challenge = page.text.as_ref().is_some_and(reads_so);
        arrival.is_challenge |= reads_as_challenge;
        // An address that the agent made up must not earn it a retry. Where nothing answers, nothing is made up.
        let is_made_up = Url::parse(&arrival.load.url).map(|url| host_and_port(&url)).is_ok_and(|host| {
            let answering = &state.answering_hosts;
            state.typed_hosts.contains(&host) && !answering.is_empty() && !answering.contains(&host)
        });
        let is_wall = arrival.is_challenge || is_outage(&arrival.load, arrival.is_cut_off && !is_made_up);
        let may_clear = arrival.load.error.is_none() && (arrival.has_refresh_header || page.can_change);
        Ok(is_wall.then_some(Wall {
            arrival,
            may_clear,
            seems_cleared: page.has_changed && !reads_as_challenge,
        }))
    }

    /// A page that has begun to arrive, but draws nothing in its time, is given up. Chromium would otherwise wait
    /// for the rest of it, or for a script in its head, before it took a screenshot.
    async fn signs_once_drawn(&mut self) -> SessionResult<WallSigns> {
        loop {
            self.finish_navigation(self.navigation_deadline()).await;
            let page = Arc::clone(&self.context).unless_prompted(self.wall_signs()).await;
            let page = page.map(unless_gone).transpose()?.flatten().unwrap_or_default();
            let Some(waited) = page.blank_for_ms.map(Duration::from_millis) else { return Ok(page) };
            if waited >= self.context.page_patience() {
                self.context.state().note_stall();
                // One that is only stopped is never drawn, so an empty one takes its place.
                unless_gone(
                    self.main_world().await?.evaluate("document.open(), document.close()".into()).await,
                )?;
                return Ok(page);
            }
            self.cpu_permit.release();
            sleep(POLL).await;
        }
    }

    async fn wall_signs(&mut self) -> SessionResult<WallSigns> {
        let (main, limit) = (self.main_world().await?, json!([LONGEST_CHALLENGE]));
        let mut page: WallSigns = main.call("wallSigns", limit.clone()).await?;
        let Some(text) = page.text.as_mut().filter(|text| text.trim().chars().count() <= LONGEST_WRAPPER)
        else {
            return Ok(page);
        };
        let worlds = self.context.state().current().map(|tab| tab.worlds.clone()).unwrap_or_default();
        let frames = worlds.values().filter(|world| world.id() != main.id());
        for frame in join_all(frames.map(|world| world.call::<WallSigns>("wallSigns", limit.clone()))).await {
            text.extend(unless_gone(frame)?.and_then(|frame| frame.text).map(|inner| format!("\n{inner}")));
        }
        Ok(page)
    }
}

fn is_outage(load: &PageLoad, is_cut_off: bool) -> bool {
    match load.status.and_then(LoadFailure::of_status) {
        Some(LoadFailure::Transient(_)) => true,
        // It is withheld from this country, so another machine may get it.
        Some(LoadFailure::Permanent(_)) => load.status == Some(451),
        None => is_cut_off,
    }
}
