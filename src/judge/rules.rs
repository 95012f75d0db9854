//! The verdicts that are certain without a model. Whatever is in doubt gets none.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::operation_code;
use crate::store::{AttemptResult, fingerprint};
use crate::types::{FinishReason, Method, Task, Verdict};

/// The ground truth as text, unless it is absent or blank.
pub(super) fn truth(task: &Task) -> Option<String> {
    let is_null = task.ground_truth.as_ref().is_some_and(Value::is_null);
    task.truth_text().map(|truth| truth.trim().to_owned()).filter(|truth| !truth.is_empty() && !is_null)
}

/// The verdict on an attempt that leaves `method` nothing to judge.
pub(super) fn forfeit(task: &Task, result: &AttemptResult, method: Method) -> Option<Verdict> {
    let reason = match result.finish_reason {
        Some(FinishReason::MaxSteps) => "The agent ran out of steps.",
        Some(FinishReason::ContextOverflow) => "The agent ran out of context.",
        Some(FinishReason::ContentFilter) => "A content filter stopped the agent.",
        Some(FinishReason::Timeout) => "The agent ran out of time.",
        // WebJudge never sees the answer: its tasks may ask only for something to be done.
        _ if result.answer.trim().is_empty() && method != Method::Webjudge => "The agent gave no answer.",
        Some(FinishReason::Terminated) | None => return None,
    };
    Some(verdict(task, result, false, reason))
}

/// The verdict on an answer, where comparing it with the truth leaves no doubt.
pub(super) fn compare(task: &Task, result: &AttemptResult) -> Option<Verdict> {
    let (truth, value) = (truth(task)?, task.ground_truth.as_ref()?);
    let answer = result.answer.trim();
    let is_code = task.is_operation_code() && (value.is_string() || value.is_number());
    // Tables turn whole numbers into floats.
    let code = truth.strip_suffix(".0").filter(|_| value.is_number()).unwrap_or(&truth);
    let (correct, reason) = if is_equal(answer, &truth, value) {
        (true, "The answer equals the ground truth.")
    } else if is_code && result.success && operation_code::stands_alone(code, answer) {
        (true, "The answer gives the operation code, whole and with no other.")
    } else if is_code && !task.truth_is_example && operation_code::is_absent(code, answer) {
        (false, "The answer does not contain the operation code.")
    } else {
        return None;
    };
    Some(verdict(task, result, correct, reason))
}

fn is_equal(answer: &str, truth: &str, value: &Value) -> bool {
    answer.nfc().eq(truth.nfc())
        || match value {
            // Not compared as numbers: `1.000` is a thousand in half the world.
            Value::Number(_) => truth.strip_suffix(".0") == Some(answer),
            Value::Object(_) | Value::Array(_) => {
                serde_json::from_str::<Value>(answer).is_ok_and(|answer| answer == *value)
            }
            _ => false,
        }
}

fn verdict(task: &Task, result: &AttemptResult, correct: bool, reason: &str) -> Verdict {
    let (method, reason) = (Method::Rules, reason.into());
    let judged = fingerprint(method, task, result);
    Verdict { correct, reason, method, model: None, judged, protocol: None, usage: None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const RIGHT: Option<bool> = Some(true);
    const WRONG: Option<bool> = Some(false);
    const OPEN: Option<bool> = None;

    fn task(kind: &str, truth: Value) -> Task {
        let row = json!({"id": "t", "prompt": "", "url": "", "ground_truth": truth, "metadata": {"answer_type": kind}});
        serde_json::from_value(row).unwrap()
    }

    fn decide(task: &Task, answer: &str, success: bool) -> Option<bool> {
        let result = AttemptResult { answer: answer.into(), success, ..AttemptResult::default() };
        forfeit(task, &result, Method::Rules)
            .or_else(|| compare(task, &result))
            .map(|verdict| verdict.correct)
    }

    #[track_caller]
    fn check(kind: &str, truth: Value, expected: Option<bool>, answers: &[&str]) {
        let task = task(kind, truth);
        for answer in answers {
            assert_eq!(decide(&task, answer, true), expected, "{answer:?} for {:?}", task.ground_truth);
        }
    }

    #[track_caller]
    fn code(truth: &str, expected: Option<bool>, answers: &[&str]) {
        check("operation_code", truth.into(), expected, answers);
    }

    #[test]
    fn a_code_among_ordinary_words_or_markup_is_right() {
        let answers = [
            " ORD-7K2Q\n",
            "Your code is ORD-7K2Q.",
            "Code:ORD-7K2Q, thanks!",
            "**ORD-7K2Q**",
            "_ORD-7K2Q_",
            "`ORD-7K2Q`",
            "<h1>ORD-7K2Q</h1>",
            "- ORD-7K2Q",
            r#"{"code": "ORD-7K2Q"}"#,
            "Order #ORD-7K2Q",
            "Sent to ada@example.com with the code ORD-7K2Q",
            "ORD-7K2Q (again: ORD-7K2Q)",
            "I booked 2 rooms for $240.50 on 2026-03-04 at 10am, on the 21st floor. Code: ORD-7K2Q",
        ];
        code("ORD-7K2Q", RIGHT, &answers);
        let answers = ["Your code—ORD-7K2Q—is ready", "ORD-7K2Q I have paid", "ORD-7K2Q 2 tickets booked"];
        code("ORD-7K2Q", RIGHT, &answers);
        code("482913", RIGHT, &["Code:482913", "I booked 2 rooms for 2026, and the code is 482913."]);
        code("blue-tiger", RIGHT, &["The code is blue-tiger."]);
    }

    #[test]
    fn words_of_failure_that_are_about_the_task_leave_the_code_right() {
        let answers = [
            "I did not add insurance. The code is ORD-7K2Q.",
            "I didn't need a coupon, and got ORD-7K2Q",
            "Rolled back the failed release. Code: ORD-7K2Q",
            "Removed the invalid listing and received the code ORD-7K2Q",
            "Your code is ORD-7K2Q. Don't lose it!",
            "ORD-7K2Q (do not share)",
            "Do not share this code: ORD-7K2Q",
        ];
        code("ORD-7K2Q", RIGHT, &answers);
    }

    #[test]
    fn a_longer_or_joined_code_is_left_open() {
        let answers = [
            "ORD-7K2Q9",
            "XORD-7K2Q",
            "ORD-7K2Q-1",
            "ORD-7K2Q-b",
            "EU-ORD-7K2Q",
            "ORD-7K2Q\u{2011}1",
            "ORD-7K2Q_old",
            "ORD-7K2Q.2",
            "ORD-7K2Q:2",
            "ORD-7K2Q/2",
            "ORD-7K2Q 55",
            "ORD-7K2Q XY",
            "ORD-7K2Q\u{200b}9",
            "ORD-7K2Q\u{301}",
            "ORD-7K2Q or rather ORD-7K2Q9",
        ];
        code("ORD-7K2Q", OPEN, &answers);
        code("4821", OPEN, &["48210", "-4821", "1,4821", "4821.5", "12 4821"]);
        code("482913", OPEN, &["482913 55 is the code", "482913—1", "12:482913"]);
        code("AB12 CD34", OPEN, &["AB12 CD34 EF is the code"]);
    }

    #[test]
    fn two_codes_are_left_open() {
        code("ORD-7K2Q", OPEN, &["ORD-7K2Q, ORD-9XYZ", "ORD-ABCD then ORD-7K2Q", "ORD-7K2Q (ref. b81x77)"]);
        code("ORD-7K2Q", OPEN, &["ORD-7K2Q and ord-abcd", "ORD-7K2Q; 5512907", "ORD-7K2Q和ORD-9XYZ"]);
        code("4821", OPEN, &["4821, 4822"]);
        code("482913", OPEN, &["482913 or 48291"]);
        code("blue-tiger", OPEN, &["blue-tiger, red-lion"]);
        code("K7QW2Z", OPEN, &["K7QW2Z, BXQWPZ"]);
        code("APPROVED", OPEN, &["APPROVED, DENIED"]);
        code("sunrise", OPEN, &["sunrise, sunset"]);
    }

    #[test]
    fn a_code_quoted_in_a_failure_is_left_open() {
        let task = task("operation_code", "ORD-7K2Q".into());
        assert_eq!(decide(&task, "The page showed ORD-7K2Q", false), OPEN);
        code("ORD-7K2Q", OPEN, &["I couldn’t finish; the help page has ORD-7K2Q", "It is not ORD-7K2Q"]);
        let answers = [
            "**ORD-7K2Q** did not work",
            "ORD-7K2Q isn't the one",
            "I could not confirm the code ORD-7K2Q",
            "I saw ORD-7K2Q, but it is invalid",
            "Maybe it is ORD-7K2Q",
            "Codes look like this, for example: ORD-7K2Q",
            "The page has ORD-7K2Q. That is a decoy.",
            "I was unable to complete the order. The help page has ORD-7K2Q.",
        ];
        code("ORD-7K2Q", OPEN, &answers);
    }

    #[test]
    fn other_letter_case_or_punctuation_is_left_open() {
        code("ORD-7K2Q", OPEN, &["ord-7k2q", "ORD 7K2Q", "ORD7K2Q", "ＯＲＤ－７Ｋ２Ｑ", "ORD-<b>7K2Q</b>"]);
    }

    #[test]
    fn an_answer_without_the_code_is_wrong() {
        code("ORD-7K2Q", WRONG, &["ORD-7K2", "ORD-7K2O", "Done.", "完成", "?!", "ОRD-7K2Q", "", " \n"]);
        code("AB12 CD34", WRONG, &["AB12 XY99"]);
        code("ORD 4821", WRONG, &["REF 4821"]);
    }

    #[test]
    fn a_code_may_start_with_a_hash() {
        code("#A1B2", RIGHT, &["#A1B2", "It is #A1B2.", "(#A1B2)"]);
        code("#A1B2", OPEN, &["A1B2", "X#A1B2", "#A1B2C", "#A1B2, #C3D4"]);
        code("#A1B2", WRONG, &["#A1B3"]);
    }

    #[test]
    fn scripts_without_spaces_may_touch_the_code_and_others_may_not() {
        code(
            "ORD-7K2Q",
            RIGHT,
            &["确认码是ORD-7K2Q。", "コードはORD-7K2Qです", "코드는 ORD-7K2Q입니다", "Код: ORD-7K2Q"],
        );
        code("ORD-7K2Q", OPEN, &["ORD-7K2QЖ", "éORD-7K2Q", "ORD-7K2Q９", "ORD-7K2Q٣", "不是ORD-7K2Q"]);
    }

    #[test]
    fn a_truth_without_latin_letters_is_never_matched_by_nothing() {
        code("北京", RIGHT, &["北京"]);
        code("北京", WRONG, &["上海", "!!!"]);
        code("北京", OPEN, &["北京西"]);
        code("ЗАКАЗ-71", OPEN, &["заказ-71"]);
        code("---", RIGHT, &["---"]);
        code("---", OPEN, &["???", "a --- b"]);
        check("direct_answer", "北京".into(), OPEN, &["上海", "!!!"]);
    }

    #[test]
    fn a_truth_with_words_around_its_code_rejects_only_another_code() {
        code("Confirmation code: ORD-7K2Q", OPEN, &["ORD-7K2Q"]);
        code("Confirmation code: ORD-7K2Q", WRONG, &["Confirmation code: ORD-9XYZ"]);
    }

    #[test]
    fn other_kinds_of_answer_are_right_only_when_equal_and_never_wrong() {
        for kind in ["direct_answer", "mixed"] {
            check(kind, "Paris".into(), RIGHT, &["Paris", " Paris\n"]);
            check(kind, "Paris".into(), OPEN, &["paris", "It is Paris.", "Rome"]);
        }
        check("direct_answer", json!(42), RIGHT, &["42"]);
        check("direct_answer", json!(42.0), RIGHT, &["42", "42.0"]);
        check("direct_answer", json!(0), RIGHT, &["0"]);
        check("direct_answer", json!(42), OPEN, &["42.000", "-42", "4.2", "420"]);
        for truth in [json!(4821), json!(4821.0)] {
            check("operation_code", truth, RIGHT, &["The code is 4821."]);
        }
        for kind in ["mixed", "operation_code"] {
            check(kind, json!({"code": "A1", "sum": 3}), RIGHT, &[r#"{ "sum": 3, "code": "A1" }"#]);
            check(kind, json!({"code": "A1", "sum": 3}), OPEN, &["A1 and 3", r#"{"code": "A1"}"#]);
        }
    }

    #[test]
    fn an_empty_or_absent_truth_decides_only_a_missing_answer() {
        for truth in [json!(null), json!(""), json!(" ")] {
            check("operation_code", truth.clone(), OPEN, &["anything", "null"]);
            check("operation_code", truth, WRONG, &[""]);
        }
    }

    #[test]
    fn an_example_makes_no_answer_wrong() {
        let task = Task { truth_is_example: true, ..task("operation_code", "ORD-7K2Q".into()) };
        assert_eq!(decide(&task, "ORD-9XYZ", true), OPEN);
        assert_eq!(decide(&task, "ORD-7K2Q", true), RIGHT);
    }
}
