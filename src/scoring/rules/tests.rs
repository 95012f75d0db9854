use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

const RIGHT: Option<bool> = Some(true);
const WRONG: Option<bool> = Some(false);
const OPEN: Option<bool> = None;

fn task(kind: &str, truth: Value) -> Task {
    let row =
        json!({"id": "t", "prompt": "", "url": "", "ground_truth": truth, "metadata": {"answer_type": kind}});
    serde_json::from_value(row).unwrap()
}

fn decide(task: &Task, answer: &str, success: bool) -> Option<bool> {
    let result = AttemptResult { answer: answer.into(), success, ..AttemptResult::default() };
    forfeit(task, &result, Method::Rules).or_else(|| compare(task, &result)).map(|verdict| verdict.correct)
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
        "```\nORD-7K2Q\n```",
        "**Confirmation code:** `ORD-7K2Q`",
        "The order has been placed successfully. Your confirmation number is \"ORD-7K2Q\".",
        "ORD-7K2Q is the code",
        "Done! I have completed the task.\n\nOperation code: ORD-7K2Q",
    ];
    code("ORD-7K2Q", RIGHT, &answers);
    code("482913", RIGHT, &["Code:482913", "The code is 482913."]);
    code("WXYZ-ABCD", RIGHT, &["The code is WXYZ-ABCD."]);
}

#[test]
fn any_other_words_around_the_code_are_left_open() {
    let answers = [
        "I did not add insurance. The code is ORD-7K2Q.",
        "Rolled back the failed release. Code: ORD-7K2Q",
        "I booked 2 rooms for $240.50. Code: ORD-7K2Q",
        "The old code was ORD-7K2Q",
        "ORD-7K2Q was cancelled",
        "Probably ORD-7K2Q",
        "I think it is ORD-7K2Q",
        "Anything but ORD-7K2Q",
        "No ORD-7K2Q",
        "Nicht ORD-7K2Q",
        "Is the code ORD-7K2Q",
        "ORD-7K2Q (unconfirmed)",
        "The code is ORD-7K2Q. Ignore that.",
        "ORD-7K2Q ID",
        "ORD-7K2Q ORD-7K2Q",
    ];
    code("ORD-7K2Q", OPEN, &answers);
}

#[test]
fn a_sign_a_unit_or_a_stroke_leaves_the_code_open() {
    let answers = [
        "<482913",
        "> 482913",
        "≥482913",
        "~482913",
        "≈ 482913",
        "- 482913",
        "+482913",
        "$482913",
        ".482913",
        "!482913",
        "482913+",
        "482913%",
        "482913?",
        "482913*",
        "482913...",
        "482913…",
        "482913 kg",
        "482913²",
        "482913–482920",
        "482913 to 482920",
        "****482913",
        "❌ 482913",
        "\u{202e}482913",
        "\0 482913",
    ];
    code("482913", OPEN, &answers);
    let answers = [
        "~~ORD-7K2Q~~",
        "~ORD-7K2Q~",
        "~~**ORD-7K2Q**~~",
        "~~Code: ORD-7K2Q~~",
        "<s>ORD-7K2Q</s>",
        "<b style='text-decoration:line-through'>ORD-7K2Q</b>",
        "<!-- ORD-7K2Q -->",
        "\\sout{ORD-7K2Q}",
        "ORD-7K2Q\u{336}",
        "O\u{336}R\u{336}D\u{336}-\u{336}7\u{336}K\u{336}2\u{336}Q\u{336}",
    ];
    code("ORD-7K2Q", OPEN, &answers);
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
    code("ORD-7K2Q", WRONG, &["ORD-7K2", "ORD-7K2O", "Done.", "完成", "?!", "", " \n"]);
    code("AB12-CD34", WRONG, &["AB12-XY99"]);
    code("ORD-WXYZ-ABCD", WRONG, &["ORD-WXYZ-ABCE"]);
    code("ORD-0000", WRONG, &["ORD-7K2Q"]);
    code("482913", WRONG, &["482914", "48291"]);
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
    code("北京", OPEN, &["北京西", "Beijing", "上海", "!!!"]);
    code("ЗАКАЗ-71", OPEN, &["заказ-71"]);
    code("---", RIGHT, &["---"]);
    code("---", OPEN, &["???", "a --- b"]);
    check("direct_answer", "北京".into(), OPEN, &["上海", "!!!"]);
}

#[test]
fn an_answer_that_may_be_the_truth_in_another_form_is_left_open() {
    for (truth, answer) in [
        ("CODE: ORD-7K2Q", "ORD-7K2Q"),
        ("CODE:ORD-7K2Q", "ORD-7K2Q"),
        ("CODE=482913", "482913"),
        ("Code482913", "482913"),
        ("Room101", "room number 101"),
        ("48hours", "2 days"),
        ("order_id_482913", "482913"),
        ("ORDER-NUMBER-482913", "482913"),
        ("Confirmation code: WXYZ-ABCD", "WXYZ-ABCD"),
        ("ORD-7K2Q (EXPRESS)", "ORD-7K2Q"),
        ("AB12-CD34, EF56-GH78", "EF56-GH78 and AB12-CD34"),
        ("AB12-CD34/EF56-GH78", "AB12-CD34"),
        ("AB12 CD34", "First AB12, then CD34"),
        ("ORD-7K2Q", "7K2Q"),
        ("ORD-7K2Q", "ORD%2D7K2Q"),
        ("ORD-XXXXXX", "ORD-482913"),
        ("APPROVED", "It was accepted"),
        ("sold-out", "None are left"),
        ("0007", "7"),
        ("1000000", "1 million"),
        ("482913", "482,913"),
        ("4821", "four eight two one"),
        ("4821", "٤٨٢١"),
        ("4821", "四八二一"),
        ("12.50", "$12.5"),
        ("-4821", "minus 4821"),
        ("500ml", "0.5 litres"),
        ("100-250", "from 100 to 250"),
        ("2026-03-04", "4 March"),
    ] {
        code(truth, OPEN, &[answer]);
    }
}

#[test]
fn an_object_is_equal_only_to_the_last_digit_and_with_each_key_once() {
    let truth = || parse_as_written(r#"{"code": 98765432109876543210, "at": ["9:30"]}"#).unwrap();
    check("mixed", truth(), RIGHT, &[r#"{"at": ["9:30"], "code": 98765432109876543210}"#]);
    let answers = [
        r#"{"at": ["9:30"], "code": 98765432109876543211}"#,
        r#"{"at": ["9:30"], "code": 1, "code": 98765432109876543210}"#,
    ];
    check("mixed", truth(), OPEN, &answers);
}

#[test]
fn a_stochastic_row_is_left_open_unless_there_is_no_answer() {
    let mut task = task("operation_code", "ORD-7K2Q".into());
    task.metadata.insert("is_stochastic".into(), true.into());
    assert_eq!(["ORD-7K2Q", "ORD-9XYZ", ""].map(|answer| decide(&task, answer, true)), [OPEN, OPEN, WRONG]);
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

const CODES: &str = "#?([A-Z]{2,4}-)?[A-Z0-9]{4,6}(-[A-Z0-9]{3,4})?|[0-9]{4,24}|[a-f0-9]{8}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_answer_with_every_code_of_the_truth_is_never_wrong(
        codes in prop::collection::vec(CODES, 1..4),
        label in "|[A-Za-z]{2,12}( [A-Za-z]{2,6})?(: |:|=| |-|_| #)",
        joint in select(&[", ", ",", " ", "/", "; ", " AND ", " & ", "\n", "-"]),
        separator in select(&["-", " ", "", "\u{2011}", " - "]),
        words in "[a-z ,.]{0,20}",
    ) {
        let task = task("operation_code", format!("{label}{}", codes.join(joint)).into());
        let reworded: Vec<_> = codes.iter().rev().map(|code| code.replace('-', separator).to_lowercase()).collect();
        // A label that is joined to the code like a group of it is in the answer too.
        let label = if label.ends_with(['-', '_']) { label.as_str() } else { "" };
        let answer = format!("{words} {label}{}", reworded.join(" and then "));
        prop_assert_ne!(decide(&task, &answer, true), WRONG);
    }

    #[test]
    fn a_sign_or_a_doubt_anywhere_in_a_right_answer_takes_the_pass_away(
        code in CODES,
        plain in select(&["@", "Code: @", "Your order number is **@**.", "确认码是@。"]),
        doubt in select(&["<", ">", "~~", "?", "≠", "±", "\u{336}", "7", " not ", " maybe ", " old ", " or ", "不"]),
        at: prop::sample::Index,
    ) {
        let mut answer = plain.replace('@', &code);
        answer.insert_str(answer.floor_char_boundary(at.index(answer.len() + 1)), doubt);
        prop_assert_ne!(decide(&task("operation_code", code.into()), &answer, true), RIGHT);
    }
}
