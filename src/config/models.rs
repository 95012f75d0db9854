//! The sections that name a model, and whether one is ready for calls.

use url::{Host, Url};

use super::credentials::names_a_secret;
use super::{ApiType, Config, LlmSettings};
use crate::types::BadInput;

pub(super) const BASE_URL: &str = "base_url";

/// A section of the config that names a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LlmSection {
    Main,
    Judge,
    Secondary,
    Text,
    SecondaryText,
    Forge,
    ForgeReview,
    ForgePlayer,
}

impl LlmSection {
    pub const ALL: [Self; 8] = [
        Self::Main,
        Self::Judge,
        Self::Secondary,
        Self::Text,
        Self::SecondaryText,
        Self::Forge,
        Self::ForgeReview,
        Self::ForgePlayer,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Main => "llm",
            Self::Judge => "judge_llm",
            Self::Secondary => "secondary_llm",
            Self::Text => "text_llm",
            Self::SecondaryText => "secondary_text_llm",
            Self::Forge => "forge_llm",
            Self::ForgeReview => "forge_review_llm",
            Self::ForgePlayer => "forge_player_llm",
        }
    }

    /// The sections that stand in for this one, nearest first. A model with vision also reads text, but not
    /// the other way round. The judge has none: a model should not mark its own answers unasked.
    fn stand_ins(self) -> &'static [Self] {
        match self {
            Self::Main | Self::Judge => &[],
            Self::Secondary | Self::Text | Self::Forge => &[Self::Main],
            Self::SecondaryText => &[Self::Secondary, Self::Text, Self::Main],
            Self::ForgeReview | Self::ForgePlayer => &[Self::Forge, Self::Main],
        }
    }
}

impl Config {
    fn section(&self, section: LlmSection) -> Option<&LlmSettings> {
        match section {
            LlmSection::Main => &self.llm,
            LlmSection::Judge => &self.judge_llm,
            LlmSection::Secondary => &self.secondary_llm,
            LlmSection::Text => &self.text_llm,
            LlmSection::SecondaryText => &self.secondary_text_llm,
            LlmSection::Forge => &self.forge_llm,
            LlmSection::ForgeReview => &self.forge_review_llm,
            LlmSection::ForgePlayer => &self.forge_player_llm,
        }
        .as_ref()
    }

    /// Whether the user filled the section in. One that still holds a placeholder key is not.
    pub fn has_llm(&self, section: LlmSection) -> bool {
        self.section(section).is_some()
    }

    /// The section whose model does the work of `section`: itself, or if it is unset the nearest that is set.
    pub fn llm_in_use(&self, section: LlmSection) -> LlmSection {
        let candidates = || std::iter::once(section).chain(section.stand_ins().iter().copied());
        candidates().find(|&candidate| self.has_llm(candidate)).or(candidates().last()).unwrap_or(section)
    }

    /// The section in use, if calls can be made with it; else what it lacks.
    pub fn llm(&self, section: LlmSection) -> Result<&LlmSettings, BadInput> {
        let section = self.llm_in_use(section);
        let key = section.key();
        if let Some(problems) = self.deferred.get(key) {
            return Err(BadInput { problems: problems.clone() });
        }
        let Some(llm) = self.section(section) else {
            return Err(BadInput::new(format!(
                "no model is set: give {key}.model, {key}.base_url and {key}.api_key in config.yaml, or with --set"
            )));
        };
        let mut bad = BadInput::default();
        if llm.model.is_empty() {
            bad.push(format!("{key}.model is not set: give the model's name"));
        }
        if llm.api_type == ApiType::Azure && llm.base_url.is_none() {
            bad.push(format!("{key}.base_url is not set: give the endpoint of your Azure resource"));
        }
        if llm.lacks_key() {
            bad.push(format!(
                "{key}.api_key is not set: give the key, or a variable as in ${{OPENAI_API_KEY}}. \
                 For a remote server that takes no key, write EMPTY"
            ));
        }
        bad.into_result().map(|()| llm)
    }
}

impl LlmSettings {
    fn lacks_key(&self) -> bool {
        let url = self.base_url.as_deref().and_then(|url| Url::parse(url).ok());
        self.api_key.is_none()
            && !self.extra_headers.keys().any(|name| names_a_secret(name))
            && !url.is_some_and(|url| url.password().is_some() || url.host().is_some_and(is_local))
    }
}

/// Whether a key is one that example configs ship, such as `your-judge-api-key-here`.
pub fn is_placeholder(key: &str) -> bool {
    let key = key.trim().to_lowercase().replace('_', "-");
    key.starts_with("your-") && (key.ends_with("-key-here") || key.ends_with("-key"))
}

/// On this machine, or on a private network such as a cluster's.
fn is_local(host: Host<&str>) -> bool {
    const PRIVATE_DOMAINS: [&str; 8] =
        [".localhost", ".localdomain", ".local", ".internal", ".lan", ".home.arpa", ".svc", ".cluster"];
    match host {
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            !name.contains('.') || PRIVATE_DOMAINS.iter().any(|domain| name.ends_with(domain))
        }
        Host::Ipv4(ip) => {
            // 100.64.0.0/10, which mesh VPNs hand out.
            let is_shared = matches!(ip.octets(), [100, 64..=127, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified() || is_shared
        }
        Host::Ipv6(ip) => {
            ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local() || ip.is_unspecified()
        }
    }
}
