//! Moves the virtual clock.
//!
//! Every frame and worker keeps its own timers (`hooks/advance.js`). Time goes from one due timer to the next, and at
//! each instant stands until all that takes real time is done: loads, requests, messages, and drawing. So what a page
//! sees, and in which order, does not depend on how fast the machine is.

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
/// A page that outlasts its patience more often than this in one wait gets no more time in it.
const MOST_GIVE_UPS: u32 = 3;
/// While a task's script waits for something that we do not see.
const SCRIPT_POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    at: i64,
    fires: bool,
    gives_up: bool,
    recalls: bool,
    is_drawn: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    /// Later than ordered, if a script has waited in a loop.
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

/// One wait on the virtual clock. When it is dropped, the pages come to rest.
pub(super) struct Advance {
    context: Arc<BrowserContext>,
    /// What the realms are told next.
    order: Order,
    /// The earliest timer, once the present instant is over.
    next: Option<(i64, Realm)>,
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
        let at = context.state().shared_time.time.now();
        let mut advance = Self {
            order: Order { at, recalls: !wait.is_zero(), ..Order::default() },
            next: None,
            patience: context.settle_limit() + wait,
            give_ups: 0,
            next_draw: at,
            draws: 0,
            is_undrawn: false,
            context,
        };
        advance.finish_instant(session, None).await?;
        Ok(advance)
    }

    pub fn now(&self) -> i64 {
        self.order.at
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
            match self.next.take_if(|(due, _)| *due < end) {
                Some((due, realm)) => {
                    // The others must know the time before they can hear from it.
                    if self.move_to(due) && self.context.state().realms.len() > 1 {
                        self.ask(None).await?;
                    }
                    self.is_undrawn = true;
                    self.finish_instant(session, Some(realm)).await?;
                }
                None if self.move_to(end) => self.finish_instant(session, None).await?,
                None => break,
            }
        }
        Ok(())
    }

    /// Lets the page draw, which is when it hears of scrolling, of changed layout and of animations' ends.
    pub async fn draw(&mut self, session: &mut Session) -> SessionResult<()> {
        self.draw_frame().await?;
        self.finish_instant(session, None).await
    }

    pub fn is_undrawn(&self) -> bool {
        self.is_undrawn
    }

    /// Says whether that is later than now.
    fn move_to(&mut self, date: i64) -> bool {
        let is_later = date > self.order.at;
        if is_later {
            self.order.at = date;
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
            self.await_outside_files(session).await;
            let began = Instant::now();
            let has_loaded = |state: &ContextState| (!is_loading(state)).then_some(());
            let had_loaded =
                self.context.wait_for(began + self.context.page_patience(), has_loaded).await.is_some();
            let waited = Instant::now() - began;
            session.check_health()?;
            let (fired, realms) = (firing.take(), self.context.state().realms.clone());
            let reports = self.ask(fired.as_ref()).await?;
            let has_moved = reports.iter().map(|(_, it)| it.now).max().is_some_and(|now| self.move_to(now));
            let is_busy = reports.iter().any(|(_, report)| report.is_busy);
            self.spend(if is_busy { Instant::now() - began } else { waited });
            if !had_loaded {
                self.give_ups = MOST_GIVE_UPS + 1;
            }
            let state_has_changed = {
                let state = self.context.state();
                is_loading(&state) || state.realms != realms
            };
            // A timer may have called into a frame that had answered already.
            if is_busy || has_moved || state_has_changed || (fired.is_some() && realms.len() > 1) {
                continue;
            }
            let wish = reports.iter().filter_map(|(_, report)| report.draw).max();
            if wish == Some(DrawWish::Needed) || (wish.is_some() && self.now() >= self.next_draw) {
                self.draw_frame().await?;
                continue;
            }
            let timers = reports.into_iter().filter_map(|(realm, report)| Some((report.due?, realm)));
            self.next = timers.min_by_key(|(due, _)| *due);
            break;
        }
        Ok(())
    }

    /// They have a deadline of their own, and their time is not the agent's.
    async fn await_outside_files(&self, session: &mut Session) {
        let have_come =
            |state: &ContextState| state.tabs.iter().all(|tab| tab.outside.is_empty()).then_some(());
        if have_come(&self.context.state()).is_none() {
            let _paused = session.stopwatch.pause();
            session.cpu_permit.release();
            self.context.wait_for(Instant::now() + FETCH_DEADLINE, have_come).await;
        }
    }

    fn spend(&mut self, waited: Duration) {
        self.patience = self.patience.saturating_sub(waited);
        if self.patience.is_zero() {
            (self.order.gives_up, self.patience) = (true, self.context.settle_limit());
            self.give_ups += 1;
        }
    }

    /// Gives each realm the order, and gives the reports of those that are still there.
    async fn ask(&mut self, firing: Option<&Realm>) -> SessionResult<Vec<(Realm, Report)>> {
        let order = self.order;
        self.order = Order { at: order.at, ..Order::default() };
        let (context, realms) = (&self.context, self.context.state().realms.clone());
        let deadline = Instant::now() + context.page_patience();
        let asked = realms.into_iter().map(|realm| {
            let order = json!(Order { fires: firing == Some(&realm), ..order });
            let report = context.control::<Report>(&realm, "advance", order);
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

impl Drop for Advance {
    fn drop(&mut self) {
        for realm in self.context.state().realms.iter().filter(|realm| !realm.is_worker()) {
            drop(self.context.control::<()>(realm, "rest", Value::Null));
        }
    }
}

fn is_loading(state: &ContextState) -> bool {
    state.is_loading() || state.tabs.iter().any(Tab::is_loading)
}

impl Session {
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
        advance.draw(self).await?;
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
