//! Whether a prompt or a page gives a value, in any of the ways in which people write it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::types::{pattern, plain_name};

/// The words for 1, 2, 3 and so on.
const NUMBER_WORDS: [&str; 20] = [
    "one first once single a an january jan",
    "two second twice pair couple both double february feb",
    "three third thrice triple march mar",
    "four fourth april apr",
    "five fifth may",
    "six sixth june jun",
    "seven seventh week july jul",
    "eight eighth august aug",
    "nine ninth september sep sept",
    "ten tenth october oct",
    "eleven eleventh november nov",
    "twelve twelfth dozen noon midday december dec",
    "thirteen",
    "fourteen fortnight",
    "fifteen quarter",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
/// The words for 30, 40, 50 and so on.
const TENS: [&str; 8] = ["thirty half", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred"];

/// The first word of `value` that `source` does not give.
pub fn missing_word(value: &str, source: &str) -> Option<String> {
    missing_words(value, source).into_iter().next()
}

/// As a date is without its year.
pub fn is_mostly_given(value: &str, source: &str) -> bool {
    2 * missing_words(value, source).len() <= words(value).len()
}

fn missing_words(value: &str, source: &str) -> Vec<String> {
    static INDEXES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\[\d+\]<"));
    let source = INDEXES.replace_all(source, "");
    if is_spelt_out(value, &source) {
        return Vec::new();
    }
    let given = meanings(&source);
    let is_given = |word: &String| given.contains(word) || given.contains(&format!("{word}s"));
    let mut words = words(value);
    words.retain(|word| !is_given(word) && !word.split('.').all(|part| is_given(&plain_number(part))));
    words
}

/// Letter for letter, however it is grouped, as "555 0100" spells `5550100`. Some scripts set no words apart.
fn is_spelt_out(value: &str, source: &str) -> bool {
    // Digits alone would also be spelt by a price or a date.
    if value.len() < 4 {
        return false;
    }
    let letters = Vec::from_iter(plain_name(value).chars().map(String::from)).join(r"\W?");
    let edge = if value.is_ascii() { r"\b" } else { "" };
    RegexBuilder::new(&format!("{edge}{letters}{edge}"))
        .case_insensitive(true)
        .build()
        .is_ok_and(|it| it.is_match(source))
}

/// Whether the prompt has these words, and not as the verb that opens a sentence.
pub fn names_as_a_thing(prompt: &str, name: &str) -> bool {
    let named = format!(r"[^.?!\s]\s+\W?{}(?:\W|$)", regex::escape(name.trim()));
    !name.trim().is_empty()
        && RegexBuilder::new(&named).case_insensitive(true).build().is_ok_and(|it| it.is_match(prompt))
}

/// In small letters, and numbers without what does not change their value.
pub fn words(text: &str) -> Vec<String> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?\b|[0-9]+\.[0-9]+|[\p{Alphabetic}0-9]+")
    });
    static BEFORE_TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(-\d\d)T(\d\d:)"));
    let text = BEFORE_TIME.replace_all(text, "$1 $2").to_lowercase();
    WORDS.find_iter(&text).map(|word| plain_number(word.as_str())).collect()
}

fn plain_number(word: &str) -> String {
    let digits = word.replace(',', "");
    let is_number = !digits.contains(char::is_alphabetic) && digits.len() < 15;
    digits.parse::<f64>().ok().filter(|_| is_number).map_or_else(|| word.into(), |number| number.to_string())
}

/// Its words, and the numbers that they stand for.
fn meanings(text: &str) -> HashSet<String> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+|\p{Alphabetic}+"));
    static AFTERNOON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(\w+)(?:[:.]\d\d)?(?: o'clock)?\s*(?:p\.?m\b|in the (?:afternoon|evening))")
    });
    let mut given: HashSet<_> = words(text).into_iter().chain(["0".into()]).collect();
    let parts: Vec<_> =
        PARTS.find_iter(text).map(|part| plain_number(&part.as_str().to_lowercase())).collect();
    let numbers: Vec<_> = parts.iter().map(|part| number_of(part)).collect();
    let compounds = numbers.windows(2).filter_map(|pair| match *pair {
        [Some(tens @ 20..), Some(ones @ ..10)] => Some(tens + ones),
        [Some(times), Some(100)] => Some(times * 100),
        _ => None,
    });
    let hour = |found: regex::Captures| found[1].parse().ok().or_else(|| number_of(&found[1].to_lowercase()));
    let hours = AFTERNOON.captures_iter(text).filter_map(hour).map(|hour: usize| hour % 12 + 12);
    given.extend(
        numbers.iter().flatten().copied().chain(compounds).chain(hours).map(|number| number.to_string()),
    );
    given.extend(parts);
    given
}

fn number_of(word: &str) -> Option<usize> {
    let place = |table: &[&str]| table.iter().position(|words| words.split(' ').any(|known| known == word));
    place(&NUMBER_WORDS).map(|place| place + 1).or_else(|| Some(30 + 10 * place(&TENS)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_given_however_it_is_written() {
        for (value, source) in [
            ("3", "Order three bags"),
            ("25", "twenty-five chairs"),
            ("1200", "up to $1,200.00"),
            ("4.20", "4.2m long"),
            ("2027-03-05", "on 5th March 2027"),
            ("05.03.2027", "on March 5, 2027"),
            ("2027-03-05T19:30", "March 5, 2027 at 7:30 pm"),
            ("19:00", "at 7pm"),
            ("5550100", "call 555 0100"),
            ("Haddad, Noor", "for NOOR HADDAD."),
            ("lamp", "for all lamps"),
            ("東京", "東京までの切符"),
            ("", "anything"),
        ] {
            assert_eq!(missing_word(value, source), None, "{value} in {source}");
        }
    }

    #[test]
    fn what_is_not_given_is_named() {
        for (value, source, word) in [
            ("LUMEN15", "15 lamps of 800 lumen", "lumen15"),
            ("Noor Haddad", "for Noor", "haddad"),
            ("SPRING", "1 Main St, Springfield", "spring"),
            ("7", "[7]<input>Quantity, 17 at most", "7"),
            ("2027-03-09", "5 March 2027", "9"),
        ] {
            assert_eq!(missing_word(value, source).as_deref(), Some(word));
        }
    }

    #[test]
    fn a_verb_names_no_thing() {
        let prompt = "Publish it by \"Express\" post. Send one.";
        assert_eq!(
            ["Publish", "express", "Send", "pos", ""].map(|it| names_as_a_thing(prompt, it)),
            [false, true, false, false, false]
        );
    }
}
