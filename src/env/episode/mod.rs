//! One attempt's world: its site, its browser context, its step limit and its trace.

mod charts;
mod finish;

use std::path::PathBuf;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::Timestamp;
use jiff::civil::Date;
use parking_lot::Mutex;
use url::Url;

pub use charts::PageChart;

use super::task_runner::TaskRunner;
use super::task_server::TaskServer;
use super::{EpisodeOptions, Journal, with_content};
use crate::browser::{
    Acted, Download, Element, LinkOutcome, Observation, PageFault, Screenshot, Session, SharedBrowser,
    SuspectLink,
};
use crate::types::{
    Action, ErrorCause, EventKind, Fault, FinishReason, Task, TaskId, Viewport, without_login,
};

/// All that an agent can see and do. Whatever passes through it is traced and counted.
pub struct Episode {
    /// Private, so that no agent can read the ground truth or the row's other keys.
    task: Task,
    /// Where a setting or the task's row gives the date.
    today: Option<Date>,
    start_time: Option<Timestamp>,
    start_url: Url,
    max_steps: u32,
    journal: Journal,
    session: Session,
    own_browser: Option<OwnBrowser>,
    viewport: Viewport,
    runner: TaskRunner,
    server: Option<TaskServer>,
    /// Those of the latest observation, by which the trace says what an action was aimed at.
    elements: Vec<Element>,
    /// No action has come since, so they are still where they were.
    is_as_observed: bool,
    has_claimed_success: bool,
    /// With when it began. One that a time-out cuts off may have changed the page, so it is traced all the same.
    action_under_way: Option<(Instant, Action)>,
    /// In a lock only so that an episode can be shared between threads.
    last_words: Mutex<Option<BoxFuture<'static, ()>>>,
}

/// What [`Env::reset`](super::Env::reset) has opened.
pub(super) struct EpisodeParts {
    pub task: Task,
    pub today: Option<Date>,
    pub start_time: Option<Timestamp>,
    pub viewport: Viewport,
    pub session: Session,
    pub own_browser: Option<OwnBrowser>,
    pub runner: TaskRunner,
    pub server: Option<TaskServer>,
}

/// A browser process for one agent to drive by itself.
pub struct OwnBrowser {
    pub cdp_url: String,
    /// With its user and password, for an agent that opens contexts of its own.
    pub start_url: Url,
    /// Where it may leave files. It lies outside the run, which holds every ground truth, and is not made yet.
    pub artifact_dir: PathBuf,
    _process: SharedBrowser,
}

/// What the agent got of an observation.
#[derive(Clone, Copy)]
enum ShownAs<'a> {
    Text,
    Reworded(&'a str),
    Nothing,
}

impl OwnBrowser {
    pub(super) fn new(process: SharedBrowser, start_url: Url) -> Self {
        let (cdp_url, artifact_dir) = (process.cdp_url().into(), process.scratch_dir().join("artifacts"));
        Self { cdp_url, start_url, artifact_dir, _process: process }
    }
}

impl Episode {
    pub(super) fn new(parts: EpisodeParts, options: EpisodeOptions) -> Self {
        let EpisodeOptions { max_steps, journal, .. } = options;
        let EpisodeParts { task, today, start_time, viewport, session, own_browser, runner, server } = parts;
        let (start_url, elements) = (without_login(&runner.site), Vec::new());
        Self {
            task,
            today,
            start_time,
            start_url,
            max_steps,
            journal,
            session,
            own_browser,
            viewport,
            runner,
            server,
            elements,
            is_as_observed: false,
            has_claimed_success: false,
            action_under_way: None,
            last_words: Mutex::default(),
        }
    }

    /// Loads the start page, and runs the task's `setup` there if it `needs_setup`.
    pub(super) async fn load_start(&mut self, needs_setup: bool) -> Result<(), Fault> {
        let started = self.session.start(&self.runner.site).await.map_err(Fault::from);
        if matches!(started, Err(Fault::Infrastructure { cause: ErrorCause::Site, .. }))
            && self.journal.is_tracing()
        {
            self.take_last_screenshot().await;
        }
        started?;
        if let Some(setup) = self.task.code.setup.as_ref().filter(|_| needs_setup) {
            let prompt = self.runner.setup(&mut self.session, setup).await?;
            self.task.prompt = prompt.unwrap_or_else(|| self.task.prompt.clone());
            if self.task.prompt.is_empty() {
                let message = "the task's setup returned no prompt, and its row has none";
                return Err(Fault::infrastructure(ErrorCause::Site, message));
            }
        }
        Ok(())
    }

    /// Traces how the start page came. The agent's time begins here.
    pub(super) fn begin(&mut self) {
        self.trace_arrivals();
        self.session.stopwatch = self.journal.stopwatch().clone();
        self.journal.spare_pages(self.session.page_clock());
    }

    pub(super) fn release_cpu(&mut self) {
        self.session.release_cpu();
    }

    /// Begins an episode from [`Env::preload`](super::Env::preload), unless the browser has failed meanwhile.
    pub fn begin_preloaded(mut self, journal: Journal) -> Option<Self> {
        if !self.session.is_healthy() {
            return None;
        }
        self.journal = journal;
        self.begin();
        Some(self)
    }

    pub fn task_id(&self) -> &TaskId {
        &self.task.id
    }

    /// With the date where a start time is set, which an agent cannot know otherwise.
    pub fn prompt(&self) -> String {
        let date = self.today.map(|day| day.strftime("\n\nToday is %A, %B %-d, %Y.").to_string());
        self.task.prompt.clone() + &date.unwrap_or_default()
    }

    /// With no user or password.
    pub fn start_url(&self) -> &Url {
        &self.start_url
    }

    /// `None` where the agent cannot leave its site for it.
    pub fn search_engine(&self) -> Option<Url> {
        self.session.search_engine()
    }

    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// For an agent to tell its model. Only [`Self::begin_turn`] enforces it.
    pub fn max_steps(&self) -> u32 {
        self.max_steps
    }

    /// Starts the next turn, and gives the number of turns that are left, with this one. Call it before the
    /// turn's observation. Past the step limit it fails, which ends the attempt.
    pub fn begin_turn(&mut self) -> Result<u32, Fault> {
        match self.max_steps.saturating_sub(self.journal.turns()) {
            0 => {
                let message = format!("the agent has used all its {} steps", self.max_steps);
                Err(Fault::Limit { reason: FinishReason::MaxSteps, message })
            }
            left => {
                self.journal.count_turn();
                Ok(left)
            }
        }
    }

    /// Looks at the page. The trace gets a screenshot even where the agent wants none, for judges and people.
    pub async fn observe(&mut self, wanted: Screenshot) -> Result<Observation, Fault> {
        let started = Instant::now();
        let for_trace_only = wanted == Screenshot::None && self.journal.is_tracing();
        let mut page = self.look(if for_trace_only { Screenshot::Marked } else { wanted }).await?;
        self.trace_observation(started, &page, ShownAs::Text);
        page.screenshot.take_if(|_| for_trace_only);
        Ok(page)
    }

    /// Looks at the page, with its accessibility tree as the text. Only the trace gets the screenshot.
    pub async fn observe_as_tree(&mut self, for_trace: Screenshot) -> Result<Observation, Fault> {
        let started = Instant::now();
        let page = self.look(if self.journal.is_tracing() { for_trace } else { Screenshot::None }).await?;
        let text = with_content(&page, &self.accessibility_tree().await?);
        self.trace_observation(started, &page, ShownAs::Reworded(&text));
        Ok(Observation { text, screenshot: None, ..page })
    }

    /// Looks at the page for an agent that is shown none of its text.
    pub(super) async fn observe_pixels(&mut self, wanted: Screenshot) -> Result<Observation, Fault> {
        let started = Instant::now();
        let page = self.look(wanted).await?;
        self.trace_observation(started, &page, ShownAs::Reworded(""));
        Ok(page)
    }

    async fn look(&mut self, screenshot: Screenshot) -> Result<Observation, Fault> {
        let page = self.journal.stopwatch().charge_if_ok(self.session.observe(screenshot)).await;
        self.trace_arrivals();
        Ok(page?)
    }

    /// Records the pages and the files that have come.
    fn trace_arrivals(&mut self) {
        for Download { name, bytes } in self.session.take_unrecorded_downloads() {
            self.journal.trace().download(name, bytes);
        }
        for load in self.session.take_page_loads() {
            self.journal.record(Instant::now(), EventKind::Navigation(load));
        }
    }

    fn trace_observation(&mut self, started: Instant, page: &Observation, shown: ShownAs<'_>) {
        let (text, page_text) = match shown {
            ShownAs::Reworded(text) => (text.into(), Some(page.text.clone())),
            ShownAs::Text | ShownAs::Nothing => (page.text.clone(), None),
        };
        let observed = EventKind::Observation {
            url: page.url.clone(),
            title: page.title.clone(),
            text,
            page_text,
            screenshot: page.screenshot.as_ref().and_then(|image| self.journal.image(image)),
            area: page.area,
            is_final: matches!(shown, ShownAs::Nothing),
        };
        self.journal.record(started, observed);
        self.elements.clone_from(&page.elements);
        self.is_as_observed = true;
    }

    /// What the latest observation covers, as a tree of roles and names with the same indexes.
    pub async fn accessibility_tree(&mut self) -> Result<String, Fault> {
        Ok(self.journal.stopwatch().charge_if_ok(self.session.accessibility_tree()).await?)
    }

    /// The whole page, in or out of the viewport.
    pub async fn markdown(&mut self) -> Result<String, Fault> {
        Ok(self.journal.stopwatch().charge_if_ok(self.session.markdown()).await?)
    }

    /// Whether a `prompt` dialog waits for its text. Reading the page would dismiss it.
    pub fn has_prompt(&self) -> bool {
        self.session.has_prompt()
    }

    /// The challenge, refusal or outage that a live site shows in place of its page, if it does.
    pub async fn wall(&mut self) -> Result<Option<String>, Fault> {
        Ok(Box::pin(self.session.wall()).await?)
    }

    /// Of the page and its frames, shown or not.
    pub async fn links(&mut self) -> Result<Vec<Url>, Fault> {
        Ok(self.session.links().await?)
    }

    /// The first `most` links whose address leads nowhere. A script may still make them work.
    pub async fn suspect_links(&mut self, most: usize) -> Result<Vec<SuspectLink>, Fault> {
        Ok(self.session.suspect_links(most).boxed().await?)
    }

    /// Clicks one, shown or not. It is no action of an agent, and spoils the page for one.
    pub async fn try_link(&mut self, link: &SuspectLink) -> Result<LinkOutcome, Fault> {
        Ok(self.session.try_link(link).boxed().await?)
    }

    /// The files that were downloaded since the last call.
    pub fn take_downloads(&mut self) -> Vec<Download> {
        self.session.take_downloads()
    }

    /// What went wrong in the pages since the last call.
    pub fn take_page_faults(&mut self) -> Vec<PageFault> {
        self.session.take_page_faults()
    }

    /// Where the task's `done` then says that it is over, this fails as a limit does, which ends the attempt.
    pub async fn act(&mut self, action: &Action) -> Result<Acted, Fault> {
        let acted = self.perform(action).await?;
        if self.is_done().await? { Err(task_is_done()) } else { Ok(acted) }
    }

    /// As [`Self::act`], for a driver that asks [`Self::is_done`] by itself.
    pub async fn perform(&mut self, action: &Action) -> Result<Acted, Fault> {
        let started = Instant::now();
        self.action_under_way = Some((started, action.clone()));
        // With its type erased, since `forge` awaits this deeper than the compiler will follow.
        let acted = self.journal.stopwatch().charge_if_ok(self.session.act(action).boxed()).await;
        self.action_under_way = None;
        let acted = acted?;
        self.trace_action(started, action, &acted);
        Ok(acted)
    }

    fn trace_action(&mut self, started: Instant, action: &Action, acted: &Acted) {
        let element = self.elements.iter().find(|element| Some(element.index) == action.index());
        let event = EventKind::Action {
            action: serde_json::to_value(action).unwrap_or_default(),
            element: element.or_else(|| self.element_under(action)).map(|element| element.line.clone()),
            target: element.map(|element| element.rect),
            ok: acted.ok,
            result: acted.message.clone(),
        };
        self.is_as_observed = false;
        self.journal.record(started, event);
        self.trace_arrivals();
    }

    /// For judges and people, to whom a bare point says nothing.
    fn element_under(&self, action: &Action) -> Option<&Element> {
        let Action::MouseClick { at, .. } = *action else { return None };
        let under = self.elements.iter().filter(|element| element.rect.contains(at));
        under
            .min_by(|one, other| one.rect.area().total_cmp(&other.rect.area()))
            .filter(|_| self.is_as_observed)
    }

    /// What the task's `done` says now.
    pub async fn is_done(&mut self) -> Result<bool, Fault> {
        let Some(done) = self.task.code.done.as_ref().filter(|_| !self.session.has_prompt()) else {
            return Ok(false);
        };
        let _not_the_agents = self.journal.stopwatch().pause();
        Box::pin(self.runner.is_done(&mut self.session, done)).await
    }

    /// For an agent whose actions we do not see: waits until the task's `done` says that it is over, if it ever does.
    pub async fn until_done(&self) -> Fault {
        match &self.task.code.done {
            Some(done) => self.runner.until_done(&self.session, done).await,
            None => std::future::pending().await,
        }
        task_is_done()
    }

    /// Does the actions up to and including the first that fails.
    pub async fn act_in_order(&mut self, actions: &[Action]) -> Result<Vec<Acted>, Fault> {
        let mut results = Vec::new();
        for action in actions {
            results.push(self.act(action).await?);
            if results.last().is_some_and(|acted| !acted.ok) {
                break;
            }
        }
        Ok(results)
    }

    /// Loads a page as the start page was loaded: it is no action of an agent, and a page that fails is a fault.
    pub async fn load(&mut self, url: &Url) -> Result<(), Fault> {
        Ok(self.session.start(url).await?)
    }

    /// For an agent that has more to write in the journal once it has ended. That is awaited only after the check,
    /// which must find the page as the agent left it.
    pub fn await_after_check(&mut self, last_words: BoxFuture<'static, ()>) {
        *self.last_words.get_mut() = Some(last_words);
    }

    pub fn own_browser(&self) -> Option<&OwnBrowser> {
        self.own_browser.as_ref()
    }

    /// Leaves dialogs and tabs to the agent that drives [`Self::own_browser`].
    pub fn hand_over(&mut self) {
        self.session.hand_over();
    }
}

fn task_is_done() -> Fault {
    Fault::Limit { reason: FinishReason::Done, message: "the task says that it is over".into() }
}
