use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::types::{BadInput, Viewport};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub llm: Option<LlmSettings>,
    pub judge_llm: Option<LlmSettings>,
    pub secondary_llm: Option<LlmSettings>,
    pub text_llm: Option<LlmSettings>,
    pub secondary_text_llm: Option<LlmSettings>,
    pub forge_llm: Option<LlmSettings>,
    pub agent: AgentSettings,
    pub image: ImageSettings,
    pub browser: BrowserSettings,
    pub pipeline: PipelineSettings,
}

/// A section of the config that names a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LlmSection {
    Main,
    Judge,
    Secondary,
    Text,
    SecondaryText,
    Forge,
}

impl LlmSection {
    pub fn key(self) -> &'static str {
        match self {
            Self::Main => "llm",
            Self::Judge => "judge_llm",
            Self::Secondary => "secondary_llm",
            Self::Text => "text_llm",
            Self::SecondaryText => "secondary_text_llm",
            Self::Forge => "forge_llm",
        }
    }
}

impl Config {
    /// Whether the user filled the section in. One that still holds a placeholder key is not.
    pub fn has_llm(&self, _section: LlmSection) -> bool {
        todo!()
    }

    /// The section, if calls can be made with it; else what it lacks.
    pub fn llm(&self, _section: LlmSection) -> Result<&LlmSettings, BadInput> {
        todo!()
    }
}

/// A value that no file or log may hold. Neither `Debug` nor `Serialize` gives it away.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}

impl Serialize for Secret {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("[redacted]")
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LlmSettings {
    pub model: String,
    pub base_url: Option<String>,
    pub api_key: Option<Secret>,
    pub api_type: ApiType,
    pub api_version: Option<String>,
    pub max_tokens: Option<u64>,
    pub temperature: Option<f64>,
    pub seed: Option<i64>,
    pub reasoning_effort: Option<String>,
    pub stream: Option<bool>,
    pub extra_body: Map<String, Value>,
    pub extra_headers: BTreeMap<String, Secret>,
    pub requests_per_minute: Option<f64>,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ApiType {
    #[default]
    Openai,
    Azure,
    Responses,
    Anthropic,
}

/// For a million tokens. A cache price that is not given is that of `input`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub cached_input: Option<f64>,
    pub cache_write: Option<f64>,
    pub output: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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
    /// Your own program, named in agent.command
    Command,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum History {
    #[default]
    Full,
    Compact,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentSettings {
    #[serde(rename = "type")]
    pub kind: AgentType,
    pub max_steps: u32,
    pub history: History,
    pub extra_actions: bool,
    pub task_timeout_seconds: Option<f64>,
    pub prompt_dir: Option<PathBuf>,
    /// The program and its arguments, for the `command` agent.
    pub command: Vec<String>,
    /// What the `webvoyager` agent's `Google` action opens.
    pub search_url: String,
    /// Whether the `webvoyager` agent's trace keeps the accessibility tree also where it saw screenshots.
    pub save_accessibility_tree: bool,
    /// Whether the `webvoyager` agent's boxes are all black.
    pub fix_box_color: bool,
    pub save_trace: bool,
    pub llm_timeout_seconds: f64,
    pub llm_retry_count: u32,
    pub llm_retry_wait_seconds: f64,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            kind: AgentType::Full,
            max_steps: 50,
            history: History::Full,
            extra_actions: false,
            task_timeout_seconds: None,
            prompt_dir: None,
            command: Vec::new(),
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

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct ImageSettings {
    pub use_image: bool,
    /// A wider screenshot is scaled down to this; 0 leaves it as it is.
    pub resize_width: u32,
    /// A taller screenshot is scaled down to this; 0 leaves it as it is.
    pub max_height: u32,
    /// Pixels above and below the viewport that are observed too; -1 is the whole page.
    pub viewport_expansion: i32,
    /// The most images in one request; the newest are kept.
    pub max_images_per_turn: Option<u32>,
}

impl Default for ImageSettings {
    fn default() -> Self {
        Self {
            use_image: true,
            resize_width: 1024,
            max_height: 2048,
            viewport_expansion: 0,
            max_images_per_turn: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    /// Pages may load fonts, styles, images and scripts from public hosts; the agent stays on its site.
    Assets,
    Offline,
    Open,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct BrowserSettings {
    pub executable: Option<PathBuf>,
    pub headless: bool,
    pub viewport: Viewport,
    pub locale: String,
    pub timezone: String,
    pub proxy: Option<String>,
    pub settle_timer_ms: u64,
    pub settle_max_ms: u64,
    pub start_time: Option<jiff::Timestamp>,
    pub seed: Option<i64>,
    /// Unset is `assets` for a served site and `open` for a live one.
    pub network: Option<Network>,
}

impl Default for BrowserSettings {
    fn default() -> Self {
        Self {
            executable: None,
            headless: true,
            viewport: Viewport { width: 1280, height: 1100 },
            locale: "en-US".into(),
            timezone: "UTC".into(),
            proxy: None,
            settle_timer_ms: 2000,
            settle_max_ms: 10_000,
            start_time: None,
            seed: None,
            network: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineSettings {
    pub max_workers: usize,
    pub repeats: u32,
    pub max_cost: Option<f64>,
    pub max_total_tokens: Option<u64>,
}

impl Default for PipelineSettings {
    fn default() -> Self {
        Self { max_workers: 1, repeats: 1, max_cost: None, max_total_tokens: None }
    }
}
