//! Reads the small models' replies.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::types::pattern;

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:[-*•]\s+)?"));
static NOTHING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:```\w*|\W*(?:none|nothing(?: new)?|n/a)?\W*)$"));
static OPEN_ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[\s*\d.)-]*(?:\[ ?\]|☐)[ \t]*(\S.*)"));
static JUDGEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)(?:^|[,;])[\W_]*(?:cluster|group)?\W*(\d+)[\W_]+(keep|drop|yes|no|relevant|irrelevant)\b")
});

/// One item a line, without its bullet. "None" is no item.
pub fn list(text: &str) -> Vec<String> {
    let items = text.lines().map(|line| BULLET.replace(line, "").trim_end().to_owned());
    items.filter(|item| !NOTHING.is_match(item)).collect()
}

/// The items of a checklist that are not ticked.
pub fn open_items(checklist: &str) -> Vec<String> {
    OPEN_ITEM.captures_iter(checklist).map(|item| item[1].trim().into()).collect()
}

/// For each of `count` clusters, whether it stays. One goes only on the filter's last and clear word.
pub fn kept(reply: &str, count: usize) -> Vec<bool> {
    let judged: BTreeMap<usize, bool> = JUDGEMENT
        .captures_iter(reply)
        .filter_map(|found| {
            Some((
                found[1].parse().ok()?,
                ["keep", "yes", "relevant"].contains(&found[2].to_lowercase().as_str()),
            ))
        })
        .collect();
    (1..=count).map(|number| judged.get(&number).copied().unwrap_or(true)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_keep_signs_and_numbers() {
        assert_eq!(list("```text\n- -5 °C\n\n* 3. place\n-7\nNone.\n```"), ["-5 °C", "3. place", "-7"]);
    }

    #[test]
    fn only_unticked_items_are_open() {
        assert_eq!(
            open_items("- [x] Log in\n- [ ] Pay\n2. [] Read the code\n[X] Leave [ ] empty"),
            ["Pay", "Read the code"]
        );
    }

    #[test]
    fn a_cluster_stays_unless_it_is_clearly_dropped() {
        assert_eq!(kept("1: drop\n**Group 2**: Keep\n4 - no\n9: drop", 4), [false, true, true, false]);
        assert_eq!(kept("1: keep, 2: drop", 2), [true, false]);
        assert_eq!(kept("I cannot tell; 2 nodes look alike, and I would not drop 1.", 2), [true, true]);
    }
}
