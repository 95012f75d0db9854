//! Holds what a run stores of an attempt's answer and verdict against its trace, the rules and the check.

use super::difference::{Difference, Moment, Subject};
use super::text;
use crate::env::tools::answer_in;
use crate::scoring::{Scoring, decide_answer, status_by_rules};
use crate::store::{Attempt, AttemptResult, Run};
use crate::types::{Event, EventKind, MASK, Status, Task, Verdict};

/// The contradictions between a result and its own trace.
pub fn contradictions(result: &AttemptResult, events: &[Event]) -> Vec<Difference> {
    let found = |what, lines| Difference::new(Moment::End, Subject::Record, what, lines);
    let answer = answer_diff(&result.answer, events)
        .map(|lines| found("the answer in result.json is not the one in the trace", lines));
    let reward = (result.reward != result.check.as_ref().map(|check| check.reward))
        .then(|| found("the reward in result.json is not that of its check", Vec::new()));
    answer.into_iter().chain(reward).collect()
}

/// A call to `terminate` gives the answer exactly. Other agents take theirs from a reply or a note of the last turn.
fn answer_diff(stored: &str, events: &[Event]) -> Option<Vec<String>> {
    let last_turn = events.iter().map(|event| event.turn).max().filter(|_| !stored.is_empty())?;
    let (mut said, mut answers) = (String::new(), Vec::new());
    for event in events.iter().filter(|event| event.turn == last_turn) {
        match &event.kind {
            EventKind::ModelCall { text, calls, .. } => {
                said += text;
                answers.extend(calls.iter().filter_map(answer_in));
            }
            EventKind::Note(step) => said += &step.action,
            _ => {}
        }
    }
    // An agent may tidy the marks and spaces of what its model wrote.
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    match answers.first() {
        Some(given) => text::diff(given, stored),
        None if said.contains(MASK) || letters(&said).contains(&letters(stored)) => None,
        None => text::diff("(no such answer)", stored),
    }
}

/// One attempt's verdict, in the run and after the replay.
pub struct VerdictAudit<'a> {
    pub run: &'a Run,
    /// As the run has it.
    pub task: &'a Task,
    /// As it was replayed.
    pub row: &'a Task,
    pub attempt: &'a Attempt,
    pub result: &'a AttemptResult,
    pub replayed: &'a AttemptResult,
}

/// A verdict that only a model could give again.
pub struct JudgedByModel {
    pub is_against_rules: bool,
}

impl VerdictAudit<'_> {
    /// Labels are left aside: people may overrule anything, and every report says that they did.
    pub fn run(&self) -> (Option<Difference>, Option<JudgedByModel>) {
        let Self { run, task, row, attempt, result, replayed } = *self;
        let scoring = Scoring::of(run);
        let counted = scoring.unlabelled_status(task, attempt).verdict;
        let now = scoring.unlabelled_status(row, &attempt.with_result(replayed.clone())).verdict;
        let by_model = now.as_ref().filter(|verdict| verdict.method.asks_model());
        let by_rules = status_by_rules(row, replayed);
        let status = now.as_ref().map_or(by_rules, Verdict::status);

        // Each is a place in the run, what it says, and what it should say.
        let mut claims = Vec::from_iter(counted.map(|verdict| ("the run", verdict.status(), status)));
        match attempt.latest_stored_verdict() {
            Some(stored) if !stored.method.asks_model() => {
                let due = if by_rules == Status::Unjudged { status } else { by_rules };
                claims.push(("verdicts.json", stored.status(), due));
            }
            Some(stored) if by_model.is_none() && status != Status::Unjudged => {
                claims.push(("verdicts.json", stored.status(), status));
            }
            _ => {}
        }
        if let Some(correct) = result.judge_correct.filter(|_| !self.mirrors_a_judgement()) {
            claims.push(("result.json", if correct { Status::Correct } else { Status::Wrong }, status));
        }
        let difference = claims.into_iter().find(|(_, said, due)| said != due).map(|(place, said, due)| {
            let due = if due == Status::Unjudged { "no verdict holds for this answer" } else { due.as_str() };
            let lines = vec![format!("- {}, says {place}", said.as_str()), format!("+ {due}")];
            Difference::new(Moment::End, Subject::Verdict, "the verdict differs", lines)
        });
        let judged = by_model.map(|verdict| JudgedByModel {
            is_against_rules: decide_answer(row, &replayed.answer) == Some(!verdict.correct),
        });
        (difference, judged)
    }

    /// Whether the copy in `result.json` is of a label or a model's verdict, and so claims nothing of its own.
    fn mirrors_a_judgement(&self) -> bool {
        let label = self.attempt.label(self.task);
        let by_models = self.attempt.verdicts(self.task).filter(|verdict| verdict.method.asks_model());
        label.into_iter().chain(by_models).any(|verdict| Some(verdict.correct) == self.result.judge_correct)
    }
}
