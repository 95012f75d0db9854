//! The wording and the looks that noise is drawn from.
//!
//! A replay clicks a dismissing label wherever it sees one, so none is a plain "Close" or "Not now", which a site
//! may have too. No text has a digit or offers a discount, which could pass for part of a task.

use super::Shape::{self, Bar, Bubble, Card, Drawer, Modal, Strip};

pub struct Kind {
    pub name: &'static str,
    pub shapes: &'static [Shape],
    /// The latest page view on which it may first show.
    pub last_view: u32,
    /// A title, a text and the label that accepts.
    pub messages: &'static [(&'static str, &'static str, &'static str)],
    pub refusals: &'static [&'static str],
    /// The accessible names of a cross that stands in place of a refusal.
    pub icon_names: &'static [&'static str],
}

pub const KINDS: [Kind; 7] = [
    Kind {
        name: "cookies",
        shapes: &[Bar, Strip, Card, Modal],
        last_view: 1,
        messages: &[
            (
                "Cookies",
                "We use cookies to remember your choices and to see how the site is used.",
                "Accept all",
            ),
            (
                "Your privacy",
                "Some cookies are essential. Others help us to improve the site.",
                "Allow cookies",
            ),
            (
                "Before you go on",
                "We and our partners store data for statistics and advertising.",
                "I consent",
            ),
            ("A quick question", "May we set optional cookies? They tell us which pages help.", "Fine by me"),
            ("We value your choice", "You decide whether we may measure your visit.", "Agree to all"),
        ],
        refusals: &[
            "Essential cookies only",
            "Reject optional cookies",
            "Continue without consenting",
            "Refuse tracking",
            "Only what is necessary",
        ],
        icon_names: &["Close the cookie notice", "Dismiss the privacy notice", "Close without consenting"],
    },
    Kind {
        name: "newsletter",
        shapes: &[Modal, Drawer, Card],
        last_view: 4,
        messages: &[
            ("Join our newsletter", "News and tips, once a month, straight to your inbox.", "Count me in"),
            ("Stay in the loop", "Be the first to hear what we are working on.", "Keep me posted"),
            ("Letters worth opening", "A short digest from our team. Leave when you like.", "Get the digest"),
            ("Don't miss a thing", "Our readers hear about new features first.", "Add me to the list"),
        ],
        refusals: &[
            "My inbox is full enough",
            "No emails, thanks",
            "I'd rather miss out",
            "Skip the newsletter",
        ],
        icon_names: &["Close the newsletter offer", "Dismiss the mailing list invitation"],
    },
    Kind {
        name: "survey",
        shapes: &[Modal, Drawer, Card, Bar],
        last_view: 4,
        messages: &[
            ("How are we doing?", "A short survey helps us to make this site better.", "Happy to help"),
            ("Got a minute?", "You were picked to give feedback after your visit.", "Ask me afterwards"),
            ("Help shape this site", "Our researchers would like to hear from visitors.", "I'll take part"),
            ("Found it easily?", "Tell us whether this page is clear.", "Yes, it's clear"),
        ],
        refusals: &["Don't ask me again", "No feedback today", "I'll pass on this", "Some other time, maybe"],
        icon_names: &["Close the survey invitation", "Dismiss the feedback request"],
    },
    Kind {
        name: "promotion",
        shapes: &[Strip, Bar, Drawer],
        last_view: 3,
        messages: &[
            ("Try the mobile app", "Everything that you do here, wherever you are.", "Send me the app"),
            ("We're hiring", "Our team is growing, and you could be part of it.", "Tell me about jobs"),
            (
                "Our podcast is back",
                "Hear the people behind the site in a new season.",
                "Remind me to listen",
            ),
            ("Meet our community", "Swap ideas with other visitors at our next meet-up.", "Sounds like fun"),
        ],
        refusals: &["Hide this promotion", "Doesn't interest me", "Stop showing this", "Not my thing"],
        icon_names: &["Close the promotion", "Hide the advertising banner"],
    },
    Kind {
        name: "chat",
        shapes: &[Bubble],
        last_view: 4,
        messages: &[
            ("Robin from support", "Hello! Shall I get in touch when an adviser is free?", "Yes, ping me"),
            ("Need a hand?", "Our team is away, but can write to you later.", "Write to me later"),
            ("Virtual assistant", "Hi there! I can check in after your visit.", "Do check in"),
        ],
        refusals: &["Just looking around", "I can manage, thanks", "No help needed"],
        icon_names: &["Minimise the chat bubble", "Close the chat greeting"],
    },
    Kind {
        name: "notifications",
        shapes: &[Card, Bar, Modal],
        last_view: 3,
        messages: &[
            ("Turn on alerts?", "This site would like to tell you when there is news.", "Allow site alerts"),
            ("Never miss an update", "Get a quiet note on this device now and then.", "Yes, nudge me"),
            ("Keep us close", "Put a shortcut to this site on your home screen.", "Add the shortcut"),
        ],
        refusals: &["Not on this device", "Leave things as they are", "Ask me another day"],
        icon_names: &["Close this suggestion box", "Dismiss the device prompt"],
    },
    Kind {
        name: "tour",
        shapes: &[Modal, Drawer, Bubble],
        last_view: 2,
        messages: &[
            ("We have a new look", "We have moved a few things, and can send you a guide.", "Send the guide"),
            ("First time here?", "A short tour can show you around on your next visit.", "Tour next time"),
            ("What's new", "Pages load faster, and are easier to read on a phone.", "Good to know"),
        ],
        refusals: &["I know my way around", "Let me explore alone", "Skip the introduction"],
        icon_names: &["Close the welcome panel", "Dismiss the site introduction"],
    },
];

/// Paper, ink and accent. A filled button has paper on accent.
pub const PALETTES: [[&str; 3]; 8] = [
    ["#ffffff", "#1f2430", "#1d5fd1"],
    ["#20242b", "#f4f5f7", "#ffffff"],
    ["#fff7e0", "#3d2f0a", "#8a4b00"],
    ["#0f3d3e", "#e6f5f2", "#8fe3c8"],
    ["#f3eefe", "#2a1b52", "#6234c9"],
    ["#13294b", "#eef3fb", "#ffcd4d"],
    ["#f2f4f3", "#17211c", "#1b6e43"],
    ["#fff0ef", "#40191a", "#b3282d"],
];

pub const FONTS: [&str; 4] = [
    "system-ui,sans-serif",
    "Georgia,serif",
    "Verdana,DejaVu Sans,sans-serif",
    "Arial,Liberation Sans,sans-serif",
];
