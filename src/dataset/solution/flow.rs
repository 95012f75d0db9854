//! Which of a solution's values its actions and its answer rest on.

use std::collections::BTreeSet;

use super::{Solution, SolutionAction, SolutionTemplate};

/// A value's name, after the number of the step that sets it.
pub type ValueSource = (usize, String);

impl Solution {
    /// The values that any action or the answer rests on. The others are only read.
    pub fn needed_values(&self) -> BTreeSet<ValueSource> {
        let acting = (1..).zip(&self.steps).filter(|(_, step)| step.action.acts());
        let by_actions = acting.flat_map(|(number, step)| self.sources(number, &step.action.code()));
        let answer = self.answer.as_ref().map(SolutionTemplate::code).unwrap_or_default();
        by_actions.chain(self.sources(self.steps.len() + 1, &answer)).collect()
    }

    /// Whether a text of step `number` rests on anything that was read, and so is not the solution's own.
    pub fn is_derived(&self, number: usize, text: &SolutionTemplate) -> bool {
        let reads =
            |(step, _): &ValueSource| !matches!(self.steps[step - 1].action, SolutionAction::Compute { .. });
        self.sources(number, &text.code()).iter().any(reads)
    }

    /// Each expression of the steps and the answer.
    pub fn code(&self) -> Vec<String> {
        let answer = self.answer.iter().map(SolutionTemplate::code);
        self.steps.iter().map(|step| step.action.code()).chain(answer).collect()
    }

    /// By the words of the code, since a formula names its values inside a string.
    fn sources(&self, number: usize, code: &str) -> BTreeSet<ValueSource> {
        let words = |code: &str| {
            Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from))
        };
        let (mut wanted, mut sources) = (BTreeSet::from_iter(words(code)), BTreeSet::new());
        for (position, step) in self.steps.iter().enumerate().take(number.saturating_sub(1)).rev() {
            let given: Vec<_> = step.action.sets().into_iter().filter(|name| wanted.remove(name)).collect();
            if !given.is_empty() {
                wanted.extend(words(&step.action.code()));
            }
            sources.extend(given.into_iter().map(|name| (position + 1, name)));
        }
        sources
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_needed_if_an_action_or_the_answer_rests_on_it() {
        let steps = json!([
            {"do": "read", "pattern": "(?<rate>.) (?<unused>.)"},
            {"do": "read_all", "name": "rows", "pattern": "(?<price>.)"},
            {"do": "read", "pattern": "(?<code>.)"},
            {"do": "compute", "name": "sum", "value": "rows | total('price * rate')"},
            {"do": "compute", "name": "own", "value": "'X1'"},
            {"do": "type", "label": "unused", "text": "{{ sum }}"},
            {"do": "type", "label": "Voucher", "text": "{{ own }}"},
            {"do": "read", "pattern": "(?<code>.)"},
        ]);
        let solution = json!({"version": 1, "steps": steps, "answer": "{{ code }}"});
        let solution = Solution::parse(&solution.to_string()).unwrap();
        let needed = [(1, "rate"), (2, "rows"), (4, "sum"), (5, "own"), (8, "code")];
        assert_eq!(solution.needed_values(), needed.map(|(step, name)| (step, name.into())).into());

        let is_derived = |number: usize| match &solution.steps[number - 1].action {
            SolutionAction::Type { text, .. } => solution.is_derived(number, text),
            _ => unreachable!(),
        };
        assert_eq!([6, 7].map(is_derived), [true, false]);
    }
}
