//! LaTeX that needs no package, and that pdflatex compiles whatever the names hold.

use unicode_normalization::UnicodeNormalization;

use crate::report::tables::{Row, Table};

const PREAMBLE: &str = include_str!("preamble.tex");
/// In characters: the paper's first table stays in one piece.
const WIDTH: usize = 230;
/// A float cannot break across pages.
const LINES_IN_A_FLOAT: usize = 45;
/// LaTeX gives up when too many floats wait for a page.
const MOST_WAITING_FLOATS: usize = 16;

pub fn render(tables: &[Table], paragraphs: &[String], warnings: &[String]) -> String {
    let warnings =
        warnings.iter().map(|warning| format!("\\noindent\\textbf{{Warning:}} {}\\par\n", text(warning)));
    let prose = warnings.chain(paragraphs.iter().map(|paragraph| format!("\n{}\n", text(paragraph))));
    let floats: Vec<String> = tables.iter().flat_map(floats).collect();
    let pages: Vec<String> = floats.chunks(MOST_WAITING_FLOATS).map(|some| some.join("\n")).collect();
    format!("{PREAMBLE}\n{}\n{}\n\\webforgeend", String::from_iter(prose), pages.join("\\clearpage\n"))
}

fn floats(table: &Table) -> Vec<String> {
    const HEAD_LINES: usize = 4;
    let mut bodies: Vec<(usize, String)> = Vec::new();
    for part in table.split(WIDTH) {
        let mut rows: &[Row] = &part.rows;
        while !rows.is_empty() {
            let heights = rows.iter().scan(HEAD_LINES, |lines, row| {
                *lines += row_lines(&part, row).len();
                Some(*lines)
            });
            let fitting = heights.enumerate().take_while(|&(_, lines)| lines <= LINES_IN_A_FLOAT).last();
            let (last, lines) = fitting.unwrap_or((0, LINES_IN_A_FLOAT));
            let tabular = tabular(&part, &rows[..=last]);
            match bodies.last_mut().filter(|(used, _)| used + lines <= LINES_IN_A_FLOAT) {
                Some((used, body)) => {
                    (*used, *body) = (*used + lines, format!("{body}\\par\\medskip\n{tabular}"))
                }
                None => bodies.push((lines, tabular)),
            }
            rows = &rows[last + 1..];
        }
    }
    if let Some((_, body)) = bodies.last_mut().filter(|_| !table.notes.is_empty()) {
        let notes: Vec<String> = table.footer().map(text).collect();
        *body +=
            &format!("\\par\\smallskip{{\\footnotesize\\raggedright\n{}\\par}}\n", notes.join("\\par\n"));
    }
    let float = |(place, (_, body)): (usize, (usize, String))| {
        let caption = text(&table.title) + if place > 0 { " (continued)" } else { "" };
        let name = table.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let label =
            if table.has_label && place == 0 { format!("\\label{{tab:{name}}}") } else { String::new() };
        format!(
            "\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{caption}}}{label}\\smallskip\n{body}\\end{{table}}\n"
        )
    };
    bodies.into_iter().enumerate().map(float).collect()
}

fn tabular(table: &Table, rows: &[Row]) -> String {
    let sides = (0..table.columns.len()).map(|column| if table.is_text(column) { 'l' } else { 'r' });
    let sides = "l".repeat(table.stubs.len()) + &String::from_iter(sides);
    let mut lines = vec![format!("\\webforgefit{{\\begin{{tabular}}{{{sides}}}"), "\\toprule".into()];
    if table.columns.iter().any(|column| !column.group.is_empty()) {
        let spans = table
            .groups()
            .map(|group| format!("\\multicolumn{{{}}}{{c}}{{{}}}", group.len(), text(&group[0].group)));
        lines.push(line(table.stubs.iter().map(|_| String::new()).chain(spans)));
    }
    let titles = table.stubs.iter().chain(table.columns.iter().map(|column| &column.title));
    lines.extend([line(titles.map(|title| text(title))), "\\midrule".into()]);
    lines.extend(rows.iter().flat_map(|row| row_lines(table, row)));
    lines.extend(["\\bottomrule".into(), "\\end{tabular}}\n".into()]);
    lines.join("\n")
}

/// The figures, and then a line each for their counts and their intervals, which an author can delete.
fn row_lines(table: &Table, row: &Row) -> Vec<String> {
    let cells: Vec<Vec<String>> = row.cells.iter().map(|cell| table.lines(cell)).collect();
    let at_depth = |depth: usize| {
        let labels = row.labels.iter().map(|label| if depth == 0 { text(label) } else { String::new() });
        let size = if depth == 0 { "" } else { "\\scriptsize " };
        let shown = |cell: &Vec<String>| cell.get(depth).map(|part| format!("{size}{}", text(part)));
        line(labels.chain(cells.iter().map(|cell| shown(cell).unwrap_or_default())))
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(1)).map(at_depth).collect()
}

fn line(cells: impl Iterator<Item = String>) -> String {
    Vec::from_iter(cells).join(" & ") + " \\\\"
}

fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in raw.nfc() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // At the start of a row, the line before would take these for its own.
            '[' | '*' if escaped.trim().is_empty() => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped += "{}-",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '`' | '’' => escaped.push('\''),
            '"' => escaped += "''",
            '–' => escaped += "--",
            '−' => escaped += "$-$",
            '†' => escaped += "\\dag{}",
            '…' => escaped += "\\ldots{}",
            'ß' => escaped += "\\ss{}",
            _ if c.is_control() => escaped.push(' '),
            _ if c.is_ascii() => escaped.push(c),
            _ => escaped += &accented(c).unwrap_or_else(|| format!("{{[U+{:04X}]}}", u32::from(c))),
        }
    }
    escaped
}

/// A Latin letter with an accent that LaTeX's default fonts have.
fn accented(c: char) -> Option<String> {
    const ACCENTS: [(char, char); 8] = [
        ('\u{300}', '`'),
        ('\u{301}', '\''),
        ('\u{302}', '^'),
        ('\u{303}', '~'),
        ('\u{308}', '"'),
        ('\u{30a}', 'r'),
        ('\u{30c}', 'v'),
        ('\u{327}', 'c'),
    ];
    let &[letter, mark] = Vec::from_iter(c.nfd()).as_slice() else { return None };
    let (_, command) = ACCENTS.iter().find(|(accent, _)| *accent == mark && letter.is_ascii_alphabetic())?;
    Some(format!("\\{command}{{{letter}}}"))
}
