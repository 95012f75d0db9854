//! Reads a `Thought:` and an `Action:` as loosely as models write them.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq)]
pub enum TextAction {
    Click(u32),
    Type(u32, String),
    /// Over an element, or else the window.
    Scroll(Option<u32>, UpOrDown),
    Wait,
    GoBack,
    Google,
    Answer(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UpOrDown {
    Up,
    Down,
}

#[derive(Debug)]
pub struct ParsedReply {
    pub thought: String,
    /// The action as the model wrote it.
    pub written: String,
    pub command: TextAction,
}

fn pattern(source: &str) -> Regex {
    // An element's number: `[3]`, `3`, `(3)`, `#3`, `element [3]`, `[Numerical_Label 3]`.
    let number =
        r"(?:(?:on|in|into|the|element|label|box)\s+)*[\[({<]*\s*(?:[a-z_]*label\W*)?#?(\d+)\s*[\])}>]*";
    crate::types::pattern(&source.replace("NUMBER", number))
}

/// Where an action may begin, the surest sign first: a label that opens a line, a label anywhere, and a
/// line with no label that is unmistakably an action.
static STARTS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?im)^[ \t>#*_`-]*(?:\d\.\s*)?[*_]*(?:next |final )?action(?: ?\d+)?[*_]*[ \t]*(?:[:：]|$)",
        r"(?i)[*_]*\baction[*_]*\s*[:：]",
        r"(?m)^(?<bare>)[ \t*`]*(?:(?:Click|Type|Scroll) *\[|ANSWER[*]*[;:]|(?:Wait|GoBack|Google)[*`]*\s*$)",
    ]
    .map(pattern)
});
static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:```\w*\n|[\s*_`"'\[{>-])*"#));
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(click|type|scroll|wait|go[ _-]?back|google|(?:final )?answer)(?:\b|_)[*_`]*[ \t]*[;:：；]?\s*",
    )
});
static TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^NUMBER[*`]*[ \t]*[;:,：；]?[ \t]*"));
/// The only bracketed number of a line, as in `Click the Pay button [3]`.
static LONE_TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\[]*\[(\d+)\][^\[]*$"));
static DIRECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(up|down)(?:wards?)?\b"));
static THOUGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^[\s#*_`]*thought[*_]*\s*[:：]?[*_]*"));

/// The first action of a reply. A reply that ran into the length limit may have lost the end of its text, so
/// it can neither type nor answer.
pub fn read(reply: &str, truncated: bool) -> Option<ParsedReply> {
    // What stands before an `Action:` line is thought, even if that line cannot be read.
    let thought_ends = STARTS[0].find(reply).map_or(0, |label| label.start());
    let turn = STARTS.iter().flat_map(|start| start.captures_iter(reply)).find_map(|found| {
        let label = found.name("bare").or(found.get(0)).filter(|label| label.start() >= thought_ends)?;
        let (before, after) = (&reply[..label.start()], &reply[label.end()..]);
        let opening = OPENING.find(after).map_or("", |opening| opening.as_str());
        let action = after[opening.len()..].trim_end();
        let command = command(action, &format!("{}{opening}", label.as_str()))?;
        let written = if matches!(command, TextAction::Answer(_)) { action } else { first_line(action) };
        Some(ParsedReply {
            thought: THOUGHT.replace(before, "").trim().into(),
            written: written.into(),
            command,
        })
    })?;
    let has_text = matches!(turn.command, TextAction::Type(..) | TextAction::Answer(_));
    (!(truncated && has_text)).then_some(turn)
}

/// `lead` is what stood before the action, whose marks may close after it.
fn command(action: &str, lead: &str) -> Option<TextAction> {
    let verb = VERB.captures(action)?;
    let lead = format!("{lead}{}", &verb[0]);
    let rest = &action[verb[0].len()..];
    let target = TARGET.captures(rest);
    let index = target.as_ref().and_then(|target| target[1].parse().ok());
    let lone_index = || LONE_TARGET.captures(first_line(rest))?[1].parse().ok();
    Some(match verb[1].to_lowercase().as_str() {
        "click" => TextAction::Click(index.or_else(lone_index)?),
        "type" => {
            let marks = target?.get(0)?.as_str();
            TextAction::Type(index?, content(typed(&rest[marks.len()..]), &format!("{lead}{marks}")))
        }
        "scroll" => {
            let is_up = DIRECTION.captures(first_line(rest))?[1].eq_ignore_ascii_case("up");
            TextAction::Scroll(index.or_else(lone_index), if is_up { UpOrDown::Up } else { UpOrDown::Down })
        }
        "wait" => TextAction::Wait,
        "google" => TextAction::Google,
        "answer" | "final answer" => {
            TextAction::Answer(Some(content(rest, &lead)).filter(|text| !text.is_empty())?)
        }
        _ => TextAction::GoBack,
    })
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_end()
}

/// What follows the first line is comment, unless brackets hold the lines together.
fn typed(rest: &str) -> &str {
    match closing_bracket(rest) {
        Some(end) if rest[..end].contains('\n') => &rest[..=end],
        _ => first_line(rest),
    }
}

/// The position of the `]` that matches the text's opening `[`.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.starts_with('[').then_some(())?;
    text.bytes().position(|byte| {
        depth += i64::from(byte == b'[') - i64::from(byte == b']');
        depth == 0
    })
}

/// The text without the marks that `lead` left open, and without one pair of brackets or quotes around it all.
fn content(text: &str, lead: &str) -> String {
    let mut text = text.trim();
    for mark in ["```", "**", "`", "\""] {
        if lead.matches(mark).count() % 2 == 1 {
            text = text.strip_suffix(mark).or(text.strip_prefix(mark)).unwrap_or(text).trim();
        }
    }
    for (open, close) in [('[', ']'), ('{', '}')] {
        if lead.matches(open).count() > lead.matches(close).count() {
            text = text.strip_suffix(close).unwrap_or(text).trim();
        }
    }
    // A whole reply in a code block ends with the fence.
    if text.matches("```").count() == 1 {
        text = text.strip_suffix("```").unwrap_or(text).trim();
    }
    let bracketed =
        closing_bracket(text).filter(|&end| matches!(&text[end + 1..], "" | ".")).map(|end| &text[1..end]);
    let quoted = || {
        [('"', '"'), ('\'', '\''), ('“', '”'), ('`', '`')].into_iter().find_map(|(open, close)| {
            text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(close))
        })
    };
    bracketed.or_else(quoted).unwrap_or(text).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::TextAction::*;
    use super::UpOrDown::*;
    use super::*;

    #[track_caller]
    fn all_mean(expected: TextAction, actions: &[&str]) {
        for action in actions {
            let turn = read(&format!("Thought: Next.\n\nAction: {action}"), false);
            assert_eq!(turn.as_ref().map(|turn| &turn.command), Some(&expected), "{action}");
        }
    }

    #[test]
    fn brackets_case_and_marks_vary() {
        all_mean(
            Click(7),
            &["Click [7]", "click 7", "Click[7].", "CLICK (7)", "`Click [7]`", "**Click** [7]"],
        );
        all_mean(
            Click(7),
            &["Click on element [7] to pay", "Click; [7]", "[Click [7]]", "\n```text\nClick [7]\n```"],
        );
        all_mean(
            Scroll(None, Down),
            &["Scroll [WINDOW]; down", "Scroll WINDOW; [Down]", "scroll down 2 times"],
        );
        all_mean(Scroll(Some(4), Up), &["Scroll [4]; up", "Scroll 4 [up]", "Scroll up [4]"]);
        all_mean(Click(7), &["Click the \"Pay\" button [7]", "Click on the link labeled [7]."]);
        all_mean(Wait, &["Wait", "wait.", "[Wait]", "Wait 5 seconds"]);
        all_mean(GoBack, &["GoBack", "Go back", "go_back"]);
        all_mean(Google, &["Google", "**Google**"]);
    }

    #[test]
    fn typed_text_loses_only_its_wrapping() {
        let typed = |text: &str| Type(2, text.into());
        all_mean(typed("red hat"), &["Type [2]; red hat", "Type [2]; [red hat]", "Type 2: \"red hat\""]);
        all_mean(
            typed("red hat"),
            &["Type [2] [red hat].", "`Type [2]; red hat`", "Type [2]; red hat\nThen I wait."],
        );
        all_mean(typed("-5; a[0]*2"), &["Type [2]; -5; a[0]*2", "{Type [2]; -5; a[0]*2}"]);
        all_mean(typed("\"red hat\""), &["Type [2]; [\"red hat\"]"]);
        all_mean(typed("one\ntwo"), &["Type [2]; [one\ntwo]\nThat is all."]);
        all_mean(typed(""), &["Type [2]; ", "Type [2]; []"]);
    }

    #[test]
    fn an_answer_is_kept_whole() {
        let answer = |text: &str| Answer(text.into());
        all_mean(answer("#A-1"), &["ANSWER; #A-1", "ANSWER; [#A-1]", "Answer: #A-1", "ANSWER [#A-1]"]);
        all_mean(
            answer("#A-1"),
            &["**ANSWER; #A-1**", "**ANSWER;** #A-1", "ANSWER;\n#A-1", "ANSWER; #A-1\n```"],
        );
        for text in
            ["[1] Ada\n[2] Click [3]", "(x - 4)^5 + 7", "'A' and 'B'", "The action: Wait", "{\"a\": 1}"]
        {
            all_mean(answer(text), &[&format!("ANSWER; {text}")]);
        }
    }

    #[test]
    fn the_action_is_found_wherever_it_stands() {
        for reply in [
            "**Thought:** Pay.\n**Action:** Click [1]",
            "### Thought\nPay.\n### Action\nClick [1]",
            "Thought: Pay. Action: Click [1]",
            "Pay.\nClick [1]",
            "Thought: Pay.\r\nAction: Click [1]\r\nObservation: paid\r\nAction: ANSWER; done",
        ] {
            let turn = read(reply, false).expect(reply);
            assert_eq!(
                (turn.thought.as_str(), turn.written.as_str(), turn.command),
                ("Pay.", "Click [1]", Click(1))
            );
        }
        let recalled = read("Thought: My last action: Click [9] failed.\nAction: Click [1]", false);
        assert_eq!(recalled.unwrap().command, Click(1));
    }

    #[test]
    fn nothing_is_guessed() {
        for action in
            ["Click the button", "Click [99999999999]", "Scroll [WINDOW]", "Waiter", "ANSWER;", "Hover [1]"]
        {
            assert!(
                read(&format!("Thought: I could click [1].\nAction: {action}"), false).is_none(),
                "{action}"
            );
        }
        assert!(read("Action: Click the link [1] or [2]", false).is_none());
        assert!(read("Thought: My last action: Click [9] failed.\nAction: Hover [1]", false).is_none());
        assert!(read("Wait, the answer is not here.", false).is_none());
        assert!(read("Action: ANSWER; The code is AB", true).is_none());
    }

    proptest! {
        #[test]
        fn no_reply_panics(reply in r#"(Action:|ANSWER;|Type|Scroll|up|[\[\]"“”*`\n 1é；]|\PC){0,14}"#) {
            read(&reply, false);
        }
    }
}
