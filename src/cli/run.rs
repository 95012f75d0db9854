//! `webforge run`: one task, with no task file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::Context;
use url::Url;

use super::flags::{ConfigFlags, web_address};
use super::logging::{self, presentable};
use super::{Exit, print};
use crate::config::AgentType;
use crate::eval::{self, EvalRequest};
use crate::jobs::{Signals, StopReason};
use crate::report;
use crate::store::{AttemptOutcome, Run, check_replaceable, is_run};
use crate::types::{
    BadInput, Benchmark, Event, EventKind, FinishReason, Task, TaskId, digest, printable, shortened,
    without_login,
};

const BLANK_PAGE: &str = "about:blank";
const LOG_FILE: &str = "log.log";
const LONGEST_LINE: usize = 300;

/// Run one task on any site, and watch each step
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge run --task \"What does the cheapest plan cost?\" --start-url https://example.com
  webforge run --task \"Find a recipe for flatbread\" --agent navidom --out-dir flatbread")]
pub struct RunArgs {
    /// What the agent is to do
    #[arg(long, value_name = "TEXT", value_parser = prompt)]
    task: String,
    /// Where it begins [default: a blank page]
    #[arg(long, value_name = "URL")]
    start_url: Option<String>,
    /// Where the run is stored [default: a fresh folder under ./runs]
    #[arg(long, visible_alias = "output-dir", value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// The agent, in place of agent.type
    #[arg(long, value_enum, ignore_case = true)]
    agent: Option<AgentType>,
    #[command(flatten)]
    config: ConfigFlags,
}

fn prompt(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("say what the agent is to do")
}

pub async fn run(args: RunArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let agent = args.agent.map(|agent| format!("agent.type={}", serde_json::json!(agent)));
    let config = args.config.load(agent.into_iter().chain(["pipeline.repeats=1".into()]))?;
    // Not checked by clap, whose error would quote a password.
    let start_url = args.start_url.as_deref().map(web_address).transpose();
    let task =
        ad_hoc_task(args.task, start_url.map_err(|remedy| BadInput::new(format!("--start-url: {remedy}")))?);
    let dir = args.out_dir.unwrap_or_else(fresh_folder);
    let log = Log { path: dir.join(LOG_FILE), opened: Arc::new(Once::new()) };

    let steps = log.clone();
    let request = EvalRequest {
        config,
        tasks: vec![task.clone()],
        output_dir: dir.clone(),
        listener: Some(Arc::new(move |event| describe(event).iter().for_each(|line| steps.say(line)))),
        problems: users_files_in(&dir),
        ..EvalRequest::default()
    };
    match eval::run(request, &signals).await?.stop_reason {
        Some(StopReason::Fatal(fault)) => Err(fault),
        Some(StopReason::Signal(signal)) => Ok(signal.into()),
        Some(StopReason::Budget(why) | StopReason::Coordinates(why)) => {
            log.say(&format!("Note: {why}."));
            conclude(&task.id, &dir, &log)
        }
        Some(StopReason::Errors(_) | StopReason::Idle(_)) | None => conclude(&task.id, &dir, &log),
    }
}

fn ad_hoc_task(prompt: String, start_url: Option<Url>) -> Task {
    // A hash of a weak password would give it away.
    let address = start_url.as_ref().map_or(BLANK_PAGE.into(), |url| String::from(without_login(url)));
    let url = start_url.map_or(BLANK_PAGE.into(), String::from);
    Task {
        id: TaskId::new(&digest(format!("{address} {prompt}"))[..16]),
        // It has no ground truth, so `judge` scores it as WebVoyager does: by its screenshots.
        benchmark: Benchmark::Webvoyager,
        prompt,
        url,
        ..Task::default()
    }
}

fn users_files_in(dir: &Path) -> BadInput {
    let mut bad = BadInput::default();
    for name in [report::MARKDOWN_FILE, report::GANTT_FILE] {
        bad.gather(check_replaceable(&dir.join(name), |_| false));
    }
    bad.gather(check_replaceable(&dir.join(LOG_FILE), |_| is_run(dir)));
    bad
}

fn fresh_folder() -> PathBuf {
    let now = jiff::ZonedDateTime::now().strftime("%Y-%m-%d_%H-%M-%S");
    Path::new("runs").join(format!("{now}_{:04x}", fastrand::u16(..)))
}

/// Writes the report, and prints the answer.
fn conclude(id: &TaskId, dir: &Path, log: &Log) -> anyhow::Result<Exit> {
    let run = Run::load(dir, None)?;
    let entry = run.tasks.iter().find(|entry| entry.task.id == *id).context("the attempt was not stored")?;
    let (task, attempt) = (&entry.task, entry.latest(&entry.attempts[0]));
    report::write_attempt_page(&run, task, attempt)?;
    let is_stored_answer = !log.opened.is_completed();
    let (exit, ending) = match &attempt.outcome {
        AttemptOutcome::Result(result) => {
            print::line(&result.answer)?;
            let ending = match result.finish_reason {
                Some(FinishReason::Terminated) | None if result.success => {
                    format!("Answer: {}", result.answer)
                }
                Some(FinishReason::Terminated) | None => {
                    format!("Answer, with no claim of success: {}", result.answer)
                }
                Some(reason) => format!("No answer: the attempt ended with {}.", reason.as_str()),
            };
            let note = "\nThis folder held the attempt already. For a new one, name another --out-dir.";
            (Exit::Done, ending + if is_stored_answer { note } else { "" })
        }
        AttemptOutcome::Error(error) => {
            (Exit::Incomplete, format!("{} error: {}", error.cause.as_str(), error.message))
        }
        _ => (Exit::Incomplete, "The attempt did not run.".into()),
    };
    log.say(&format!("\n{ending}\nReport: {}", dir.join(report::MARKDOWN_FILE).display()));
    Ok(exit)
}

/// Standard error and `log.log`. The file is opened late, so that bad input leaves no folder behind.
#[derive(Clone)]
struct Log {
    path: PathBuf,
    opened: Arc<Once>,
}

impl Log {
    fn say(&self, text: &str) {
        self.opened.call_once(|| match File::options().create(true).append(true).open(&self.path) {
            Ok(file) => logging::copy_to(file),
            Err(error) => tracing::warn!("cannot write {}: {error}", self.path.display()),
        });
        logging::say(text);
    }
}

/// A line for each thing in the event that a person would follow.
fn describe(event: &Event) -> Vec<String> {
    let seconds = event.duration_ms as f64 / 1000.0;
    let lines = match &event.kind {
        EventKind::Observation { is_final: true, .. } => Vec::new(),
        EventKind::Observation { url, title, .. } => {
            return vec![one_line(&format!("Turn {}: {title} <{url}>", event.turn))];
        }
        EventKind::ModelCall { role, model, text, usage, .. } => {
            let tokens =
                if usage.is_counted() { format!(", {} tokens", usage.total_tokens()) } else { String::new() };
            vec![format!("{role} ({model}, {seconds:.1} s{tokens}) {text}")]
        }
        EventKind::Note(step) if step.reasoning.is_empty() => Vec::new(),
        EventKind::Note(step) => vec![format!("thinks: {}", step.reasoning)],
        EventKind::Action { action, element, result, .. } => {
            vec![format!("does: {action} {}", element.as_deref().unwrap_or_default()), format!("→ {result}")]
        }
        EventKind::Wait { reason } => vec![format!("waited {seconds:.1} s: {reason}")],
        EventKind::Output { text, .. } => text.lines().map(String::from).collect(),
        EventKind::Navigation(load) if load.has_failed() => vec![format!("{}: {}", load.url, load.outcome())],
        EventKind::Navigation(_) | EventKind::Filter { .. } | EventKind::Message { .. } => Vec::new(),
    };
    lines.iter().map(|line| format!("  {}", one_line(line))).collect()
}

fn one_line(text: &str) -> String {
    shortened(printable(&presentable(text)).trim_end(), LONGEST_LINE)
}
