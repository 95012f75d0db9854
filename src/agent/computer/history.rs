//! The conversation of one attempt. It keeps every word, but only the newest images.

use crate::types::{AssistantMessage, Message, Part};

const DROPPED: &str = "(This image is no longer shown.)";

pub struct ScreenHistory {
    messages: Vec<Message>,
    most_images: usize,
}

impl ScreenHistory {
    pub fn new(system: Message, most_images: Option<u32>) -> Self {
        Self { messages: vec![system], most_images: most_images.map_or(usize::MAX, |most| most as usize) }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn push_reply(&mut self, reply: AssistantMessage) {
        self.messages.push(Message::Assistant(reply));
    }

    /// Each drop rewrites the conversation, and so costs a miss of the prompt cache. Hence half the images go at once.
    pub fn push_turn(&mut self, messages: Vec<Message>) {
        let unseen: usize = messages.iter().map(Message::image_count).sum();
        self.messages.extend(messages);
        let images: usize = self.messages.iter().map(Message::image_count).sum();
        if images > self.most_images {
            // With fewer than two, the model cannot see what its last action changed.
            let kept = (self.most_images / 2).max(2).max(unseen).min(self.most_images);
            self.drop_oldest(images - kept);
        }
    }

    fn drop_oldest(&mut self, mut count: usize) {
        for message in &mut self.messages {
            match message {
                Message::User(parts) => {
                    for image in parts.iter_mut().filter(|part| matches!(part, Part::Image(_))).take(count) {
                        *image = Part::Text(DROPPED.into());
                        count -= 1;
                    }
                }
                Message::Tool(result) if count > 0 && result.image.is_some() => {
                    (result.image, result.text) = (None, format!("{} {DROPPED}", result.text));
                    count -= 1;
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{Image, ToolResult};

    /// The images in each request, where each turn adds this many.
    fn images_sent(most: Option<u32>, turns: &[usize]) -> Vec<usize> {
        let mut history = ScreenHistory::new(Message::System(String::new()), most);
        let image = || Image::new(Vec::new());
        let sent = turns.iter().map(|&added| {
            let zooms = (1..added)
                .map(|_| Message::Tool(ToolResult { image: Some(image()), ..ToolResult::default() }));
            history.push_turn(zooms.chain([Message::User(vec![Part::Image(image())])]).collect());
            assert_eq!(history.messages().last().unwrap().image_count(), 1);
            history.messages().iter().map(Message::image_count).sum()
        });
        sent.collect()
    }

    #[test]
    fn old_images_go_in_batches_and_none_goes_unseen_while_there_is_room() {
        assert_eq!(images_sent(Some(6), &[1; 12]), [1, 2, 3, 4, 5, 6, 3, 4, 5, 6, 3, 4]);
        assert_eq!(images_sent(Some(3), &[1; 6]), [1, 2, 3, 2, 3, 2]);
        assert_eq!(images_sent(Some(1), &[1; 3]), [1, 1, 1]);
        assert_eq!(images_sent(Some(6), &[1, 2, 5, 9]), [1, 3, 5, 6]);
        assert_eq!(images_sent(None, &[50, 50]), [50, 100]);
    }
}
