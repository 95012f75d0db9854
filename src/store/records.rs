//! The JSON files of an output folder.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::types::{
    CheckResult, ErrorCause, FinishReason, LostResource, PointTally, Rerun, RoleUsage, Step, Task, TaskId,
    TimeSplit, Usage, Viewport,
};

pub const FORMAT_VERSION: u32 = 1;
pub(super) const TIME_LIMIT: &str = "task_timeout_seconds";
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// `run.json`: what every attempt in the folder was measured under.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub format_version: u32,
    /// The settings that bear on the score, by section, as they were written.
    pub settings: Map<String, Value>,
    /// What each setting with a `${NAME}` came to, by its JSON pointer. Secrets are left out.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub expanded: Map<String, Value>,
    /// A hash of each prompt that the agent uses, by name.
    pub prompts: BTreeMap<String, String>,
    /// The release that began the run. 0.1.0 recorded neither this nor what follows.
    #[serde(default)]
    pub webforge_version: Option<String>,
    /// A hash of each file that `agent.command` names, by path.
    #[serde(default)]
    pub agent_files: BTreeMap<String, String>,
    /// The names that replies gave for the model, by section of the config.
    #[serde(default)]
    pub reply_models: BTreeMap<String, BTreeSet<String>>,
    /// Whether rows' start times apply, and agents are told the date. Not so in a run that 0.1.0 began.
    #[serde(default)]
    pub tells_date: bool,
    /// Where the virtual clock starts, unless a setting or a task's row says otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_time: Option<jiff::Timestamp>,
    /// Each higher `agent.task_timeout_seconds` that `--rerun timeout` has brought in. `None` is no limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raised_time_limits: Vec<Option<f64>>,
    /// Those of a later release, which must outlive our writing the file again.
    #[serde(flatten)]
    pub other_keys: Map<String, Value>,
}

impl RunRecord {
    /// The settings with their variables filled in, as far as those are recorded.
    pub fn settings_in_effect(&self) -> Value {
        let mut settings = Value::from(self.settings.clone());
        for (pointer, value) in &self.expanded {
            settings.pointer_mut(pointer).into_iter().for_each(|setting| *setting = value.clone());
        }
        settings
    }

    /// The limit with which the run began.
    pub fn time_limit(&self) -> Option<f64> {
        self.setting("agent", TIME_LIMIT)?.as_f64()
    }

    /// One of [`Self::settings_in_effect`].
    pub fn setting(&self, section: &str, key: &str) -> Option<&Value> {
        self.expanded.get(&format!("/{section}/{key}")).or_else(|| self.settings.get(section)?.get(key))
    }
}

/// `_invocations/<unique>.json`: one `eval` or `env` command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invocation {
    pub started: jiff::Timestamp,
    pub webforge_version: String,
    pub chromium_version: Option<String>,
    pub repeats: u32,
    /// Clients began its attempts, so a task has as many as its folder shows, if those are more than `repeats`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_open_ended: bool,
    /// This and the next four are its [`InvocationTotals`].
    pub shard: Option<String>,
    pub spending: Usage,
    #[serde(default)]
    pub known_cost: Option<f64>,
    pub adaptations: Vec<String>,
    #[serde(default)]
    pub produced_nothing: bool,
    /// False while it runs, and from when it was killed until the next command.
    #[serde(skip)]
    pub has_ended: bool,
    /// The selection, before sharding. One that produced nothing keeps only the rows that no other has.
    pub tasks: Vec<SelectedTask>,
    /// Those of a later release.
    #[serde(flatten)]
    pub other_keys: Map<String, Value>,
}

/// What an invocation has done so far: a part of its file, and a line of its ledger.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct InvocationTotals {
    /// `I/N`.
    pub shard: Option<String>,
    /// On all attempts, failed and unfinished ones too.
    pub spending: Usage,
    /// The cost of the replies that had one, which budgets count where that of `spending` is not known.
    #[serde(default)]
    pub known_cost: Option<f64>,
    /// How requests were changed to suit the server.
    pub adaptations: Vec<String>,
    /// It has stored neither a result nor an error, and so adds no task to the run.
    #[serde(default)]
    pub produced_nothing: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SelectedTask {
    #[serde(flatten)]
    pub task: Task,
    pub row_hash: String,
}

/// `result.json`: a completed attempt. The keys up to `judge_reason` are the Python harness's.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AttemptResult {
    pub task_prompt: String,
    pub ground_truth: Value,
    pub success: bool,
    pub answer: String,
    /// Empty in a result that was read: see [`super::Attempt::steps`].
    pub steps: Vec<Step>,
    pub llm_turns: u32,
    pub max_steps: u32,
    pub elapsed_time_seconds: f64,
    pub stats: Stats,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_correct: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_reason: Option<String>,

    pub task_id: Option<TaskId>,
    pub attempt: Option<u32>,
    /// `None` for an attempt's first result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_limit_seconds: Option<f64>,
    /// `None` in the Python harness's files, where fixed answers stand in for it.
    pub finish_reason: Option<FinishReason>,
    pub usage: Option<Usage>,
    pub usage_by_role: Vec<RoleUsage>,
    pub time: Option<TimeSplit>,
    /// How often the attempt was restarted after a fault.
    pub restarts: u32,
    /// How often a model call was sent again after a fault.
    pub call_retries: u32,
    /// The release that made it. Other harnesses name none, and neither did 0.1.0.
    pub webforge_version: Option<String>,
    pub lost_resources: Vec<LostResource>,
    /// `None` unless the site is a folder of files.
    pub site: Option<SiteVersion>,
    /// Of the solution that the agent followed.
    pub solution_hash: Option<String>,
    /// Of the scripts that the task's commands name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scripts_hash: Option<String>,
    /// What the task's own code was given. On the virtual clock it also stands in for `browser.seed`.
    pub seed: Option<u64>,
    /// Where the pages' clock began, unless that was the real time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<jiff::Timestamp>,
    pub viewport: Option<Viewport>,
    /// Of an agent that answers with coordinates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointing: Option<PointTally>,
    /// That of `check`, where trainers look for it.
    pub reward: Option<f64>,
    pub check: Option<CheckResult>,
}

impl AttemptResult {
    /// What the agent was asked, which a task's `setup` words anew for each attempt, and whose dates may be moved.
    pub fn prompt<'a>(&'a self, task: &'a Task) -> &'a str {
        if task.code.setup.is_some() || (task.has_moved_dates() && !self.task_prompt.is_empty()) {
            &self.task_prompt
        } else {
            &task.prompt
        }
    }

    /// Whether another harness made it.
    pub fn is_imported(&self) -> bool {
        self.attempt.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteVersion {
    /// Of the names and contents of the site's files.
    pub hash: String,
    /// Of their names, sizes and times of change. While it is the same, so is `hash`.
    pub stamp: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub total_steps: u32,
    pub total_actions: u32,
    pub token_usage: TokenUsage,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TokenUsage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub total_tokens: u64,
    pub prompt_tokens_cached: u64,
    pub prompt_tokens_uncached: u64,
}

impl From<Usage> for TokenUsage {
    fn from(usage: Usage) -> Self {
        Self {
            prompt_tokens: usage.prompt_tokens,
            completion_tokens: usage.completion_tokens,
            total_tokens: usage.total_tokens(),
            prompt_tokens_cached: usage.cached_tokens,
            prompt_tokens_uncached: usage.prompt_tokens.saturating_sub(usage.cached_tokens),
        }
    }
}

/// `error.json`: an attempt that ended in an infrastructure error.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AttemptError {
    pub task_id: TaskId,
    pub attempt: u32,
    pub cause: ErrorCause,
    pub message: String,
    /// How often the attempt has failed so, over all invocations.
    pub failures: u32,
    pub usage: Usage,
}
