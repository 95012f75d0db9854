//! Looks for a direct answer in the prompt and on the start page. Both may rightly offer it as one among others.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::baseline::Baseline;
use super::choices::Choice;
use super::shown::words;
use crate::types::{as_text, pattern};
use crate::validate::finding::{Check, Findings};

static NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[0-9]+(?:[.,:/-][0-9]+)*"));
static TELLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:such as|as in|e\.g|for example|for instance|example:|like this|answer is|should be)\W*$",
    )
});

struct Answer<'a> {
    text: &'a str,
    /// If it is one, with at most a sign or a unit.
    number: Option<Vec<String>>,
}

impl<'a> Answer<'a> {
    fn new(text: &'a str) -> Self {
        static AMOUNT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^\W*([0-9]+(?:[.,:/-][0-9]+)*)\s*(?:\W|\p{Alphabetic}+)?$"));
        let text = text.trim();
        Self { text, number: AMOUNT.captures(text).map(|amount| words(&amount[1])) }
    }

    fn places(&self, source: &str) -> Vec<Range<usize>> {
        if let Some(number) = &self.number {
            return NUMBERS
                .find_iter(source)
                .filter(|it| words(it.as_str()) == *number)
                .map(|it| it.range())
                .collect();
        }
        let spelt = self.text.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+");
        let spelt = RegexBuilder::new(&format!(r"\b{{start-half}}{spelt}\b{{end-half}}"))
            .case_insensitive(true)
            .build();
        spelt
            .iter()
            .flat_map(|it| it.find_iter(source))
            .map(|it| it.range())
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// A small or round number, or a "yes", stands in any text by chance.
    fn is_distinctive(&self) -> bool {
        match &self.number {
            Some(number) => number.concat().replace('.', "").trim_matches('0').len() >= 3,
            None => {
                !matches!(&*self.text.to_lowercase(), "yes" | "no" | "none" | "true" | "false")
                    && self.text.len() >= 3
            }
        }
    }

    /// As in "Wren or Plover", and "$41.50, $47.25".
    fn is_listed(&self, source: &str, place: &Range<usize>) -> bool {
        let (item, any) = if self.number.is_some() { ("[0-9]", "[0-9]") } else { (r"\p{Lu}", r"\w") };
        let before = pattern(&format!(r"(?:{any}\w*\W*(?:\bor|/)|{item}\w*\W?(?:,|,? and))\s*(?:the )?\W?$"));
        let after = pattern(&format!(r"^\W?(?:(?:,? or |\s*/\s*)\W?{any}|(?:,|,? and) (?:the )?\W?{item})"));
        before.is_match(&source[..place.start]) || after.is_match(&source[place.end..])
    }
}

/// All that can be told without a solution.
pub fn check_prompt(prompt: &str, answer: &str, findings: &mut Findings) {
    let answer = Answer::new(answer);
    let places: Vec<_> =
        answer.places(prompt).into_iter().filter(|place| !answer.is_listed(prompt, place)).collect();
    let message = format!("the answer \"{}\" stands in the prompt", answer.text);
    if places.iter().any(|place| TELLS.is_match(&prompt[..place.start])) {
        findings.error(
            Check::AnswerOnShow,
            "task_prompt",
            format!("{message}. Use another value as the example"),
        );
    } else if !places.is_empty() && answer.is_distinctive() && answer.number.is_some() {
        findings.warning(Check::AnswerOnShow, "task_prompt", format!("{message}, so it can be guessed"));
    }
}

/// A name may be one of the candidates that the prompt asks to compare.
pub fn check_name_in_prompt(baseline: &Baseline<'_>, findings: &mut Findings) {
    static OFFERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:or|than|either|between|among|whether|versus|vs|compare|which (?:one )?of|of (?:these|the two))\b",
        )
    });
    let (Ok(answer), prompt) = (&baseline.replay.answer, &baseline.replay.prompt) else { return };
    let answer = Answer::new(answer);
    let stands_alone =
        |place: &Range<usize>| !answer.is_listed(prompt, place) && !TELLS.is_match(&prompt[..place.start]);
    if answer.number.is_none()
        && answer.is_distinctive()
        && answer.places(prompt).iter().any(stands_alone)
        && !OFFERS.is_match(prompt)
        && !names_a_rival(baseline, &answer, prompt)
    {
        let message = format!("the answer \"{}\" stands in the prompt, so it can be guessed", answer.text);
        findings.warning(Check::AnswerOnShow, "task_prompt", message);
    }
}

/// Whether the text also has another value of the column, or of the links, among which the solution found the answer.
fn names_a_rival(baseline: &Baseline<'_>, answer: &Answer<'_>, text: &str) -> bool {
    let lists =
        baseline.replay.readings.iter().flat_map(|(_, read)| read.values()).filter_map(Value::as_array);
    let columns = lists.flat_map(|rows| {
        let keys = rows.first().and_then(Value::as_object).into_iter().flat_map(|row| row.keys());
        keys.map(|key| Vec::from_iter(rows.iter().map(|row| as_text(&row[key]))))
    });
    let links =
        baseline.targets_after(0).filter(|(_, it, _)| it.is_link()).map(|(_, it, _)| it.0.label.clone());
    columns.chain([links.collect()]).any(|values| {
        let (own, others): (Vec<_>, Vec<_>) =
            values.iter().partition(|value| !answer.places(value).is_empty());
        !own.is_empty() && others.iter().any(|other| !Answer::new(other).places(text).is_empty())
    })
}

/// For a solution that has to do something before it answers.
pub fn check_start_page(baseline: &Baseline<'_>, choices: &[Choice], findings: &mut Findings) {
    let replay = &baseline.replay;
    let (Ok(answer), false) = (&replay.answer, replay.actions.is_empty()) else { return };
    let Some(page) = replay.whole_page_after(0) else { return };
    let answer = Answer::new(answer);
    let lines: Vec<_> =
        page.lines().chain(replay.observations.first().map(|(_, view)| &*view.title)).collect();
    let showing: Vec<_> = lines.iter().filter(|line| !answer.places(line).is_empty()).collect();
    let has_peers = |line: &&&str| {
        answer.places(line).iter().any(|place| answer.is_listed(line, place))
            || lines.iter().any(|other| !showing.contains(&other) && are_alike(line, other))
    };
    // A number that the site works out from what is entered has no business in any list.
    let is_worked_out = answer.number.is_some() && choices.iter().any(|it| it.is_typed && !it.is_for_finding);
    let is_one_of_many =
        names_a_rival(baseline, &answer, page) || (!is_worked_out && showing.iter().any(has_peers));
    if answer.is_distinctive() && !showing.is_empty() && !is_one_of_many {
        let message = format!("the answer \"{}\" is on the start page, before any work is done", answer.text);
        findings.warning(Check::AnswerOnShow, &baseline.site.name(baseline.site.start.as_str()), message);
    }
}

/// Whether two lines of Markdown are items of one list: rows, headings, short labels, or sentences from one mould.
fn are_alike(line: &str, other: &str) -> bool {
    const LONGEST_LABEL: usize = 4;
    let marks = |line: &str| String::from_iter(line.trim().chars().take_while(|c| c.is_ascii_punctuation()));
    let [own, theirs] = [line, other].map(|line| HashSet::<_>::from_iter(words(line)));
    let is_label = |words: &HashSet<String>| words.len() <= LONGEST_LABEL;
    let has_digits = |line: &str| line.contains(char::is_numeric);
    let is_item = !marks(line).is_empty() || (is_label(&own) && is_label(&theirs));
    (marks(line), has_digits(line)) == (marks(other), has_digits(other))
        && !theirs.is_empty()
        && (is_item || 2 * own.intersection(&theirs).count() >= own.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(prompt: &str, answer: &str) -> String {
        let mut findings = Findings::default();
        check_prompt(prompt, answer, &mut findings);
        findings.into_sorted().iter().map(|finding| format!("{:?}", finding.severity)).collect()
    }

    #[test]
    fn a_prompt_may_offer_its_answer_but_not_give_it() {
        for (prompt, answer, severity) in [
            ("Give the total, as in 1,131.40.", "$1131.4", "Error"),
            ("How many? Give a number (e.g., 7).", "7", "Error"),
            ("Name the lamp, such as \"wren\".", "Wren", "Error"),
            ("When does it arrive? For example: 16:50", "16:50", "Error"),
            ("I paid $131.45, and want it back. How much do I get?", "131.45", "Warning"),
            ("Give the total (e.g. 131.45) or N/A.", "131.45", "Error"),
            ("How many of the 3 lamps are left?", "3", ""),
            ("Of my $100, how much is left?", "100", ""),
            ("Is it $1,131.45, as in the advert?", "131.45", ""),
            ("Is it 131.45 or 140.10?", "131.45", ""),
            ("Is it in stock? Answer yes or no.", "Yes", ""),
            ("Name the colour, such as red or blue.", "red", ""),
            ("Anything, such as this.", "", ""),
        ] {
            assert_eq!(found(prompt, answer), severity, "{answer} in {prompt}");
        }
    }
}
