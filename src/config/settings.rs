//! Every setting, with its default and its range. `schema.rs` checks a config by these declarations, so a new
//! setting needs only a field here, and an entry in `config.example.yaml` and in `docs/settings.md`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::row_settings::PinnedSettings;
use super::variables::EnvTemplate;
use super::{Coordinates, Dialect, DialectVariant, Secret};
use crate::types::Viewport;

/// A week: far above real use, and safe to add to a clock or to multiply for a backoff.
const MAX_SECONDS: u32 = 7 * 24 * 3600;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    pub llm: Option<LlmSettings>,
    pub judge_llm: Option<LlmSettings>,
    pub secondary_llm: Option<LlmSettings>,
    pub text_llm: Option<LlmSettings>,
    pub secondary_text_llm: Option<LlmSettings>,
    pub forge_llm: Option<LlmSettings>,
    pub forge_review_llm: Option<LlmSettings>,
    pub forge_player_llm: Option<LlmSettings>,
    pub agent: AgentSettings,
    pub image: ImageSettings,
    pub browser: BrowserSettings,
    pub pipeline: PipelineSettings,
    /// Problems of a model's section that count only for a command that calls that model.
    #[serde(skip)]
    pub(super) deferred: BTreeMap<&'static str, Vec<String>>,
    /// The keys of `llm` with a default in `sampling.rs` that the user neither set nor unset.
    #[serde(skip)]
    pub(super) sampling_left_out: Vec<&'static str>,
    #[serde(skip)]
    pub(super) templates: Vec<EnvTemplate>,
    #[serde(skip)]
    pub(super) pinned: PinnedSettings,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LlmSettings {
    pub model: String,
    pub base_url: Option<String>,
    pub api_key: Option<Secret>,
    pub api_type: ApiType,
    pub api_version: Option<String>,
    #[schemars(range(min = 1))]
    pub max_tokens: Option<u64>,
    #[schemars(range(min = 0))]
    pub temperature: Option<f64>,
    pub seed: Option<i64>,
    pub reasoning_effort: Option<String>,
    pub stream: Option<bool>,
    pub extra_body: Map<String, Value>,
    pub extra_headers: BTreeMap<String, Secret>,
    #[schemars(range(min = 0.001))]
    pub requests_per_minute: Option<f64>,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ApiType {
    #[default]
    Openai,
    Azure,
    Responses,
    Anthropic,
}

/// For a million tokens. A cache price that is not given is that of `input`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Price {
    #[schemars(range(min = 0))]
    pub input: f64,
    #[schemars(range(min = 0))]
    pub cached_input: Option<f64>,
    #[schemars(range(min = 0))]
    pub cache_write: Option<f64>,
    #[schemars(range(min = 0))]
    pub output: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum AgentType {
    /// The paper's agent, which notes its observation and reasoning in every turn
    #[default]
    Full,
    /// The same agent without the notes
    Simple,
    /// Follows each task's solution file, with no model
    Oracle,
    /// WebVoyager's agent, which writes a thought and one action a turn
    Webvoyager,
    /// NaviDOM's agent, with six roles on four models
    Navidom,
    /// A computer-use model, which sees only screenshots and answers with coordinates
    Computer,
    /// Your own program, named in agent.command
    Command,
    /// Whatever connects to `webforge env`
    #[value(skip)]
    Client,
}

impl AgentType {
    /// Defaults of this agent's own, as `section.key=value`. The user's settings win over them.
    pub(super) fn defaults(self) -> &'static [&'static str] {
        match self {
            Self::Webvoyager => &[
                "agent.max_steps=15",
                "image.max_images_per_turn=3",
                "browser.viewport.width=1024",
                "browser.viewport.height=768",
                "llm.temperature=1",
                "llm.seed=42",
            ],
            Self::Navidom => &[
                "agent.max_steps=10",
                "agent.search_url=https://www.bing.com/search",
                "llm.temperature=0",
                "text_llm.temperature=0",
                "secondary_llm.temperature=0",
                "secondary_text_llm.temperature=0",
            ],
            Self::Computer => &["agent.dialect=generic"],
            _ => &[],
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HistoryMode {
    #[default]
    Full,
    Compact,
}

/// How the `command` agent reaches the browser.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AgentInterface {
    #[default]
    Cdp,
    Mcp,
}

impl AgentInterface {
    fn is_cdp(&self) -> bool {
        *self == Self::Cdp
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentSettings {
    #[serde(rename = "type")]
    pub kind: AgentType,
    #[schemars(range(min = 1))]
    pub max_steps: u32,
    pub history: HistoryMode,
    pub extra_actions: bool,
    #[schemars(range(min = 0.001, max = MAX_SECONDS))]
    pub task_timeout_seconds: Option<f64>,
    pub prompt_dir: Option<PathBuf>,
    /// The program and its arguments, for the `command` agent.
    pub command: Vec<String>,
    // Left out, these four have a run recorded just as one from before them.
    #[serde(skip_serializing_if = "AgentInterface::is_cdp")]
    pub interface: AgentInterface,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<DialectVariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coordinates: Option<Coordinates>,
    /// What the `webvoyager` agent's `Google` action opens, and where the other agents' search actions search.
    pub search_url: String,
    /// Whether the `webvoyager` agent's trace keeps the accessibility tree also where it saw screenshots.
    pub save_accessibility_tree: bool,
    /// Whether the `webvoyager` agent's boxes are all black.
    pub fix_box_color: bool,
    pub save_trace: bool,
    #[schemars(range(min = 0.001, max = MAX_SECONDS))]
    pub llm_timeout_seconds: f64,
    #[schemars(range(max = 1_000_000))]
    pub llm_retry_count: u32,
    #[schemars(range(min = 0, max = MAX_SECONDS))]
    pub llm_retry_wait_seconds: f64,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            kind: AgentType::Full,
            max_steps: 50,
            history: HistoryMode::Full,
            extra_actions: false,
            task_timeout_seconds: None,
            prompt_dir: None,
            command: Vec::new(),
            interface: AgentInterface::Cdp,
            dialect: None,
            variant: None,
            coordinates: None,
            search_url: "https://www.google.com/".into(),
            save_accessibility_tree: false,
            fix_box_color: true,
            save_trace: true,
            llm_timeout_seconds: 600.0,
            llm_retry_count: 10,
            llm_retry_wait_seconds: 10.0,
        }
    }
}

impl AgentSettings {
    /// Whether the agent drives a browser process by itself, so that we see none of its actions.
    pub fn drives_own_browser(&self) -> bool {
        self.kind == AgentType::Command && self.interface == AgentInterface::Cdp
    }

    /// Whether the agent is outside this process, and sends us its actions.
    pub fn is_remote(&self) -> bool {
        matches!(
            (self.kind, self.interface),
            (AgentType::Client, _) | (AgentType::Command, AgentInterface::Mcp)
        )
    }

    /// For the agents that have an action for it.
    pub fn search_engine(&self) -> Option<Url> {
        let searches = matches!(self.kind, AgentType::Webvoyager | AgentType::Navidom)
            || self.dialect_in_use() == Some(Dialect::Qwen);
        Url::parse(&self.search_url).ok().filter(|_| searches)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImageSettings {
    pub use_image: bool,
    /// Whether a remote agent's screenshots have them.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub set_of_marks: bool,
    /// A wider screenshot is scaled down to this; 0 leaves it as it is.
    pub resize_width: u32,
    /// A taller screenshot is scaled down to this; 0 leaves it as it is.
    pub max_height: u32,
    /// Pixels above and below the viewport that are observed too; -1 is the whole page.
    #[schemars(range(min = -1))]
    pub viewport_expansion: i32,
    /// The most images in one request; the newest are kept.
    #[schemars(range(min = 1))]
    pub max_images_per_turn: Option<u32>,
}

impl Default for ImageSettings {
    fn default() -> Self {
        Self {
            use_image: true,
            set_of_marks: true,
            resize_width: 1024,
            max_height: 2048,
            viewport_expansion: 0,
            max_images_per_turn: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NetworkMode {
    /// Pages may load fonts, styles, images and scripts from public hosts; the agent stays on its site.
    Assets,
    Offline,
    Open,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    #[default]
    Real,
    /// Page time moves only inside an action.
    Virtual,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BrowserSettings {
    pub executable: Option<PathBuf>,
    pub headless: bool,
    /// As root it is off, whatever this says.
    pub sandbox: bool,
    /// Further switches for Chromium. With none, a run is recorded just as one from before this setting.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[schemars(with = "ViewportRange")]
    pub viewport: Viewport,
    pub locale: String,
    pub timezone: String,
    pub proxy: Option<String>,
    #[schemars(range(max = 3_600_000))]
    pub settle_timer_ms: u64,
    #[schemars(range(max = 3_600_000))]
    pub settle_max_ms: u64,
    pub clock: Clock,
    #[schemars(with = "Option<String>")]
    pub start_time: Option<jiff::Timestamp>,
    pub seed: Option<i64>,
    /// Unset is `assets` for a served site and `open` for a live one.
    pub network: Option<NetworkMode>,
    /// The origins that a task may reach besides its own, whatever `network` says.
    pub allow: Vec<String>,
    /// Unset is that of an ordinary Chrome.
    pub user_agent: Option<String>,
    /// A file with a saved sign-in.
    pub storage_state: Option<PathBuf>,
    /// A browser that is running already, in place of one of our own. Its address often holds a key.
    pub cdp_url: Option<Secret>,
}

struct ViewportRange;

impl JsonSchema for ViewportRange {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Viewport".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let side = serde_json::json!({"type": "integer", "minimum": 1, "maximum": Viewport::LONGEST_SIDE});
        schemars::json_schema!({"type": "object", "properties": {"width": side, "height": side}})
    }
}

impl Default for BrowserSettings {
    fn default() -> Self {
        Self {
            executable: None,
            headless: true,
            sandbox: true,
            args: Vec::new(),
            viewport: Viewport { width: 1280, height: 1100 },
            locale: "en-US".into(),
            timezone: "UTC".into(),
            proxy: None,
            settle_timer_ms: 2000,
            settle_max_ms: 10_000,
            clock: Clock::Real,
            start_time: None,
            seed: None,
            network: None,
            allow: Vec::new(),
            user_agent: None,
            storage_state: None,
            cdp_url: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PipelineSettings {
    #[schemars(range(min = 1, max = 10_000))]
    pub max_workers: usize,
    #[schemars(range(min = 1, max = 10_000))]
    pub repeats: u32,
    #[schemars(range(min = 0))]
    pub max_cost: Option<f64>,
    #[schemars(range(min = 1))]
    pub max_total_tokens: Option<u64>,
    /// Of each task's first attempt.
    #[schemars(range(max = 4_000_000_000u32))]
    pub seed: u32,
    /// For a task's `server` to answer, and for each run of its `setup`, `done` or `check`.
    #[schemars(range(min = 0.001, max = MAX_SECONDS))]
    pub task_code_timeout_seconds: f64,
    /// How long a remote agent may send nothing while its episode is open.
    #[schemars(range(min = 0.001, max = MAX_SECONDS))]
    pub idle_timeout_seconds: f64,
}

impl Default for PipelineSettings {
    fn default() -> Self {
        Self {
            max_workers: 1,
            repeats: 1,
            max_cost: None,
            max_total_tokens: None,
            seed: 0,
            task_code_timeout_seconds: 30.0,
            idle_timeout_seconds: 600.0,
        }
    }
}
