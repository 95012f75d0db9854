//! Moves the virtual clock.
//!
//! Every frame and worker keeps its own timers (`hooks/advance.js`). Time goes from one due timer to the next, and at
//! each instant stands until all that takes real time is done: loads, requests, messages, and drawing. So what a page
//! sees, and in which order, does not depend on how fast the machine is.
//!
//! Where timers come thick and fast, as in an animation loop, asking at each would be slower than real time. There one
//! realm after another runs through a whole slice of time, and what they load meanwhile is held back until its end.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::assets::FETCH_DEADLINE;
use super::clock::{Instant, timeout, timeout_at};
use super::context::{BrowserContext, ContextState, PageTime, Realm, Tab};
use super::error::{SessionResult, unless_gone};
use super::session::Session;

/// A draw takes a frame of real time. So a page that keeps changing gets them ever further apart, by this much.
const DRAW_BACKOFF_MS: i64 = 16;
const SLICE_MS: i64 = 100;
/// So many timers in a row, each within a slice of the last, are taken for a loop.
const DENSE_TIMERS: u32 = 6;
/// A page that outlasts its patience more often than this in one wait gets no more time in it.
const MOST_GIVE_UPS: u32 = 3;
/// Lets the deadline of a single load pass first.
const LOAD_GRACE: Duration = Duration::from_secs(1);
/// While a task's script waits for something that we do not see.
const SCRIPT_POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    to: Option<i64>,
    fires: bool,
    gives_up: bool,
    recalls: bool,
    is_drawn: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    /// Later than ordered if a script has waited in a loop, and earlier if something is to be waited for.
    now: i64,
    due: Option<i64>,
    is_busy: bool,
    draw: Option<DrawWish>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DrawWish {
    Wanted,
    Needed,
}

/// One wait on the virtual clock.
pub(super) struct Advance {
    context: Arc<BrowserContext>,
    now: i64,
    /// What all realms are told next.
    order: Order,
    /// The realm that is furthest behind or has the earliest timer, with that date.
    next: Option<(i64, Realm)>,
    dense_timers: u32,
    /// The real time for which requests may still keep the clock standing.
    patience: Duration,
    give_ups: u32,
    next_draw: i64,
    draws: i64,
    /// Timers have fired since the page last drew.
    is_undrawn: bool,
}

impl Advance {
    /// Lets the present instant run out. A `wait` is as patient with a slow request as on the real clock.
    pub async fn begin(session: &mut Session, wait: Duration) -> SessionResult<Self> {
        let context = Arc::clone(&session.context);
        let now = context.state().shared_time.time.now();
        let mut advance = Self {
            now,
            order: Order { recalls: !wait.is_zero(), ..Order::default() },
            next: None,
            dense_timers: 0,
            patience: context.page_patience() + wait,
            give_ups: 0,
            next_draw: now,
            draws: 0,
            is_undrawn: false,
            context,
        };
        advance.finish_instant(session, None).await?;
        Ok(advance)
    }

    pub fn now(&self) -> i64 {
        self.now
    }

    pub fn next_timer(&self) -> Option<i64> {
        self.next.as_ref().map(|(due, _)| *due)
    }

    pub fn has_given_up(&self) -> bool {
        self.give_ups > MOST_GIVE_UPS
    }

    /// Fires the timers that are due before `end`. So the next input comes later than all that the page has done.
    pub async fn run_until(&mut self, session: &mut Session, end: i64) -> SessionResult<()> {
        while !self.has_given_up() {
            let Some((due, realm)) = self.next.take_if(|(due, _)| *due < end) else {
                if !self.move_to(end) {
                    break;
                }
                self.order.to = Some(end);
                self.finish_instant(session, None).await?;
                continue;
            };
            if due > self.now {
                self.dense_timers = if due - self.now <= SLICE_MS { self.dense_timers + 1 } else { 0 };
                self.move_to(if self.dense_timers > DENSE_TIMERS {
                    (due + SLICE_MS).min(end - 1)
                } else {
                    due
                });
                // The others must know the time before they can hear from it.
                if self.context.state().realms.len() > 1 {
                    self.order.to = Some(self.now);
                    self.ask_all().await?;
                }
            }
            self.is_undrawn = true;
            self.finish_instant(session, Some(realm)).await?;
        }
        Ok(())
    }

    /// Lets the page draw, which is when it hears of scrolling, of changed layout and of animations' ends.
    pub async fn draw(&mut self, session: &mut Session) -> SessionResult<()> {
        self.draw_frame().await?;
        self.finish_instant(session, None).await
    }

    /// Input can scroll or move the focus without changing the tree, so a page must draw once after it.
    pub async fn draw_once(&mut self, session: &mut Session) -> SessionResult<()> {
        if self.draws == 0 { self.draw(session).await } else { Ok(()) }
    }

    pub fn is_undrawn(&self) -> bool {
        self.is_undrawn
    }

    /// Says whether that is later than now.
    fn move_to(&mut self, date: i64) -> bool {
        let is_later = date > self.now;
        if is_later {
            self.now = date;
            self.context.set_time(&mut self.context.state(), PageTime::At(date));
        }
        is_later
    }

    /// Lets one realm fire its timers, and goes on until nothing is under way in any.
    async fn finish_instant(
        &mut self,
        session: &mut Session,
        mut firing: Option<Realm>,
    ) -> SessionResult<()> {
        while !self.has_given_up() {
            self.await_loads(session).await?;
            self.context.expire_cookies(self.now).await?;
            let (began, fired, realms) = (Instant::now(), firing.take(), self.context.state().realms.clone());
            let reports = match &fired {
                Some(realm) => self.fire(realm).await?,
                None => self.ask_all().await?,
            };
            let has_jumped = reports.iter().map(|(_, it)| it.now).max().is_some_and(|now| self.move_to(now));
            let has_changed = |state: &ContextState| is_loading(state) || state.realms != realms;
            let is_busy = reports.iter().any(|(_, it)| it.is_busy) || has_changed(&self.context.state());
            if is_busy && fired.is_none() {
                self.spend(Instant::now() - began);
            }
            // A timer may have called into another frame.
            if is_busy || has_jumped || (fired.is_some() && realms.len() > 1) {
                continue;
            }
            let wish = reports.iter().filter_map(|(_, report)| report.draw).max();
            if wish == Some(DrawWish::Needed) || (wish.is_some() && self.now() >= self.next_draw) {
                self.draw_frame().await?;
                continue;
            }
            let turn =
                |(realm, Report { now, due, .. })| Some((if now < self.now { now } else { due? }, realm));
            self.next = reports.into_iter().filter_map(turn).min_by_key(|(date, _)| *date);
            break;
        }
        Ok(())
    }

    /// Outside files have a deadline of their own, and their time is not the agent's.
    async fn await_loads(&mut self, session: &mut Session) -> SessionResult<()> {
        let awaits_outside = self.context.state().tabs.iter().any(|tab| !tab.outside.is_empty());
        let _paused = awaits_outside.then(|| session.stopwatch.pause());
        if awaits_outside {
            session.cpu_permit.release();
            let have_come =
                |state: &ContextState| (!state.tabs.iter().any(Tab::needs_outside_file)).then_some(());
            self.context.wait_for(Instant::now() + FETCH_DEADLINE, have_come).await;
        }
        let began = Instant::now();
        let has_loaded = |state: &ContextState| (!is_loading(state)).then_some(());
        match self.context.wait_for(began + self.context.page_patience() + LOAD_GRACE, has_loaded).await {
            Some(()) => self.spend(Instant::now() - began),
            None => self.give_ups = MOST_GIVE_UPS + 1,
        }
        session.check_health()
    }

    fn spend(&mut self, waited: Duration) {
        self.patience = self.patience.saturating_sub(waited);
        if self.patience.is_zero() {
            (self.order.gives_up, self.patience) = (true, self.context.page_patience());
            self.give_ups += 1;
        }
    }

    async fn fire(&mut self, realm: &Realm) -> SessionResult<Vec<(Realm, Report)>> {
        // A worker can wait for a script in the middle of a timer.
        if !realm.is_worker() {
            self.context.hold_back_requests();
        }
        let reports = self
            .ask(vec![realm.clone()], Order { to: Some(self.now), fires: true, ..Order::default() })
            .await;
        self.context.let_requests_go();
        reports
    }

    async fn ask_all(&mut self) -> SessionResult<Vec<(Realm, Report)>> {
        let (realms, order) = (self.context.state().realms.clone(), mem::take(&mut self.order));
        self.ask(realms, order).await
    }

    /// Gives the reports of those that are still there.
    async fn ask(&mut self, realms: Vec<Realm>, order: Order) -> SessionResult<Vec<(Realm, Report)>> {
        let deadline = Instant::now() + self.context.page_patience();
        let asked = realms.into_iter().map(|realm| {
            let report = self.context.control::<Report>(&realm, "advance", json!(order));
            async move { (timeout_at(deadline, report).await, realm) }
        });
        let mut reports = Vec::new();
        for (report, realm) in join_all(asked).await {
            match report {
                Some(report) => reports.extend(unless_gone(report)?.flatten().map(|report| (realm, report))),
                None if realm.is_worker() => self.context.leave_out_while_busy(realm),
                // The page hangs, or waits for the next. Whoever asks it next finds out which.
                None => self.give_ups = MOST_GIVE_UPS + 1,
            }
        }
        Ok(reports)
    }

    /// Only the tab in front is sure to draw, and it draws all its frames.
    async fn draw_frame(&mut self) -> SessionResult<()> {
        let world = self.context.state().current().and_then(Tab::main_world).cloned();
        if let Some(world) = world
            && let Some(drawn) =
                timeout(self.context.page_patience(), world.call::<()>("drawFrame", json!([]))).await
        {
            unless_gone(drawn)?;
        }
        self.next_draw = self.now() + self.draws * DRAW_BACKOFF_MS;
        self.draws += 1;
        (self.order.is_drawn, self.is_undrawn) = (true, false);
        Ok(())
    }
}

/// A prompt dialog may cut the wait off in the middle of a slice.
impl Drop for Advance {
    fn drop(&mut self) {
        self.context.let_requests_go();
    }
}

fn is_loading(state: &ContextState) -> bool {
    state.is_loading() || state.tabs.iter().any(Tab::is_loading)
}

impl Session {
    /// Until the next action, the pages draw nothing and so need no CPU.
    pub(super) fn rest_pages(&self) {
        let state = self.context.state();
        for realm in state.realms.iter().filter(|_| self.context.has_virtual_clock()) {
            drop(self.context.control::<()>(realm, "rest", Value::Null));
        }
    }

    /// Gives the page that much time between two inputs. The real clock gives it by itself.
    pub(super) async fn pass_time(&mut self, duration: Duration) -> SessionResult<()> {
        if self.context.has_virtual_clock() {
            let mut advance = Box::pin(Advance::begin(self, Duration::ZERO)).await?;
            Box::pin(advance.run_until(self, advance.now() + millis(duration))).await?;
        }
        Ok(())
    }

    /// Lets that much time pass on either clock, and the page draw.
    pub(super) async fn pause(&mut self, duration: Duration) -> SessionResult<()> {
        if !self.context.has_virtual_clock() {
            tokio::time::sleep(duration).await;
            return Ok(());
        }
        let mut advance = Advance::begin(self, Duration::ZERO).await?;
        advance.draw_once(self).await?;
        advance.run_until(self, advance.now() + millis(duration)).await
    }

    /// Awaits a call into the page, which may itself wait for timers. It gets up to `limit` of page time.
    pub(super) async fn with_time_passing<T>(
        &mut self,
        limit: Duration,
        call: impl Future<Output = T>,
    ) -> SessionResult<T> {
        let mut call = std::pin::pin!(call);
        if !self.context.has_virtual_clock() {
            let _running = self.context.page_clock().keep_running();
            return Ok(call.await);
        }
        let mut advance = Advance::begin(self, Duration::ZERO).await?;
        let end = advance.now() + millis(limit);
        loop {
            // Replies come in order, so a call that has ended at this instant has been answered.
            if let Some(done) = call.as_mut().now_or_never() {
                return Ok(done);
            }
            match advance.next_timer().filter(|due| *due < end && !advance.has_given_up()) {
                Some(due) => advance.run_until(self, due.max(advance.now()) + 1).await?,
                None => match timeout(SCRIPT_POLL, &mut call).await {
                    Some(done) => return Ok(done),
                    None => advance.draw(self).await?,
                },
            }
        }
    }
}

pub(super) fn millis(duration: Duration) -> i64 {
    duration.as_millis() as i64
}
