//! The conversation of one attempt, and what it forgets.

use std::collections::VecDeque;

use crate::config::HistoryMode as Mode;
use crate::env::Observation;
use crate::types::{Message, Part};

/// How many observations a compact history always keeps.
const KEPT: usize = 2;
/// How many it drops at a time. Each drop rewrites the conversation, and so costs a miss of the prompt cache.
const BATCH: usize = 4;

pub struct ToolHistory {
    messages: Vec<Message>,
    mode: Mode,
    max_images: Option<u32>,
    /// The observations that are still whole, oldest first.
    pages: VecDeque<Page>,
}

struct Page {
    position: usize,
    /// What takes its place once it is dropped.
    stand_in: String,
}

impl ToolHistory {
    pub fn new(system: Message, mode: Mode, max_images: Option<u32>) -> Self {
        Self { messages: vec![system], mode, max_images, pages: VecDeque::new() }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// A `reminder` goes into the same message, because the newest user message always holds the page.
    pub fn push_page(&mut self, page: &Observation, reminder: Option<String>) {
        let lead = reminder.map(|text| text + "\n\n").unwrap_or_default();
        let mut parts = vec![Part::Text(format!("{lead}{}", page.text))];
        parts.extend(page.screenshot.clone().map(Part::Image));
        let url: String = page.url.chars().take(200).collect();
        let stand_in = format!("{lead}(Page no longer shown: {url})");
        self.pages.push_back(Page { position: self.messages.len(), stand_in });
        self.messages.push(Message::User(parts));

        if self.mode == Mode::Compact && self.pages.len() >= KEPT + BATCH {
            for old in self.pages.drain(..BATCH) {
                self.messages[old.position] = Message::user(old.stand_in);
            }
        }
        if let Some(max_images) = self.max_images {
            for old in self.pages.iter().rev().skip(max_images as usize) {
                if let Message::User(parts) = &mut self.messages[old.position] {
                    parts.retain(|part| matches!(part, Part::Text(_)));
                }
            }
        }
    }
}
