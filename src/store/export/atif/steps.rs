//! A trace's events as ATIF steps. A model call is a step of the agent's, and holds what came of it.

use serde_json::{Value, json};

use super::metrics;
use crate::store::export::image_folder::ImageFolder;
use crate::store::export::{JudgedAttempt, arguments_of, without_nulls};
use crate::types::{AGENT_ROLE, Event, EventKind, ToolCall};

#[derive(Default)]
struct Draft {
    /// All keys but those that the other fields give.
    fields: Value,
    turn: u32,
    /// The model's own. Where it made none, each action stands as a call.
    calls: Vec<ToolCall>,
    /// Whether the agent's calls are of the kind that each lead to one event.
    has_an_event_a_call: bool,
    outcomes: Vec<CallOutcome>,
    /// The content of each observation that followed, and its `extra`.
    pages: Vec<(Value, Value)>,
}

/// What came of a call or an action.
struct CallOutcome {
    content: Option<Value>,
    /// With the `action`, if it was one.
    extra: Value,
}

struct Drafts<'a> {
    judged: &'a JudgedAttempt<'a>,
    images: &'a mut ImageFolder,
    steps: Vec<Draft>,
    /// The step that actions now belong to.
    acting: Option<usize>,
    sees_only_pictures: bool,
}

pub(super) fn of(
    judged: &JudgedAttempt<'_>,
    events: &[Event],
    images: &mut ImageFolder,
) -> anyhow::Result<Vec<Value>> {
    let mut drafts = Drafts { judged, images, steps: Vec::new(), acting: None, sees_only_pictures: false };
    drafts.push(0, json!({"source": "user", "message": judged.result.prompt(judged.task)}));
    let is_final = |event: &&Event| matches!(event.kind, EventKind::Observation { is_final: true, .. });
    events.iter().filter(|event| !is_final(event)).try_for_each(|event| drafts.take(event))?;
    if !events.iter().any(|event| matches!(event.kind, EventKind::ModelCall { .. })) {
        drafts.take_own_account();
    }
    drafts.acting = drafts.steps.iter().rposition(|step| step.fields["source"] == "agent");
    events.iter().filter(is_final).try_for_each(|event| drafts.take(event))?;
    // Readers look for the instructions before the task.
    if drafts.steps.get(1).is_some_and(|step| step.fields["source"] == "system") {
        drafts.steps.swap(0, 1);
    }
    Ok((1..).zip(drafts.steps).map(|(id, draft)| draft.into_step(id)).collect())
}

impl Drafts<'_> {
    fn push(&mut self, turn: u32, fields: Value) -> usize {
        self.steps.push(Draft { fields, turn, ..Draft::default() });
        self.steps.len() - 1
    }

    fn take(&mut self, event: &Event) -> anyhow::Result<()> {
        let turn = event.turn;
        match &event.kind {
            EventKind::Observation { url, title, text, screenshot, is_final, .. } => {
                let content = self.content(text, screenshot.as_slice())?;
                let extra =
                    without_nulls(json!({"url": url, "title": title, "final": is_final.then_some(true)}));
                self.sees_only_pictures = event.is_picture_only();
                match self.acting {
                    Some(place) => self.steps[place].pages.push((content, extra)),
                    None => {
                        self.push(turn, json!({"source": "user", "message": content, "extra": extra}));
                    }
                }
                self.acting.take_if(|place| self.steps[*place].turn < turn);
            }
            EventKind::Message { speaker, text, images, .. } if speaker == "tool" => {
                let content = Some(self.content(text, images)?);
                let outcomes = &mut self.acting_step(turn).outcomes;
                // An action's image comes in an event of its own, which repeats its result.
                match outcomes
                    .last_mut()
                    .filter(|last| !images.is_empty() && last.content == Some(json!(text)))
                {
                    Some(action) => action.content = content,
                    None => outcomes.push(CallOutcome { content, extra: Value::Null }),
                }
            }
            EventKind::Message { role, speaker, text, images } => {
                let source = if speaker == "system" { "system" } else { "user" };
                let message = self.content(text, images)?;
                self.push(turn, json!({"source": source, "message": message, "extra": {"role": role}}));
            }
            EventKind::ModelCall { role, model, text, reasoning, calls, usage } => {
                let fields = json!({
                    "source": "agent",
                    "model_name": model,
                    "message": text,
                    "reasoning_content": Some(reasoning).filter(|reasoning| !reasoning.is_empty()),
                    "metrics": metrics(*usage),
                    "extra": {"role": role, "start_ms": event.start_ms, "duration_ms": event.duration_ms},
                });
                let place = self.push(turn, fields);
                self.steps[place].calls = calls.clone();
                self.steps[place].has_an_event_a_call = !self.sees_only_pictures;
                self.acting = (role == AGENT_ROLE).then_some(place).or(self.acting);
            }
            EventKind::Action { action, element, ok, result, .. } => {
                let extra = without_nulls(json!({"action": action, "element": element, "ok": ok}));
                self.acting_step(turn).outcomes.push(CallOutcome { content: Some(json!(result)), extra });
            }
            // Only a note that came of a call is a result. Any other repeats a reply, or the actions.
            EventKind::Note(note) => {
                let acting = self.acting.map(|place| &mut self.steps[place]);
                if let Some(step) = acting.filter(|step| step.has_an_event_a_call && !step.calls.is_empty()) {
                    step.outcomes.push(CallOutcome { content: None, extra: json!({"note": note.step}) });
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// An agent with no model, or with no one role that decides, acts in a step of its own.
    fn acting_step(&mut self, turn: u32) -> &mut Draft {
        let place = self.acting.filter(|&place| self.steps[place].turn == turn).unwrap_or_else(|| {
            self.push(turn, json!({"source": "agent", "message": "", "llm_call_count": 0}))
        });
        self.acting = Some(place);
        &mut self.steps[place]
    }

    /// For an agent of which no reply was traced: its notes, unless its actions were, and its answer.
    fn take_own_account(&mut self) {
        let has_acted = self.steps.iter().any(|step| !step.outcomes.is_empty());
        for note in self.judged.attempt.steps().into_iter().filter(|_| !has_acted) {
            let reasoning = Some(note.reasoning).filter(|reasoning| !reasoning.is_empty());
            let extra = json!({"observation": note.observation});
            let fields = json!({"source": "agent", "message": note.action, "reasoning_content": reasoning, "extra": extra});
            self.push(note.step, fields);
        }
        let result = self.judged.result;
        self.push(result.llm_turns, json!({"source": "agent", "message": result.answer}));
    }

    fn content(&mut self, text: &str, images: &[String]) -> anyhow::Result<Value> {
        if images.is_empty() {
            return Ok(text.into());
        }
        let mut parts = Vec::from_iter((!text.is_empty()).then(|| json!({"type": "text", "text": text})));
        for name in images {
            let image = self.images.add(self.judged.attempt, name)?;
            parts.push(
                json!({"type": "image", "source": {"media_type": image.media_type, "path": image.path}}),
            );
        }
        Ok(parts.into())
    }
}

impl Draft {
    fn into_step(self, id: usize) -> Value {
        let mut calls = Vec::from_iter(self.calls.iter().map(tool_call));
        let mut results = Vec::new();
        for (place, outcome) in self.outcomes.iter().enumerate() {
            let source = match outcome.extra["action"].as_object().filter(|_| self.calls.is_empty()) {
                Some(action) => {
                    let (call_id, mut arguments) = (format!("step{id}-{}", calls.len() + 1), action.clone());
                    let name = arguments.shift_remove("action");
                    let name = name.as_ref().and_then(Value::as_str).unwrap_or("action");
                    calls.push(
                        json!({"tool_call_id": call_id, "function_name": name, "arguments": arguments}),
                    );
                    Some(call_id)
                }
                None => self.call_behind(place).map(|call| call.id.clone()),
            };
            results
                .push(json!({"source_call_id": source, "content": outcome.content, "extra": outcome.extra}));
        }
        results.extend(
            self.pages.into_iter().map(|(content, extra)| json!({"content": content, "extra": extra})),
        );

        let mut step = json!({"step_id": id});
        self.fields.as_object().into_iter().flatten().for_each(|(key, value)| step[key] = value.clone());
        step["tool_calls"] = json!(Some(calls).filter(|calls| !calls.is_empty()));
        if !results.is_empty() {
            step["observation"] = json!({"results": Vec::from_iter(results.into_iter().map(without_nulls))});
        }
        step["extra"]["turn"] = self.turn.into();
        without_nulls(step)
    }

    /// The trace does not say which call an event came of, so this is `None` unless the order leaves no doubt.
    fn call_behind(&self, place: usize) -> Option<&ToolCall> {
        match &self.calls[..] {
            [only] => Some(only),
            calls if self.has_an_event_a_call && self.outcomes.len() <= calls.len() => calls.get(place),
            _ => None,
        }
    }
}

/// ATIF takes only an object as arguments, so others are kept beside an empty one.
fn tool_call(call: &ToolCall) -> Value {
    let arguments = arguments_of(call);
    without_nulls(json!({
        "tool_call_id": call.id,
        "function_name": call.name,
        "extra": arguments.is_none().then(|| json!({"raw_arguments": call.arguments})),
        "arguments": arguments.unwrap_or_else(|| json!({})),
    }))
}
