//! One attempt, told turn by turn from its trace. The viewer and `report.md` show the same story.

mod gantt;
mod markdown;
mod marks;
mod timeline;
mod turns;

use serde::Serialize;

pub use gantt::GANTT_FILE;
use gantt::gantt_svg;
pub use markdown::{MARKDOWN_FILE, update_attempt_page, write_attempt_page};

use super::figures::KnownUsage;
use super::scored::ScoredAttempt;
use super::units::Unit;
use crate::types::{Event, EventKind, FinishReason, LostResource, Status, Step, counted};
use timeline::Timeline;
use turns::Turn;

/// Gives the URL of an image that the trace names, if it can be shown.
pub type ImageUrl<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

#[derive(Serialize)]
pub struct Story {
    prompt: String,
    truth: Option<String>,
    /// `None` where the attempt has no result.
    answer: Option<String>,
    status: Status,
    reason: String,
    judge: Option<String>,
    /// Of other judges.
    other_verdicts: Vec<String>,
    /// How it ended and what it took, in a few words each.
    facts: Vec<String>,
    /// Files from outside hosts that its pages went without.
    lost_resources: Vec<LostResource>,
    /// Why the turns are not all there.
    gap: Option<String>,
    timeline: Timeline,
    turns: Vec<Turn>,
}

impl Story {
    pub fn of(scored: &ScoredAttempt, image_url: ImageUrl) -> Self {
        let ScoredAttempt { task, attempt, judged, .. } = scored;
        let (mut events, gap) = match attempt.trace() {
            Ok(events) if events.is_empty() => {
                (events, Some("This attempt has no trace, and so no screenshots or times.".into()))
            }
            Ok(events) => (events, None),
            Err(error) => (Vec::new(), Some(format!("The trace cannot be shown: {error:#}."))),
        };
        if events.is_empty() {
            events = attempt.steps().into_iter().zip(1..).map(note_as_event).collect();
        }
        let others = scored.verdicts().filter(|&verdict| Some(verdict) != judged.verdict.as_ref());
        Self {
            prompt: scored.prompt().into(),
            truth: task.truth_text(),
            answer: scored.result().map(|result| result.answer.clone()),
            status: judged.status,
            reason: judged.reason.clone(),
            judge: judged.verdict.as_ref().map(|verdict| verdict.source()),
            other_verdicts: others
                .map(|verdict| {
                    format!("{} by {}: {}", verdict.status().as_str(), verdict.source(), verdict.reason)
                })
                .collect(),
            facts: facts(scored),
            lost_resources: scored.result().map(|result| result.lost_resources.clone()).unwrap_or_default(),
            gap,
            timeline: Timeline::of(&events),
            turns: turns::of(events, image_url),
        }
    }

    /// A judge's reason often quotes the truth.
    pub fn leave_out_truth(&mut self) {
        self.truth = None;
        self.other_verdicts.clear();
        if self.judge.is_some() {
            self.reason = "The ground truth and the judge's reason are left out of this copy.".into();
        }
    }
}

/// The agent's own notes are in the result too, and are all that there is of an attempt without a trace.
fn note_as_event((step, turn): (Step, u32)) -> Event {
    Event { turn, start_ms: 0, duration_ms: 0, kind: EventKind::Note(step) }
}

fn facts(scored: &ScoredAttempt) -> Vec<String> {
    let mut facts = vec![scored.ending()];
    let Some(result) = scored.result() else { return facts };
    if result.finish_reason != Some(FinishReason::Done) {
        facts.push(if result.success { "claims success" } else { "claims no success" }.into());
    }
    facts.extend(result.reward.map(|reward| format!("reward {}", Unit::Reward.show(reward))));
    facts.extend(result.seed.filter(|_| !scored.task.code.is_empty()).map(|seed| format!("seed {seed}")));
    facts.push(counted(result.llm_turns as usize, "turn"));
    facts.push(counted(result.stats.total_actions as usize, "action"));
    facts.extend(scored.seconds().map(|seconds| Unit::Seconds.show(seconds)));
    facts.extend(usage_facts(KnownUsage::of_result(result)));
    facts.extend(scored.attempt.release().map(|release| format!("webforge {release}")));
    facts
}

fn usage_facts(usage: KnownUsage) -> Vec<String> {
    let usage = usage.without_zeros();
    let tokens = |count: Option<u64>, kind: &str, part: Option<u64>, part_kind: &str| {
        let show = |count: u64| Unit::Tokens.show(count as f64);
        let part = part.filter(|&part| part > 0).map(|part| format!(" ({} {part_kind})", show(part)));
        Some(format!("{} {kind}{}", show(count?), part.unwrap_or_default()))
    };
    let facts = [
        tokens(usage.prompt_tokens, "tokens in", usage.cached_tokens, "cached"),
        tokens(usage.completion_tokens, "out", usage.reasoning_tokens, "reasoning"),
        usage.cost.map(|cost| Unit::Money.show(cost)),
    ];
    facts.into_iter().flatten().collect()
}

fn duration(milliseconds: u64) -> String {
    Unit::Seconds.show(milliseconds as f64 / 1000.0)
}
