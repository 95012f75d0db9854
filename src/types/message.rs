//! A conversation with a model, in no provider's wire format.

use std::fmt;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A JPEG or PNG. Clones share the bytes and their base64 form and hash, which every later request needs again.
#[derive(Clone)]
pub struct Image(Arc<Encoded>);

struct Encoded {
    bytes: Vec<u8>,
    base64: OnceLock<String>,
    digest: OnceLock<String>,
}

impl Image {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Encoded { bytes, base64: OnceLock::new(), digest: OnceLock::new() }))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn base64(&self) -> &str {
        self.0.base64.get_or_init(|| STANDARD.encode(self.bytes()))
    }

    pub fn digest(&self) -> &str {
        self.0.digest.get_or_init(|| super::digest(self.bytes()))
    }

    /// Width and height in pixels, from the header alone.
    pub fn size(&self) -> Option<(u32, u32)> {
        let size = imagesize::blob_size(self.bytes()).ok()?;
        Some((size.width.try_into().ok()?, size.height.try_into().ok()?))
    }

    pub fn is_png(&self) -> bool {
        self.bytes().starts_with(b"\x89PNG")
    }

    pub fn media_type(&self) -> &'static str {
        if self.is_png() { "image/png" } else { "image/jpeg" }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes)", self.bytes().len())
    }
}

#[derive(Debug, Clone)]
pub enum Part {
    Text(String),
    Image(Image),
}

#[derive(Debug, Clone)]
pub enum Message {
    System(String),
    User(Vec<Part>),
    Assistant(AssistantMessage),
    /// The answer to one tool call. Every call needs one before any other message follows.
    Tool(ToolResult),
}

#[derive(Debug, Clone, Default)]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    /// Only the result of a [`NativeTool`] can hold one.
    pub image: Option<Image>,
    pub is_error: bool,
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User(vec![Part::Text(text.into())])
    }

    pub fn tool(call_id: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Tool(ToolResult { call_id: call_id.into(), text: text.into(), ..ToolResult::default() })
    }

    pub fn image_count(&self) -> usize {
        match self {
            Self::User(parts) => parts.iter().filter(|part| matches!(part, Part::Image(_))).count(),
            Self::Tool(result) => result.image.iter().len(),
            Self::System(_) | Self::Assistant(_) => 0,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct AssistantMessage {
    pub text: String,
    /// The model's thinking, where the provider shows it. For reading only: `wire` is what goes back.
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    /// The message in the provider's own form, so that reasoning and signatures return as they came.
    pub wire: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them: JSON if all went well.
    pub arguments: String,
}

#[derive(Debug, Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON schema.
    pub parameters: Value,
}

/// A tool that the provider itself defines, and its models were trained on.
#[derive(Debug, Clone)]
pub struct NativeTool {
    /// As it stands in the request's `tools`.
    pub declaration: Value,
    /// The Anthropic beta that it belongs to.
    pub beta: Option<&'static str>,
}
