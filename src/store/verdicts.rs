//! What judging leaves in an attempt's folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::attempt::{Author, is_of_a_later_release};
use super::earlier::keep_damaged;
use super::foreign::python_harness;
use super::layout::VERDICTS;
use super::{Attempt, AttemptOutcome, AttemptResult, FORMAT_VERSION};
use crate::files::{read_json, write_json};
use crate::types::{Method, Task, Usage, Verdict, digest};

const PAID_REPLIES: &str = "judge_replies.json";
const MIRRORED_METHOD: &str = "judge_method";
const MIRRORED: [&str; 3] = ["judge_correct", "judge_reason", MIRRORED_METHOD];

/// The keys of `body`, after the format's version.
#[derive(Serialize)]
pub(super) struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    body: T,
}

impl<T> Versioned<T> {
    pub(super) fn new(body: T) -> Self {
        Self { format_version: FORMAT_VERSION, body }
    }
}

/// Entries stay as they were read, so that what a later release added outlives our writing the file again.
#[derive(Default, Serialize, Deserialize)]
struct VerdictsFile {
    verdicts: Vec<Value>,
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

impl VerdictsFile {
    /// With the verdicts whose method this release knows.
    fn read(path: &Path) -> anyhow::Result<Option<(Self, Vec<Verdict>)>> {
        let Some(mut file) = read_json::<Self>(path)? else { return Ok(None) };
        file.other_keys.remove("format_version");
        let known = file.verdicts.iter().filter(|entry| !has_later_method(entry)).map(Verdict::deserialize);
        let known =
            known.collect::<Result<_, _>>().with_context(|| format!("{} is damaged", path.display()))?;
        Ok(Some((file, known)))
    }

    /// Makes `verdicts` the known ones. They are some of those that were there, in their order, and then new ones.
    fn write(path: &Path, verdicts: &[Verdict]) -> anyhow::Result<()> {
        let mut file = match Self::read(path) {
            Ok(read) => read.unwrap_or_default().0,
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(_) => keep_damaged(path).map(|_| Self::default())?,
        };
        let is =
            |entry: &Value, verdict: &Verdict| Verdict::deserialize(entry).is_ok_and(|it| it == *verdict);
        let (before, mut due) = (file.verdicts.clone(), verdicts.iter().peekable());
        file.verdicts
            .retain(|entry| has_later_method(entry) || due.next_if(|verdict| is(entry, verdict)).is_some());
        let as_stored =
            |verdict| before.iter().find(|entry| is(entry, verdict)).cloned().unwrap_or(json!(verdict));
        file.verdicts.extend(due.map(as_stored));
        write_json(path, &Versioned::new(file))
    }
}

fn has_later_method(entry: &Value) -> bool {
    is_of_a_later_release::<Method>(&entry["method"])
}

/// A hash of what a method judges, so that a verdict goes stale when that changes.
pub fn fingerprint(method: Method, task: &Task, result: &AttemptResult) -> String {
    let truth = || (task.truth_text().filter(|truth| !truth.trim().is_empty()), task.truth_is_example);
    let judged = match method {
        Method::Rules => json!([result.answer, truth(), result.success, result.finish_reason]),
        Method::Check => json!(result.check),
        Method::Model => json!([result.answer, truth()]),
        // Turns and time tell one run of an attempt from another without its trace being read.
        Method::Screenshots | Method::Webjudge | Method::Label => {
            json!([result.answer, result.llm_turns, format!("{:.3}", result.elapsed_time_seconds)])
        }
    };
    digest(judged.to_string())
}

/// An attempt's verdicts, oldest first, and a warning if its files are damaged or disagree.
pub(super) fn read(path: &Path, result: &AttemptResult) -> (Vec<Verdict>, Option<String>) {
    let (file, verdicts) = match VerdictsFile::read(&path.with_file_name(VERDICTS)) {
        Ok(Some(read)) => read,
        Ok(None) => {
            return (Vec::from_iter(python_harness::verdict(result).filter(|_| !is_our_mirror(path))), None);
        }
        Err(error) if error.is::<io::Error>() => return (Vec::new(), Some(format!("{error:#}"))),
        Err(error) => return (Vec::new(), Some(format!("{error:#}. The attempt has to be judged again."))),
    };
    if let Some(entry) = file.verdicts.iter().find(|entry| has_later_method(entry)) {
        let method = &entry["method"];
        return (
            verdicts,
            Some(format!("verdicts by {method} are kept, but only a later webforge counts them")),
        );
    }
    let is_edited = python_harness::verdict(result).is_some_and(|mirrored| {
        !verdicts
            .iter()
            .any(|verdict| (verdict.correct, &verdict.reason) == (mirrored.correct, &mirrored.reason))
    });
    let warning = is_edited.then(|| {
        format!("the verdict in {} does not count, as it is none of those in {VERDICTS}", path.display())
    });
    (verdicts, warning)
}

/// Without its `verdicts.json`, nothing tells what a mirrored verdict was about.
fn is_our_mirror(path: &Path) -> bool {
    let keys = read_json::<BTreeMap<String, IgnoredAny>>(path).ok().flatten();
    keys.is_some_and(|keys| keys.contains_key(MIRRORED_METHOD))
}

impl Attempt {
    /// Stores the verdict as the latest, in place of the same one that its judge gave when asked the same. A model's
    /// opposite one stays on record.
    pub fn record_verdict(&mut self, verdict: Verdict) -> anyhow::Result<()> {
        let mut verdicts = self.verdicts.clone();
        verdicts.retain(|old| {
            let is_repeated = old.answers_the_same_question(&verdict) && old.correct == verdict.correct;
            old.method != verdict.method || (old.method.asks_model() && !is_repeated)
        });
        verdicts.push(verdict);
        self.store(verdicts)
    }

    /// Adds a reader's verdict, unless it is the present one. Earlier labels stay on record.
    pub fn record_label(&mut self, task: &Task, correct: bool, reason: String) -> anyhow::Result<()> {
        let method = Method::Label;
        let judged = self.result().map(|result| fingerprint(method, task, result)).unwrap_or_default();
        let label = Verdict { correct, reason, method, model: None, judged, protocol: None, usage: None };
        if self.label(task) == Some(&label) {
            return Ok(());
        }
        self.store(self.verdicts.iter().cloned().chain([label]).collect())
    }

    /// Drops the verdicts that `is_void` picks.
    pub fn withdraw_verdicts(&mut self, is_void: impl Fn(&Verdict) -> bool) -> anyhow::Result<()> {
        self.store(self.verdicts.iter().filter(|verdict| !is_void(verdict)).cloned().collect())
    }

    fn store(&mut self, verdicts: Vec<Verdict>) -> anyhow::Result<()> {
        let path = self.result_file.with_file_name(VERDICTS);
        // The Python harness's verdict is at first only in the result, where the mirror would replace it.
        if verdicts != self.verdicts || (!verdicts.is_empty() && !path.exists()) {
            VerdictsFile::write(&path, &verdicts)?;
            self.verdicts = verdicts;
            self.keep_verdicts()?;
        }
        Ok(())
    }

    /// Copies the verdict that counts into `result.json`, where the Python harness's users look for it. Call it
    /// only after the verdicts were stored: a copy of none of them would be taken for an edit.
    pub fn mirror(&mut self, counted: Option<&Verdict>) -> anyhow::Result<()> {
        let counted = counted.filter(|verdict| self.verdicts.contains(verdict));
        let AttemptOutcome::Result(result) = &mut self.outcome else { return Ok(()) };
        let keys = counted.map(|verdict| (verdict.correct, verdict.reason.clone())).unzip();
        if keys != (result.judge_correct, result.judge_reason.clone()) && self.author != Author::Webvoyager {
            let mut values =
                counted.map_or(Vec::new(), |v| vec![json!(v.correct), json!(v.reason), json!(v.method)]);
            // The Python harness's file gets only keys that it knows.
            values.truncate(if self.author == Author::Webforge { 3 } else { 2 });
            write_mirror(&self.result_file, &values)?;
            (result.judge_correct, result.judge_reason) = keys;
        }
        Ok(())
    }
}

/// Gives the judge's keys these values, drops those that get none, and leaves every other as it is, to the digit.
fn write_mirror(path: &Path, values: &[Value]) -> anyhow::Result<()> {
    let Some(text) = read_json::<Box<RawValue>>(path)? else { return Ok(()) };
    let keys: BTreeMap<String, &RawValue> = serde_json::from_str(text.get())?;
    let mut entries: Vec<(&str, &RawValue)> =
        keys.iter().map(|(key, &value)| (key.as_str(), value)).collect();
    entries.retain(|(key, _)| !MIRRORED.contains(key));
    // The values are slices of the text, so this is the file's order.
    entries.sort_by_key(|(_, value)| value.get().as_ptr());
    let values = values.iter().map(to_raw_value).collect::<Result<Vec<_>, _>>()?;
    entries.extend(MIRRORED.into_iter().zip(values.iter().map(Box::as_ref)));
    write_json(path, &Object(entries))
}

struct Object<'a>(Vec<(&'a str, &'a RawValue)>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

/// The replies on the way to a verdict that takes several calls, by a hash of each request.
#[derive(Default, Serialize, Deserialize)]
pub struct PaidReplies {
    #[serde(skip)]
    path: PathBuf,
    replies: BTreeMap<String, PaidReply>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PaidReply {
    pub text: String,
    pub usage: Usage,
}

impl PaidReplies {
    pub fn of(attempt: &Attempt) -> Self {
        let path = attempt.dir.join(PAID_REPLIES);
        let stored = read_json(&path).unwrap_or_else(|error| {
            tracing::warn!("{error:#}. Its calls are made again.");
            None
        });
        Self { path, ..stored.unwrap_or_default() }
    }

    pub fn get(&self, request: &str) -> Option<&PaidReply> {
        self.replies.get(request)
    }

    pub fn keep(&mut self, request: String, reply: PaidReply) -> anyhow::Result<()> {
        self.replies.insert(request, reply);
        write_json(&self.path, &Versioned::new(&*self))
    }
}
