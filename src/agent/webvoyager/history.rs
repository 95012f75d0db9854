//! The conversation: every reply and its outcome, but only the last few pages.

use std::collections::VecDeque;

use crate::env::Observation;
use crate::types::{Message, Part};

pub struct TextHistory {
    messages: Vec<Message>,
    /// How many pages stay; all, if unset.
    limit: Option<u32>,
    /// For each page that is still shown, oldest first: its position, and what will take its place.
    shown: VecDeque<(usize, String)>,
}

impl TextHistory {
    pub fn new(system: Message, limit: Option<u32>) -> Self {
        Self { messages: vec![system], limit, shown: VecDeque::new() }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// `news` is what came of the last reply. It stays when the page goes.
    pub fn push_page(&mut self, news: &[String], page: &Observation) {
        let news: String = news.iter().map(|item| format!("{item}\n\n")).collect();
        let mut parts = vec![Part::Text(format!("{news}Observation:\n{}", page.text))];
        parts.extend(page.screenshot.clone().filter(|_| self.limit != Some(0)).map(Part::Image));
        self.shown.push_back((self.messages.len(), format!("{news}Observation: no longer shown.")));
        self.messages.push(Message::User(parts));

        let kept = self.limit.map_or(usize::MAX, |limit| limit.max(1) as usize);
        for (position, stand_in) in self.shown.drain(..self.shown.len().saturating_sub(kept)) {
            self.messages[position] = Message::user(stand_in);
        }
    }
}
