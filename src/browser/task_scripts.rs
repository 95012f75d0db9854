//! Runs a task's own scripts in the page's world, and brings the pages to rest before they are checked.

use std::time::Duration;

use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, EvaluateReturns};
use futures::future::join_all;
use serde_json::{Value, json};
use url::Url;

use super::clock::{Instant, timeout_at};
use super::context::{ContextState, RequestEffect, Tab};
use super::error::{BrowserError, SessionError, SessionResult, unless_gone};
use super::session::Session;
use super::truncate::brief;

/// How often a script that only reads is run, while the page keeps being replaced under it.
const TRIES: u32 = 4;
/// The id of the one that an outside agent is handed.
const FIRST_TAB: u32 = 0;

pub enum ScriptFailure {
    Threw(String),
    /// What the script did instead, in words that follow its name.
    NoResult(String),
    Browser(BrowserError),
}

type ScriptResult = Result<Option<Value>, ScriptFailure>;

impl From<SessionError> for ScriptFailure {
    fn from(failure: SessionError) -> Self {
        Self::Browser(failure.into())
    }
}

impl Session {
    /// Runs a script that changes the page, and waits for what it set off. The agent hears of nothing before it.
    pub async fn prepare_page(&mut self, call: &str, limit: Duration) -> Result<Value, ScriptFailure> {
        self.dismiss_prompts();
        self.context.state().notes.clear();
        unless_gone(self.main_world().await?.call::<()>("forgetPassingText", json!([])).await)?;
        self.begin_action(false).await.into_iter().try_for_each(|told| unless_gone(told).map(drop))?;
        let left = || ScriptFailure::NoResult("left the page before it had returned".into());
        let value = self.evaluate(call, limit).await?.ok_or_else(left)?;
        let settled = self.settle(Duration::ZERO).await;
        self.vouch_for(settled).await.map_err(ScriptFailure::Browser)?;
        Ok(value)
    }

    /// Runs a script that only reads, in the current tab.
    pub async fn ask_page(&mut self, call: &str, limit: Duration) -> Result<Value, ScriptFailure> {
        self.dismiss_prompts();
        for _ in 0..TRIES {
            self.finish_navigation(self.navigation_deadline()).await;
            match self.evaluate(call, limit).await? {
                Some(value) => return Ok(value),
                None => self.settle(Duration::ZERO).await?,
            }
        }
        Err(ScriptFailure::NoResult("never returned, since the page kept being replaced".into()))
    }

    /// As [`Self::ask_page`], but leaves tabs and dialogs alone, for an outside agent is using them. `None` if the
    /// script cannot run now, or fails.
    pub async fn peek_at_page(&self, call: &str, limit: Duration) -> Option<Value> {
        self.follow_outside_agent().await;
        let is_busy = {
            let state = self.context.state();
            state.is_loading() || state.current().is_none_or(|tab| tab.has_dialog || !tab.shows_a_page())
        };
        if is_busy { None } else { self.start_script(call, limit)?.await.ok().flatten() }
    }

    /// `None` if the page went away under the call.
    async fn evaluate(&mut self, call: &str, limit: Duration) -> ScriptResult {
        let Some(script) = self.start_script(call, limit) else { return Ok(None) };
        Box::pin(self.with_time_passing(limit, script)).await?
    }

    /// `None` if there is no tab.
    fn start_script(
        &self,
        call: &str,
        limit: Duration,
    ) -> Option<impl Future<Output = ScriptResult> + use<>> {
        let tab = self.context.state().current()?.cdp.clone();
        let params = EvaluateParams {
            await_promise: Some(true),
            return_by_value: Some(true),
            ..EvaluateParams::new(call)
        };
        let (deadline, reply) = (Instant::now() + limit, tab.call_within(2 * limit, params));
        Some(async move { read_reply(timeout_at(deadline, reply).await, limit) })
    }

    /// The address of the current tab, unless that is blank.
    pub fn page_url(&self) -> Option<Url> {
        self.context.state().current().filter(|tab| tab.shows_a_page())?.url.parse().ok()
    }

    /// Makes the page that the agent last used the current tab, and says whether the task still has a page. Chromium
    /// reports each tab's end when it is closed, so one that is gone with its tabs still open has crashed.
    pub async fn return_to_a_page(&mut self) -> Result<bool, BrowserError> {
        self.follow_outside_agent().await;
        let latest = {
            let state = self.context.state();
            let has_closed_its_tab =
                state.is_handed_over() && state.tabs.iter().all(|tab| tab.id != FIRST_TAB);
            state.tabs.iter().rfind(|tab| tab.shows_a_page() && !has_closed_its_tab).map(|tab| tab.id)
        };
        let Some(id) = latest else { return Ok(false) };
        self.check_health()?;
        Ok(self.context.state().make_current(id))
    }

    /// No event says that an outside agent has gone back to an earlier tab, but the pages know when they had input.
    async fn follow_outside_agent(&self) {
        let asked: Vec<_> = {
            let state = self.context.state();
            if !state.is_handed_over() || state.tabs.len() < 2 {
                return;
            }
            let ask = |tab: &Tab| {
                Vec::from_iter(tab.worlds.values().map(|it| (tab.id, it.call::<f64>("lastUsed", json!([])))))
            };
            state.tabs.iter().filter(|tab| tab.shows_a_page() && !tab.has_dialog).flat_map(ask).collect()
        };
        let answers =
            join_all(asked.into_iter().map(|(id, used)| async move { Some((used.await.ok()?, id)) })).await;
        if let Some((_, id)) = answers.into_iter().flatten().max_by(|one, other| one.0.total_cmp(&other.0)) {
            self.context.state().make_current(id);
        }
    }

    /// Waits until what the pages have sent to their site has arrived. Pages seldom wait for that themselves.
    pub async fn let_requests_finish(&mut self, limit: Duration) -> Result<(), BrowserError> {
        self.dismiss_prompts();
        let finished = async {
            self.await_answers(limit).await?;
            // An answer, or a timer that an outside agent set off, may lead to a further request.
            self.settle(Duration::ZERO).await?;
            self.await_answers(limit).await
        };
        let finished = finished.await;
        self.vouch_for(finished).await
    }

    /// Only for the requests that are open now, or a page that polls would never be done.
    async fn await_answers(&self, limit: Duration) -> SessionResult<()> {
        let (began, open) = (Instant::now(), unanswered(&self.context.state()));
        let still_open = |state: &ContextState, effect| {
            unanswered(state).into_iter().find(|request| request.effect == effect && open.contains(request))
        };
        let settling = self.context.settle_limit();
        for (effect, patience) in [(RequestEffect::Writes, limit), (RequestEffect::Reads, settling)] {
            self.context
                .wait_for(began + patience, |state| still_open(state, effect).is_none().then_some(()))
                .await;
        }
        let abandoned = self.context.state().abandoned_write;
        if let Some(since) = abandoned {
            self.context.wait_for(since + settling, |_| None::<()>).await;
        }
        self.check_health()?;
        let mut state = self.context.state();
        if let Some(Unanswered { url, .. }) = still_open(&state, RequestEffect::Writes) {
            let seconds = limit.as_secs_f64();
            return Err(SessionError::Site(format!(
                "the site did not answer {} in {seconds} s",
                brief(&url)
            )));
        }
        // One that only reads, and is this slow, is a long poll.
        for (id, request) in state.tabs.iter_mut().flat_map(|tab| &mut tab.requests) {
            request.unanswered.take_if(|_| open.iter().any(|awaited| awaited.id == *id));
        }
        Ok(())
    }
}

fn read_reply(reply: Option<SessionResult<EvaluateReturns>>, limit: Duration) -> ScriptResult {
    let failed = |what: String| Err(ScriptFailure::NoResult(what));
    match reply {
        None => failed(format!("did not return in {} s", limit.as_secs_f64())),
        Some(Err(SessionError::Lost(_))) => Ok(None),
        Some(Err(SessionError::Unexpected(why))) => failed(format!("returned what is not JSON ({why})")),
        Some(Err(failure)) => Err(failure.into()),
        Some(Ok(reply)) => match reply.exception_details {
            Some(thrown) => {
                let thrown_text = reply.result.value.as_ref().and_then(Value::as_str).map(String::from);
                let words = reply.result.description.or(thrown_text).unwrap_or(thrown.text);
                let first_line = words.lines().next().unwrap_or_default();
                Err(ScriptFailure::Threw(brief(first_line.trim_start_matches("Uncaught (in promise) "))))
            }
            // NaN and its like have no JSON, and must not pass for nothing.
            None => {
                Ok(Some(reply.result.value.or(reply.result.description.map(Value::from)).unwrap_or_default()))
            }
        },
    }
}

#[derive(PartialEq)]
struct Unanswered {
    id: String,
    url: String,
    effect: RequestEffect,
}

fn unanswered(state: &ContextState) -> Vec<Unanswered> {
    let own = state.tabs.iter().flat_map(|tab| &tab.requests).filter(|(_, request)| request.is_own);
    own.filter_map(|(id, it)| {
        Some(Unanswered { id: id.clone(), url: it.url.to_string(), effect: it.unanswered? })
    })
    .collect()
}
