//! Other text of the same form, which a field that took one is likely to take too.

use std::sync::LazyLock;

use regex::Regex;

use crate::types::pattern;

/// A number's neighbour comes first. The others lie far off, beyond any rounding or price band.
pub fn other_texts(text: &str) -> Vec<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?(?:0|[1-9][0-9]{0,5})(?:\.([0-9]+))?$"));
    static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{Alphabetic}0-9]+"));
    let mut others = match (NUMBER.captures(text.trim()), text.trim().parse::<f64>()) {
        (Some(form), Ok(number)) => {
            let decimals = form.get(1).map_or(0, |digits| digits.len());
            [number + 1.0, number * 9.0 + 7.0, (number / 2.0).floor()]
                .map(|other| format!("{other:.decimals$}"))
                .into()
        }
        _ if !WORDS.is_match(text) => vec![format!("{text}1")],
        _ => {
            let words = [WORDS.find_iter(text).last(), WORDS.find(text)].into_iter().flatten();
            words
                .map(|word| [&text[..word.start()], &changed(word.as_str()), &text[word.end()..]].concat())
                .collect::<Vec<_>>()
        }
    };
    others.dedup();
    others.retain(|other| other != text.trim());
    others
}

/// With another last character. A digit goes down where it can, so that a day or a minute remains one.
fn changed(word: &str) -> String {
    let mut characters: Vec<_> = word.chars().collect();
    if let Some(last) = characters.last_mut() {
        *last = match *last {
            '0' => '1',
            '1' if word != "31" => '2',
            digit @ '1'..='9' => char::from(digit as u8 - 1),
            'q' => 'x',
            'Q' => 'X',
            capital if capital.is_uppercase() => 'Q',
            _ => 'q',
        };
    }
    characters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_form_is_kept() {
        let cases: [(&str, &[&str]); _] = [
            ("3", &["4", "34", "1"]),
            ("0", &["1", "7"]),
            ("4.20", &["5.20", "44.80", "2.00"]),
            ("2027-03-31", &["2027-03-30", "2026-03-31"]),
            ("09:30", &["09:31", "08:30"]),
            ("007", &["006"]),
            ("LUMEN15", &["LUMEN14"]),
            ("ann@mail.org", &["ann@mail.orq", "anq@mail.org"]),
            ("東京", &["東q"]),
            ("", &["1"]),
        ];
        for (text, others) in cases {
            assert_eq!(other_texts(text), others);
        }
    }
}
