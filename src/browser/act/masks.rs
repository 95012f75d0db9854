//! Whether what a field holds is the text that was typed, however the page has dressed it.

/// The old value may happen to hold the new one, as "Adam" holds "Ada". Digits that a mask puts in front do not count.
pub fn is_undone(typed: &str, held: &str, before: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    held == before && letters(held) != letters(typed)
}

/// A mask may add or drop punctuation, change the case, add a prefix or complete the text, but loses none of it.
pub fn is_same_or_reformatted(typed: &str, held: &str) -> bool {
    let number = |text: &str| text.replace([',', ' ', '$', '€', '£', '%'], "").parse::<f64>().ok();
    let essence = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (typed_essence, held_essence) = (essence(typed), essence(held));
    match (number(typed), number(held)) {
        _ if typed == held => true,
        (Some(typed), Some(held)) if typed == held => true,
        // A field for money may take the digits as cents, which is another amount.
        (Some(_), Some(_)) => {
            let has_cents = held.split_once('.').is_some_and(|(_, after)| after.len() < 3);
            typed_essence == held_essence && !has_cents && !typed.contains(['.', '-'])
        }
        _ if typed_essence.is_empty() => {
            held_essence.is_empty() && (typed.trim().is_empty() || !held.is_empty())
        }
        _ => held_essence.contains(&typed_essence) || is_same_date(typed, held),
    }
}

/// A picker may write the parts of a date in another order, with leading zeros, or the month by its name.
fn is_same_date(typed: &str, held: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let parts = |text: &str| {
        let text = text.to_lowercase();
        let month = (1..).zip(MONTHS).find_map(|(number, name)| text.contains(name).then_some(number));
        let mut parts: Vec<u32> =
            text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).chain(month).collect();
        parts.sort_unstable();
        parts
    };
    let typed = parts(typed);
    typed.len() >= 3 && typed == parts(held)
}

#[cfg(test)]
mod tests {
    use super::is_same_or_reformatted;

    #[test]
    fn a_mask_may_reformat_but_not_lose() {
        let kept = [
            ("5551234567", "+1 (555) 123-4567"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("1234.5", "$1,234.50"),
            ("12000", "12.000"),
            ("ab12", "AB-12"),
            ("Lis", "Lisbon"),
            ("2027-03-09", "Tue, March 9th 2027"),
            ("3/9/2027", "03/09/2027"),
            ("", "(___) ___"),
        ];
        for (typed, held) in kept {
            assert!(is_same_or_reformatted(typed, held), "{typed} as {held}");
        }
        let lost = [
            ("abcdef", "abc"),
            ("50", "500"),
            ("12.5", "125"),
            ("-5", "5"),
            ("125", "1.25"),
            ("2027-02-30", "March 2, 2027"),
            ("x", ""),
            ("", "old"),
            ("🙂", ""),
        ];
        for (typed, held) in lost {
            assert!(!is_same_or_reformatted(typed, held), "{typed} as {held}");
        }
    }
}
