//! Small pieces of the text that users read.

use std::borrow::Cow;

use super::TaskId;

/// Stands for a secret.
pub const MASK: &str = "[redacted]";

/// `1 task`, `2 tasks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from files and servers must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The first few ids, and how many more there are.
pub fn some_of(ids: &[TaskId]) -> String {
    const SHOWN: usize = 5;
    let shown = ids.iter().take(SHOWN).map(|id| printable(id.as_str())).collect::<Vec<_>>().join(", ");
    match ids.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The cell, with an apostrophe in front if a spreadsheet would run it as a formula.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, str> {
    let is_negative_number = cell.parse::<f64>().is_ok_and(|number| number.is_finite() && number < 0.0);
    let is_formula = cell.starts_with(['\t', '\r'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !is_negative_number { format!("'{cell}").into() } else { cell.into() }
}

/// The text as one word of a command that the user may paste into a shell.
pub fn shell_word(text: &str) -> String {
    // Only a zero byte cannot be quoted, and no argument or path holds one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
