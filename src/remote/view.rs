//! All that a client is shown of its episode. No ground truth, check or score has a place here.

use schemars::JsonSchema;
use serde::Serialize;

use crate::env::Observation;
use crate::types::{Image, Part};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ClientView {
    pub task_id: String,
    /// What to do
    pub prompt: String,
    pub url: String,
    /// The page, with an index for each element that can be acted on
    pub text: String,
    /// What the last action did
    pub result: String,
    /// Whether the last action worked
    pub ok: bool,
    /// Every call takes one, also a failed one and terminate
    pub steps_left: u32,
    #[serde(skip)]
    pub screenshot: Option<Image>,
    /// Why the episode is over, once it is.
    #[serde(skip)]
    pub ending: Option<String>,
}

impl ClientView {
    /// `None` leaves it without a page.
    pub fn show(&mut self, page: Option<&Observation>) {
        self.url = page.map(|page| page.url.clone()).unwrap_or_default();
        self.text = page.map(|page| page.text.clone()).unwrap_or_default();
        self.screenshot = page.and_then(|page| page.screenshot.clone());
    }

    /// The task, as a model is told it.
    pub(super) fn task(&self) -> String {
        format!(
            "Task: {}\n\nYou have {} steps. Each call takes one, terminate too.",
            self.prompt, self.steps_left
        )
    }

    /// The page, as a model is shown it.
    pub(super) fn page(&self) -> impl Iterator<Item = Part> {
        [Part::Text(self.text.clone())].into_iter().chain(self.screenshot.clone().map(Part::Image))
    }
}
