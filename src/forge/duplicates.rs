//! Whether two prompts are one task.

use std::collections::BTreeSet;

/// The share of their words that two prompts may have in common.
const MOST_OVERLAP: f64 = 0.7;

pub fn is_near_duplicate(one: &str, other: &str) -> bool {
    let (one, other) = (words(one), words(other));
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64 > MOST_OVERLAP
}

/// In scripts that put no space between words, each character stands for one.
fn words(text: &str) -> BTreeSet<String> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let spaced = text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty());
    spaced.chain(text.matches(is_unspaced)).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::is_near_duplicate;

    #[test]
    fn a_change_of_one_word_makes_no_new_task() {
        let task = "Find a vegan lasagna with over 100 reviews, and list what goes into it.";
        assert!(is_near_duplicate(task, &task.replace("vegan", "Quick")));
        assert!(!is_near_duplicate(task, "Find a bread that needs no yeast, and say how long it bakes."));
        assert!(is_near_duplicate("查找一份评分最高的素食千层面食谱", "查找一份评分最高的素食汉堡食谱"));
    }
}
