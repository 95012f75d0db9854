//! Trace events as the pages and cards of each turn.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{ImageUrl, duration, usage_facts};
use crate::report::figures::KnownUsage;
use crate::types::{Action, Event, EventKind, FilteredPart, Rect, Step, ToolCall, Viewport, counted};

#[derive(Default, Serialize)]
pub struct Turn {
    pub number: u32,
    pub pages: Vec<Page>,
    pub cards: Vec<Card>,
}

/// An observation.
#[derive(Serialize)]
pub struct Page {
    pub url: String,
    pub title: String,
    pub text: String,
    pub image: Option<String>,
    /// As the attempt left it.
    pub is_final: bool,
    area: Viewport,
    marks: Vec<Mark>,
}

/// Where an action landed on a page.
#[derive(Serialize)]
struct Mark {
    #[serde(flatten)]
    place: Rect,
    label: String,
    ok: bool,
}

/// Any other event.
#[derive(Serialize)]
pub struct Card {
    pub kind: CardKind,
    pub title: String,
    pub facts: Vec<String>,
    pub fields: Vec<Field>,
    pub images: Vec<CardImage>,
}

#[derive(Serialize)]
pub struct CardImage {
    pub caption: &'static str,
    pub url: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CardKind {
    Input,
    Reply,
    Note,
    Action,
    Failure,
    Wait,
    Output,
}

#[derive(Serialize)]
pub struct Field {
    pub label: String,
    pub text: String,
    form: Form,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Prose,
    /// Written for a program rather than a person.
    Code,
    /// A tool call as the model wrote it, which the cards after it mostly repeat.
    Call,
}

pub fn of(events: Vec<Event>, image_url: ImageUrl) -> Vec<Turn> {
    let mut turns: BTreeMap<u32, Turn> = BTreeMap::new();
    for event in events {
        // What comes before the first turn is that turn's input.
        let number = event.turn.max(1);
        turns.entry(number).or_insert_with(|| Turn { number, ..Turn::default() }).add(event, image_url);
    }
    turns.into_values().collect()
}

impl Turn {
    fn add(&mut self, event: Event, image_url: ImageUrl) {
        let mut card = match event.kind {
            EventKind::Observation { url, title, text, screenshot, area, is_final, .. } => {
                let image = screenshot.and_then(|name| image_url(&name));
                return self.pages.push(Page { url, title, text, image, is_final, area, marks: Vec::new() });
            }
            EventKind::Message { role, speaker, text, images } => Card {
                images: images
                    .iter()
                    .filter_map(|name| Some(CardImage { caption: "", url: image_url(name)? }))
                    .collect(),
                ..Card::new(CardKind::Input, format!("{speaker} message to {role}"), [prose("", text)])
            },
            EventKind::ModelCall { role, model, text, reasoning, calls, usage } => {
                let said = [prose("Reasoning", reasoning), prose("Reply", text)];
                let title = if model.is_empty() { role } else { format!("{role} · {model}") };
                let fields = said.into_iter().chain(calls.into_iter().map(call));
                Card {
                    facts: usage_facts(KnownUsage::of(usage)),
                    ..Card::new(CardKind::Reply, title, fields)
                }
            }
            EventKind::Action { action, element, target, ok, result } => {
                let (name, arguments) = name_and_arguments(&action);
                self.mark(target.or_else(|| point(action)), &name, ok);
                let fields = [
                    code("With", arguments),
                    code("On", element.unwrap_or_default()),
                    prose("Result", result),
                ];
                Card::new(if ok { CardKind::Action } else { CardKind::Failure }, name, fields)
            }
            EventKind::Navigation(load) if load.has_failed() => Card::new(
                CardKind::Failure,
                "navigation".into(),
                [code("To", load.url.clone()), prose("Result", load.outcome())],
            ),
            EventKind::Navigation(_) => return,
            EventKind::Filter { parts, before, after } => {
                let captioned = [("Before", before), ("After", after)].into_iter();
                let images = captioned
                    .filter_map(|(caption, name)| Some(CardImage { caption, url: image_url(&name?)? }));
                Card { images: images.collect(), ..filter_card(&parts) }
            }
            EventKind::Wait { reason } => Card::new(CardKind::Wait, "waited".into(), [prose("", reason)]),
            EventKind::Note(Step { observation, reasoning, action, .. }) => {
                let fields = [prose("Sees", observation), prose("Thinks", reasoning), prose("Does", action)];
                Card::new(CardKind::Note, "the agent's note".into(), fields)
            }
            EventKind::Output { stream, text } => Card::new(CardKind::Output, stream, [code("", text)]),
        };
        card.facts.extend((event.duration_ms > 0).then(|| duration(event.duration_ms)));
        match self.cards.last_mut() {
            Some(last)
                if card.kind == CardKind::Output && (last.kind, &last.title) == (card.kind, &card.title) =>
            {
                last.fields.append(&mut card.fields);
            }
            _ => self.cards.push(card),
        }
    }

    /// On the page that was seen last before the action.
    fn mark(&mut self, place: Option<Rect>, name: &str, ok: bool) {
        if let (Some(place), Some(page)) = (place, self.pages.last_mut()) {
            page.marks.push(Mark { place, label: name.into(), ok });
        }
    }
}

impl Card {
    fn new(kind: CardKind, title: String, fields: impl IntoIterator<Item = Field>) -> Self {
        let fields = fields.into_iter().filter(|field| !field.text.trim().is_empty()).collect();
        Self { kind, title, facts: Vec::new(), fields, images: Vec::new() }
    }
}

fn filter_card(parts: &[FilteredPart]) -> Card {
    let elements =
        |all: bool| parts.iter().filter(|part| all || part.kept).map(|part| part.elements.len()).sum();
    let verdicts = parts.iter().zip(1..).map(|(part, number)| {
        let (verdict, size) =
            (if part.kept { "kept" } else { "dropped" }, counted(part.elements.len(), "element"));
        format!("Cluster {number} {verdict}, {size}: {}", part.labels)
    });
    Card {
        facts: vec![format!("{} before, {} after", counted(elements(true), "element"), elements(false))],
        ..Card::new(
            CardKind::Note,
            "the filter's verdict".into(),
            [code("", Vec::from_iter(verdicts).join("\n"))],
        )
    }
}

fn prose(label: &str, text: String) -> Field {
    Field { label: label.into(), text, form: Form::Prose }
}

fn code(label: &str, text: String) -> Field {
    Field { form: Form::Code, ..prose(label, text) }
}

fn call(ToolCall { name, arguments, .. }: ToolCall) -> Field {
    // A call without arguments is still a call.
    let text = if arguments.trim().is_empty() { "(no arguments)".into() } else { arguments };
    Field { label: format!("Calls {name}"), text, form: Form::Call }
}

fn name_and_arguments(action: &Value) -> (String, String) {
    let Some(keys) = action.as_object() else { return ("action".into(), action.to_string()) };
    let name = keys.get("action").and_then(Value::as_str).unwrap_or("action");
    let arguments =
        keys.iter().filter(|(key, _)| *key != "action").map(|(key, value)| format!("{key}: {value}"));
    (name.into(), Vec::from_iter(arguments).join(", "))
}

fn point(action: Value) -> Option<Rect> {
    match serde_json::from_value(action).ok()? {
        Action::ClickAt { x, y } => Some(Rect { x, y, width: 0.0, height: 0.0 }),
        _ => None,
    }
}
