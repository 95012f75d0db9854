//! WebVoyager's `reference_answer.json`, in which answer `n` of a site belongs to the task `<site>--<n>`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::read::MAX_FILE_MIB;
use super::row::standard;
use crate::files::read_text;
use crate::types::{BadInput, Task, parse_as_written};

#[derive(Deserialize)]
struct Site {
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    id: Value,
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(deserialize_with = "as_written")]
    ans: Value,
}

fn as_written<'de, D: Deserializer<'de>>(json: D) -> Result<Value, D::Error> {
    parse_as_written(<&RawValue>::deserialize(json)?.get()).map_err(D::Error::custom)
}

/// Gives each task its answer as the ground truth. A file that has one for none of them is an error.
pub fn attach_answers<'a>(
    path: &Path,
    tasks: impl IntoIterator<Item = &'a mut Task>,
) -> Result<(), BadInput> {
    let answers = read_answers(path)?;
    let (mut attached, mut without) = (0, 0);
    for task in tasks {
        match answers.get(task.id.as_str()) {
            Some(answer) => {
                task.ground_truth = Some(answer.ans.clone());
                task.truth_is_example = !answer.kind.trim().eq_ignore_ascii_case("golden");
                attached += 1;
            }
            None if task.ground_truth.is_none() => without += 1,
            None => {}
        }
    }
    if attached == 0 {
        return Err(BadInput::new(format!(
            "{} has no answer for any of these tasks; it serves those with ids such as Amazon--3",
            path.display()
        )));
    }
    if without > 0 {
        tracing::warn!("{} has no answer for {without} of the tasks", path.display());
    }
    Ok(())
}

/// By task id, without those that are blank.
fn read_answers(path: &Path) -> Result<HashMap<String, Answer>, BadInput> {
    let name = path.display();
    let sites: BTreeMap<String, Site> = serde_json::from_str(&read_text(path, "answers file", MAX_FILE_MIB)?)
        .map_err(|error| {
            BadInput::new(format!("{name} is not in the form of WebVoyager's reference_answer.json: {error}"))
        })?;
    let mut by_id = HashMap::new();
    for (site, Site { answers }) in sites {
        for answer in answers {
            let id = format!("{site}--{}", standard(answer.id.clone()));
            let is_blank =
                answer.ans.is_null() || answer.ans.as_str().is_some_and(|ans| ans.trim().is_empty());
            if !is_blank && by_id.insert(id.clone(), answer).is_some() {
                return Err(BadInput::new(format!("{name} has two answers for {id:?}; keep one")));
            }
        }
    }
    Ok(by_id)
}
