//! Keeps what a page says from flooding a prompt or a stored message.

use super::observation::LONGEST_CONTENT;
use crate::types::shortened;

const LONGEST_HEADER_VALUE: usize = 500;

/// One part a line, in no more room than an observation has. Parts that are too long share what the short ones
/// leave, so that none crowds out another.
pub fn join_truncated(parts: &[String]) -> String {
    let mut lengths: Vec<usize> = parts.iter().map(|part| part.chars().count()).collect();
    lengths.sort_unstable();
    let (mut room, mut share) = (LONGEST_CONTENT, LONGEST_CONTENT);
    for (placed, length) in lengths.into_iter().enumerate() {
        share = room / (parts.len() - placed);
        if length > share {
            break;
        }
        room -= length;
    }
    let cut = |part: &String| match part.char_indices().nth(share) {
        Some((end, _)) => format!("{}\n(This is cut here, at {share} characters.)", &part[..end]),
        None => part.clone(),
    };
    parts.iter().map(cut).collect::<Vec<_>>().join("\n")
}

/// For an address or a title.
pub fn brief(text: &str) -> String {
    shortened(text, LONGEST_HEADER_VALUE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_parts_share_what_short_ones_leave() {
        let fitting = ["é".repeat(LONGEST_CONTENT - 2), "ok".into()];
        assert_eq!(join_truncated(&fitting), fitting.join("\n"));
        let cut = join_truncated(&["é".repeat(90_000), "ok".into(), "ü".repeat(30_000)]);
        assert_eq!((cut.matches('é').count(), cut.matches('ü').count()), (19_999, 19_999));
        assert!(cut.contains("characters.)\nok\n"));
    }
}
