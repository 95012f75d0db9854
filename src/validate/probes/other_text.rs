//! Other text of the same form, which a field that took one is likely to take too.

use std::sync::LazyLock;

use regex::Regex;

use crate::types::pattern;

/// A neighbour comes first. The others lie far off, beyond any rounding or price band.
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
        _ => match (WORDS.find(text), WORDS.find_iter(text).last()) {
            (Some(first), Some(last)) => {
                let near = [&text[..last.start()], &changed(last.as_str()), &text[last.end()..]].concat();
                let far = half_a_round_on(text).unwrap_or_else(|| {
                    let (head, tail) = text[first.start()..]
                        .split_at(first.as_str().chars().next().map_or(0, char::len_utf8));
                    [&text[..first.start()], &changed(head), tail].concat()
                });
                vec![near, far]
            }
            _ => vec![format!("{text}1")],
        },
    };
    others.dedup();
    others.retain(|other| other != text.trim());
    others
}

/// A date in the other half of the year, or a time in the other half of the day.
fn half_a_round_on(text: &str) -> Option<String> {
    static DATE_OR_TIME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([0-9]{4}-)([0-9]{2})-[0-9]{2}(.*)|^([0-9]{2})(:[0-9]{2}.*)"));
    let parts = DATE_OR_TIME.captures(text)?;
    let number = |group| parts.get(group)?.as_str().parse::<u8>().ok();
    Some(match number(2) {
        Some(month) => format!("{}{:02}-15{}", &parts[1], (month + 5) % 12 + 1, &parts[3]),
        None => format!("{:02}{}", (number(4)? + 12) % 24, &parts[5]),
    })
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
            ("2027-03-31", &["2027-03-30", "2027-09-15"]),
            ("09:30", &["09:31", "21:30"]),
            ("007", &["006", "107"]),
            ("LUMEN15", &["LUMEN14", "QUMEN15"]),
            ("ann@mail.org", &["ann@mail.orq", "qnn@mail.org"]),
            ("東京", &["東q", "q京"]),
            ("", &["1"]),
        ];
        for (text, others) in cases {
            assert_eq!(other_texts(text), others);
        }
    }
}
