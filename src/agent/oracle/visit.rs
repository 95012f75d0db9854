//! The oracle's turns: as for any agent, each is one observation and the action that follows it.

use super::locate::{ElementQuery, LabelMatch};
use super::record::ReplayPlan;
use crate::env::{Episode, Observation, PageChart};
use crate::types::{Action, Fault, Scroll};

/// How much of the viewport one scroll moves by. The rest overlaps, so text and its button are seen together.
const STRIDE: f64 = 0.7;
/// More than any page is long.
const TO_THE_TOP: u32 = 1_000_000;
/// In a row. More pop-ups than this are one that does not close.
const MOST_DISMISSALS: usize = 5;

/// Why a step came to nothing.
pub enum StepError {
    Failed(String),
    Fault(Fault),
}

impl From<String> for StepError {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

impl From<Fault> for StepError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub struct OracleTurns<'a> {
    episode: &'a mut Episode,
    dismiss: &'a [String],
    plan: &'a ReplayPlan,
    /// Whether the last observation has yet to be acted on.
    is_fresh: bool,
    pub observations: Vec<(usize, Observation)>,
    pub whole_pages: Vec<(usize, String)>,
    /// The number of the last step that acted.
    pub last_step: usize,
    /// What the next action is for, as the trace's note gives it.
    pub purpose: String,
}

impl<'a> OracleTurns<'a> {
    pub fn new(episode: &'a mut Episode, dismiss: &'a [String], plan: &'a ReplayPlan) -> Self {
        Self {
            episode,
            dismiss,
            plan,
            whole_pages: Vec::new(),
            is_fresh: false,
            observations: Vec::new(),
            last_step: 0,
            purpose: String::new(),
        }
    }

    /// The page as it is now, with any pop-up out of the way. It costs a turn only after an action.
    pub async fn page(&mut self) -> Result<&Observation, StepError> {
        let mut dismissals = 0;
        while !self.is_fresh {
            self.episode.begin_turn()?;
            let page = self.episode.observe(self.plan.screenshot).await?;
            if self.plan.reads_whole_pages && !self.episode.has_prompt() {
                self.whole_pages.push((self.last_step, self.episode.markdown().await?));
            }
            let in_the_way = self.dismiss.iter().find_map(|label| {
                let index = ElementQuery::labelled(label).ok()?.find(
                    &page.content,
                    &page.elements,
                    LabelMatch::Whole,
                );
                Some((index.ok()??, label))
            });
            self.observations.push((self.last_step, page));
            self.is_fresh = true;
            if let Some((index, label)) = in_the_way {
                dismissals += 1;
                if dismissals > MOST_DISMISSALS {
                    let remedy = "List under \"dismiss\" only what goes away when it is clicked";
                    return Err(format!("\"{label}\" is still there after it was clicked. {remedy}").into());
                }
                let wording = format!("dismiss with \"{label}\"");
                // It may have left by itself. If it stays, the next turn sees it again.
                self.perform(&Action::click(index), wording).await?.ok();
            }
        }
        Ok(&self.observations[self.observations.len() - 1].1)
    }

    pub async fn charts(&mut self) -> Result<Vec<PageChart>, StepError> {
        self.page().await?;
        Ok(self.episode.charts().await?)
    }

    /// Scrolls a stretch of the page into view, and looks at it. `top` is from the top of the viewport.
    pub async fn show(&mut self, top: f64, height: f64) -> Result<(), StepError> {
        let room = f64::from(self.episode.viewport().height) - height;
        if (0.0..=room.max(0.0)).contains(&top) {
            return Ok(());
        }
        let distance = top - room.max(0.0) / 2.0;
        let scroll = Scroll::by(Some(distance.abs() as u32));
        let action = if distance < 0.0 { Action::ScrollUp(scroll) } else { Action::ScrollDown(scroll) };
        self.perform(&action, "scroll to the chart".into()).await?.ok();
        self.page().await.map(drop)
    }

    /// Looks at the page, and says whether a pop-up was in the way.
    pub async fn dismisses_something(&mut self) -> Result<bool, StepError> {
        let turns = self.observations.len();
        self.page().await?;
        Ok(self.observations.len() > turns + 1)
    }

    /// Ends this turn with an action, which must work, and gives what the browser said of it.
    pub async fn act(&mut self, action: &Action, wording: String) -> Result<String, StepError> {
        self.page().await?;
        Ok(self.perform(action, wording).await??)
    }

    async fn perform(&mut self, action: &Action, wording: String) -> Result<Result<String, String>, Fault> {
        let title = self.observations.last().map(|(_, page)| page.title.clone()).unwrap_or_default();
        self.episode.journal().note(title, self.purpose.clone(), wording);
        self.is_fresh = false;
        let acted = self.episode.act(action).await?;
        Ok(if acted.ok {
            Ok(acted.message)
        } else {
            Err(acted.message.trim_start_matches("Error:").trim().to_owned())
        })
    }

    /// What `find` finds where the page stands, or else anywhere on it.
    pub async fn search<T>(
        &mut self,
        mut find: impl FnMut(&Observation) -> Result<Option<T>, String>,
    ) -> Result<Option<T>, StepError> {
        match find(self.page().await?)? {
            Some(found) => Ok(Some(found)),
            None => self.sweep(find).await,
        }
    }

    /// Shows `find` the page from top to bottom, until it finds something.
    pub async fn sweep<T>(
        &mut self,
        mut find: impl FnMut(&Observation) -> Result<Option<T>, String>,
    ) -> Result<Option<T>, StepError> {
        if self.page().await?.above > 0 {
            let up = Action::ScrollUp(Scroll::by(Some(TO_THE_TOP)));
            self.act(&up, "scroll to the top".into()).await?;
        }
        let mut left_before = None;
        loop {
            let page = self.page().await?;
            let found = find(page)?;
            // A page behind a dialog may have more, and yet not move.
            if found.is_some() || page.below == 0 || left_before == Some((page.above, page.below)) {
                return Ok(found);
            }
            left_before = Some((page.above, page.below));
            let scroll_amount = Some((f64::from(page.area.height) * STRIDE) as u32);
            self.perform(&Action::ScrollDown(Scroll::by(scroll_amount)), "scroll down".into()).await?.ok();
        }
    }
}
