//! Tables as spreadsheets and data frames save them as text.

use std::collections::HashSet;

use anyhow::{bail, ensure};
use csv::{ReaderBuilder, StringRecord};

use crate::types::{counted, pattern};

/// Of two that split the header alike, the later is taken.
const DELIMITERS: [u8; 3] = *b"\t;,";

#[derive(Debug, PartialEq)]
pub struct TextTable {
    pub header_line: usize,
    /// Trimmed. A column that has cells but no name, as pandas' index, is `""`; one with neither is left out.
    pub columns: Vec<String>,
    /// Without those that are blank or repeat the header.
    pub rows: Vec<TableRow>,
}

#[derive(Debug, PartialEq)]
pub struct TableRow {
    /// Where it starts, from 1.
    pub line: usize,
    /// One for each column, as written.
    pub cells: Vec<String>,
}

/// Reads what [`read_text`](super::read_text) gave. An error starts with its line, as in `line 3: …`.
pub fn read_table(text: &str) -> anyhow::Result<TextTable> {
    let declared = pattern(r#"(?i)\A"?sep=([[:ascii:]&&[^\n"]])"?[,;\t ]*(?m:$)"#).captures(text);
    let (text, delimiter) = match declared {
        Some(line) => (&text[line[0].len()..], line[1].as_bytes()[0]),
        None => (text, delimiter_of(text)),
    };
    let mut rows = filled_rows(text, delimiter);
    let Some(header) = rows.next().transpose()? else { bail!("line 1: the table is empty") };
    let mut rows: Vec<TableRow> = rows.collect::<Result<_, _>>()?;
    // Joining files repeats the header, perhaps with its byte order mark.
    let unmarked = |row: &TableRow| row.cells.join("\n").replace(['\u{feff}', '"'], "");
    let repeated = unmarked(&header);
    rows.retain(|row| unmarked(row) != repeated);

    let names: Vec<&str> = header.cells.iter().map(|name| name.trim()).collect();
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(**name)) {
        bail!("line {}: two columns are named `{name}`; remove or rename one", header.line);
    }
    let width = filled_width(&header.cells);
    if let Some(row) = rows.iter().find(|row| row.cells.len() < width || filled_width(&row.cells) > width) {
        bail!(
            "line {}: the row has {}, but the header on line {} names {}. The header must come first, each row \
             needs every cell, and a cell that holds {:?} needs double quotes around it",
            row.line,
            counted(if row.cells.len() < width { row.cells.len() } else { filled_width(&row.cells) }, "cell"),
            header.line,
            counted(width, "column"),
            char::from(delimiter),
        );
    }
    let is_used =
        |&place: &usize| !names[place].is_empty() || rows.iter().any(|row| !is_blank(&row.cells[place]));
    let used: Vec<usize> = (0..width).filter(is_used).collect();
    for row in &mut rows {
        // Where the header has a space after its delimiter, as people type it, so do the rows.
        let cell = |&place: &usize| match &row.cells[place] {
            cell if header.cells[place].starts_with(' ') => cell.trim_start().into(),
            cell => cell.clone(),
        };
        row.cells = used.iter().map(cell).collect();
    }
    Ok(TextTable {
        header_line: header.line,
        columns: used.iter().map(|&at| names[at].into()).collect(),
        rows,
    })
}

/// The one that gives the header the most names.
fn delimiter_of(text: &str) -> u8 {
    let names = |delimiter: &u8| {
        let mut rows = filled_rows(text, *delimiter).map_while(Result::ok);
        // With another delimiter, a blank row such as `;;` would pass for the header.
        let header = rows.find(|row| row.cells.iter().any(|cell| cell.contains(char::is_alphanumeric)));
        header.map_or((0, 0), |row| (row.cells.iter().filter(|it| !is_blank(it)).count(), row.cells.len()))
    };
    DELIMITERS.into_iter().max_by_key(names).unwrap_or(b',')
}

fn filled_rows(text: &str, delimiter: u8) -> impl Iterator<Item = anyhow::Result<TableRow>> {
    // The parser takes any quoting: it would drop a stray quote, or read all later rows into its cell.
    let cell = format!(r#"(?:"(?:[^"]|"")*" *| *(?:[^" \x{delimiter:02x}][^\x{delimiter:02x}]*)?)"#);
    let well_quoted = pattern(&format!(r"\A{cell}(?:\x{delimiter:02x}{cell})*\z"));
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut next_row = move || {
        let (start, mut record) = (reader.position().clone(), StringRecord::new());
        if !reader.read_record(&mut record)? {
            return Ok(None);
        }
        let written = text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or_default();
        let line = start.line() as usize + written.bytes().take_while(|byte| *byte == b'\n').count();
        ensure!(
            well_quoted.is_match(written.trim_matches(['\r', '\n'])),
            "line {line}: a cell starts with a double quote that does not enclose it. Put the whole cell in \
             quotes, with no space before them, and write each quote inside it twice"
        );
        Ok(Some(TableRow { line, cells: record.iter().map(Into::into).collect() }))
    };
    std::iter::from_fn(move || next_row().transpose())
        .filter(|row| !row.as_ref().is_ok_and(|row| filled_width(&row.cells) == 0))
}

/// How many cells there are, up to the last that holds something.
fn filled_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for text in [
            "id,note\n007,\"a, \"\"b\"\"; c\"\n8,",
            " id ; note \n  007;\"a, \"\"b\"\"; c\"\n8;\n",
            "id\tnote\n007\ta, \"b\"; c\n8\t\n",
            "id,note\n007,\"a, \"\"b\"\"; c\"\n\u{feff}id,note\n8,",
            "sep=|\nid|note\n007|a, \"b\"; c\n8|\n",
            "\"sep=;\"\n\"id\";\"note\"\n\"007\";\"a, \"\"b\"\"; c\"\n\"8\";\"\"\n",
            ";;;\n\n;id;note;;\n;007;\"a, \"\"b\"\"; c\";;\n ; ;;\n;8;\n;;;;\n",
        ] {
            let table = read_table(text).unwrap();
            assert_eq!(table.columns, ["id", "note"], "{text}");
            let cells: Vec<_> = table.rows.into_iter().map(|row| row.cells).collect();
            assert_eq!(cells, [["007", "a, \"b\"; c"], ["8", ""]], "{text}");
        }
    }

    #[test]
    fn a_row_knows_the_line_that_it_starts_on() {
        let table = read_table("sep=,\n\n,id\n0,\"a\n\nb\"\n\n\n1,c\n,\n2,d").unwrap();
        assert_eq!((table.header_line, table.columns), (3, vec![String::new(), "id".into()]));
        assert_eq!(Vec::from_iter(table.rows.iter().map(|row| row.line)), [4, 9, 11]);
    }

    #[test]
    fn what_could_be_misread_is_refused_by_line() {
        for (text, cause) in [
            ("\n,,\n", "line 1: the table is empty"),
            ("\nid,note, id\n", "line 2: two columns are named `id`"),
            ("id,note\n\na,b,c\n", "line 3: the row has 3 cells, but the header on line 1 names 2 columns"),
            ("id,note,\na,b,c\n", "line 2: the row has 3 cells"),
            ("id,note\na,b\nc", "line 3: the row has 1 cell,"),
            ("id,note\na,\"b\nc,d\n", "line 2: a cell starts with a double quote"),
            ("id, note\na, \"b\"\n", "line 2: a cell starts with a double quote"),
            ("id\tnote\na\t\"Wren\" is it\n", "line 2: a cell starts with a double quote"),
        ] {
            let error = read_table(text).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{text}: {error}");
        }
    }
}
