//! Trace events as the pages and cards of each turn.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::marks::Mark;
use super::{ImageUrl, duration, usage_facts};
use crate::report::figures::KnownUsage;
use crate::store::chosen_on;
use crate::types::{Event, EventKind, FilteredPart, Rect, Step, ToolCall, Viewport, counted, rounded};

#[derive(Default, Serialize)]
pub struct Turn {
    pub number: u32,
    pub pages: Vec<Page>,
    pub cards: Vec<Card>,
}

/// An observation.
#[derive(Clone, Serialize)]
pub struct Page {
    pub url: String,
    pub title: String,
    pub text: String,
    pub image: Option<String>,
    /// As the attempt left it.
    pub is_final: bool,
    /// The agent never saw `text`.
    is_picture_only: bool,
    /// Of a screenshot that a reply asked for: how many of the turn's cards came before it.
    pub after_cards: Option<usize>,
    area: Viewport,
    marks: Vec<Mark>,
    /// Its place in the trace.
    #[serde(skip)]
    event: usize,
}

/// Any other event.
#[derive(Serialize)]
pub struct Card {
    pub kind: CardKind,
    pub title: String,
    pub facts: Vec<String>,
    pub fields: Vec<Field>,
    pub images: Vec<CardImage>,
    /// The number of an action's mark.
    mark: Option<usize>,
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
    let seen = chosen_on(&events);
    for ((place, event), seen) in events.into_iter().enumerate().zip(seen) {
        // What comes before the first turn is that turn's input.
        let number = event.turn.max(1);
        let mut turn = turns.remove(&number).unwrap_or_else(|| Turn { number, ..Turn::default() });
        // A turn needs no screenshot of its own where the one before it ended with one.
        if turn.pages.is_empty() && matches!(event.kind, EventKind::ModelCall { .. }) {
            let mut earlier = turns.values().rev().flat_map(|turn| &turn.pages);
            let page = earlier.find(|page| Some(page.event) == seen).filter(|page| page.is_picture_only);
            turn.pages.extend(page.map(|page| Page { after_cards: None, marks: Vec::new(), ..page.clone() }));
        }
        turn.add(event, place, seen, image_url);
        turns.insert(number, turn);
    }
    turns.into_values().collect()
}

impl Turn {
    /// `place` is the event's in the trace, and `seen` that of the observation on which it was chosen.
    fn add(&mut self, event: Event, place: usize, seen: Option<usize>, image_url: ImageUrl) {
        let is_picture_only = event.is_picture_only();
        let mut card = match event.kind {
            EventKind::Observation { url, title, text, page_text, screenshot, area, is_final } => {
                let has_replied = self.cards.iter().any(|card| card.kind == CardKind::Reply);
                return self.pages.push(Page {
                    url,
                    title,
                    text: page_text.filter(|_| is_picture_only).unwrap_or(text),
                    image: screenshot.and_then(|name| image_url(&name)),
                    is_final,
                    is_picture_only,
                    after_cards: (is_picture_only && has_replied && !is_final).then_some(self.cards.len()),
                    area,
                    marks: Vec::new(),
                    event: place,
                });
            }
            EventKind::Message { role, speaker, text, images } => {
                let mut urls = images.iter().filter_map(|name| image_url(name));
                self.give_to_zooms(&mut urls);
                let card = Card {
                    images: urls.map(|url| CardImage { caption: "", url }).collect(),
                    ..Card::new(CardKind::Input, format!("{speaker} message to {role}"), [prose("", text)])
                };
                if !images.is_empty() && card.images.is_empty() && card.fields.is_empty() {
                    return;
                }
                card
            }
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
                let (name, arguments) = name_and_arguments(&rounded(&action));
                let fields = [
                    code("With", arguments),
                    code("On", element.unwrap_or_default()),
                    prose("Result", result),
                ];
                Card {
                    mark: self.mark(seen, &action, target, ok),
                    ..Card::new(if ok { CardKind::Action } else { CardKind::Failure }, name, fields)
                }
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

    /// Gives the mark's number, if the action has a place on one of this turn's pages.
    fn mark(&mut self, seen: Option<usize>, action: &Value, target: Option<Rect>, ok: bool) -> Option<usize> {
        let number = 1 + self.pages.iter().map(|page| page.marks.len()).sum::<usize>();
        let page = self.pages.iter_mut().find(|page| Some(page.event) == seen)?;
        page.marks.push(Mark::of(number, action, target, ok, page.area)?);
        Some(number)
    }

    /// A zoom's picture comes in a later message, and those are folded away or left out.
    fn give_to_zooms(&mut self, urls: impl Iterator<Item = String>) {
        let is_due = |card: &&mut Card| {
            card.kind == CardKind::Action && card.title == "zoom" && card.images.is_empty()
        };
        for (card, url) in self.cards.iter_mut().filter(is_due).zip(urls) {
            card.images.push(CardImage { caption: "Close-up", url });
        }
    }
}

impl Card {
    fn new(kind: CardKind, title: String, fields: impl IntoIterator<Item = Field>) -> Self {
        let fields = fields.into_iter().filter(|field| !field.text.trim().is_empty()).collect();
        Self { kind, title, facts: Vec::new(), fields, images: Vec::new(), mark: None }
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
