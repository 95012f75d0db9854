//! Joins an attempt's model calls into conversations, in each of which every reply follows just what the model saw.

use std::collections::HashMap;
use std::sync::Arc;

use crate::store::export::arguments_of;
use crate::store::{ModelExchange, Speaker, StoredMessage, StoredTool};

pub(super) struct Conversation {
    pub role: String,
    pub model: String,
    pub tools: Arc<Vec<StoredTool>>,
    /// The last is a reply.
    pub messages: Vec<Arc<StoredMessage>>,
    /// How many replies at its start were given to a history that was rewritten since, or are in an earlier row.
    pub context_replies: usize,
}

impl Conversation {
    pub fn images(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().flat_map(|message| message.images())
    }

    fn is_extended_by(&self, call: &ModelExchange) -> bool {
        (&self.model, &self.tools) == (&call.model, &call.tools) && call.messages.starts_with(&self.messages)
    }
}

/// The conversations in the order of their first calls, and the reason for each call that is in none.
pub(super) fn join(calls: Vec<ModelExchange>, row_per_call: bool) -> (Vec<Conversation>, Vec<String>) {
    let (mut conversations, mut left_out) = (Vec::<Conversation>::new(), Vec::new());
    let mut open_by_role: HashMap<String, usize> = HashMap::new();
    for call in calls {
        let open = open_by_role.remove(&call.role);
        if let Some(reason) = unfit(&call) {
            left_out.push(reason);
            continue;
        }
        let extended = open.filter(|&place| !row_per_call && conversations[place].is_extended_by(&call));
        let ModelExchange { role, model, tools, mut messages, reply, .. } = call;
        let context_replies = messages.iter().filter(|message| message.speaker == Speaker::Assistant).count();
        messages.push(reply);
        open_by_role.insert(role.clone(), extended.unwrap_or(conversations.len()));
        match extended {
            Some(place) => conversations[place].messages = messages,
            None => conversations.push(Conversation { role, model, tools, messages, context_replies }),
        }
    }
    (conversations, left_out)
}

fn unfit(call: &ModelExchange) -> Option<String> {
    if call.inexact.is_some() {
        call.inexact.clone()
    } else if call.reply.calls.iter().any(|call| arguments_of(call).is_none()) {
        Some("a tool's arguments are not a JSON object, which neither trainer takes".into())
    } else {
        (call.reply.calls.is_empty() && call.reply.text().trim().is_empty())
            .then(|| "the reply is empty".into())
    }
}
