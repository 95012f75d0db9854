//! What the reviewer is shown of a solution and its site, with as many screenshots as a request may hold.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::inspect::values_of;
use crate::agent::Replay;
use crate::config::ImageSettings;
use crate::dataset::{Solution, SolutionStep};
use crate::env::Observation;
use crate::types::{Image, Part, shortened};
use crate::validate::file_of;

const MOST_PICTURES: u32 = 16;
/// In characters, for a page that the answer does not rest on.
const LONGEST_OTHER_PAGE: usize = 3000;
const LONGEST_WHOLE_PAGE: usize = 8000;

/// Where not all screenshots fit, the earlier kinds are kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PictureRank {
    /// The solution takes a value from it.
    Decisive,
    FirstOfItsFile,
    Further,
}

struct Exhibit<'a> {
    text: String,
    page: &'a Observation,
    is_looked_at: bool,
}

/// The values for a prompt that tells of the solution.
pub fn solution_facts(solution: &Solution, replay: &Replay) -> Value {
    json!({
        "task": replay.prompt,
        "steps": solution.steps.iter().map(|step| step.action.to_string()).collect::<Vec<_>>(),
        "values": values_of(replay),
        "answer": replay.answer.as_ref().ok(),
    })
}

/// The pages on the solution's path, and then the `others`.
pub fn page_exhibits(
    solution: &Solution,
    replay: &Replay,
    others: &[Observation],
    limits: &ImageSettings,
) -> Vec<Part> {
    let looked_at = steps_before_looks(solution);
    let views = telling_views(solution, replay);
    let on_path = views.iter().enumerate().map(|(position, (step, page))| {
        let when = if *step == 0 { "At the start".into() } else { format!("After step {step}") };
        let mut text = format!("\n### {when}\n\n{}", page.text);
        // A rule that the solution never scrolls to may still change the answer.
        let is_left = views.get(position + 1).is_none_or(|(_, next)| next.url != page.url);
        if let Some(whole) = replay.whole_page_after(*step)
            && is_left
            && page.above + page.below > 0
        {
            text += &format!(
                "\n\nThe whole page, of which that is a part:\n\n{}",
                shortened(whole, LONGEST_WHOLE_PAGE)
            );
        }
        Exhibit { text, page, is_looked_at: looked_at.contains(step) }
    });
    let off_path = others.iter().map(|page| {
        let text = format!("\n### Off the path\n\n{}", shortened(&page.text, LONGEST_OTHER_PAGE));
        Exhibit { text, page, is_looked_at: false }
    });
    let exhibits: Vec<_> = on_path.chain(off_path).collect();

    let mut files = BTreeSet::new();
    let ranks = exhibits.iter().map(|exhibit| match files.insert(file_of(&exhibit.page.url)) {
        _ if exhibit.is_looked_at => PictureRank::Decisive,
        true => PictureRank::FirstOfItsFile,
        false => PictureRank::Further,
    });
    let mut pictured: Vec<_> = ranks.zip(0..).collect();
    pictured.sort();
    pictured.truncate(limits.max_images_per_turn.unwrap_or(u32::MAX).min(MOST_PICTURES) as usize);

    let mut parts = Vec::new();
    for (position, Exhibit { text, page, .. }) in exhibits.into_iter().enumerate() {
        let is_pictured = pictured.iter().any(|(_, kept)| *kept == position);
        parts.push(Part::Text(text));
        parts.extend(page.screenshot.clone().filter(|_| is_pictured).map(Part::Image));
    }
    parts
}

/// These include the pages that no first-time visitor sees, such as those behind a sign-in.
pub fn last_picture_of_each_file(solution: &Solution, replay: &Replay) -> Vec<Image> {
    let mut files = BTreeSet::new();
    let mut views = telling_views(solution, replay);
    views.reverse();
    views.retain(|(_, page)| files.insert(file_of(&page.url)));
    views
        .into_iter()
        .rev()
        .filter_map(|(_, page)| page.screenshot.clone())
        .take(MOST_PICTURES as usize)
        .collect()
}

/// The replay's observations, but for those with a banner in the way and those of a form that is half filled in.
fn telling_views<'a>(solution: &Solution, replay: &'a Replay) -> Vec<&'a (usize, Observation)> {
    let is_noisy =
        |page: &Observation| page.elements.iter().any(|element| solution.dismiss.contains(&element.label));
    let wording = |page: &'a Observation| {
        let text =
            page.content.lines().filter(|line| page.elements.iter().all(|element| element.line != *line));
        (&page.url, text.chain(page.elements.iter().map(|element| &*element.label)).collect::<Vec<_>>())
    };
    let mut views: Vec<_> = replay.observations.iter().rev().filter(|(_, page)| !is_noisy(page)).collect();
    let looked_at = steps_before_looks(solution);
    // A step that clicks several times shows the same page with a counter that is one higher.
    let is_recount = |step: usize, earlier: &Observation, later: &Observation| {
        let without_digits = |page: &Observation| page.content.replace(char::is_numeric, "");
        replay.page_after(step).is_some_and(|last| !std::ptr::eq(last, earlier))
            && earlier.above == later.above
            && without_digits(earlier) == without_digits(later)
    };
    views.dedup_by(|(step, earlier), (_, later)| {
        is_recount(*step, earlier, later) || (!looked_at.contains(step) && wording(earlier) == wording(later))
    });
    views.reverse();
    views
}

/// For each step that takes a value from a picture, the last step that acted before it, or 0.
fn steps_before_looks(solution: &Solution) -> Vec<usize> {
    let looks = solution.steps.iter().enumerate().filter(|(_, step)| step.action.sees_picture());
    let last_action = |before: &[SolutionStep]| before.iter().rposition(|step| step.action.acts());
    looks.map(|(position, _)| last_action(&solution.steps[..position]).map_or(0, |last| last + 1)).collect()
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_is_looked_at_as_any_other_picture_is() {
        let steps = json!([
            {"do": "read_chart", "name": "rows", "title": "Sales"},
            {"do": "click", "label": "Map"},
            {"do": "read", "pattern": "(?<town>.+)"},
            {"do": "look", "name": "road", "value": "north", "picture": "the map"},
        ]);
        let solution = json!({"version": 1, "steps": steps, "answer": "{{ town }}"});
        assert_eq!(steps_before_looks(&Solution::parse(&solution.to_string()).unwrap()), [0, 2]);
    }
}
