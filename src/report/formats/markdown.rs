//! GitHub's Markdown.

use crate::report::tables::Table;
use crate::types::printable;

pub fn render(tables: &[Table], paragraphs: &[String], warnings: &[String]) -> String {
    let warnings = warnings.iter().map(|warning| format!("> **Warning:** {}", text(warning)));
    let sections = tables.iter().flat_map(|table| {
        let notes = table.footer().map(text);
        [format!("## {}", text(&table.title)), grid(table)].into_iter().chain(notes)
    });
    warnings
        .chain(sections)
        .chain(paragraphs.iter().map(|paragraph| text(paragraph)))
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub fn grid(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let titles = table.stubs.iter().cloned().chain(table.columns.iter().map(|column| column.full_title()));
    let sides = (table.stubs.iter().map(|_| "---"))
        .chain((0..table.columns.len()).map(|column| if table.is_text(column) { "---" } else { "---:" }));
    let rows = table.rows.iter().map(|row| {
        let cells = row.labels.iter().cloned().chain(row.cells.iter().map(|cell| cell.inline()));
        line(cells.map(|cell| text(&cell)).collect())
    });
    let head = [line(titles.map(|title| text(&title)).collect()), line(sides.map(Into::into).collect())];
    head.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// One line that shows as it is written: no markup, link, image or HTML comes of it.
pub fn text(raw: &str) -> String {
    let chars: Vec<char> = printable(raw).trim().chars().collect();
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|at| chars[at]), chars.get(at + 1).copied());
        let is_markup = match c {
            '\\' | '`' | '*' | '|' | '~' | '$' => true,
            '_' => ![before, after].iter().all(|side| side.is_some_and(char::is_alphanumeric)),
            '(' | ':' => before == Some(']'),
            '#' => before.is_none(),
            '-' | '+' => before.is_none() && !after.is_some_and(|next| next.is_ascii_digit()),
            _ => false,
        };
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' if after.is_some_and(|next| next != ' ') => escaped += "&amp;",
            _ => escaped.extend(is_markup.then_some('\\').into_iter().chain([c])),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn markup_is_disarmed_and_ordinary_text_is_left_alone() {
        for plain in ["86.4 (260/301) [82.0, 89.8]", "max_steps", "-1.5", "R & D"] {
            assert_eq!(text(plain), plain);
        }
        assert_eq!(text("# a|b\n<img> ![x](y) _z_"), r"\# a\|b &lt;img&gt; ![x]\(y) \_z\_");
    }
}
