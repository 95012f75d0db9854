//! Runs one attempt's `setup`, `done` and `check`. Whatever goes wrong in them is an error, and never a verdict.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use super::commands::{CommandValues, TaskCommands};
use crate::browser::{ScriptFailure, Session};
use crate::jobs::OutputTail;
use crate::types::{CheckResult, ErrorCause, Fault, PageScript, TaskCheck, TaskCommand, pattern, shortened};

/// In characters.
const LONGEST_REASON: usize = 2000;
const LONGEST_QUOTE: usize = 300;
const VERDICT_FORMS: &str = "a boolean, a reward from 0 to 1, or {reward, correct, reason}";

pub struct TaskRunner {
    pub seed: u64,
    /// The start page.
    pub site: Url,
    pub commands: Option<TaskCommands>,
    pub limit: Duration,
}

impl TaskRunner {
    /// Gives the prompt, if the script returns one.
    pub async fn setup(&self, session: &mut Session, script: &PageScript) -> Result<Option<String>, Fault> {
        let returned = session.prepare_page(&self.call(script, ""), self.limit).await;
        let returned = returned.map_err(|failure| fault_of(failure, ErrorCause::Site, "setup"))?;
        Ok(returned.as_str().filter(|prompt| !prompt.trim().is_empty()).map(Into::into))
    }

    pub async fn is_done(&self, session: &mut Session, script: &PageScript) -> Result<bool, Fault> {
        let Some(page) = session.page_url() else { return Ok(false) };
        match session.ask_page(&self.call(script, ""), self.limit).await {
            Ok(Value::Null) => Ok(false),
            Ok(Value::Bool(is_done)) => Ok(is_done),
            Ok(other) => Err(nonsense("done", &other, "a boolean")),
            // It was written for other pages than one to which the agent has strayed, and from which it may return.
            Err(ScriptFailure::Threw(_)) if page.path() != self.site.path() => Ok(false),
            Err(failure) => Err(fault_of(failure, ErrorCause::Check, "done")),
        }
    }

    /// An outside agent's page can be caught at any moment, so a script that fails is only asked again later.
    pub async fn until_done(&self, session: &Session, script: &PageScript) {
        const POLL: Duration = Duration::from_millis(50);
        let call = self.call(script, "");
        while session.peek_at_page(&call, self.limit).await != Some(Value::Bool(true)) {
            tokio::time::sleep(POLL).await;
        }
    }

    pub async fn check(
        &self,
        session: &mut Session,
        check: &TaskCheck,
        answer: &str,
    ) -> Result<CheckResult, Fault> {
        session.let_requests_finish(self.limit).await?;
        let result = match check {
            TaskCheck::Page(script) => {
                let returned = session.ask_page(&self.call(script, answer), self.limit).await;
                let returned = returned.map_err(|failure| fault_of(failure, ErrorCause::Check, "check"))?;
                CheckResult::read(&returned).ok_or_else(|| nonsense("check", &returned, VERDICT_FORMS))?
            }
            TaskCheck::Command(command) => self.run_check(command, answer).await?,
        };
        let reason = match result.reason.trim() {
            "" if result.correct => "The check passed.".into(),
            "" => "The check did not pass.".into(),
            reason => shortened(reason, LONGEST_REASON),
        };
        Ok(CheckResult { reason, ..result })
    }

    /// The inner function lets a script declare a `seed` or an `answer` of its own.
    fn call(&self, script: &PageScript, answer: &str) -> String {
        format!(
            "((seed, answer) => (async () => {{\n{}\n}})())({}, {})",
            script.page,
            self.seed,
            json!(answer)
        )
    }

    async fn run_check(&self, command: &TaskCommand, answer: &str) -> Result<CheckResult, Fault> {
        let failed =
            |what: String| Fault::infrastructure(ErrorCause::Check, format!("the task's check {what}"));
        let commands = self.commands.as_ref().ok_or_else(super::untrusted)?;
        let spawned = commands.spawn(command, CommandValues { site: &self.site, seed: self.seed, answer });
        let (group, mut child) = spawned.map_err(|error| failed(format!("cannot be started: {error}")))?;
        let (stdout, stderr) = (OutputTail::default(), OutputTail::default());
        let reading =
            futures::future::join(stdout.read(child.stdout.take()), stderr.read(child.stderr.take()));
        let status = tokio::time::timeout(self.limit, group.wait_reading(&mut child, reading))
            .await
            .map_err(|_| failed(format!("did not end in {} s", self.limit.as_secs_f64())))?
            .map_err(|error| failed(format!("cannot be waited for: {error}")))?;
        let (said, complaint) = (last_statement(&stdout), stderr.last_line());
        let is_verdict = status.success() || (status.code() == Some(1) && !has_stack_trace(&stderr.text()));
        if !is_verdict {
            let last_words = if complaint.is_empty() { said } else { complaint };
            return Err(failed(format!("failed with {status}. {}", shortened(&last_words, LONGEST_QUOTE))));
        }
        let line = if said.is_empty() { complaint } else { said };
        read_last_line(&line, status.success()).ok_or_else(|| {
            let line = shortened(&line, LONGEST_QUOTE);
            failed(format!(
                "ended with {status} and printed {line}, which is no valid verdict with that status"
            ))
        })
    }
}

/// The last line, or all of an indented object that it closes.
fn last_statement(stdout: &OutputTail) -> String {
    let (line, text) = (stdout.last_line(), format!("\n{}", stdout.text()));
    text.rfind("\n{").filter(|_| line == "}").map_or(line, |start| text[start..].trim().into())
}

/// Python, Node.js and Java exit with 1, as for "wrong", when a program throws or cannot import a module.
fn has_stack_trace(stderr: &str) -> bool {
    static TRACE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^\s+(File ".+", line \d+|at \S.*:\d+\)?$)|: No module named "#));
    TRACE.is_match(stderr)
}

/// An object refines the exit code, but cannot make a failure correct.
fn read_last_line(line: &str, has_passed: bool) -> Option<CheckResult> {
    static VERDICT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)^\{.*["'](reward|correct|reason)["']"#));
    if !VERDICT.is_match(line) {
        // Whoever prints this and exits with 0 has mistaken the line for the verdict.
        let contradicts = has_passed && line.eq_ignore_ascii_case("false");
        return (!contradicts).then(|| CheckResult::new(has_passed, line));
    }
    let mut object: Value = serde_json::from_str(line).ok()?;
    if object.get("reward").or(object.get("correct")).is_none() {
        object["correct"] = has_passed.into();
    }
    CheckResult::read(&object).filter(|result| has_passed || !result.correct)
}

fn fault_of(failure: ScriptFailure, cause: ErrorCause, name: &str) -> Fault {
    match failure {
        ScriptFailure::Threw(error) => {
            Fault::infrastructure(cause, format!("the task's {name} threw {error}"))
        }
        ScriptFailure::NoResult(what) => Fault::infrastructure(cause, format!("the task's {name} {what}")),
        ScriptFailure::Browser(error) => error.into(),
    }
}

fn nonsense(name: &str, returned: &Value, wanted: &str) -> Fault {
    let returned =
        if returned.is_null() { "nothing".into() } else { shortened(&returned.to_string(), LONGEST_QUOTE) };
    Fault::infrastructure(
        ErrorCause::Check,
        format!("the task's {name} returned {returned}, and must return {wanted}"),
    )
}
