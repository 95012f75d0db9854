//! What is too many-sided to test through the binary.

mod api_errors;
mod replies;
mod streams;

use serde_json::Value;

use super::Request;
use super::classify::ProviderFinish;
use super::exchange::{BodyReader, ExchangeError};
use super::wire;
use crate::config::ApiType;
use crate::types::AssistantMessage;

/// Reads the body of a 200 that arrives in these pieces.
fn read<'a>(
    api_type: ApiType,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(AssistantMessage, ProviderFinish), ExchangeError> {
    let format = wire::format(api_type);
    let mut reader = BodyReader::new(format);
    let failure = pieces.into_iter().try_for_each(|piece| reader.feed(piece)).err();
    let outcome = reader.finish(failure);
    format.usage(&outcome.reply["usage"]);
    outcome.failure.map_or_else(|| Ok(format.read(outcome.reply, &Request::default())), Err)
}

fn read_events(
    api_type: ApiType,
    events: &[Value],
) -> Result<(AssistantMessage, ProviderFinish), ExchangeError> {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    read(api_type, [body.as_bytes()])
}
