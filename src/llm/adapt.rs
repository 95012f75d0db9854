//! Changes to requests that a server's errors call for. None touches tools or reasoning settings.

use std::collections::BTreeSet;
use std::fmt;

use super::api_error::ApiError;
use super::wire::OutgoingRequest;

/// Fields that a request means the same without, or nearly.
const OPTIONAL: [&str; 7] = [
    "temperature",
    "seed",
    "stream_options",
    "include",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
];

/// How this server wants its requests. It only ever gains adaptations, so adapting comes to an end.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ServerDialect {
    pub omitted: BTreeSet<String>,
    pub max_completion_tokens: bool,
    pub max_output: Option<u64>,
    pub temperature_at_most_one: bool,
    pub stream: Option<bool>,
    pub max_images: Option<usize>,
    pub turn_after_tools: bool,
    pub fill_signatures: bool,
    pub fill_reasoning: bool,
    pub stale_thinking: StaleThinking,
    pub caching: PromptCaching,
}

/// How Anthropic's prompt cache is asked for. Some gateways know only the older way, and some neither.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PromptCaching {
    #[default]
    Automatic,
    OnBlocks,
    Off,
}

/// What becomes of thinking that is bound to a history which has since been rewritten.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum StaleThinking {
    #[default]
    Sent,
    DroppedByServer,
    /// For a server that cannot tell which is stale, so all of it is left out.
    Omitted,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Adaptation {
    Omit(String),
    MaxCompletionTokens,
    MaxOutput(u64),
    TemperatureAtMostOne,
    Stream(bool),
    MaxImages(usize),
    TurnAfterTools,
    FillSignatures,
    FillReasoning,
    StaleThinking(StaleThinking),
    Caching(PromptCaching),
}

impl ServerDialect {
    /// Returns whether that changed anything.
    pub fn learn(&mut self, adaptation: &Adaptation) -> bool {
        let before = self.clone();
        match *adaptation {
            Adaptation::Omit(ref field) => self.omitted.extend([field.clone()]),
            Adaptation::MaxCompletionTokens => self.max_completion_tokens = true,
            Adaptation::MaxOutput(most) => self.max_output = Some(most.min(self.max_output.unwrap_or(most))),
            Adaptation::TemperatureAtMostOne => self.temperature_at_most_one = true,
            Adaptation::Stream(stream) => self.stream = self.stream.or(Some(stream)),
            Adaptation::MaxImages(most) => self.max_images = Some(most.min(self.max_images.unwrap_or(most))),
            Adaptation::TurnAfterTools => self.turn_after_tools = true,
            Adaptation::FillSignatures => self.fill_signatures = true,
            Adaptation::FillReasoning => self.fill_reasoning = true,
            Adaptation::StaleThinking(fate) => self.stale_thinking = self.stale_thinking.max(fate),
            Adaptation::Caching(way) => self.caching = self.caching.max(way),
        }
        *self != before
    }
}

impl fmt::Display for Adaptation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Omit(field) => write!(f, "{field} is not sent"),
            Self::MaxCompletionTokens => f.write_str("max_tokens is sent as max_completion_tokens"),
            Self::MaxOutput(most) => write!(f, "max_tokens is lowered to {most}"),
            Self::TemperatureAtMostOne => f.write_str("temperature is lowered to 1"),
            Self::Stream(true) => f.write_str("replies are streamed"),
            Self::Stream(false) => f.write_str("replies are not streamed"),
            Self::MaxImages(most) => write!(f, "a request holds at most {most} images, the newest"),
            Self::TurnAfterTools => f.write_str("a short assistant message follows tool results"),
            Self::FillSignatures => f.write_str("a call with no thought signature gets a stand-in"),
            Self::FillReasoning => f.write_str("a message with no reasoning_content gets a blank one"),
            Self::StaleThinking(StaleThinking::Omitted) => f.write_str("earlier thinking is not sent back"),
            Self::StaleThinking(_) => f.write_str("the server drops thinking whose history was rewritten"),
            Self::Caching(PromptCaching::Off) => f.write_str("prompts are not cached"),
            Self::Caching(_) => f.write_str("cache_control is set on blocks, not on the request"),
        }
    }
}

/// What might cure the refusal, the best first. Some may change nothing in the request that was sent.
pub fn candidates(api_error: &ApiError, sent: &OutgoingRequest<'_>) -> Vec<Adaptation> {
    let mut found = Vec::new();
    let is_bad_request = matches!(api_error.status, None | Some(400 | 422));
    if is_bad_request {
        found.extend(history_forms(api_error));
        found.extend(streaming(api_error, sent).map(Adaptation::Stream));
    }
    found.extend(output_limit(api_error, sent, is_bad_request));
    if is_bad_request {
        found.extend(omissions(api_error, sent));
    }
    found
}

fn history_forms(api_error: &ApiError) -> impl Iterator<Item = Adaptation> {
    let stale = pattern!("bound to a different conversation|block_binding|thinking-binding");
    let cures = [
        (stale, Adaptation::StaleThinking(StaleThinking::DroppedByServer)),
        (stale, Adaptation::StaleThinking(StaleThinking::Omitted)),
        (pattern!("cache_control"), Adaptation::Caching(PromptCaching::OnBlocks)),
        (pattern!("cache_control"), Adaptation::Caching(PromptCaching::Off)),
        (pattern!("missing a thought_signature"), Adaptation::FillSignatures),
        (pattern!("reasoning_content.{0,40}(is missing|must be passed back)"), Adaptation::FillReasoning),
        (pattern!(r"unexpected role \W?user\W? after role \W?tool"), Adaptation::TurnAfterTools),
    ];
    cures.into_iter().filter(|(complaint, _)| api_error.says(complaint)).map(|(_, cure)| cure)
}

/// Whether to stream, if the server wants the opposite of what was sent.
fn streaming(api_error: &ApiError, sent: &OutgoingRequest<'_>) -> Option<bool> {
    let needs_stream = pattern!(
        r"only supports? stream|non-stream|stream\w*\W{0,2} (must be|is required)|enable (the )?stream",
        r"|requires? stream|must (use|have) stream",
    );
    let objects = if sent.stream {
        api_error.refuses("stream") || api_error.refuses("streaming")
    } else {
        api_error.says(needs_stream) || api_error.param == "stream"
    };
    objects.then_some(!sent.stream)
}

fn omissions(api_error: &ApiError, sent: &OutgoingRequest<'_>) -> Vec<Adaptation> {
    let bears_on_measure =
        pattern!("think|reason|effort|output_config|template|^(tools|model|messages|input|provider)$");
    let extra = sent.settings.extra_body.keys().map(String::as_str);
    let optional = OPTIONAL.into_iter().chain(extra.filter(|field| !bears_on_measure.is_match(field)));
    // A refusal that echoes the request names every field, so one that is singled out goes first. The user's
    // own fields must be singled out: their names may be plain words, as in "Provider returned error".
    let refused = optional.filter(|field| api_error.refuses(field));
    let mentioned =
        OPTIONAL.into_iter().filter(|field| api_error.param.is_empty() && mentions(api_error, field));
    let mut found = Vec::new();
    for field in refused.chain(mentioned) {
        if field == "temperature" {
            found.push(Adaptation::TemperatureAtMostOne);
        }
        found.push(Adaptation::Omit(field.into()));
    }
    found
}

/// Whether the field is named near the start of the refusal, ahead of any echo of the request.
fn mentions(api_error: &ApiError, field: &str) -> bool {
    let words =
        api_error.words.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    // As plain English, "include" is in many a message.
    field != "include" && words.take(24).any(|word| word.eq_ignore_ascii_case(field))
}

/// Some gateways pass a provider's 400 on as a 500, where only a stated limit is sure to be about the request.
fn output_limit(
    api_error: &ApiError,
    sent: &OutgoingRequest<'_>,
    is_bad_request: bool,
) -> Option<Adaptation> {
    /// A smaller number in the message is no limit, but a bound of the range or a part of a name.
    const SMALLEST: u64 = 500;
    let asked = sent.max_tokens?;
    let field = pattern!(r"max(imum)?[_ ]?(completion[_ ]?|output[_ ]?|new[_ ]?)?tokens");
    if !api_error.says(field) && !field.is_match(&api_error.param) {
        return None;
    }
    let too_many = pattern!(
        r"range|between|范围|too (large|high|big)|at most|greater|less than|lower than|exceed|maximum|<=| > "
    );
    if api_error.says(too_many) {
        let stated = api_error.numbers().filter(|most| (SMALLEST..asked).contains(most)).max();
        let half = Some(asked / 2).filter(|&half| is_bad_request && half >= SMALLEST);
        return stated.or(half).map(Adaptation::MaxOutput);
    }
    let renamed = api_error.refuses("max_tokens") || api_error.says(pattern!("max_completion_tokens"));
    (renamed && is_bad_request).then_some(Adaptation::MaxCompletionTokens)
}

/// How many images the server takes, if it refused this many. It may be none.
pub fn image_cap(api_error: &ApiError, sent: &OutgoingRequest<'_>) -> Option<usize> {
    /// Anthropic takes large images only up to this many.
    const MANY_IMAGES: usize = 20;
    let count = sent.images_sent();
    let fewer = count.checked_sub(1)?;
    if api_error.says(pattern!("many-image requests")) {
        return (count > MANY_IMAGES).then_some(MANY_IMAGES);
    }
    let stated = api_error.numbers().map(|number| number as usize).filter(|number| *number < count).max();
    // A history grows by one image a turn, so the first refusal most likely comes one above the cap.
    Some(stated.unwrap_or(if sent.dialect.max_images.is_none() { fewer } else { count * 3 / 4 }))
}
