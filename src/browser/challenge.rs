//! Knows a challenge to prove that one is human by its words.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::types::pattern;

/// Matched against two lines: the title, and all of the text.
static CHALLENGE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"^(just a moment\W*|attention required.*|robot check|security check(point)?)\n",
        r"^.*?(?<word>\bcaptcha\b)",
        r"(verify(ing)?|confirm|prove|make sure|checking) (that |if )?you( a|.)re (a |an actual |a real )?(human|person)",
        r"(you( a|.)re|i( a|.)m) not a (ro)?bot",
        r"are you (a )?((ro)?bot|human)",
        r"(ro)?bot or (a )?(human|not)",
        r"human verification",
        r"(checking|verifying) (your browser|if the site connection)",
        r"(unusual|suspicious|automated) (traffic|requests|queries)",
        r"press (&|and) hold.{0,60}(human|bot)",
        r"(enter|type) the characters you see",
        r"(complete|solve) (the|this) (captcha|security check)",
        r"enable (javascript and cookies|js and disable any ad blocker)",
        r"pardon our interruption",
        r"incapsula incident",
        r"you( ha|.)ve been blocked",
        r"access denied(?s:.)*reference #",
    ];
    pattern(&format!("(?i){}", forms.join("|")))
});
/// A 403 without these is the site's own word that the page is not for this user.
static REFUSED_AS_A_BOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(captcha|(ro)?bots?|firewall|(request|ip|access) (\w+ ){0,2}blocked)\b")
});

/// A page that repeats what the agent has `typed`, which is in lower case, is no challenge.
pub fn reads_as_challenge(title: &str, text: &str, status: Option<u16>, typed: &str) -> bool {
    let page = format!("{}\n{}", title.trim(), Vec::from_iter(text.split_whitespace()).join(" "));
    let spaced = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
    };
    let is_the_sites = |found: Captures<'_>| {
        !spaced(typed).contains(&spaced(found.name("word").unwrap_or(found.get_match()).as_str()))
    };
    let says = |words: &Regex| words.captures_iter(&page).any(is_the_sites);
    says(&CHALLENGE) || (status == Some(403) && says(&REFUSED_AS_A_BOT))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_challenge(title: &str, text: &str, status: u16) -> bool {
        reads_as_challenge(title, text, Some(status), "are you a robot\nwater bottle\ncaptcha")
    }

    #[test]
    fn a_challenge_is_known_by_its_words() {
        for (title, text, status) in [
            ("Just a moment...", "", 200),
            ("Shop", "Verifying you are human. This may take a few seconds.", 200),
            ("Shop", "We need to make sure you’re not a robot.", 200),
            ("", "Our systems have detected unusual traffic from your network.", 200),
            ("Access Denied", "You don't have permission to access it.\nReference #18.4f", 403),
            ("Shop", "Press & Hold to confirm you are\na human", 200),
            ("Error", "You are a bot.", 403),
            ("Error", "The request was blocked.", 403),
        ] {
            assert!(is_challenge(title, text, status), "{title}: {text}");
        }
    }

    #[test]
    fn an_ordinary_page_is_none() {
        for (title, text, status) in [
            ("Checkout", "Just a moment, we are placing your order.", 200),
            ("Sign in", "This site is protected by reCAPTCHA.", 200),
            ("403 Forbidden", "You don't have permission to edit this group.", 403),
            ("captcha - Search", "Nothing found", 200),
            ("Toys", "Robots and bots from 9 €", 200),
            ("Search", "Nothing found for \"Are you a robot\"", 200),
        ] {
            assert!(!is_challenge(title, text, status), "{title}: {text}");
        }
    }
}
