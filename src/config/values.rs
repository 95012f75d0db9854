//! Text settings that have a syntax of their own.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use reqwest::header::{HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use super::models::BASE_URL;
use super::schema::SettingProblem;
use super::{LlmSection, browser_args};

type Tidied = Result<String, String>;

/// Rewrites each such setting in its standard form, and takes out those that are blank or unsound.
/// No complaint quotes a value that could hold a secret.
pub fn tidy(settings: &mut Value, problems: &mut Vec<SettingProblem>) {
    for section in LlmSection::ALL.map(LlmSection::key) {
        let is_filled = |key| settings[section][key].as_str().map(|text: &str| !text.trim().is_empty());
        if is_filled(BASE_URL) == Some(false) && ["model", "api_key"].map(is_filled).contains(&Some(true)) {
            let complaint = "is blank: give the address, or remove the setting to call the API's own maker";
            problems.push(SettingProblem::new(&format!("{section}.{BASE_URL}"), complaint));
        }
        let headers = settings[section]["extra_headers"].as_object().into_iter().flatten();
        for (name, value) in headers {
            let key = format!("{section}.extra_headers");
            if HeaderName::try_from(name).is_err() {
                problems.push(SettingProblem::new(
                    &key,
                    "has a name that HTTP does not allow; write `Name: value`",
                ));
            } else if HeaderValue::try_from(value.as_str().unwrap_or_default()).is_err() {
                problems.push(SettingProblem::new(&format!("{key}.{name}"), "must be one line of text"));
            }
        }
    }
    for (key, rule) in [("allow", origin as fn(&str) -> Tidied), ("args", browser_args::switch)] {
        let list = settings.pointer_mut(&format!("/browser/{key}")).and_then(Value::as_array_mut);
        for entry in list.into_iter().flatten() {
            match rule(entry.as_str().unwrap_or_default().trim()) {
                Ok(text) => *entry = text.into(),
                Err(complaint) => problems.push(SettingProblem::new(&format!("browser.{key}"), complaint)),
            }
        }
    }
    let zone = settings["browser"]["timezone"].as_str().and_then(|name| TimeZone::get(name.trim()).ok());
    let mut apply = |section: &str, key: &str, rule: &dyn Fn(&str) -> Tidied| {
        let Some(Value::Object(values)) = settings.get_mut(section) else { return };
        let Some(Value::String(text)) = values.remove(key) else { return };
        match Some(text.trim()).filter(|text| !text.is_empty()).map(rule) {
            Some(Ok(text)) => drop(values.insert(key.into(), text.into())),
            Some(Err(complaint)) => {
                problems.push(SettingProblem::new(&format!("{section}.{key}"), complaint))
            }
            None => {}
        }
    };
    for section in LlmSection::ALL.map(LlmSection::key) {
        apply(section, BASE_URL, &web_url);
        apply(section, "api_key", &api_key);
        apply(section, "model", &|text| Ok(text.into()));
        apply(section, "api_version", &|text| Ok(text.into()));
        apply(section, "reasoning_effort", &|text| Ok(text.to_lowercase()));
    }
    apply("agent", "prompt_dir", &path);
    apply("agent", "search_url", &web_url);
    apply("browser", "executable", &path);
    apply("browser", "proxy", &proxy);
    apply("browser", "user_agent", &user_agent);
    apply("browser", "storage_state", &path);
    apply("browser", "cdp_url", &cdp_url);
    apply("browser", "locale", &locale);
    apply("browser", "timezone", &timezone);
    apply("browser", "start_time", &|text| start_time(text, zone.clone().unwrap_or(TimeZone::UTC)));
}

fn web_url(text: &str) -> Tidied {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && !text.contains(' ') => Ok(text.into()),
        _ => Err("must be a URL that starts with http:// or https://, as in http://localhost:8080/v1".into()),
    }
}

fn with_scheme(text: &str) -> String {
    if text.contains("://") { text.into() } else { format!("http://{text}") }
}

/// A path would promise a limit that nothing enforces.
fn origin(text: &str) -> Tidied {
    let url = Url::parse(&with_scheme(text)).ok();
    let is_origin = |url: &Url| {
        let is_plain_host = |host: &str| !host.contains(['*', ',', ';']);
        matches!(url.scheme(), "http" | "https")
            && url.host_str().is_some_and(is_plain_host)
            && url.as_str() == format!("{}/", url.origin().ascii_serialization())
    };
    let origin = url.filter(is_origin).map(|url| url.origin().ascii_serialization());
    origin.ok_or_else(|| "must list origins, with no path or wildcard, as in [http://localhost:8080]".into())
}

fn header_value(text: &str, complaint: &str) -> Tidied {
    let is_plain = text.chars().all(|c| c.is_ascii() && !c.is_ascii_control());
    if is_plain { Ok(text.into()) } else { Err(complaint.into()) }
}

fn api_key(text: &str) -> Tidied {
    header_value(text, "holds a line break or a character outside ASCII; copy the key again")
}

fn path(text: &str) -> Tidied {
    Ok(match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into(),
        _ => text.into(),
    })
}

fn proxy(text: &str) -> Tidied {
    let is_proxy = |url: &Url| {
        matches!(url.scheme(), "http" | "https" | "socks4" | "socks5")
            && url.has_host()
            && url.path().len() <= 1
            && url.query().or(url.fragment()).is_none()
    };
    // In this form, an `@` or a space in the password is escaped.
    if let Some(url) = Url::parse(&with_scheme(text)).ok().filter(is_proxy) {
        return Ok(url.as_str().trim_end_matches('/').into());
    }
    let remedy =
        if text.contains('@') { ". In a password, write / as %2F, ? as %3F and # as %23" } else { "" };
    Err(format!("must be an http, https, socks4 or socks5 address, as in http://proxy:3128{remedy}"))
}

fn cdp_url(text: &str) -> Tidied {
    match Url::parse(&with_scheme(text)) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "ws" | "wss") => Ok(url.into()),
        _ => Err("must be an http, https, ws or wss address, as in http://localhost:9222".into()),
    }
}

fn user_agent(text: &str) -> Tidied {
    header_value(text, "must be one line of ASCII text")
}

fn locale(text: &str) -> Tidied {
    let tag = text.replace('_', "-");
    let is_part =
        |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_language =
        |part: &str| (2..=3).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphabetic());
    if tag.split('-').next().is_some_and(is_language) && tag.split('-').all(is_part) {
        return Ok(tag);
    }
    Err(format!("must be a language tag, as in en-US, not `{text}`"))
}

fn timezone(text: &str) -> Tidied {
    match TimeZone::get(text) {
        Ok(zone) => Ok(zone.iana_name().unwrap_or(text).into()),
        // Chromium brings its own list of zones, so a machine without one is no reason to refuse.
        Err(_) if jiff::tz::db().is_definitively_empty() => Ok(text.into()),
        Err(_) => Err(format!("must be an IANA time zone, as in UTC or Europe/Paris, not `{text}`")),
    }
}

/// A time with no offset is what the page's clock shows, so it is in the browser's zone, unless it names another.
pub(super) fn instant(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    if text.contains('[') {
        return text.parse::<jiff::ZonedDateTime>().ok().map(|named| named.timestamp());
    }
    text.parse().ok().or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

fn start_time(text: &str, zone: TimeZone) -> Tidied {
    instant(text, &zone).map(|instant| instant.to_string()).ok_or_else(|| {
        format!("must be a date or time, as in 2025-03-01 or 2025-03-01T09:30:00Z, not `{text}`")
    })
}
