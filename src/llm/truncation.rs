//! Notices a server that drops old messages in silence once its context is full, as Ollama does.
//!
//! The model then answers without part of its history, and only the count of prompt tokens shows it. Each test
//! here is against the fewest tokens that any tokenizer could make of the text, so an honest server passes.

use super::wire::{ContentPart, OutgoingRequest};
use crate::types::{Message, Usage};

/// Every real context is larger, so a smaller count has some other cause.
const SMALLEST_CONTEXT: u64 = 1500;

/// The answered requests of one conversation.
#[derive(Debug, Default)]
pub struct PromptCounts {
    last: Option<Counted>,
    /// The one with the highest count, once any count has risen. A server that never counts has none.
    peak: Option<Counted>,
}

#[derive(Debug, Clone)]
struct Counted {
    tokens: u64,
    messages: Vec<Size>,
    /// Whatever may count the same request otherwise, such as the provider that a gateway chose.
    counter: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Size {
    fewest_tokens: u64,
    pixels: u64,
}

impl PromptCounts {
    /// Takes in an answered request, and says whether the server has counted less than all of it.
    pub fn shows_a_loss(&mut self, sent: &OutgoingRequest<'_>, usage: Usage, counter: String) -> bool {
        // Some gateways leave what they read from a cache out of the count.
        let uncounted = if usage.cached_tokens > usage.prompt_tokens { usage.cached_tokens } else { 0 };
        let tokens = usage.prompt_tokens.saturating_add(uncounted);
        let messages = sent.messages().map(|(message, pieces)| size(message, &pieces)).collect();
        tokens > 0 && self.take(Counted { tokens, messages, counter })
    }

    fn take(&mut self, now: Counted) -> bool {
        let whole = sum(&now.messages);
        let is_far_too_low = (SMALLEST_CONTEXT..whole.fewest_tokens).contains(&now.tokens);
        let follows =
            |last: &Counted| last.counter == now.counter && last.messages.len() < now.messages.len();
        let Some(last) = self.last.replace(now.clone()).filter(follows) else {
            self.peak = None;
            return is_far_too_low;
        };
        let stands_still =
            self.peak.as_ref().is_some_and(|peak| match now.messages.strip_prefix(&*last.messages) {
                Some(added) => now.tokens < last.tokens.saturating_add(sum(added).fewest_tokens.max(1)),
                // The history was rewritten, so only a request that is plainly larger proves anything.
                None => {
                    let then = sum(&peak.messages);
                    now.tokens <= peak.tokens
                        && whole.fewest_tokens > 2 * then.fewest_tokens
                        && whole.pixels >= then.pixels
                }
            });
        if now.tokens > self.peak.as_ref().unwrap_or(&last).tokens {
            self.peak = Some(now);
        }
        is_far_too_low || stands_still
    }
}

/// The model's own messages count as nothing, since servers leave parts of them out by design.
fn size(message: &Message, pieces: &[ContentPart<'_>]) -> Size {
    let of_text = |text: &str| Size { fewest_tokens: fewest_tokens(text), pixels: 0 };
    let of_piece = |piece: &ContentPart<'_>| match piece {
        ContentPart::Text(text) => of_text(text),
        ContentPart::Image(image) => {
            let pixels = image.size().map_or(1, |(width, height)| u64::from(width) * u64::from(height));
            Size { fewest_tokens: 0, pixels }
        }
    };
    match message {
        Message::System(text) => of_text(text),
        Message::User(_) | Message::Tool(_) => sum(&pieces.iter().map(of_piece).collect::<Vec<_>>()),
        Message::Assistant(_) => Size::default(),
    }
}

/// Prose takes a token for four bytes. A line of dashes takes far fewer, but few tokens span two words.
fn fewest_tokens(text: &str) -> u64 {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    (text.len() / 8).min(words * 3 / 4) as u64
}

fn sum(sizes: &[Size]) -> Size {
    Size {
        fewest_tokens: sizes.iter().map(|size| size.fewest_tokens).sum(),
        pixels: sizes.iter().map(|size| size.pixels).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each request is its count, and the fewest tokens of each of its messages.
    fn first_loss(requests: &[(u64, &[u64])]) -> Option<usize> {
        let mut counts = PromptCounts::default();
        requests.iter().position(|&(tokens, sizes)| {
            let messages = sizes.iter().map(|&fewest_tokens| Size { fewest_tokens, pixels: 0 }).collect();
            counts.take(Counted { tokens, messages, counter: String::new() })
        })
    }

    #[test]
    fn a_count_that_stops_rising_with_the_request_is_a_loss() {
        let third = |tokens| first_loss(&[(900, &[300]), (1800, &[300; 2]), (tokens, &[300; 3])]);
        assert_eq!([1700, 1800, 1850, 2700].map(third), [Some(2), Some(2), Some(2), None]);
        assert_eq!(first_loss(&[(4096, &[9000])]), Some(0));
    }

    #[test]
    fn a_rewritten_history_or_a_count_that_never_rose_is_none() {
        assert_eq!(first_loss(&[(100, &[300]), (100, &[300; 2]), (100, &[300; 3])]), None);
        let rewritten = |sizes| first_loss(&[(900, &[300]), (1800, &[300; 2]), (1700, sizes)]);
        assert_eq!(rewritten(&[10, 300, 300]), None);
        assert_eq!(rewritten(&[10, 700, 700]), Some(2));
    }

    #[test]
    fn text_that_tokenizes_cheaply_is_not_taken_for_a_loss() {
        assert_eq!(fewest_tokens(&"-".repeat(80_000)), 0);
        assert_eq!(fewest_tokens(&"word ".repeat(800)), 500);
    }
}
