//! Counts how often each page has been loaded, so that `browser.seed` gives every load other random values.
//!
//! A document must know its number before its first script runs, and has no memory of its own that the site
//! cannot see or clear. So `hooks/random.js` asks with a blocking request, which is answered here.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch::{FulfillRequestParams, HeaderEntry};
use url::Url;

use super::BrowserContext;

/// By a worker's script, or by the query of the request, which stands for a page and its place among the frames.
#[derive(Default)]
pub struct LoadCounts(HashMap<String, u64>);

impl LoadCounts {
    /// From 1.
    pub(super) fn next(&mut self, loaded: &str) -> u64 {
        let loads = self.0.entry(loaded.into()).or_default();
        *loads += 1;
        *loads
    }

    /// The answer to the request that is paused under `id`.
    pub(super) fn count(&mut self, id: String, url: &Url) -> FulfillRequestParams {
        let loads = self.next(url.query().unwrap_or_default());
        FulfillRequestParams {
            response_headers: Some(vec![HeaderEntry::new("access-control-allow-origin", "*")]),
            body: Some(STANDARD.encode(loads.to_string()).into()),
            ..FulfillRequestParams::new(id, 200)
        }
    }
}

impl BrowserContext {
    pub(super) fn is_load_counter(&self, url: &Url) -> bool {
        url.as_str().starts_with(&self.scripts.load_counter)
    }
}
