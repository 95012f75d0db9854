//! Aligned text.

use comfy_table::{CellAlignment, ContentArrangement, LineStyle, TableStyle};

use crate::report::tables::Table;
use crate::types::printable;

const WIDTH: usize = 120;
const STYLE: TableStyle = TableStyle::new().header_separator(LineStyle::none().fill('─'));

pub fn render(tables: &[Table], paragraphs: &[String], warnings: &[String]) -> String {
    let mut sections: Vec<String> = tables.iter().map(section).collect();
    sections.extend(paragraphs.iter().map(|paragraph| printable(paragraph)));
    // Last, where they stay on the screen.
    let warnings: Vec<String> = warnings.iter().map(|text| format!("Warning: {}", printable(text))).collect();
    sections.extend((!warnings.is_empty()).then(|| warnings.join("\n")));
    sections.join("\n\n\n")
}

fn section(table: &Table) -> String {
    let mut paragraphs = vec![printable(&table.title)];
    paragraphs.extend(table.split(WIDTH).iter().map(grid));
    let notes: Vec<String> = table.footer().map(printable).collect();
    paragraphs.extend((!notes.is_empty()).then(|| notes.join("\n")));
    paragraphs.join("\n\n")
}

fn grid(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(STYLE).set_content_arrangement(ContentArrangement::Disabled);
    grid.set_header(
        table
            .stubs
            .iter()
            .chain(table.columns.iter().map(|column| &column.title))
            .map(|title| printable(title)),
    );
    for row in &table.rows {
        let lines =
            |cell| table.lines(cell).iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
        grid.add_row(row.labels.iter().map(|label| printable(label)).chain(row.cells.iter().map(lines)));
    }
    for (index, column) in grid.column_iter_mut().skip(table.stubs.len()).enumerate() {
        column.set_cell_alignment(if table.is_text(index) {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    let titles = group_titles(table, &mut grid);
    if titles.is_empty() { grid.trim_fmt() } else { format!("{titles}\n{}", grid.trim_fmt()) }
}

/// The line over the columns' own titles. A group's first column is widened where its title needs the room.
fn group_titles(table: &Table, grid: &mut comfy_table::Table) -> String {
    let widths: Vec<usize> =
        grid.column_max_content_widths().iter().map(|&width| usize::from(width) + 2).collect();
    let mut start = table.stubs.len();
    let mut line = " ".repeat(widths[..start].iter().sum());
    for group in table.groups() {
        let title = &group[0].group;
        let room = widths[start..start + group.len()].iter().sum::<usize>() - 2;
        let lacking = title.chars().count().saturating_sub(room);
        if let Some(first) = grid.column_mut(start) {
            first.set_padding((1 + lacking as u16, 1));
        }
        line += &match room.saturating_sub(title.chars().count()) {
            _ if title.is_empty() => " ".repeat(room + 2),
            ..4 => format!(" {title:>room$} "),
            _ => format!(" {:─^room$} ", format!(" {title} ")),
        };
        start += group.len();
    }
    line.trim_end().into()
}
