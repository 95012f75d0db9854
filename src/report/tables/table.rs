//! A table in no particular format.

use std::ops::Range;

use crate::report::figures::Estimate;
use crate::report::units::Unit;

/// The space around a cell's text.
const GUTTER: usize = 2;
/// The seven domains read better together, even if a little too wide.
const LONGEST_UNCUT_GROUP: usize = 7;

#[derive(Debug, Clone, Default)]
pub struct Table {
    /// For programs.
    pub id: String,
    pub title: String,
    /// Whether a paper can refer to it by its id. Ids repeat from one report to the next, so most have no label.
    pub has_label: bool,
    /// The titles of the columns that say what a row is about.
    pub stubs: Vec<String>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
    /// Further notes, for which the viewer has links instead.
    pub task_lists: Vec<String>,
    /// Whether a figure stands over its count and interval, where the format allows, to save width.
    pub is_stacked: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// A title over neighbouring columns, or empty.
    pub group: String,
    pub title: String,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub labels: Vec<String>,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone)]
pub enum Cell {
    Empty,
    Text(String),
    Number(f64, Unit),
    Accuracy(Estimate),
    /// In percentage points.
    Difference {
        points: f64,
        interval: [f64; 2],
    },
}

impl Table {
    pub fn new(id: impl Into<String>, title: impl Into<String>, stubs: &[&str]) -> Self {
        let stubs = stubs.iter().map(|&stub| stub.into()).collect();
        Self { id: id.into(), title: title.into(), stubs, ..Self::default() }
    }

    pub fn add_columns(&mut self, group: &str, titles: impl IntoIterator<Item = impl Into<String>>) {
        self.columns
            .extend(titles.into_iter().map(|title| Column { group: group.into(), title: title.into() }));
    }

    pub fn add_row(&mut self, labels: &[&str], cells: impl IntoIterator<Item = Cell>) {
        let labels = labels.iter().map(|&label| label.into()).collect();
        self.rows.push(Row { labels, cells: cells.into_iter().collect() });
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn footer(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().chain(&self.task_lists).map(String::as_str)
    }

    pub fn lines(&self, cell: &Cell) -> Vec<String> {
        if self.is_stacked { cell.parts() } else { vec![cell.inline()] }
    }

    /// Whether a column holds words, which read best from the left.
    pub fn is_text(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row.cells.get(column), Some(Cell::Text(_))))
    }

    /// The columns under each title of a group.
    pub fn groups(&self) -> impl Iterator<Item = &[Column]> {
        self.columns.chunk_by(|a, b| a.group == b.group)
    }

    /// The table as several of about `width` characters, cut between groups of columns where that is enough.
    pub fn split(&self, width: usize) -> Vec<Self> {
        let room = width.saturating_sub(self.stub_width());
        let widths: Vec<usize> = (0..self.columns.len()).map(|column| self.column_width(column)).collect();
        let fits = |columns: Range<usize>| widths[columns].iter().sum::<usize>() <= room;
        let mut parts: Vec<Range<usize>> = Vec::new();
        let mut start = 0;
        for group in self.groups() {
            let end = start + group.len();
            let is_short = !group[0].group.is_empty() && group.len() <= LONGEST_UNCUT_GROUP;
            let step = if is_short || fits(start..end) { group.len() } else { 1 };
            for first in (start..end).step_by(step) {
                let needed = if first == start { end } else { first + step };
                match parts.last_mut() {
                    Some(part) if fits(part.start..needed) => part.end = first + step,
                    _ => parts.push(first..first + step),
                }
            }
            start = end;
        }
        parts.into_iter().map(|columns| self.part(columns)).collect()
    }

    fn part(&self, columns: Range<usize>) -> Self {
        let row = |row: &Row| Row { labels: row.labels.clone(), cells: row.cells[columns.clone()].to_vec() };
        Self {
            stubs: self.stubs.clone(),
            columns: self.columns[columns.clone()].to_vec(),
            rows: self.rows.iter().map(row).collect(),
            is_stacked: self.is_stacked,
            ..Self::default()
        }
    }

    fn stub_width(&self) -> usize {
        let widest = |stub: usize| self.rows.iter().map(|row| row.labels[stub].chars().count()).max();
        (0..self.stubs.len()).map(|stub| widest(stub).unwrap_or(0) + GUTTER).sum()
    }

    fn column_width(&self, column: usize) -> usize {
        let lines = self.rows.iter().flat_map(|row| self.lines(&row.cells[column]));
        let texts = lines.chain([self.columns[column].title.clone()]);
        texts.map(|text| text.chars().count()).max().unwrap_or(0) + GUTTER
    }
}

impl Column {
    /// For formats with one line of titles.
    pub fn full_title(&self) -> String {
        if self.group.is_empty() { self.title.clone() } else { format!("{}: {}", self.group, self.title) }
    }
}

impl Cell {
    pub fn number(value: Option<f64>, unit: Unit) -> Self {
        value.map_or(Self::Empty, |value| Self::Number(value, unit))
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64, Unit::Count)
    }

    pub fn accuracy(estimate: Option<Estimate>) -> Self {
        estimate.map_or(Self::Empty, Self::Accuracy)
    }

    /// The figure, and then what qualifies it.
    pub fn parts(&self) -> Vec<String> {
        match self {
            Self::Empty => vec!["–".into()],
            Self::Text(text) => vec![text.clone()],
            Self::Number(value, unit) => vec![unit.show(*value)],
            Self::Difference { points, interval: [low, high] } => {
                vec![format!("{points:+.1}"), format!("[{low:+.1}, {high:+.1}]")]
            }
            Self::Accuracy(Estimate {
                percent,
                percent_high,
                correct,
                unresolved,
                total,
                interval: [low, high],
            }) => {
                let figure = if *unresolved == 0 {
                    percent.to_string()
                } else {
                    format!("{percent}–{percent_high}")
                };
                let count = match (correct, unresolved) {
                    (None, _) => format!("n={total}"),
                    (Some(correct), 0) => format!("{correct}/{total}"),
                    (Some(correct), _) => format!("{correct}–{}/{total}", correct + unresolved),
                };
                vec![figure, count, format!("[{low}, {high}]")]
            }
        }
    }

    pub fn inline(&self) -> String {
        match self.parts().as_slice() {
            [figure, count, interval] => format!("{figure} ({count}) {interval}"),
            parts => parts.join(" "),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_table_is_cut_between_groups_and_then_within_one() {
        let mut table = Table::new("t", "T", &["Run"]);
        for (group, columns) in [("a", 2), ("b", 2), ("c", 1), ("d", 8)] {
            table.add_columns(group, vec![format!("{group:>8}"); columns]);
        }
        table.add_row(&["12345678"], vec![Cell::Empty; 13]);
        let cut = |width: usize| -> Vec<String> {
            let groups = |part: &Table| part.columns.iter().map(|column| column.group.as_str()).collect();
            table.split(width).iter().map(groups).collect()
        };
        assert_eq!(cut(140), ["aabbcdddddddd"]);
        assert_eq!(cut(40), ["aa", "bbc", "ddd", "ddd", "dd"]);
        assert_eq!(cut(0).len(), 11);
    }
}
