//! The keys of a row that hold code: `setup`, `check`, `done` and `server`.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::row::TaskRow;
use crate::config::keep_private;
use crate::types::{Task, TaskCode, TaskCommand, plain_name};

const PAGE: &str = r#"{"page": "JavaScript"}"#;
const COMMAND: &str = r#"{"command": ["program", "argument"]}"#;

/// Takes them from the row. One that has another shape stays there, as metadata.
pub fn take(row: &mut TaskRow) -> TaskCode {
    let code = TaskCode {
        setup: take_key(row, "setup", PAGE),
        check: take_key(row, "check", &format!("{PAGE} or {COMMAND}")),
        done: take_key(row, "done", PAGE),
        server: take_key(row, "server", COMMAND),
    };
    if code.commands().any(|it| it.command.first().is_none_or(|program| program.trim().is_empty())) {
        row.problems.push(format!("a `command` names no program; write it as {COMMAND}"));
    }
    code
}

fn take_key<T: DeserializeOwned>(row: &mut TaskRow, key: &str, form: &str) -> Option<T> {
    let value = row.peek(key).cloned().map(tidied)?;
    let Some(code) = T::deserialize(&value).ok().filter(|_| value.is_object()) else {
        let is_bare_script = value.as_str().is_some_and(|text| text.contains("return "));
        if is_bare_script || ["page", "command"].iter().any(|kind| value.get(kind).is_some()) {
            row.warnings
                .push(format!("`{key}` does not run, and is kept as metadata. To run, it must be {form}"));
        }
        return None;
    };
    row.discard(key);
    Some(code)
}

/// A data frame gives each row the keys of all, as nulls. A command may hold numbers, as in `["sleep", 5]`.
fn tidied(mut code: Value) -> Value {
    if let Value::Object(keys) = code {
        code = keys
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, it)| (plain_name(&key), it))
            .collect();
    }
    let words = code.get_mut("command").and_then(Value::as_array_mut).into_iter().flatten();
    words.filter(|word| word.is_number()).for_each(|word| *word = word.to_string().into());
    code
}

/// A check's program tells how to pass it, so no site may serve a file that a command names.
pub fn keep_named_files_private(tasks: &[Task], task_file: &Path) {
    let folder = task_file.parent().unwrap_or(task_file);
    let names = tasks.iter().flat_map(|task| task.code.commands()).flat_map(TaskCommand::file_names);
    // A server may be told which page to show.
    let files = names.filter(|name| !name.ends_with(".html")).map(|name| folder.join(name));
    files.filter(|file| file.is_file()).for_each(|file| keep_private(&file));
}
