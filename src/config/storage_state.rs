//! A saved sign-in, in the format of Playwright's `storage_state`.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::credentials::in_stored_value;
use super::keep_private;
use super::secrets::note;
use crate::files::read_text;
use crate::types::{BadInput, StorageSource};

const MAX_FILE_MIB: u64 = 64;
const REMEDY: &str = "Save one with `playwright codegen --save-storage FILE URL`";

/// It has no `Debug`, and no error quotes it.
#[derive(Deserialize)]
pub struct StorageState {
    #[serde(default)]
    pub cookies: Vec<StoredCookie>,
    #[serde(default)]
    pub origins: Vec<StoredOrigin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCookie {
    pub name: String,
    pub value: String,
    pub url: Option<Url>,
    pub domain: Option<String>,
    pub path: Option<String>,
    /// Seconds since 1970, or -1 for a cookie that lasts as long as the browser.
    expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    pub same_site: Option<String>,
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    pub has_cross_site_ancestor: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredOrigin {
    pub origin: Url,
    #[serde(default)]
    pub local_storage: Vec<StoredItem>,
    #[serde(default, rename = "indexedDB")]
    indexed_db: Vec<Value>,
}

#[derive(Deserialize)]
pub struct StoredItem {
    pub name: String,
    pub value: String,
}

impl StoredCookie {
    pub fn expiry(&self) -> Option<f64> {
        self.expires.filter(|seconds| *seconds >= 0.0)
    }

    fn has_expired(&self) -> bool {
        self.expiry().is_some_and(|seconds| seconds < jiff::Timestamp::now().as_second() as f64)
    }
}

impl StorageState {
    /// From here on, its credentials are known as secrets.
    pub fn read(source: &StorageSource) -> Result<Self, BadInput> {
        let (json, name) = match source {
            StorageSource::Inline(json) => (Ok(json.clone()), "a row's storage_state".into()),
            StorageSource::File(path) => {
                keep_private(path);
                let text = read_text(path, "storage state", MAX_FILE_MIB)?;
                (serde_json::from_str(&text), path.display().to_string())
            }
        };
        let refuse = |why: String| BadInput::new(format!("{name} {why}"));
        let json =
            json.map_err(|error| refuse(format!("is not JSON, at line {}. {REMEDY}", error.line())))?;
        if json.get("cookies").or(json.get("origins")).is_none() {
            return Err(refuse(format!("is no storage state: it has no `cookies` or `origins`. {REMEDY}")));
        }
        let state: Self = serde_path_to_error::deserialize(json).map_err(|error| {
            refuse(format!("is not in Playwright's format at `{}`. {REMEDY}", error.path()))
        })?;
        let cookies = state.cookies.iter().flat_map(|it| in_stored_value(&it.name, &it.value, it.http_only));
        let items = state.origins.iter().flat_map(|origin| &origin.local_storage);
        note(cookies.chain(items.flat_map(|item| in_stored_value(&item.name, &item.value, false))));
        state.flaw().map_or(Ok(state), |why| Err(refuse(why)))
    }

    /// What would leave the agent signed out, and so be scored as its failure.
    fn flaw(&self) -> Option<String> {
        let is_unsound = |cookie: &StoredCookie| {
            let is_rule = |rule: &String| ["Strict", "Lax", "None"].contains(&rule.as_str());
            (cookie.url.is_none() && cookie.domain.is_none())
                || !cookie.same_site.as_ref().is_none_or(is_rule)
        };
        if let Some(place) = self.cookies.iter().position(is_unsound) {
            return Some(format!(
                "is not in Playwright's format at `cookies[{place}]`, which needs a `domain`, and a `sameSite` of \
                 Strict, Lax or None. {REMEDY}"
            ));
        }
        if let Some(place) = self.origins.iter().position(|it| !it.origin.scheme().starts_with("http")) {
            return Some(format!(
                "has an origin that is not http or https, at `origins[{place}]`. Remove it"
            ));
        }
        if self.origins.iter().any(|origin| !origin.indexed_db.is_empty()) {
            return Some("holds IndexedDB, which webforge cannot restore. Save it without that".into());
        }
        let has_storage = self.origins.iter().any(|origin| !origin.local_storage.is_empty());
        (!has_storage && !self.cookies.is_empty() && self.cookies.iter().all(StoredCookie::has_expired))
            .then(|| "holds only cookies that have expired. Sign in, and save it again".into())
    }

    /// The names of the expired cookies that look as if they held a sign-in.
    pub fn lapsed_credentials(&self) -> Vec<&str> {
        let is_credential =
            |it: &&StoredCookie| !in_stored_value(&it.name, &it.value, it.http_only).is_empty();
        self.cookies.iter().filter(|it| it.has_expired()).filter(is_credential).map(|it| &*it.name).collect()
    }
}
