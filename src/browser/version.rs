//! The oldest browser that webforge works with.

/// `DOM.getOuterHTML` has `includeShadowDOM` from this release on. An older one ignores it, so closed shadow roots
/// would be missing from observations with no sign. The next newest needs are `Page.frameStartedNavigating` (134)
/// and `URL.parse` (126).
pub const OLDEST_CHROMIUM: u32 = 140;

/// Takes the browser's own word, such as `HeadlessChrome/156.0.1.2`. One that gives no number is let through.
pub fn check_version(product: &str) -> Result<(), String> {
    let major =
        product.split_once('/').and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
    match major.filter(|major| *major < OLDEST_CHROMIUM) {
        Some(major) => Err(format!("it is version {major}, and webforge needs {OLDEST_CHROMIUM} or later")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        for old in ["Chrome/99.0.1.2", "HeadlessChrome/139.0.7258.5", "Edg/126"] {
            assert!(check_version(old).is_err(), "{old}");
        }
        for fit in ["Chrome/140.0.7339.186", "HeadlessChrome/1000.0", "Unnumbered"] {
            assert_eq!(check_version(fit), Ok(()), "{fit}");
        }
    }
}
