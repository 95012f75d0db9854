//! WebVoyager's own result folders, read as ordinary attempts.
//!
//! `task<id>/` holds the conversation, and the screenshot of turn n as `screenshot<n>.png`. There are no
//! times, token counts or outcomes of actions.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::read_json;
use crate::store::attempt::Author;
use crate::store::layout::RESULT;
use crate::store::read::{bare_task, entries};
use crate::store::{AttemptOutcome, AttemptResult, RunTask, Stats};
use crate::types::{AGENT_ROLE, Benchmark, Event, EventKind, FinishReason, TaskId, Usage, Viewport, pattern};

const MESSAGES: &str = "interact_messages.json";
const LOG: &str = "agent.log";

static TASK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)Now given a task:(.*?)Please interact with (\S+) and get the answer"));
static ACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t*]*Action\**:\**\s*"));
static INLINE_ACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bAction\**:\**\s*"));
static ANSWER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[`*]*ANSWER\b[`*]*\s*[;:]?"));

#[derive(Deserialize)]
struct Said {
    role: String,
    #[serde(default)]
    content: Value,
}

impl Said {
    fn text(&self) -> String {
        match &self.content {
            Value::Array(parts) => {
                parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
            }
            other => other.as_str().unwrap_or_default().into(),
        }
    }
}

/// `None` unless the folder is one of WebVoyager's.
pub fn read_task(dir: &Path) -> Option<RunTask> {
    let id = dir.file_name()?.to_str()?.strip_prefix("task")?;
    if dir.join(RESULT).exists()
        || ![MESSAGES, LOG, "screenshot1.png"].iter().any(|name| dir.join(name).exists())
    {
        return None;
    }
    let mut task = bare_task(TaskId::new(id), Benchmark::Webvoyager);
    if let Some((site, _)) = id.rsplit_once("--") {
        task.metadata.insert("web_name".into(), site.into());
    }
    let outcome = match read_json::<Vec<Said>>(&dir.join(MESSAGES)) {
        Ok(None) => AttemptOutcome::Missing,
        Err(error) => AttemptOutcome::Damaged(format!("{error:#}")),
        Ok(Some(messages)) => {
            let opening =
                messages.iter().find(|said| said.role == "user").map(Said::text).unwrap_or_default();
            (task.prompt, task.url) = match TASK.captures(&opening) {
                Some(found) => (found[1].trim().into(), found[2].into()),
                None => (opening, String::new()),
            };
            outcome(&messages, &task.prompt)
        }
    };
    Some(RunTask::foreign(task, dir, Author::Webvoyager, outcome))
}

fn outcome(messages: &[Said], prompt: &str) -> AttemptOutcome {
    let replies: Vec<String> =
        messages.iter().filter(|said| said.role == "assistant").map(Said::text).collect();
    let Some(last) = replies.last() else {
        return AttemptOutcome::ForeignError("the model never replied".into());
    };
    let answer = action(last).and_then(answer);
    // When a call fails, WebVoyager stops and saves the conversation as it stands.
    if answer.is_none() && messages.last().is_some_and(|said| said.role == "user") {
        return AttemptOutcome::ForeignError("the model's last call got no reply".into());
    }
    let actions = replies.iter().filter_map(|reply| browser_action(reply)).count() as u32;
    AttemptOutcome::Result(Box::new(AttemptResult {
        task_prompt: prompt.into(),
        answer: answer.unwrap_or_default().into(),
        finish_reason: Some(if answer.is_some() { FinishReason::Terminated } else { FinishReason::MaxSteps }),
        llm_turns: replies.len() as u32,
        stats: Stats { total_steps: replies.len() as u32, total_actions: actions, ..Stats::default() },
        ..AttemptResult::default()
    }))
}

/// All that follows the reply's `Action:`.
fn action(reply: &str) -> Option<&str> {
    let label = ACTION.find(reply).or_else(|| INLINE_ACTION.find_iter(reply).last());
    match label {
        Some(label) => Some(reply[label.end()..].trim()),
        None => Some(reply.trim()).filter(|reply| ANSWER.is_match(reply)),
    }
}

fn browser_action(reply: &str) -> Option<&str> {
    action(reply).filter(|action| answer(action).is_none())
}

fn answer(action: &str) -> Option<&str> {
    let text = action[ANSWER.find(action)?.end()..].trim();
    // The protocol is `ANSWER; [content]`, but the brackets of `[a] and [b]` are the answer's own.
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let depth = |inner: &str| {
        inner.chars().try_fold(0usize, |depth, c| match c {
            '[' => Some(depth + 1),
            ']' => depth.checked_sub(1),
            _ => Some(depth),
        })
    };
    Some(inner.filter(|inner| depth(inner) == Some(0)).map_or(text, str::trim))
}

pub fn read_trace(dir: &Path) -> anyhow::Result<Vec<Event>> {
    let messages: Vec<Said> = read_json(&dir.join(MESSAGES))?.unwrap_or_default();
    let mut shown: BTreeMap<u32, String> = BTreeMap::new();
    let mut others = Vec::new();
    let mut turn = 1;
    for said in &messages {
        let text = said.text();
        match said.role.as_str() {
            "user" => shown.entry(turn).or_default().push_str(&text),
            "assistant" => {
                others.extend(reply_events(text).map(|kind| (turn, kind)));
                turn += 1;
            }
            speaker => {
                let (role, speaker) = (AGENT_ROLE.into(), speaker.into());
                others.push((turn - 1, EventKind::Message { role, speaker, text, images: Vec::new() }));
            }
        }
    }

    let mut screenshots = screenshots(dir)?;
    for &turn in screenshots.keys() {
        shown.entry(turn).or_default();
    }
    let observations = shown.into_iter().map(|(turn, text)| {
        let screenshot = screenshots.remove(&turn);
        let area = screenshot.as_ref().and_then(|name| png_size(&dir.join(name)).ok());
        let area = area.unwrap_or(Viewport { width: 1024, height: 768 });
        (
            turn,
            EventKind::Observation {
                url: String::new(),
                title: String::new(),
                text,
                page_text: None,
                screenshot,
                area,
                is_final: false,
            },
        )
    });
    let mut events: Vec<Event> = observations
        .chain(others)
        .map(|(turn, kind)| Event { turn, start_ms: 0, duration_ms: 0, kind })
        .collect();
    events.sort_by_key(|event| event.turn);
    Ok(events)
}

fn reply_events(text: String) -> impl Iterator<Item = EventKind> {
    let acted = browser_action(&text).map(|action| {
        let name_ends = action.find(|c: char| !c.is_alphabetic()).unwrap_or(action.len());
        let (name, arguments) = action.split_at(name_ends);
        let action = json!({"action": name.to_lowercase(), "arguments": arguments.trim()});
        EventKind::Action { action, element: None, target: None, ok: true, result: String::new() }
    });
    let call = EventKind::ModelCall {
        role: AGENT_ROLE.into(),
        model: String::new(),
        text,
        reasoning: String::new(),
        calls: Vec::new(),
        usage: Usage::default(),
    };
    std::iter::once(call).chain(acted)
}

/// The files' names by turn.
fn screenshots(dir: &Path) -> anyhow::Result<BTreeMap<u32, String>> {
    let numbered = |name: &str| {
        Some((name.strip_prefix("screenshot")?.strip_suffix(".png")?.parse().ok()?, name.to_owned()))
    };
    Ok(entries(dir)?.iter().filter_map(|path| numbered(path.file_name()?.to_str()?)).collect())
}

fn png_size(path: &Path) -> anyhow::Result<Viewport> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    let header = decoder.read_header_info().context("not a PNG")?;
    Ok(Viewport { width: header.width, height: header.height })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_whole_whatever_brackets_and_lines_it_has() {
        for (reply, expected) in [
            ("Thought: Done.\nAction: ANSWER; 42", Some("42")),
            ("Thought: Done. Action: ANSWER; [42]", Some("42")),
            ("Action: ANSWER [a [b] c]", Some("a [b] c")),
            ("Action: ANSWER; [a] and [b]", Some("[a] and [b]")),
            ("Action: ANSWER; f[x] = 2\nAction: none\n", Some("f[x] = 2\nAction: none")),
            ("**Action:** ANSWER: yes", Some("yes")),
            ("Thought: The last Action: failed.\nAction: ANSWER; no", Some("no")),
            ("Thought: I will soon ANSWER; not yet.\nAction: Click [3]", None),
            ("Action: Type [2]; ANSWER; 42", None),
        ] {
            assert_eq!(action(reply).and_then(answer), expected, "{reply}");
        }
    }
}
