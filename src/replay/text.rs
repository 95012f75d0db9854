//! Compares a text of the run with the replay's, and shows briefly how they differ.

use std::time::Duration;

use regex::Regex;
use similar::{ChangeTag, TextDiff};

use crate::types::{MASK, counted, shortened};

/// Of each side.
const MOST_LINES: usize = 4;
const LONGEST_LINE: usize = 160;
/// How much is kept of what the first lines of both sides begin with.
const LEAD: usize = 60;
/// After this the diff is still right, but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(1);

/// The lines that only the run has (`-`) and those that only the replay has (`+`). `None` if the texts agree.
pub fn diff(recorded: &str, replayed: &str) -> Option<Vec<String>> {
    if recorded == replayed || is_equal_but_for_secrets(recorded, replayed) {
        return None;
    }
    let (recorded, replayed) = (format!("{recorded}\n"), format!("{replayed}\n"));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(recorded.as_str(), replayed.as_str());
    let lines = |tag| {
        let changes = diff.iter_all_changes().filter(|change| change.tag() == tag);
        Vec::from_iter(changes.map(|change| change.value().trim_end_matches('\n')))
    };
    let (gone, new) = (lines(ChangeTag::Delete), lines(ChangeTag::Insert));
    let shared =
        |(one, other): (&&str, &&str)| one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped = gone.first().zip(new.first()).map_or(0, shared).saturating_sub(LEAD);
    Some([side('-', &gone, skipped), side('+', &new, skipped)].concat())
}

/// The lines of `replayed` that a recorded text lacks, which should quote it whole. `None` if it does.
pub fn missing_from(quoting: &str, replayed: &str) -> Option<Vec<String>> {
    let is_quoted = |text: &str| quoting.contains(text) || quoting.contains(MASK);
    let new = || Vec::from_iter(replayed.lines().filter(|line| !is_quoted(line)));
    (!is_quoted(replayed)).then(|| side('+', &new(), 0))
}

/// A run masks secrets as it is stored, and the replay does not know them.
fn is_equal_but_for_secrets(recorded: &str, replayed: &str) -> bool {
    let line_agrees = |(recorded, replayed): (&str, &str)| {
        let around_secrets = || Vec::from_iter(recorded.split(MASK).map(regex::escape)).join(r"\S+");
        recorded == replayed
            || Regex::new(&format!("^{}$", around_secrets())).is_ok_and(|line| line.is_match(replayed))
    };
    recorded.contains(MASK)
        && recorded.lines().count() == replayed.lines().count()
        && recorded.lines().zip(replayed.lines()).all(line_agrees)
}

/// The first line loses `skipped` characters, so that a difference late in a long line still shows.
fn side(sign: char, lines: &[&str], skipped: usize) -> Vec<String> {
    let show = |(place, line): (usize, &&str)| {
        let line = match line.char_indices().nth(skipped) {
            Some((start, _)) if place == 0 && skipped > 0 => format!("…{}", &line[start..]),
            _ => (*line).to_owned(),
        };
        format!("{sign} {}", shortened(&line, LONGEST_LINE))
    };
    let more = lines.len().saturating_sub(MOST_LINES);
    let rest = (more > 0).then(|| format!("{sign} (and {})", counted(more, "more line")));
    lines.iter().take(MOST_LINES).enumerate().map(show).chain(rest).collect()
}
