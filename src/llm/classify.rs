//! What a refusal means for the call and for the run.
//!
//! Only a recognised overflow or filter ends an attempt with a result. Whatever is not recognised leaves it
//! unscored.

use std::time::Duration;

use super::LlmError;
use super::refusal::Refusal;
use crate::config::{ApiType, LlmSection};

/// A server that asks for a longer wait has a quota, not a rate limit.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    Transient,
    RateLimit,
    Overflow,
    Filter,
    /// The same request would be refused again; others may not be.
    Rejected,
    Fatal(Cause),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    Key,
    Credit,
    Quota,
    Model,
    Address,
    Images,
    Tools,
    ToolsWithReasoning,
    NeedsResponses,
    Reasoning,
}

pub fn classify(refusal: &Refusal) -> Class {
    if let Some(cause) = account_fault(refusal) {
        return Class::Fatal(cause);
    }
    if is_rate_limit(refusal) {
        return if refusal.should_retry == Some(false) { Class::Rejected } else { Class::RateLimit };
    }
    // This comes before the status, because llama.cpp answers 500 to what no retry can cure.
    if let Some(class) = content_fault(refusal).filter(|_| refusal.may_concern_content()) {
        return class;
    }
    match (refusal.status, refusal.should_retry) {
        (Some(403 | 407), _) => Class::Fatal(Cause::Key),
        (Some(300..400 | 404 | 405 | 410), _) => Class::Fatal(Cause::Address),
        (_, Some(false)) => Class::Rejected,
        (None | Some(408 | 409 | 425 | 498..), _) | (_, Some(true)) => Class::Transient,
        // The model wrote a call that the server could not read; another sample may do.
        _ if refusal.has_code(&["tool_use_failed"]) => Class::Transient,
        _ => Class::Rejected,
    }
}

fn account_fault(refusal: &Refusal) -> Option<Cause> {
    let key_codes = ["invalid_api_key", "authentication_error", "api_key_invalid"];
    if refusal.status == Some(401)
        || refusal.has_code(&key_codes)
        || refusal.says(pattern!(r"api key (not valid|expired)|(incorrect|invalid|pass a valid) api.key"))
    {
        return Some(Cause::Key);
    }
    // Google words a minute's quota like a day's, and both like OpenAI's lack of credit.
    let names_quota = |period| refusal.codes.iter().any(|code| code.contains(period));
    if names_quota("PerDay") || refusal.retry_after.is_some_and(|wait| wait > LONGEST_WAIT) {
        return Some(Cause::Quota);
    }
    // DashScope uses OpenAI's code for no credit to mean tokens a minute.
    if names_quota("PerMinute") || refusal.says(pattern!("allocated quota exceeded")) {
        return None;
    }
    let credit_codes = [
        "insufficient_quota",
        "credit_balance_exhausted",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "billing_hard_limit_reached",
        "billing_not_active",
        "billing_error",
        "enforced_spend_limit_reached",
        "exceeded_current_quota_error",
        "arrearage",
        "1113",
    ];
    let no_credit = pattern!(
        r"credit balance is too low|insufficient (balance|credits|funds)|enforced_spend_limit_reached",
        r"|reached your specified .{0,20}usage limits",
    );
    if refusal.status == Some(402) || refusal.has_code(&credit_codes) || refusal.says(no_credit) {
        return Some(Cause::Credit);
    }
    // A day's limit that comes with a short wait is a window that rolls.
    let daily = refusal.retry_after.is_none() && refusal.says(pattern!(r"per.day\b|daily (quota|limit)"));
    (refusal.has_code(&["1304"]) || (daily && refusal.status == Some(429))).then_some(Cause::Quota)
}

fn is_rate_limit(refusal: &Refusal) -> bool {
    let codes = ["rate_limit_exceeded", "rate_limit_error", "slow_down", "resource_exhausted", "1302"];
    refusal.status == Some(429) || refusal.has_code(&codes)
}

fn content_fault(refusal: &Refusal) -> Option<Class> {
    let overflow_codes = ["context_length_exceeded", "exceed_context_size_error", "1261"];
    let overflow = pattern!(
        r"maximum (context|prompt) length is|input tokens exceed the configured limit|prompt is too long",
        r"|input token count.{0,40}exceeds the maximum|exceeded model token limit",
        r"|range of input length should be|longer than the (context|maximum model|model's context) length",
        r"|exceeds? (the )?(available |model's )?(maximum )?context (size|window|limit|length)",
        r"|context (size|length) (has been |is )?exceeded",
    );
    if refusal.has_code(&overflow_codes) || refusal.says(overflow) {
        return Some(Class::Overflow);
    }
    let filter_codes = [
        "content_filter",
        "content_policy_violation",
        "ResponsibleAIPolicyViolation",
        "data_inspection_failed",
        "image_content_policy_violation",
        "misalignment_policy_violation",
        "bio_policy",
        "1301",
    ];
    let filter = pattern!(
        r"content management policy|blocked by content filtering|content exists risk",
        r"|(input|prompt) was flagged",
    );
    if refusal.has_code(&filter_codes) || refusal.says(filter) {
        return Some(Class::Filter);
    }
    model_fault(refusal).map(Class::Fatal)
}

fn model_fault(refusal: &Refusal) -> Option<Cause> {
    let no_images = pattern!(
        r"\b(images?|image_url|vision|multi-?modal)( inputs?| content)?\W? (is|are) (not |un|only )supported",
        r"|(not|n't|that) support (\w+ )?\W?(image|vision|multi-?modal)s?(_url| input|\W*$|[.,;:])",
        r"|unknown variant \W?image_url|not a (multi-?modal|vision) model|at most 0 image",
        r"|missing data required for image input",
    );
    let no_tools = pattern!(
        r"--enable-auto-tool-choice|--tool-call-parser|requires --jinja",
        r"|(not|n't|that) support \W?(tools|tool (use|call)|function.call)",
        r"|\b(tools|tool use|(tool|function).call(s|ing))\W? (is|are) not (supported|enabled)",
    );
    let unknown_model = pattern!(
        r"\bmodels?\b\W{0,3}\S{0,100} (does not exist|(is |was )?not found)|model not (exist|found)",
        r"|not a valid model|(invalid|unknown|no such) model\b",
    );
    let is_bad_request = matches!(refusal.status, Some(400 | 422));
    if refusal.says(pattern!("tools with reasoning_effort are not supported")) {
        Some(Cause::ToolsWithReasoning)
    } else if refusal
        .says(pattern!(r"only (supported|available) (in|on) \S*( )?responses|use \S*v1/responses"))
    {
        Some(Cause::NeedsResponses)
    } else if refusal.says(no_images) {
        Some(Cause::Images)
    } else if refusal.says(no_tools) || (is_bad_request && refusal.refuses("tools")) {
        Some(Cause::Tools)
    } else if is_bad_request && refuses_reasoning(refusal) {
        Some(Cause::Reasoning)
    } else if refusal.has_code(&["model_not_found", "DeploymentNotFound", "1211"])
        || refusal.says(unknown_model)
    {
        Some(Cause::Model)
    } else {
        None
    }
}

fn refuses_reasoning(refusal: &Refusal) -> bool {
    let effort = pattern!(r"reasoning[._]effort|\beffort parameter|output_config|adaptive thinking");
    refusal.says(effort)
        || refusal.says(pattern!(r"not support thinking|thinking\.type"))
        || ["reasoning_effort", "reasoning", "thinking", "enable_thinking"]
            .iter()
            .any(|name| refusal.refuses(name))
}

/// The settings that a message may point to.
pub struct Context<'a> {
    pub section: LlmSection,
    pub api_type: ApiType,
    pub address: &'a str,
}

impl Cause {
    pub fn error(self, refusal: &Refusal, context: &Context<'_>) -> LlmError {
        let (section, address) = (context.section.key(), context.address);
        let (what, remedy) = match self {
            Self::Key => {
                ("refused access", format!("Check {section}.api_key, and that it may use this model"))
            }
            Self::Credit => ("has no credit left", format!("Add credit, or set another {section}.api_key")),
            Self::Quota => (
                "has used up its quota",
                format!("Wait until it is renewed, or set another {section}.api_key"),
            ),
            Self::Model => {
                ("does not know the model", format!("Check {section}.model and {section}.base_url"))
            }
            Self::Address => (
                "knows no such model or address",
                format!(
                    "Check {section}.model, {section}.base_url and {section}.api_type: this was {address}"
                ),
            ),
            Self::Images => ("takes no images", images_remedy(context.section)),
            Self::Tools => (
                "does not take the tools",
                format!(
                    "Set {section}.model to one that can call tools, or turn tool calls on in the server"
                ),
            ),
            Self::ToolsWithReasoning | Self::NeedsResponses => {
                let url = match context.api_type {
                    ApiType::Azure => ", with a base_url that ends in /openai/v1",
                    _ => "",
                };
                ("needs the Responses API for this", format!("Set `api_type: responses` in {section}{url}"))
            }
            Self::Reasoning => (
                "does not take the reasoning settings",
                format!(
                    "They are never dropped, since that would change what is measured: \
                     change {section}.reasoning_effort or {section}.extra_body"
                ),
            ),
        };
        LlmError::Fatal(format!("the provider of `{section}` {what}. It said: {refusal}\n{remedy}."))
    }
}

fn images_remedy(section: LlmSection) -> String {
    let otherwise = match section {
        LlmSection::Judge => "judge by the answers alone, with `--method model`",
        _ => "set `image.use_image: false` to send the page as text only",
    };
    format!("Set {}.model to one that takes images, or {otherwise}", section.key())
}
