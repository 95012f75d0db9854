//! A run in the forms that other programs read, one folder a form, and what those have in common.

mod atif;
mod image_folder;
mod mind2web;
mod sft;

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::{Attempt, AttemptResult, Run, StoredTool, folder_name};
use crate::types::{BadInput, Status, Task, TaskId, ToolCall, Verdict, parse_unrounded};
pub use atif::export_atif;
pub use mind2web::{ExportForm, export_online_mind2web};
pub use sft::{SftOptions, SftSummary, export_sft};

/// A completed attempt with its status, which the store cannot work out.
pub struct JudgedAttempt<'a> {
    pub run_name: &'a str,
    pub task: &'a Task,
    pub attempt: &'a Attempt,
    pub result: &'a AttemptResult,
    pub status: Status,
    pub verdict: Option<&'a Verdict>,
}

impl JudgedAttempt<'_> {
    fn reward(&self) -> Option<f64> {
        Some(self.verdict?.reward(self.result.reward))
    }
}

/// Online-Mind2Web's scripts take a folder's name for the task's id, so capitals and inner spaces stay where safe.
fn names(run: &Run) -> HashMap<&TaskId, String> {
    let folded = |id: &TaskId| id.as_str().to_ascii_lowercase().replace(' ', "_");
    let ids = || run.tasks.iter().map(|entry| &entry.task.id);
    let mut sharers: HashMap<String, usize> = HashMap::new();
    ids().for_each(|id| *sharers.entry(folded(id)).or_default() += 1);
    let name = |id: &TaskId| {
        let folded = folded(id);
        let is_safe = folder_name(&TaskId::new(&folded)) == folded && !id.as_str().ends_with(' ');
        if is_safe && sharers[&folded] == 1 { id.to_string() } else { folder_name(id) }
    };
    ids().map(|id| (id, name(id))).collect()
}

/// Repeats lie side by side, as those scripts look only one folder deep.
fn attempt_folder(names: &HashMap<&TaskId, String>, task: &Task, attempt: &Attempt) -> String {
    let repeat = if attempt.number == 1 { String::new() } else { format!("~attempt-{}", attempt.number) };
    format!("{}{repeat}", names[&task.id])
}

/// Refuses an `out` that is a file, or one of the runs.
fn check_is_folder<'a>(out: &Path, roots: impl IntoIterator<Item = &'a Path>) -> Result<(), BadInput> {
    let Ok(real) = out.canonicalize() else { return Ok(()) };
    if roots.into_iter().any(|root| root.canonicalize().is_ok_and(|root| root == real)) {
        return Err(refuse(format!("{} is the run itself", out.display())));
    }
    if real.is_dir() { Ok(()) } else { Err(refuse(format!("{} is a file", out.display()))) }
}

fn refuse(cause: String) -> BadInput {
    BadInput::new(format!("--out: {cause}. Name a new or empty folder."))
}

/// `stem`, with the ending of that image of the trace.
fn file_name(stem: &str, image: &str) -> String {
    format!("{stem}.{}", if image.ends_with(".png") { "png" } else { "jpg" })
}

/// `None` unless they are a JSON object.
fn arguments_of(call: &ToolCall) -> Option<Value> {
    parse_unrounded(&call.arguments).ok().filter(Value::is_object)
}

/// The tool as chat completions declare it. Only its provider knows a native tool's schema, so the declaration that
/// was sent stands as the description.
fn declaration(tool: &StoredTool) -> Value {
    let function = match tool {
        StoredTool::Function { name, description, parameters } => {
            json!({"name": name, "description": description, "parameters": parameters})
        }
        StoredTool::Native(sent) => json!({
            "name": sent["name"].as_str().unwrap_or("computer"),
            "description": sent.to_string(),
            "parameters": {"type": "object", "properties": {}},
        }),
    };
    json!({"type": "function", "function": function})
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    object
}
