//! Counts what can be counted on a solution's path, and holds the row's ratings against it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::baseline::Baseline;
use super::control::Control;
use super::detours::ShortPath;
use crate::agent::Replay;
use crate::types::{Action, Dimension, counted, pattern};
use crate::validate::finding::{Check, Findings};

/// The benchmark says only "little" and "much", so only what is far from either is reported.
const MOST_WORDS_OF_LITTLE: usize = 2000;
const FEWEST_WORDS_OF_MUCH: usize = 400;

/// Of the solution's path, without its detours.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Difficulty {
    pub pages: usize,
    pub actions: usize,
    /// The most links, buttons or options that any page offers at once.
    pub options: usize,
    pub words: usize,
}

pub fn measure(baseline: &Baseline<'_>, path: &ShortPath, findings: &mut Findings) -> Difficulty {
    let replay = path.replay.as_ref().unwrap_or(&baseline.replay);
    let actions = replay.actions.iter().filter(|(_, action)| !matches!(action, Action::Wait { .. })).count();
    let counts = Difficulty {
        pages: replay.pages().len(),
        actions,
        options: most_options(replay),
        words: words(replay),
    };
    let detours = Vec::from_iter(
        path.left_out.iter().filter(|step| baseline.step(**step).action.acts()).map(usize::to_string),
    );
    let aside = match detours.as_slice() {
        [] => String::new(),
        [one] => format!(" (step {one} is a detour: the solution needs nothing from it)"),
        several => {
            format!(" (steps {} are detours: the solution needs nothing from them)", several.join(", "))
        }
    };
    // A fragment may be a page of its own, or a place on one.
    let documents = BTreeSet::from_iter(replay.pages().into_iter().map(|url| url.split('#').next())).len();
    let listed = longest_list(replay);
    let ranges = [
        (Dimension::JumpDepth, (documents, documents), counts.pages, "page", &aside),
        (Dimension::PageInteraction, (actions, actions), actions, "action", &aside),
        // The prompt may rule out many of a list's links at a glance.
        (Dimension::JumpBreadth, (listed.div_ceil(2), listed), counts.options, "link", &String::new()),
    ];
    let task = baseline.site.task;
    let is_easiest = task.field("level").as_deref() == Some("1") && task.code.check.is_none();
    for (dimension, (least, over), most, thing, aside) in ranges {
        let (claim, count) = match dimension.of(task) {
            Some(rating) if rating < rating_of(least) => {
                (format!("it is {rating}, which means {}", RANGES[usize::from(rating) - 1]), over)
            }
            Some(rating) if rating > rating_of(most) => {
                (format!("it is {rating}, which means {}", RANGES[usize::from(rating) - 1]), most)
            }
            None if is_easiest && rating_of(least) == 3 => {
                ("the level is 1, which allows at most 5".into(), over)
            }
            _ => continue,
        };
        let subject =
            if dimension == Dimension::JumpBreadth { "its widest choice has" } else { "the solution needs" };
        let message = format!(
            "{claim} {thing}s, but {subject} {}{aside}. Change the task or the rating",
            counted(count, thing)
        );
        findings.warning(Check::Difficulty, dimension.key(), message);
    }
    let bound = match (Dimension::InfoComplexity.of(task), counts.words) {
        (Some(1), words) if words > MOST_WORDS_OF_LITTLE => {
            format!("1, which allows at most {MOST_WORDS_OF_LITTLE}")
        }
        (Some(3), words) if words < FEWEST_WORDS_OF_MUCH => {
            format!("3, which needs at least {FEWEST_WORDS_OF_MUCH}")
        }
        _ => return counts,
    };
    let message = format!("it is {bound} words, but the solution's pages have {}", counts.words);
    findings.warning(Check::Difficulty, Dimension::InfoComplexity.key(), message);
    counts
}

const RANGES: [&str; 3] = ["1 or 2", "3 to 5", "6 or more"];

fn rating_of(count: usize) -> u8 {
    match count {
        ..=2 => 1,
        3..=5 => 2,
        _ => 3,
    }
}

fn most_options(replay: &Replay) -> usize {
    static LINKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\]\(([^)]*)\)"));
    let links = |text: &str| BTreeSet::from_iter(LINKS.find_iter(text).map(|link| link.as_str())).len();
    let in_view = replay.observations.iter().flat_map(|(_, page)| {
        let lists = Control::all(page).filter_map(|control| control.attribute("options"));
        let to_click = page.elements.iter().filter(|it| !["input", "select", "textarea"].contains(&&*it.tag));
        lists.map(|options| options.split(" | ").count()).chain([to_click.count()])
    });
    replay.texts().map(|(_, text)| links(text)).chain(in_view).max().unwrap_or(0)
}

/// The most links of one list, such as `item.html?id=…`, among which the solution picks one.
fn longest_list(replay: &Replay) -> usize {
    let lists = replay.actions.iter().filter_map(|(step, action)| {
        let page = replay.page_before(*step)?;
        let link = Control::at(page, action.index()?).filter(|it| it.is_link())?;
        let listed = link.likes(page).filter(|other| other.file() == link.file());
        Some(BTreeSet::from_iter(listed.map(|it| it.attribute("href"))).len())
    });
    lists.max().unwrap_or(0)
}

/// A line that many pages have, or that is seen in many turns, counts once.
fn words(replay: &Replay) -> usize {
    let lines = BTreeSet::from_iter(replay.texts().flat_map(|(_, text)| text.lines()));
    lines
        .iter()
        .flat_map(|line| line.split_whitespace())
        .filter(|word| word.contains(char::is_alphanumeric))
        .count()
}
