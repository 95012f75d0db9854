//! The address of a web search.

use url::Url;
use url::form_urlencoded::byte_serialize;

/// The words go into `q`, unless the address ends with another parameter that waits for them.
pub fn results_page(engine: &Url, query: &str) -> String {
    if engine.as_str().ends_with('=') {
        return format!("{engine}{}", String::from_iter(byte_serialize(query.as_bytes())));
    }
    engine.clone().query_pairs_mut().append_pair("q", query).finish().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_stays_one_value_of_the_address() {
        let page = |engine: &str| results_page(&engine.parse().unwrap(), "tea & milk #1");
        assert_eq!(page("https://a.example/s?hl=en"), "https://a.example/s?hl=en&q=tea+%26+milk+%231");
        assert_eq!(page("https://a.example/s?wd="), "https://a.example/s?wd=tea+%26+milk+%231");
    }
}
