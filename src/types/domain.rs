use super::{Task, plain_name};

/// One of WebForge's seven kinds of web work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Domain {
    /// As in a row's `domain`.
    pub key: &'static str,
    /// As in a row's `domain_name`.
    pub name: &'static str,
}

impl Domain {
    pub const ALL: [Self; 7] = [
        Self { key: "domain_1", name: "Consumer Transaction" },
        Self { key: "domain_2", name: "Content Moderation" },
        Self { key: "domain_3", name: "Enterprise Process" },
        Self { key: "domain_4", name: "Info Retrieval" },
        Self { key: "domain_5", name: "Platform Management" },
        Self { key: "domain_6", name: "Tool Usage" },
        Self { key: "domain_7", name: "Content Creation" },
    ];

    /// The domain that `domain_6`, `D6`, `6` or `tool usage` stands for.
    pub fn named(text: &str) -> Option<Self> {
        let plain = plain_name(text);
        let number = plain.strip_prefix("domain").or(plain.strip_prefix('d')).unwrap_or(&plain);
        Self::ALL.into_iter().find(|domain| {
            domain.key.strip_prefix("domain_") == Some(number) || plain_name(domain.name) == plain
        })
    }

    pub fn of(task: &Task) -> Option<Self> {
        Self::named(&task.field("domain").or_else(|| task.field("domain_name"))?)
    }

    /// What tasks are grouped by: a known domain's key, or else the row's own word. WebVoyager's rows have a site.
    pub fn key_of(task: &Task) -> Option<String> {
        let known = Self::of(task).map(|domain| domain.key.to_owned());
        known.or_else(|| ["domain", "domain_name", "web_name"].iter().find_map(|key| task.field(key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_is_known_by_key_number_or_name() {
        for text in ["domain_6", "D6", "6", "tool usage"] {
            assert_eq!(Domain::named(text).map(|domain| domain.name), Some("Tool Usage"), "{text}");
        }
        assert_eq!(["domain_8", "", "shopping"].map(Domain::named), [None; 3]);
    }
}
