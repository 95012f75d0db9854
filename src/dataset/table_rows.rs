//! The rows of a CSV or TSV file, as the JSON that they would be in JSON Lines.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use serde_json::value::RawValue;

use super::python_literal;
use super::read::FORMATS;
use crate::files::{TableRow, TextTable, read_table};
use crate::types::{pattern, plain_name};

/// What a column holds, which its cells cannot tell: `[1]` is a list as a ground truth, and text as a prompt.
#[derive(Clone, Copy, PartialEq)]
enum ColumnKind {
    /// The row numbers that pandas and R write.
    Index,
    Id,
    Prompt,
    Truth,
    /// As text it would be metadata, and the task would run without it.
    Object,
    Other,
}

impl ColumnKind {
    fn of(name: &str) -> Self {
        match plain_name(name).as_str() {
            _ if name.is_empty() || name.starts_with("Unnamed: ") => Self::Index,
            "id" | "taskid" => Self::Id,
            "groundtruth" | "finalanswer" => Self::Truth,
            "setup" | "check" | "done" | "server" | "viewport" => Self::Object,
            plain if FORMATS.iter().any(|format| plain_name(format.prompt_key) == plain) => Self::Prompt,
            _ => Self::Other,
        }
    }
}

/// Each row's line, with its JSON or why there is none.
pub type TableRows = Vec<(usize, Result<Box<RawValue>, String>)>;

/// An error starts with its line.
pub fn table_rows(text: &str) -> anyhow::Result<TableRows> {
    let mut table = read_table(text)?;
    table.columns.iter_mut().for_each(respell_setting);
    let kinds: Vec<_> = table.columns.iter().map(|name| ColumnKind::of(name)).collect();
    anyhow::ensure!(
        table.columns.iter().any(|name| plain_name(name).starts_with("setup"))
            || kinds.contains(&ColumnKind::Prompt),
        "line {}: no column is named `task_prompt`. The header must come first, and name `id` and `task_prompt`",
        table.header_line
    );
    for place in (0..kinds.len()).filter(|&place| kinds[place] == ColumnKind::Id) {
        restore_whole_numbers(&mut table, place);
    }
    Ok(table.rows.iter().map(|row| (row.line, json_of(row, &table.columns, &kinds))).collect())
}

/// A row's settings are known only by their exact keys, and a header is apt to say `Max Steps`.
fn respell_setting(name: &mut String) {
    let settings = ["max_steps", "viewport", "start_time", "storage_state"];
    if let Some(key) = settings.into_iter().find(|key| plain_name(key) == plain_name(name)) {
        *name = key.into();
    }
}

/// A data frame writes 1 as `1.0`, and then does so all the way down. Among other ids, `1.0` is meant.
fn restore_whole_numbers(table: &mut TextTable, place: usize) {
    let float = pattern(r"^[0-9]+\.0$");
    if table.rows.iter().all(|row| float.is_match(&row.cells[place])) {
        table.rows.iter_mut().map(|row| &mut row.cells[place]).for_each(|id| id.truncate(id.len() - 2));
    }
}

/// It is put together as text, since a parsed number would lose digits.
fn json_of(row: &TableRow, columns: &[String], kinds: &[ColumnKind]) -> Result<Box<RawValue>, String> {
    let entry = |key: &str, json: &str| format!("{}:{json}", Value::from(key));
    let (mut entries, mut nested) = (Vec::new(), BTreeMap::<&str, Vec<String>>::new());
    for ((name, &kind), cell) in columns.iter().zip(kinds).zip(&row.cells) {
        if kind == ColumnKind::Index || cell.trim().is_empty() {
            continue;
        }
        let json = json_of_cell(cell, kind).map_err(|cause| format!("`{name}` {cause}"))?;
        match name.split_once('.').filter(|(outer, _)| is_flattened(outer)) {
            Some((outer, inner)) => nested.entry(outer).or_default().push(entry(inner, &json)),
            None => entries.push(entry(name, &json)),
        }
    }
    let object = |entries: &[String]| format!("{{{}}}", entries.join(","));
    entries.extend(nested.iter().map(|(outer, inner)| entry(outer, &object(inner))));
    RawValue::from_string(object(&entries)).map_err(|error| error.to_string())
}

/// Whether a column such as `check.page` is a part of an object, as pandas' `json_normalize` writes it.
fn is_flattened(outer: &str) -> bool {
    matches!(ColumnKind::of(outer), ColumnKind::Object | ColumnKind::Truth) || outer == "dimensions"
}

fn json_of_cell(cell: &str, kind: ColumnKind) -> Result<String, String> {
    static ROUNDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?[0-9](?:[.,][0-9]+)?E\+[0-9]{2,}$"));
    static FAILED_FORMULA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!|ERROR!)$"));
    static WHOLE_FLOAT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?(?:0|[1-9][0-9]{0,14})\.0$"));
    const AS_TEXT: &str = "Format the column as text, and enter the value again";
    let (trimmed, text) = (cell.trim(), |text: &str| Value::from(text).to_string());
    match kind {
        ColumnKind::Id | ColumnKind::Truth if ROUNDED.is_match(trimmed) => Err(format!(
            "is {trimmed}, as a spreadsheet shortens a long number, so its digits are lost. {AS_TEXT}; \
             if it is meant so, write a small `e`"
        )),
        ColumnKind::Id | ColumnKind::Truth | ColumnKind::Prompt if FAILED_FORMULA.is_match(trimmed) => {
            Err(format!("is {trimmed}, as a spreadsheet shows text that it took for a formula. {AS_TEXT}"))
        }
        ColumnKind::Prompt => Ok(text(cell)),
        ColumnKind::Id => Ok(text(trimmed)),
        // As a number, which is how JSON would have it, the rules take it for the whole number too.
        ColumnKind::Truth if WHOLE_FLOAT.is_match(trimmed) => Ok(trimmed.into()),
        _ => match list_or_object(trimmed) {
            Some(json) => Ok(json),
            None if kind == ColumnKind::Object && trimmed.starts_with('{') => {
                Err("starts as an object, but is not valid JSON; check its quotes and brackets".into())
            }
            None => Ok(text(if kind == ColumnKind::Truth { cell } else { trimmed })),
        },
    }
}

fn list_or_object(cell: &str) -> Option<String> {
    let is_json = |text: &String| serde_json::from_str::<&RawValue>(text).is_ok();
    let cell = Some(cell).filter(|cell| cell.starts_with(['{', '[']))?;
    Some(cell.to_owned()).filter(is_json).or_else(|| Some(python_literal::as_json(cell)).filter(is_json))
}
