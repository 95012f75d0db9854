//! Where requests go, and with which headers.

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use crate::config::{ApiType, LlmSection, LlmSettings, redact};
use crate::http::client_for;
use crate::types::BadInput;

/// Later versions refuse every sampling field.
const ANTHROPIC_VERSION: &str = "2023-06-01";
/// Anthropic's SDK for this version sends the key as a bearer token.
const ANTHROPIC_BEARER_VERSION: &str = "2026-10-21";
/// For a deployment's URL that names none.
const AZURE_VERSION: &str = "2024-10-21";

pub struct Endpoint {
    pub client: reqwest::Client,
    pub url: Url,
    pub headers: HeaderMap,
}

impl Endpoint {
    pub fn new(settings: &LlmSettings, section: LlmSection) -> Result<Self, BadInput> {
        let bad = |problem: String| BadInput::new(redact(&format!("{}.{problem}", section.key())));
        let url = url(settings).map_err(bad)?;
        let headers = headers(settings).map_err(bad)?;
        let client = client_for(&url).map_err(|error| bad(format!("base_url cannot be used: {error}")))?;
        Ok(Self { client, url, headers })
    }

    /// The URL without the parts that may hold a secret.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }
}

fn url(settings: &LlmSettings) -> Result<Url, String> {
    let given = settings.base_url.as_deref().map(str::trim).filter(|url| !url.is_empty());
    let base = match (given, settings.api_type) {
        (Some(base), _) => base,
        (None, ApiType::Openai | ApiType::Responses) => "https://api.openai.com/v1",
        (None, ApiType::Anthropic) => "https://api.anthropic.com",
        (None, ApiType::Azure) => {
            return Err("base_url is needed for Azure: set it to https://<resource>.openai.azure.com".into());
        }
    };
    let mut url = Url::parse(base)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("base_url is no http or https URL: write it like https://api.openai.com/v1")?;

    let path = url.path().trim_end_matches('/').to_owned();
    let chat_root = path.strip_suffix("/chat/completions").unwrap_or(&path);
    let mut version = settings.api_version.as_deref();
    let path = match settings.api_type {
        ApiType::Openai => format!("{chat_root}/chat/completions"),
        ApiType::Responses => format!("{}/responses", chat_root.trim_end_matches("/responses")),
        ApiType::Anthropic => {
            version = None;
            format!("{}/v1/messages", path.trim_end_matches("/messages").trim_end_matches("/v1"))
        }
        ApiType::Azure => {
            let resource = chat_root.trim_end_matches("/openai");
            if chat_root.contains("/deployments/") {
                version = version.or(Some(AZURE_VERSION));
                format!("{chat_root}/chat/completions")
            } else if chat_root.ends_with("/openai/v1") || (chat_root.ends_with("/v1") && version.is_none()) {
                version = None;
                format!("{chat_root}/chat/completions")
            } else if version.is_some() || names_version(&url) {
                format!("{resource}/openai/deployments/{}/chat/completions", settings.model)
            } else {
                format!("{resource}/openai/v1/chat/completions")
            }
        }
    };
    url.set_path(&path);
    if let Some(version) = version.filter(|_| !names_version(&url)) {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    Ok(url)
}

fn names_version(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| name == "api-version")
}

fn headers(settings: &LlmSettings) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let mut add = |setting: &str, name: &str, value: &str| {
        let name =
            HeaderName::try_from(name).map_err(|_| format!("{setting}: {name:?} is no header name"))?;
        let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
            format!("{setting} holds a line break or another character that no header can: copy it again")
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok::<_, String>(())
    };
    let version = settings.api_version.as_deref().unwrap_or(ANTHROPIC_VERSION);
    if let Some(key) = settings.api_key.as_ref().map(|key| key.expose().trim()).filter(|key| !key.is_empty())
    {
        match settings.api_type {
            ApiType::Azure => add("api_key", "api-key", key)?,
            ApiType::Anthropic if version < ANTHROPIC_BEARER_VERSION => add("api_key", "x-api-key", key)?,
            _ => add("api_key", "authorization", &format!("Bearer {key}"))?,
        }
    }
    if settings.api_type == ApiType::Anthropic {
        add("api_version", "anthropic-version", version)?;
    }
    for (name, value) in &settings.extra_headers {
        add(&format!("extra_headers.{name}"), name, value.expose())?;
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anthropics_key_goes_where_its_version_expects_it() {
        for (version, name, value) in
            [(None, "x-api-key", "k"), (Some("2026-10-21"), "authorization", "Bearer k")]
        {
            let settings =
                serde_json::json!({"api_type": "anthropic", "api_key": "k", "api_version": version});
            assert_eq!(headers(&serde_json::from_value(settings).unwrap()).unwrap()[name], value);
        }
    }

    #[test]
    fn each_way_of_writing_a_base_url_finds_the_endpoint() {
        use ApiType::*;
        let classic = "https://h/openai/deployments/m/chat/completions?api-version=7";
        for (api_type, base, version, expected) in [
            (Openai, None, None, "https://api.openai.com/v1/chat/completions"),
            (Openai, Some("https://h/api/paas/v4/"), None, "https://h/api/paas/v4/chat/completions"),
            (Openai, Some("http://h/v1/chat/completions?a=b"), None, "http://h/v1/chat/completions?a=b"),
            (Responses, None, None, "https://api.openai.com/v1/responses"),
            (Responses, Some("https://h/v1/responses"), None, "https://h/v1/responses"),
            (Anthropic, None, Some("2026-10-21"), "https://api.anthropic.com/v1/messages"),
            (Anthropic, Some("https://h/anthropic/v1/"), None, "https://h/anthropic/v1/messages"),
            (Azure, Some("https://h"), Some("7"), classic),
            (Azure, Some("https://h/openai/deployments/m"), Some("7"), classic),
            (Azure, Some(classic), Some("8"), classic),
            (Azure, Some("https://h/"), None, "https://h/openai/v1/chat/completions"),
            (Azure, Some("https://h/openai/v1"), Some("7"), "https://h/openai/v1/chat/completions"),
        ] {
            let settings = LlmSettings {
                model: "m".into(),
                api_type,
                base_url: base.map(Into::into),
                api_version: version.map(Into::into),
                ..LlmSettings::default()
            };
            assert_eq!(url(&settings).unwrap().as_str(), expected);
        }
    }
}
