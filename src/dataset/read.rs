//! From a task file to tasks, or to all that is wrong with it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::row::TaskRow;
use super::rows::{JsonRows, LocatedRow, without_python_floats};
use super::table_rows::table_rows;
use super::wrapper::unwrapped;
use super::{Solution, online_mind2web, sign_in, task_code, webforge, webvoyager};
use crate::config::keep_private;
use crate::files::read_text;
use crate::types::{BadInput, Task, TaskCode};

pub const MAX_FILE_MIB: u64 = 256;
/// Past this many, it is probably not a task file at all.
const MAX_PROBLEMS: usize = 50;

/// One benchmark's rows.
pub struct BenchmarkFormat {
    /// The key that holds the prompt, by which its rows are recognised.
    pub prompt_key: &'static str,
    /// The key that holds the start page, by which a row that lacks its prompt is recognised.
    pub url_key: &'static str,
    /// The keys that may hold the ground truth.
    pub truth_keys: &'static [&'static str],
    pub read: fn(&mut TaskRow, TaskCode) -> Task,
}

pub const FORMATS: [&BenchmarkFormat; 3] = [&webforge::FORMAT, &webvoyager::FORMAT, &online_mind2web::FORMAT];

/// Reads a task file, in the file's order.
pub fn read_tasks(path: &Path) -> Result<Vec<Task>, BadInput> {
    let (tasks, bad) = read_sound_tasks(path);
    bad.into_result().map(|()| tasks)
}

/// The rows that could be read, and what is wrong with the rest, for a caller that has more to check.
pub fn read_sound_tasks(path: &Path) -> (Vec<Task>, BadInput) {
    keep_private(path);
    keep_private(&Solution::folder(path));
    match read_text(path, "task file", MAX_FILE_MIB) {
        Ok(text) => {
            let (mut tasks, bad) = parse_tasks(&text, &path.display().to_string());
            tasks.iter_mut().for_each(|task| sign_in::take_storage_state(task, path));
            task_code::keep_named_files_private(&tasks, path);
            (tasks, bad)
        }
        Err(bad) => (Vec::new(), bad),
    }
}

/// `name` stands for the text in errors.
pub(super) fn parse_tasks(text: &str, name: &str) -> (Vec<Task>, BadInput) {
    let read = if JsonRows::are_json(text) {
        let text = without_python_floats(text);
        unwrapped(&text).map(|rows| tasks_of(rows, name)).map_err(|cause| format!("{name} {cause}"))
    } else {
        let table = table_rows(text).map_err(|cause| {
            format!("{name}, {cause}. (The file does not start as JSON does, so it is read as CSV or TSV.)")
        });
        table.map(|rows| {
            tasks_of(rows.iter().map(|(line, json)| (*line, json.as_deref().map_err(Clone::clone))), name)
        })
    };
    read.unwrap_or_else(|problem| (Vec::new(), BadInput::new(problem)))
}

fn tasks_of<'a>(rows: impl Iterator<Item = LocatedRow<'a>>, name: &str) -> (Vec<Task>, BadInput) {
    let (mut tasks, mut bad, mut first_lines) = (Vec::new(), BadInput::default(), HashMap::new());
    let mut warned = HashSet::new();
    // A row with neither key is taken to be like the one before, so that the error names the right key.
    let mut format = FORMATS[0];
    for (line, json) in rows {
        if bad.problems.len() >= MAX_PROBLEMS {
            bad.push(format!("{name}: too many problems; line {line} and the rest were not read"));
            break;
        }
        let problems = json.and_then(TaskRow::parse).map(|mut row| {
            let by_prompt = FORMATS.into_iter().find(|format| row.has(format.prompt_key));
            let by_url = || FORMATS.into_iter().find(|format| row.has(format.url_key));
            format = by_prompt.or_else(by_url).unwrap_or(format);
            let code = task_code::take(&mut row);
            if code.check.is_none() {
                row.refuse_other_name("answer", format.truth_keys);
            }
            row.refuse_other_name("start_url", &[format.url_key]);
            let task = (format.read)(&mut row, code);
            if task.code.server.is_some() && task.live_url().is_some() {
                row.problems.push(format!("with a `server`, `{}` must be a path on it", format.url_key));
            }
            for warning in row.warnings.drain(..).filter(|warning| warned.insert(warning.clone())) {
                tracing::warn!("{name}, first on line {line}: {warning}");
            }
            if let Some(first) = first_lines.get(&task.id) {
                let id = task.id.as_str();
                row.problems
                    .push(format!("duplicate id {id:?}, first used on line {first}; give each task its own"));
            } else if !task.id.as_str().is_empty() {
                first_lines.insert(task.id.clone(), line);
            }
            tasks.extend(row.problems.is_empty().then_some(task));
            row.problems
        });
        let problems = problems.unwrap_or_else(|cause| vec![cause]);
        if !problems.is_empty() {
            bad.push(format!("{name}, line {line}: {}", problems.join("; ")));
        }
    }
    if tasks.is_empty() && bad.is_empty() {
        bad.push(format!("{name} is empty: it holds no tasks"));
    }
    (tasks, bad)
}
