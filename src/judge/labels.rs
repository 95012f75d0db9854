//! A reader's verdicts, from a table such as the viewer gives or a spreadsheet saves.

use std::path::Path;

use crate::files::{read_table, read_text};
use crate::types::{BadInput, plain_name};

const MAX_MIB: u64 = 64;
const MOST_PROBLEMS: usize = 20;
/// Spreadsheets save a truth value in the language of their menus.
const YES: &str = "true t yes y 1 1.0 correct wahr vrai verdadero vero waar verdadeiro sant prawda истина";
const NO: &str = "false f no n 0 0.0 wrong incorrect falsch faux falso onwaar falskt fałsz ложь";

pub struct LabelRow {
    pub line: usize,
    pub task_id: String,
    pub attempt: Option<u32>,
    pub rerun: Option<u32>,
    pub correct: bool,
    pub note: String,
}

/// The rows whose `correct` is filled in. There is at least one.
pub fn read_labels(path: &Path) -> Result<Vec<LabelRow>, BadInput> {
    let table = read_table(&read_text(path, "label file", MAX_MIB)?)
        .map_err(|error| BadInput::new(format!("{}, {error:#}", path.display())))?;
    let column = |name: &str| {
        let mut places =
            (0..table.columns.len()).filter(|&at| plain_name(&table.columns[at]) == plain_name(name));
        match (places.next(), places.next()) {
            (place, None) => Ok(place),
            _ => Err(problems(
                path,
                [(table.header_line, format!("two columns are named `{name}`; remove one"))],
            )),
        }
    };
    let (Some(task_id), Some(correct)) = (column("task_id")?, column("correct")?) else {
        let found = format!(
            "the first row must name the columns task_id and correct, but has {:.200}",
            table.columns.join(", ")
        );
        return Err(problems(path, [(table.header_line, found)]));
    };
    let (attempt, rerun, note) = (column("attempt")?, column("rerun")?, column("note")?);

    let (mut labels, mut faults) = (Vec::new(), Vec::new());
    for row in table.rows.iter().filter(|row| !row.cells[correct].trim().is_empty()) {
        let cell = |place: Option<usize>| place.map_or("", |place| row.cells[place].trim());
        let read = || {
            Ok(LabelRow {
                line: row.line,
                task_id: row.cells[task_id].clone(),
                attempt: whole_number("attempt", cell(attempt))?,
                rerun: whole_number("rerun", cell(rerun))?,
                correct: truth_value(cell(Some(correct)))?,
                note: cell(note).into(),
            })
        };
        match read() {
            Ok(label) => labels.push(label),
            Err(cause) => faults.push((row.line, cause)),
        }
    }
    if labels.is_empty() && faults.is_empty() {
        faults.push((table.header_line, "no row has a value under `correct`; write true or false".into()));
    }
    problems(path, faults).into_result().map(|()| labels)
}

/// The first few, each with its line.
pub fn problems(path: &Path, faults: impl IntoIterator<Item = (usize, String)>) -> BadInput {
    let placed = |(line, cause)| format!("{}, line {line}: {cause}", path.display());
    BadInput { problems: faults.into_iter().take(MOST_PROBLEMS).map(placed).collect() }
}

fn truth_value(cell: &str) -> Result<bool, String> {
    let word = cell.to_lowercase();
    let spelled =
        [(YES, true), (NO, false)].into_iter().find(|(words, _)| words.split(' ').any(|it| it == word));
    spelled.map(|(_, value)| value).ok_or_else(|| format!("`correct` is {cell:?}; write true or false"))
}

/// A data frame writes `2.0` in a column that has gaps.
fn whole_number(name: &str, cell: &str) -> Result<Option<u32>, String> {
    let read = || cell.strip_suffix(".0").unwrap_or(cell).parse();
    (!cell.is_empty())
        .then(read)
        .transpose()
        .map_err(|_| format!("`{name}` is {cell:?}; write a whole number"))
}
