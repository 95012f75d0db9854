//! Cuts a page down, by rule, to its usable elements and the words that tell them apart.

use std::sync::LazyLock;

use regex::Regex;

use crate::env::Element;
use crate::types::{pattern, shortened};

/// How many lines of text stay before an element.
const CONTEXT_LINES: usize = 3;
const TEXT_CHARS: usize = 120;
const ELEMENT_CHARS: usize = 300;

/// What follows the first 60 characters of an address, which is mostly for tracking.
static LONG_HREF: LazyLock<Regex> = LazyLock::new(|| pattern(r#"( href="[^"]{60})[^"]+"#));

/// An element, and its lines: the text that leads up to it, then its own.
pub struct PageItem<'a> {
    pub element: &'a Element,
    pub text: String,
}

/// One item for each element, in reading order.
pub fn items<'a>(content: &str, elements: &'a [Element]) -> Vec<PageItem<'a>> {
    let mut placed: Vec<_> = elements.iter().map(|element| (content.find(&element.line), element)).collect();
    placed.sort_by_key(|(start, _)| *start);
    let (mut items, mut read) = (Vec::<PageItem<'a>>::new(), 0);
    for (start, element) in placed {
        let lead = start.and_then(|start| content.get(read..start)).unwrap_or_default();
        read = start.map_or(read, |start| read.max(start + element.line.len()));
        let neighbours = [Some(element), items.last().map(|item| item.element)];
        let mut lines = context(lead, &neighbours);
        lines.push(shortened(&LONG_HREF.replace(&element.line, "$1…"), ELEMENT_CHARS));
        items.push(PageItem { element, text: lines.join("\n") });
    }
    items
}

/// The last few lines of the text between two elements, of those that say something new.
fn context(between: &str, neighbours: &[Option<&Element>]) -> Vec<String> {
    let is_a_label = |line: &str| neighbours.iter().flatten().any(|element| element.label == line);
    let lines = between.lines().map(str::trim);
    let mut lines: Vec<_> =
        lines.filter(|line| line.chars().any(char::is_alphanumeric) && !is_a_label(line)).collect();
    lines.dedup();
    lines
        .iter()
        .skip(lines.len().saturating_sub(CONTEXT_LINES))
        .map(|line| shortened(line, TEXT_CHARS))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Rect;

    fn element(index: u32, line: &str, label: &str) -> Element {
        let (line, label) = (line.into(), label.into());
        Element { index, tag: "a".into(), label, line, rect: Rect::default(), path: Vec::new() }
    }

    #[test]
    fn only_the_words_that_lead_up_to_an_element_stay() {
        let link = format!("[1]<a href=\"{}\">Terms", "x".repeat(200));
        let elements = [element(0, "[0]<input>Name", "Name"), element(1, &link, "Terms")];
        let prose = "é".repeat(500);
        let content = format!("Far\nOne\n{prose}\n| · |\nTwo\nTwo\nName\n[0]<input>Name\n{link}\nFooter");
        let texts: Vec<_> = items(&content, &elements).into_iter().map(|item| item.text).collect();
        let expected = [
            format!("One\n{}…\nTwo\n[0]<input>Name", "é".repeat(120)),
            format!("[1]<a href=\"{}…\">Terms", "x".repeat(60)),
        ];
        assert_eq!(texts, expected);
    }
}
