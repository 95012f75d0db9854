use regex::Regex;

/// Compiles a regular expression that is written in the source, never one from outside.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
