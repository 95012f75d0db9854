//! One table of all figures, with a line for each, so that any CSV reader takes it whole.

use crate::report::tables::{Cell, Table};
use crate::report::units::Unit;
use crate::types::spreadsheet_text;

const COLUMNS: [&str; 11] = [
    "table",
    "row",
    "group",
    "column",
    "value",
    "value_high",
    "correct",
    "unresolved",
    "total",
    "interval_low",
    "interval_high",
];

pub fn render(tables: &[Table], warnings: &[String]) -> anyhow::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    let mut write = |place: [&str; 4], values: Vec<String>| {
        let mut record: Vec<String> = place.iter().map(|&text| text.into()).chain(values).collect();
        record.resize(COLUMNS.len(), String::new());
        writer.write_record(record.iter().map(|field| spreadsheet_text(field).into_owned()))
    };
    for table in tables {
        for row in &table.rows {
            let Some((name, group)) = row.labels.split_first() else { continue };
            for (column, cell) in table.columns.iter().zip(&row.cells) {
                write([&table.id, name, &group.join(" / "), &column.full_title()], values(cell))?;
            }
        }
        for line in table.footer() {
            write(["note", &table.id, "", ""], vec![line.into()])?;
        }
    }
    for warning in warnings {
        write(["warning", "", "", ""], vec![warning.clone()])?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// From the column `value` on.
fn values(cell: &Cell) -> Vec<String> {
    match cell {
        Cell::Empty => Vec::new(),
        Cell::Text(text) => vec![text.clone()],
        Cell::Number(value, unit) => vec![unit.plain(*value)],
        Cell::Accuracy(estimate) => vec![
            estimate.percent.to_string(),
            estimate.percent_high.to_string(),
            estimate.correct.map(|correct| correct.to_string()).unwrap_or_default(),
            estimate.unresolved.to_string(),
            estimate.total.to_string(),
            estimate.interval[0].to_string(),
            estimate.interval[1].to_string(),
        ],
        Cell::Difference { points, interval } => {
            let mut values = vec![Unit::Percent.plain(*points)];
            values.resize(5, String::new());
            values.extend(interval.map(|end| Unit::Percent.plain(end)));
            values
        }
    }
}
