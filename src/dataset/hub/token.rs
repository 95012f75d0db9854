//! The user's token for the Hub, from where the Hub's own tools read it.

use std::path::PathBuf;

use crate::types::BadInput;

pub struct HubToken {
    pub secret: String,
    /// `HF_TOKEN`, or the path of a file.
    pub source: String,
}

impl HubToken {
    pub fn from_env() -> Result<Option<Self>, BadInput> {
        let token = variable("HF_TOKEN").map(|secret| Self { secret, source: "HF_TOKEN".into() });
        match token.or_else(Self::saved) {
            Some(Self { secret, source }) if !secret.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(BadInput::new(format!(
                    "the Hub token in {source} holds a space or a line break: copy it again"
                )))
            }
            token => Ok(token),
        }
    }

    /// What `hf auth login` left.
    fn saved() -> Option<Self> {
        let under = |name, rest: &str| variable(name).map(|folder| PathBuf::from(folder).join(rest));
        let path = (variable("HF_TOKEN_PATH").map(PathBuf::from))
            .or_else(|| under("HF_HOME", "token"))
            .or_else(|| under("XDG_CACHE_HOME", "huggingface/token"))
            .or_else(|| under("HOME", ".cache/huggingface/token"))?;
        let secret = std::fs::read_to_string(&path).ok()?.trim().to_owned();
        (!secret.is_empty()).then(|| Self { secret, source: path.display().to_string() })
    }
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
