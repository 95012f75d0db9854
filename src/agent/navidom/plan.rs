//! Reads Planning's reply, whole or while it streams.

use std::sync::LazyLock;

use regex::Regex;

use super::replies;
use crate::types::pattern;

/// The first two fields, which are all that Extraction and Refinement need.
#[derive(Debug, Clone, PartialEq)]
pub struct PlanFindings {
    pub progress: Vec<String>,
    /// What to extract, if the page has wanted data.
    pub data: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PlanStatus {
    Ongoing,
    Finished,
    Failed,
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    pub findings: PlanFindings,
    pub status: PlanStatus,
    /// The next goal; or, at the end, the conclusion.
    pub goal: String,
}

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[ \t>#]*(?<bullet>[-*•][ \t]+)?[*_]*(?:\d\.\s*)?[*_]*(?:next )?(?<name>progress|data|status|goal)[*_]*[ \t]*[:：](?:\*\*)?",
    )
});
static NO_DATA: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\W*(?:(?:no|none|false|nothing|n/a)\b|$)"));
static YES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\W*(?:yes|true)\b[\s*.,;:–—-]*"));

/// The text from a label up to the next field's. A label that came before is part of that text, and
/// so is an item such as `- Status: Completed`, unless the fields themselves are a list.
fn field<'a>(reply: &'a str, name: &str) -> Option<&'a str> {
    let mut labels: Vec<(String, regex::Match<'_>)> = Vec::new();
    let is_item = |found: &regex::Captures<'_>| found.name("bullet").is_some();
    let is_list = is_item(&LABEL.captures(reply)?);
    for found in LABEL.captures_iter(reply).filter(|found| is_list || !is_item(found)) {
        let label = found["name"].to_lowercase();
        if labels.iter().all(|(seen, _)| *seen != label) {
            labels.push((label, found.get(0)?));
        }
    }
    let mut from_here = labels.iter().skip_while(|(label, _)| label != name).map(|(_, place)| place);
    let start = from_here.next()?.end();
    Some(&reply[start..from_here.next().map_or(reply.len(), |next| next.start())])
}

impl PlanFindings {
    /// From the start of a reply, once the `Data` line has ended.
    pub fn early(so_far: &str) -> Option<Self> {
        let is_whole =
            field(so_far, "progress").is_some() && field(so_far, "data")?.trim_start().contains('\n');
        is_whole.then(|| Self::read(so_far))
    }

    fn read(reply: &str) -> Self {
        let data = field(reply, "data").unwrap_or_default().trim();
        Self {
            progress: replies::list(field(reply, "progress").unwrap_or_default()),
            data: (!NO_DATA.is_match(data)).then(|| YES.replace(data, "").into()),
        }
    }
}

impl Plan {
    /// `None` where the reply says neither what to do next nor that the task has ended.
    pub fn read(reply: &str) -> Option<Self> {
        let reply = reply.trim().trim_end_matches("```");
        let is_mark = |c: char| !c.is_alphabetic();
        let line = field(reply, "status").unwrap_or("ongoing").trim_start_matches(is_mark);
        let (word, rest) = line.split_once(is_mark).unwrap_or((line, ""));
        let (status, unlabelled) = match word.to_lowercase().as_str() {
            "finished" | "done" | "complete" | "completed" => (PlanStatus::Finished, rest),
            "failed" | "impossible" => (PlanStatus::Failed, rest),
            _ => (PlanStatus::Ongoing, ""),
        };
        // At the end, models like to put `Answer:` or `Reason:` in place of `Goal:`.
        let goal = field(reply, "goal").unwrap_or(unlabelled).trim();
        (status != PlanStatus::Ongoing || !goal.is_empty()).then(|| Self {
            findings: PlanFindings::read(reply),
            status,
            goal: goal.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str =
        "Progress: Opened the shop.\nData: yes, the prices\nStatus: ongoing\nGoal: Click Pay.";

    #[test]
    fn findings_are_known_from_the_end_of_the_data_line_and_never_change() {
        let expected =
            PlanFindings { progress: vec!["Opened the shop.".into()], data: Some("the prices".into()) };
        let known_at = REPLY.find("Status").unwrap();
        assert_eq!(PlanFindings::early(&REPLY[..known_at - 1]), None);
        assert_eq!(PlanFindings::early(&REPLY[..known_at]), Some(expected.clone()));
        assert_eq!(Plan::read(REPLY).unwrap().findings, expected);
    }

    #[test]
    fn markdown_and_preamble_are_passed_over() {
        let reply = "My plan:\n```\n**Progress:**\n- Opened the shop.\n\n**Data**: Yes - the prices\n\
                     ## status: **Ongoing**\n4. Next goal: Click Pay.\n```";
        assert_eq!(Plan::read(reply), Plan::read(REPLY));
    }

    #[test]
    fn the_fields_may_be_a_list_but_an_item_of_the_progress_is_no_field() {
        assert_eq!(Plan::read(&format!("- {}", REPLY.replace('\n', "\n- "))), Plan::read(REPLY));
        let plan = Plan::read(&REPLY.replace("shop.", "order:\n* Status: Completed")).unwrap();
        assert_eq!(plan.status, PlanStatus::Ongoing);
        assert_eq!(plan.findings.progress, ["Opened the order:", "Status: Completed"]);
    }

    #[test]
    fn only_a_plain_word_ends_the_task() {
        let status = |word| Plan::read(&format!("Status: {word}\nGoal: x")).unwrap().status;
        assert_eq!(["Finished.", "failed"].map(status), [PlanStatus::Finished, PlanStatus::Failed]);
        assert_eq!(
            ["not finished", "unfinished", "ongoing, nearly finished"].map(status),
            [PlanStatus::Ongoing; 3]
        );
        assert_eq!(Plan::read("Status: finished\nAnswer: 42").unwrap().goal, "Answer: 42");
        assert_eq!(Plan::read("I have finished."), None);
        assert_eq!(Plan::read("Progress: none\nData: no\nStatus: ongoing\nGoal:"), None);
    }

    #[test]
    fn a_goal_keeps_lines_that_look_like_fields() {
        let plan =
            Plan::read("Progress: none\nData: no\nStatus: ongoing\nGoal: Fill in\nStatus: finished").unwrap();
        assert_eq!((plan.status, plan.goal.as_str()), (PlanStatus::Ongoing, "Fill in\nStatus: finished"));
        assert_eq!(plan.findings, PlanFindings { progress: Vec::new(), data: None });
    }
}
