//! Conversations for supervised fine-tuning, in one folder that serves both TRL and LLaMA-Factory.

mod conversations;
mod llama_factory;
mod trl;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::image_folder::ImageFolder;
use super::{JudgedAttempt, check_is_folder};
use crate::store::{check_replaceable, write_with_seal_beside};
use crate::types::{BadInput, EventKind, Status, TaskId, counted, printable, some_of};
use conversations::Conversation;

const FILES: [&str; 3] = ["trl.jsonl", llama_factory::FILE, "dataset_info.json"];

#[derive(Debug, Clone, Copy)]
pub struct SftOptions {
    /// Whatever their verdict.
    pub all_attempts: bool,
    pub row_per_call: bool,
}

pub struct SftSummary {
    pub rows: usize,
    /// Those that gave a row.
    pub attempts: usize,
}

/// The task of each attempt or call that is in no row, by what it is and why.
#[derive(Default)]
struct Omissions(BTreeMap<(&'static str, String), Vec<TaskId>>);

impl Omissions {
    fn add(&mut self, what: &'static str, reason: &str, judged: &JudgedAttempt<'_>) {
        self.0.entry((what, printable(reason))).or_default().push(judged.task.id.clone());
    }

    fn sentences(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|((what, reason), mut tasks)| {
            let count = counted(tasks.len(), what);
            tasks.dedup();
            format!("left out {count} ({}): {reason}", some_of(&tasks))
        })
    }
}

/// Warns of what it leaves out. It fails, and writes nothing, if that is everything.
pub fn export_sft<'a>(
    roots: impl IntoIterator<Item = &'a Path>,
    attempts: &[JudgedAttempt<'_>],
    options: SftOptions,
    out: &Path,
) -> anyhow::Result<SftSummary> {
    check_is_folder(out, roots)?;
    let problems = FILES.iter().filter_map(|name| check_replaceable(&out.join(name), |_| false).err());
    BadInput { problems: problems.flat_map(|bad| bad.problems).collect() }.into_result()?;

    let (mut rows, mut used, mut omissions) = (Vec::new(), 0, Omissions::default());
    for judged in attempts {
        let conversations = conversations_of(judged, options, &mut omissions)?;
        used += usize::from(!conversations.is_empty());
        rows.extend(conversations.into_iter().map(|conversation| (judged, conversation)));
    }
    omissions.sentences().for_each(|sentence| tracing::warn!("{sentence}"));
    if rows.is_empty() {
        let cause =
            if attempts.is_empty() { "no attempt has a result" } else { "every attempt was left out" };
        return Err(BadInput::new(format!("there is no conversation to export: {cause}.")).into());
    }
    write(&rows, out)?;
    Ok(SftSummary { rows: rows.len(), attempts: used })
}

fn conversations_of(
    judged: &JudgedAttempt<'_>,
    options: SftOptions,
    omissions: &mut Omissions,
) -> anyhow::Result<Vec<Conversation>> {
    let reason = match judged.status {
        Status::Wrong if !options.all_attempts => "the verdict is wrong; --all-attempts includes them",
        Status::Unjudged if !options.all_attempts => {
            "there is no verdict; run `webforge judge`, or give --all-attempts"
        }
        _ => match judged.attempt.exchanges()? {
            calls if calls.is_empty() => why_unrecorded(judged)?,
            calls => {
                let (conversations, left_out) = conversations::join(calls, options.row_per_call);
                left_out.iter().for_each(|reason| omissions.add("model call", reason, judged));
                return Ok(conversations);
            }
        },
    };
    omissions.add("attempt", reason, judged);
    Ok(Vec::new())
}

fn why_unrecorded(judged: &JudgedAttempt<'_>) -> anyhow::Result<&'static str> {
    if judged.attempt.release().is_none() {
        return Ok("another harness made them, and stored no requests");
    }
    let events = judged.attempt.trace()?;
    Ok(if events.is_empty() {
        "there is no trace; agent.save_trace keeps one"
    } else if events.iter().any(|event| matches!(event.kind, EventKind::ModelCall { .. })) {
        "the trace has no record of the requests, as in a run of webforge 0.1.0; run them again in a new folder"
    } else {
        "no model call went through webforge, as with the oracle or a command that drives the browser itself"
    })
}

fn write(rows: &[(&JudgedAttempt<'_>, Conversation)], out: &Path) -> anyhow::Result<()> {
    let has_images = rows.iter().any(|(_, conversation)| conversation.images().next().is_some());
    let mut folder = ImageFolder::inside(out);
    let (mut for_trl, mut for_llama_factory) = (String::new(), String::new());
    for (judged, conversation) in rows {
        let paths = conversation.images().map(|name| Ok(folder.add(judged.attempt, name)?.path));
        let paths = paths.collect::<anyhow::Result<Vec<_>>>()?;
        let images = has_images.then_some(&paths[..]);
        let line = |mut row: Value| {
            row["source"] = source(judged, conversation);
            format!("{row}\n")
        };
        for_trl += &line(trl::row(conversation, images));
        for_llama_factory += &line(llama_factory::row(conversation, images));
    }
    let texts = [for_trl, for_llama_factory, format!("{:#}\n", llama_factory::dataset_info(has_images))];
    FILES.iter().zip(texts).try_for_each(|(name, text)| write_with_seal_beside(&out.join(name), &text))?;
    folder.remove_unused()
}

/// No value is ever null, since a loader guesses each one's type from the first rows.
fn source(judged: &JudgedAttempt<'_>, conversation: &Conversation) -> Value {
    json!({
        "run": judged.run_name,
        "task_id": judged.task.id,
        "attempt": judged.attempt.number,
        "verdict": judged.status,
        "role": conversation.role,
        "model": conversation.model,
        "context_replies": conversation.context_replies,
    })
}
