//! Walls: what a live site puts in an agent's way that is not the agent's doing. They are challenges to prove that
//! one is human, refusals, outages and dead connections.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::future::join_all;
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;
use url::Url;

use super::addresses::host_and_port;
use super::clock::Instant;
use super::context::Arrival;
use super::error::{BrowserError, SessionResult, unless_gone};
use super::session::Session;
use crate::types::{PageLoad, pattern};

/// A challenge stands in place of a page and says little. A longer page merely speaks of one, or holds one.
const LONGEST_CHALLENGE: usize = 1500;
const POLL: Duration = Duration::from_millis(100);

/// Matched against two lines: the title, and all of the text.
static CHALLENGE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"^(just a moment\W*|attention required.*|.*\bcaptcha\b.*|robot check|security check(point)?)\n",
        r"(verify(ing)?|confirm|prove|make sure|checking) (that |if )?you( a|.)re (a |an actual |a real )?(human|person)",
        r"(you( a|.)re|i( a|.)m) not a (ro)?bot",
        r"are you (a )?((ro)?bot|human)",
        r"(ro)?bot or (a )?(human|not)",
        r"human verification",
        r"(checking|verifying) (your browser|if the site connection)",
        r"(unusual|suspicious|automated) (traffic|requests|queries)",
        r"press (&|and) hold.{0,60}(human|bot)",
        r"(enter|type) the characters you see",
        r"(complete|solve) (the|this) (captcha|security check)",
        r"enable (javascript and cookies|js and disable any ad blocker)",
        r"pardon our interruption",
        r"incapsula incident",
        r"you( ha|.)ve been blocked",
        r"access denied(?s:.)*reference #",
    ];
    pattern(&format!("(?i){}", forms.join("|")))
});
/// A 403 without these is the site's own word that the page is not for this user.
static REFUSED_AS_A_BOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(captcha|(ro)?bots?|firewall|(request|ip|access) (\w+ ){0,2}blocked)\b")
});

/// `ShortPage` of `page/short.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShortPage {
    title: String,
    text: String,
    can_change: bool,
}

struct Wall {
    arrival: Arrival,
    /// Nothing that has no script and no refresh goes away by itself.
    may_clear: bool,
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

    /// Gives a wall that has just appeared the settling time to clear itself, as many do once a script has run.
    pub(super) async fn outwait_wall(&mut self) -> SessionResult<()> {
        let deadline = Instant::now() + Duration::from_millis(self.context.setup.settings.settle_max_ms);
        let mut _not_the_agents = None;
        while let Some(Wall { arrival, may_clear }) = self.find_wall().await? {
            if !may_clear || Instant::now() >= deadline || self.lasting_wall.as_ref() == Some(&arrival.id) {
                self.lasting_wall = Some(arrival.id);
                break;
            }
            _not_the_agents.get_or_insert_with(|| self.stopwatch.pause());
            self.cpu_permit.release();
            sleep(POLL).await;
            self.settle(Duration::ZERO).await?;
        }
        Ok(())
    }

    async fn find_wall(&mut self) -> SessionResult<Option<Wall>> {
        if !self.context.setup.policy.is_live() || self.context.state().tabs.is_empty() {
            return Ok(None);
        }
        self.finish_navigation(self.navigation_deadline()).await;
        let page = Arc::clone(&self.context).unless_prompted(self.short_page()).await;
        let page = page.map(unless_gone).transpose()?.flatten().flatten();
        let state = self.context.state();
        let Some(mut arrival) = state.current().map(|tab| tab.arrivals.latest().clone()) else {
            return Ok(None);
        };
        arrival.is_challenge |=
            page.as_ref().is_some_and(|page| reads_as_challenge(page, arrival.load.status, &state.typed));
        // An address that the agent made up must not earn it a retry. Where nothing answers, nothing is made up.
        let is_made_up = Url::parse(&arrival.load.url).map(|url| host_and_port(&url)).is_ok_and(|host| {
            let answering = &state.answering_hosts;
            state.typed_hosts.contains(&host) && !answering.is_empty() && !answering.contains(&host)
        });
        let is_wall = arrival.is_challenge || is_outage(&arrival.load, arrival.is_cut_off && !is_made_up);
        let is_the_sites_page = arrival.load.error.is_none();
        let may_clear =
            is_the_sites_page && (arrival.has_refresh_header || page.is_some_and(|it| it.can_change));
        Ok(is_wall.then_some(Wall { arrival, may_clear }))
    }

    /// The current page with the text of its frames, unless it is long, or Chromium's own account of an error.
    async fn short_page(&mut self) -> SessionResult<Option<ShortPage>> {
        let (main, limit) = (self.main_world().await?, json!([LONGEST_CHALLENGE]));
        let Some(mut page) = main.call::<Option<ShortPage>>("shortPage", limit.clone()).await? else {
            return Ok(None);
        };
        let worlds = self.context.state().current().map(|tab| tab.worlds.clone()).unwrap_or_default();
        let frames = worlds.values().filter(|world| world.id() != main.id());
        for frame in
            join_all(frames.map(|world| world.call::<Option<ShortPage>>("shortPage", limit.clone()))).await
        {
            page.text.extend(unless_gone(frame)?.flatten().map(|frame| format!("\n{}", frame.text)));
        }
        Ok(Some(page))
    }
}

fn is_outage(load: &PageLoad, is_cut_off: bool) -> bool {
    match load.status {
        Some(407 | 408 | 429 | 451 | 500..) => true,
        Some(400..) => false,
        _ => is_cut_off,
    }
}

/// A page that repeats what the agent has `typed` is no challenge.
fn reads_as_challenge(ShortPage { title, text, .. }: &ShortPage, status: Option<u16>, typed: &str) -> bool {
    let words = format!("{}\n{}", title.trim(), Vec::from_iter(text.split_whitespace()).join(" "));
    let as_a_bot = REFUSED_AS_A_BOT.find_iter(&words).filter(|_| status == Some(403));
    CHALLENGE.find_iter(&words).chain(as_a_bot).any(|found| !typed.contains(&found.as_str().to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_challenge(title: &str, text: &str, status: u16) -> bool {
        let page = ShortPage { title: title.into(), text: text.into(), can_change: false };
        reads_as_challenge(&page, Some(status), "are you a robot")
    }

    #[test]
    fn a_challenge_is_known_by_its_words() {
        for (title, text, status) in [
            ("Just a moment...", "", 200),
            ("Shop", "Verifying you are human. This may take a few seconds.", 200),
            ("Shop", "We need to make sure you’re not a robot.", 200),
            ("", "Our systems have detected unusual traffic from your network.", 200),
            ("Access Denied", "You don't have permission to access it.\nReference #18.4f", 403),
            ("Shop", "Press & Hold to confirm you are\na human", 200),
            ("Error", "The request was blocked.", 403),
        ] {
            assert!(is_challenge(title, text, status), "{title}: {text}");
        }
    }

    #[test]
    fn an_ordinary_page_is_none() {
        for (title, text, status) in [
            ("Checkout", "Just a moment, we are placing your order.", 200),
            ("Sign in", "This site is protected by reCAPTCHA.", 200),
            ("403 Forbidden", "You don't have permission to edit this group.", 403),
            ("Toys", "Robots and bots from 9 €", 200),
            ("Search", "Nothing found for \"Are you a robot\"", 200),
        ] {
            assert!(!is_challenge(title, text, status), "{title}: {text}");
        }
    }
}
