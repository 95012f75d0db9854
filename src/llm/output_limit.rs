//! Asking for less output, where a prompt may fit but not beside `max_tokens`.

/// The Responses API takes no lower limit.
const LEAST_STATED: u64 = 16;
/// Each guess sends the whole request again, so guessing ends where a reply could say little anyway.
const LEAST_GUESSED: u64 = 256;

/// How much of the context a reply may take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputLimit {
    Configured,
    AtMost(u64),
    /// The server works out what the prompt leaves.
    Unset,
}

impl OutputLimit {
    /// What to try after `asked` tokens were refused, where the error's figures leave `stated`. `None` once the
    /// prompt itself is too long. The figures are believed only once: some are estimates.
    pub fn less(self, asked: Option<u64>, stated: Option<u64>) -> Option<Self> {
        let stated = stated.filter(|&stated| asked.is_none_or(|asked| stated < asked));
        match (self, stated) {
            (_, Some(..LEAST_STATED)) => None,
            (Self::Configured | Self::Unset, Some(stated)) => Some(Self::AtMost(stated)),
            _ => {
                let half = asked? / 2;
                (half >= LEAST_GUESSED).then_some(Self::AtMost(half.min(stated.unwrap_or(half))))
            }
        }
    }
}
