//! Waits for what an action set off.
//!
//! The browser's events tell of navigations, loading resources and downloads. Timers, `fetch` calls and
//! animations are known only in the page, so each frame is asked until all are quiet at once.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::advance::{Advance, millis};
use super::assets::FETCH_DEADLINE;
use super::clock::{Instant, timeout_at};
use super::context::{BEGIN_PATIENCE, ContextState, LEAST_PAGE_PATIENCE};
use super::error::{SessionError, SessionResult, unless_gone};
use super::observe::Place;
use super::session::Session;
use super::wording::Wording;

/// The pause between two questions to a page that is busy.
const POLL: Duration = Duration::from_millis(20);
/// While a page loads it is still asked this often, so that passing text is seen.
const POLL_WHILE_LOADING: Duration = Duration::from_millis(150);
/// The same on the virtual clock, and so the least that an action takes there.
const VIRTUAL_POLL_MS: i64 = 100;
/// A document that is being built or torn down can trip our script, but not for long.
const MOST_FAILED_POLLS: u32 = 8;
const MOST_PASSING_TEXTS: usize = 5;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    is_busy: bool,
    wants_download: bool,
    /// Why the browser did not send a form, or what caught a click that was meant for something else.
    complaint: String,
    /// Text that has appeared, and still shows.
    showing: Vec<String>,
    gone: Vec<String>,
    place: Option<Place>,
}

/// Text that came and went, over all the documents that a wait saw.
#[derive(Default)]
struct PassingText {
    document: String,
    latest: Activity,
    earlier: Vec<String>,
}

impl PassingText {
    fn update(&mut self, document: &str, activity: Activity) {
        let before = std::mem::replace(&mut self.latest, activity);
        if self.document != document {
            self.earlier.extend(before.gone.into_iter().chain(before.showing));
            self.document = document.into();
        }
    }

    /// Of texts that hold one another, or differ in digits only, the fullest and latest stands for all.
    fn distinct(self) -> Vec<String> {
        let shape = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        let mut kept: Vec<String> = Vec::new();
        for text in self.earlier.into_iter().chain(self.latest.gone) {
            kept.retain(|old| !shape(&text).contains(&shape(old)));
            if !kept.iter().any(|old| old.contains(&text)) {
                kept.push(text);
            }
        }
        kept.split_off(kept.len().saturating_sub(MOST_PASSING_TEXTS))
    }
}

impl Session {
    /// From here on, whatever the page was already doing counts as background.
    ///
    /// Input reaches a page by another way than calls do, and can overtake them. So before any input is sent,
    /// this or a later call must have been answered.
    pub(super) fn begin_action(
        &self,
        is_hovering: bool,
    ) -> impl Future<Output = Vec<SessionResult<()>>> + use<> {
        let mut state = self.context.state();
        (state.refusal, state.download_expected_until, state.has_begun_download) = (None, None, false);
        let (mut told, arguments) = (Vec::new(), json!([is_hovering, state.wording == Wording::Pixels]));
        if let Some(tab) = state.tabs.last_mut() {
            tab.loading.clear();
            told.extend(tab.worlds.values().map(|world| world.call("beginAction", arguments.clone())));
        }
        join_all(told)
    }

    /// Waits until the page is quiet, but `at_least` that long.
    pub(super) async fn settle(&mut self, at_least: Duration) -> SessionResult<()> {
        let earliest = Instant::now() + at_least;
        let mut passing = PassingText::default();
        let context = Arc::clone(&self.context);
        let watch = async {
            match self.context.has_virtual_clock() {
                true => Box::pin(self.run_timers(at_least, &mut passing)).await.map(|()| Instant::now()),
                false => Ok(earliest + self.watch(earliest, &mut passing).await? + LEAST_PAGE_PATIENCE),
            }
        };
        let deadline = context.unless_prompted(watch).await.transpose()?;
        self.finish_navigation(deadline.unwrap_or(earliest + LEAST_PAGE_PATIENCE)).await;
        self.settled_at = passing.latest.place;
        if !passing.latest.complaint.is_empty() {
            self.context.state().note(passing.latest.complaint.clone());
        }
        for text in passing.distinct() {
            if !self.told.contains(&text) {
                self.context.state().note(format!("This text appeared and went away again: \"{text}\""));
                self.told.push(text);
            }
        }
        self.check_health()
    }

    pub(super) fn navigation_deadline(&self) -> Instant {
        Instant::now() + self.context.page_patience()
    }

    /// A page that does not arrive by the deadline is given up, for until then the tab answers no call.
    pub(super) async fn finish_navigation(&self, deadline: Instant) {
        if self.context.wait_for(deadline, has_arrived).await.is_some() {
            return;
        }
        let mut state = self.context.state();
        self.context.give_up_navigation(&mut state);
        state.note("The next page did not answer in time, and was given up.".into());
    }

    /// On the virtual clock: moves it on from one question to the next, until the page is quiet.
    async fn run_timers(&mut self, at_least: Duration, passing: &mut PassingText) -> SessionResult<()> {
        let mut advance = Advance::begin(self, at_least).await?;
        advance.draw_once(self).await?;
        let earliest = advance.now() + millis(at_least);
        let end = earliest.max(advance.now() + millis(self.context.settle_limit()));
        let mut until = advance.now() + VIRTUAL_POLL_MS;
        loop {
            advance.run_until(self, until).await?;
            if advance.has_given_up() {
                if advance.now() < earliest {
                    self.context.state().note("The page never came to rest, so less time has passed.".into());
                }
                return Ok(());
            }
            let mut is_quiet = unless_gone(self.poll(passing).await)? == Some(true);
            let now = advance.now();
            let is_over = |is_quiet| now >= if is_quiet { earliest } else { end };
            if is_over(is_quiet) && advance.is_undrawn() {
                advance.draw(self).await?;
                is_quiet = unless_gone(self.poll(passing).await)? == Some(true);
            }
            if is_over(is_quiet) {
                return Ok(());
            }
            // Until its next timer, a quiet page has nothing new to say.
            let unchanged_until = if is_quiet { advance.next_timer().unwrap_or(earliest) } else { now };
            until =
                (unchanged_until.max(now) + VIRTUAL_POLL_MS).min(if now < earliest { earliest } else { end });
        }
    }

    /// Gives the time for which the page waited for outside files that it needs, which comes on top of its limit.
    async fn watch(&mut self, earliest: Instant, passing: &mut PassingText) -> SessionResult<Duration> {
        let limit = self.context.settle_limit();
        let deadline = (Instant::now() + limit).max(earliest);
        let (mut outside_wait, mut failed_polls) = (Duration::ZERO, 0);
        loop {
            let began = Instant::now();
            let (awaits_outside, needs_outside) = (self.context.state().current())
                .map_or((false, false), |tab| (!tab.outside.is_empty(), tab.needs_outside_file()));
            let end = deadline + if needs_outside { FETCH_DEADLINE } else { outside_wait };
            if began >= end {
                return Ok(outside_wait);
            }
            let _paused = awaits_outside.then(|| self.stopwatch.pause());
            match timeout_at(end, self.is_settled(earliest, passing)).await.transpose() {
                Ok(Some(true)) => return Ok(outside_wait),
                Ok(_) => failed_polls = 0,
                Err(SessionError::Unexpected(_)) if failed_polls < MOST_FAILED_POLLS => {
                    failed_polls += 1;
                    sleep(POLL_WHILE_LOADING).await;
                }
                Err(failure) => return Err(failure),
            }
            if needs_outside {
                self.cpu_permit.release();
                outside_wait = (outside_wait + (Instant::now() - began)).min(FETCH_DEADLINE);
            }
        }
    }

    /// One round of waiting and asking.
    async fn is_settled(&mut self, earliest: Instant, passing: &mut PassingText) -> SessionResult<bool> {
        self.context.wait_for(self.navigation_deadline(), has_arrived).await;
        let has_loaded = |state: &ContextState| (!state.is_loading()).then_some(());
        let had_loaded =
            self.context.wait_for(Instant::now() + POLL_WHILE_LOADING, has_loaded).await.is_some();
        let is_quiet = unless_gone(self.poll(passing).await)? == Some(true);
        // What is loading is awaited by its events instead.
        if self.context.state().is_loading() {
            return Ok(false);
        }
        let is_settled = had_loaded && is_quiet && Instant::now() >= earliest;
        if !is_settled {
            self.cpu_permit.release();
            sleep(POLL).await;
        }
        Ok(is_settled)
    }

    /// Asks every frame once, and says whether all are quiet.
    async fn poll(&mut self, passing: &mut PassingText) -> SessionResult<bool> {
        let main = self.main_world().await?;
        let may_name = self.context.state().wording == Wording::Indexes;
        let mut activity: Activity = main.call("activity", json!([true, may_name])).await?;
        let asked: Vec<_> = {
            let state = self.context.state();
            let Some(tab) =
                state.current().filter(|tab| tab.main_world().is_some_and(|it| it.id() == main.id()))
            else {
                return Ok(false);
            };
            let frames = tab.worlds.values().filter(|world| world.id() != main.id());
            frames.map(|world| world.call::<Activity>("activity", json!([false, may_name]))).collect()
        };
        for frame in join_all(asked).await {
            let frame = unless_gone(frame)?.unwrap_or_default();
            activity.is_busy |= frame.is_busy;
            activity.wants_download |= frame.wants_download;
            activity.complaint += &frame.complaint;
            activity.showing.extend(frame.showing);
            activity.gone.extend(frame.gone);
        }
        if activity.wants_download {
            self.context.state().download_expected_until = Some(Instant::now() + BEGIN_PATIENCE);
        }
        let is_quiet = !activity.is_busy;
        passing.update(main.id(), activity);
        Ok(is_quiet)
    }
}

fn has_arrived(state: &ContextState) -> Option<()> {
    (!state.is_navigating()).then_some(())
}
