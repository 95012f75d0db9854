//! Finds in one observation the element that a step names.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::dataset::{ElementLocator, SolutionAction, SolutionTemplate, SolutionValues};
use crate::env::Element;

/// How closely a label must agree with the one that is wanted. Letter case and spacing never count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LabelMatch {
    Whole,
    /// It holds the wanted words among others, as "Basket (2)" holds "Basket".
    Part,
}

enum Landmark {
    After(Words),
    Before(Words),
}

/// A target with its values filled in.
pub struct ElementQuery {
    label: Words,
    landmark: Option<Landmark>,
    /// The tags that suit the step best, since a field often shares its label with a link or a button.
    tags: &'static [&'static str],
}

impl ElementQuery {
    pub fn labelled(label: &str) -> Result<Self, String> {
        Ok(Self { label: Words::new(label)?, landmark: None, tags: &[] })
    }

    pub fn new(
        deed: &SolutionAction,
        target: &ElementLocator,
        values: &SolutionValues,
    ) -> Result<Self, String> {
        let words = |template: &SolutionTemplate| Words::new(&template.render(values)?);
        let landmark = match (&target.after, &target.before) {
            (Some(text), _) => Some(Landmark::After(words(text)?)),
            (_, Some(text)) => Some(Landmark::Before(words(text)?)),
            _ => None,
        };
        let tags: &[&str] = match deed {
            SolutionAction::Type { .. } => &["input", "textarea"],
            SolutionAction::Select { .. } => &["select"],
            _ => &[],
        };
        Ok(Self { label: words(&target.label)?, landmark, tags })
    }

    /// Its index, if it is in view. Where several elements would do, none is guessed at.
    pub fn find(&self, content: &str, elements: &[Element], fit: LabelMatch) -> Result<Option<u32>, String> {
        let mut fitting: Vec<_> =
            elements.iter().filter(|element| self.label.fits(&element.label, fit)).collect();
        let suits = |element: &&Element| self.tags.contains(&element.tag.as_str());
        if fitting.iter().any(suits) {
            fitting.retain(suits);
        }
        if let Some(landmark) = &self.landmark {
            return Ok(landmark.closest(content, &fitting));
        }
        match fitting.as_slice() {
            [] => Ok(None),
            [first, rest @ ..] if rest.iter().all(|other| is_same_link(first, other)) => {
                Ok(Some(first.index))
            }
            several => Err(format!(
                "{} elements are labelled \"{}\". Say which with \"after\" or \"before\", and text beside it.",
                several.len(),
                self.label.text
            )),
        }
    }

    /// Why it was not found among these, which are the labels of the whole page.
    pub fn absence<'a>(&self, labels: impl Iterator<Item = &'a str>) -> String {
        const SUGGESTIONS: usize = 5;
        let wanted = &self.label.text;
        let mut labels: Vec<_> = labels.filter(|label| !label.is_empty()).collect();
        if let Some(Landmark::After(text) | Landmark::Before(text)) = &self.landmark
            && labels.iter().any(|label| self.label.fits(label, LabelMatch::Part))
        {
            let side = if matches!(self.landmark, Some(Landmark::After(_))) { "after" } else { "before" };
            return format!("the page has \"{wanted}\", but not {side} the text \"{}\"", text.text);
        }
        let likeness = |label: &str| strsim::jaro_winkler(&label.to_lowercase(), &wanted.to_lowercase());
        labels.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)).then(a.cmp(b)));
        labels.dedup();
        labels.truncate(SUGGESTIONS);
        if labels.is_empty() {
            return format!("no element is labelled \"{wanted}\": the page has no labelled elements");
        }
        format!("no element is labelled \"{wanted}\". The closest labels are \"{}\"", labels.join("\", \""))
    }
}

/// A link that is repeated, as in a header and a footer, leaves nothing to choose.
fn is_same_link(one: &Element, other: &Element) -> bool {
    let unnumbered = |element: &Element| element.line.split_once(']').map(|(_, rest)| rest.to_owned());
    one.line.contains(" href=") && !one.line.contains(" href=\"#\"") && unnumbered(one) == unnumbered(other)
}

impl Landmark {
    fn closest(&self, content: &str, elements: &[&Element]) -> Option<u32> {
        let (Self::After(words) | Self::Before(words)) = self;
        let marks = words.places(content);
        let gaps = elements.iter().filter_map(|element| {
            let start = content.find(&element.line)?;
            let gap = |mark: &Range<usize>| match self {
                Self::After(_) => start.checked_sub(mark.end),
                Self::Before(_) => mark.start.checked_sub(start + element.line.len()),
            };
            Some((marks.iter().filter_map(gap).min()?, element.index))
        });
        gaps.min().map(|(_, index)| index)
    }
}

/// Text that matches as whole words, in any letter case and spacing.
struct Words {
    text: String,
    regex: Regex,
}

impl Words {
    fn new(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() {
            return Err("a label, or the text beside it, is empty".into());
        }
        // Only ASCII, for other scripts may not set their words apart.
        let edge =
            |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
        let words: Vec<_> = text.split_whitespace().map(regex::escape).collect();
        let pattern = [edge(text.chars().next()), &words.join(r"\s+"), edge(text.chars().last())].concat();
        let regex = RegexBuilder::new(&pattern).case_insensitive(true).build();
        Ok(Self { text: text.into(), regex: regex.map_err(|error| error.to_string())? })
    }

    fn fits(&self, label: &str, fit: LabelMatch) -> bool {
        let label = label.trim();
        self.regex.find(label).is_some_and(|found| fit == LabelMatch::Part || found.len() == label.len())
    }

    /// Where it stands. A line, cell or label of its own outranks a mention, so "Mug" is not "Mug rack".
    fn places(&self, content: &str) -> Vec<Range<usize>> {
        let all: Vec<_> = self.regex.find_iter(content).map(|found| found.range()).collect();
        let stands_alone = |place: &Range<usize>| {
            let before = content[..place.start].trim_end_matches(' ').chars().next_back();
            let after = content[place.end..].trim_start_matches(' ').chars().next();
            matches!(before, None | Some('\n' | '|' | '>')) && matches!(after, None | Some('\n' | '|'))
        };
        if all.iter().any(stands_alone) { all.into_iter().filter(stands_alone).collect() } else { all }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::dataset::Solution;

    const SHOP: &str = "\
[1]<a href=\"basket.html\">Basket (2)
[2]<button>Search
[3]<input type=\"text\">Search
Mug rack
[4]<button>Add
Mug
$9.00, holds 300 ml
[5]<button>Add
[6]<input type=\"checkbox\">Pick
Plate | $7.00
[7]<input type=\"checkbox\">Pick
Bowl | $8.00
[8]<a href=\"basket.html\">Basket (2)";

    fn find(step: Value, fit: LabelMatch) -> Result<Option<u32>, String> {
        let steps = json!([step, {"do": "read", "pattern": "(?<a>.)"}]);
        let solution = json!({"version": 1, "steps": steps, "answer": "{{ a }}"}).to_string();
        let deed = Solution::parse(&solution).unwrap().steps.remove(0).action;
        let element_line = Regex::new(r"(?m)^\[(\d+)\]<(\w+).*>(.*)").unwrap();
        let elements = element_line.captures_iter(SHOP).map(|line| Element {
            index: line[1].parse().unwrap(),
            tag: line[2].into(),
            label: line[3].into(),
            line: line[0].into(),
            rect: Default::default(),
            path: Vec::new(),
        });
        ElementQuery::new(&deed, deed.target().unwrap(), &SolutionValues::new())?.find(
            SHOP,
            &elements.collect::<Vec<_>>(),
            fit,
        )
    }

    #[test]
    fn text_beside_an_element_tells_it_from_its_like() {
        let click = |label, side: &str, text| {
            find(json!({"do": "click", "label": label, side: text}), LabelMatch::Whole)
        };
        assert_eq!(click("add", "after", "MUG"), Ok(Some(5)));
        assert_eq!(click("Add", "after", "mug  rack"), Ok(Some(4)));
        assert_eq!(click("Pick", "before", "Bowl"), Ok(Some(7)));
        assert_eq!(click("Add", "after", "Bowl"), Ok(None));
    }

    #[test]
    fn a_choice_is_never_guessed() {
        let error = find(json!({"do": "click", "label": "Add"}), LabelMatch::Whole).unwrap_err();
        assert!(error.starts_with("2 elements are labelled \"Add\""), "{error}");
    }

    #[test]
    fn part_of_a_label_is_whole_words() {
        let click = |label, fit| find(json!({"do": "click", "label": label}), fit);
        assert_eq!(click("Basket", LabelMatch::Whole), Ok(None));
        assert_eq!(click("Basket", LabelMatch::Part), Ok(Some(1)));
        assert_eq!(click("Bask", LabelMatch::Part), Ok(None));
    }

    #[test]
    fn typing_prefers_a_field() {
        assert_eq!(find(json!({"do": "type", "label": "Search", "text": 1}), LabelMatch::Whole), Ok(Some(3)));
    }
}
