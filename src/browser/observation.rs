//! What the agent is shown of a page, and how it is worded.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::world::{ElementHandle, IsolatedWorld};
use crate::config::ImageSettings;
use crate::types::{Image, Point, Rect, Viewport};

/// The most characters of a page in one observation.
pub const LONGEST_CONTENT: usize = 40_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Screenshot {
    #[default]
    None,
    Plain,
    /// With set-of-marks: a box and an index on each element.
    Marked,
    MarkedInBlack,
    /// Plain, and of exactly this many pixels, whatever the settings say.
    Sized {
        width: u32,
        height: u32,
    },
}

impl Screenshot {
    /// The kind for a client of the episode server.
    pub fn for_client(image: &ImageSettings) -> Self {
        match (image.use_image, image.set_of_marks) {
            (false, _) => Self::None,
            (true, true) => Self::Marked,
            (true, false) => Self::Plain,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Observation {
    pub url: String,
    pub title: String,
    /// All that a model is shown: URL, title, tabs, scroll position, then `content`.
    pub text: String,
    /// The lines of the page alone, in reading order.
    pub content: String,
    /// What `text` says of dialogs, downloads and all else that a screenshot does not show.
    pub notes: String,
    pub elements: Vec<Element>,
    pub screenshot: Option<Image>,
    /// The CSS pixels that the screenshot shows.
    pub area: Viewport,
    /// The CSS pixels of the page that lie above what was observed.
    pub above: u32,
    pub below: u32,
    /// The page came with an error status, or did not come.
    pub has_failed: bool,
}

impl Observation {
    pub(super) fn blank(url: String, area: Viewport) -> Self {
        let [title, text, content, notes] = Default::default();
        Self {
            url,
            title,
            text,
            content,
            notes,
            elements: Vec::new(),
            screenshot: None,
            area,
            above: 0,
            below: 0,
            has_failed: false,
        }
    }
}

/// Something on the page that a person could use.
#[derive(Debug, Clone)]
pub struct Element {
    pub index: u32,
    pub tag: String,
    pub label: String,
    /// `[index]<tag state>label`.
    pub line: String,
    pub rect: Rect,
    /// A number for each of its ancestors, outermost first. Elements are as near as their paths are alike.
    pub path: Vec<u32>,
}

/// `Box` of `page/geometry.js`.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct BoundingBox {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl BoundingBox {
    pub fn centre(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    pub fn map(self, point: impl Fn(Point) -> Point) -> Self {
        let (start, end) =
            (point(Point { x: self.left, y: self.top }), point(Point { x: self.right, y: self.bottom }));
        Self { left: start.x, top: start.y, right: end.x, bottom: end.y }
    }

    /// Seen from the top left corner of `area`.
    pub fn within(self, area: Self) -> Rect {
        let (width, height) = (self.right - self.left, self.bottom - self.top);
        Rect { x: self.left - area.left, y: self.top - area.top, width, height }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LineKind {
    #[default]
    Text,
    Element,
    /// The start of a landmark, list or table. Only the accessibility tree shows it.
    Group,
    Frame,
}

/// `Line` of `page/lines.js`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Line {
    pub kind: LineKind,
    pub text: String,
    pub role: String,
    pub depth: usize,
    pub id: u32,
    pub tag: String,
    pub state: String,
    #[serde(rename = "box")]
    pub edges: Option<BoundingBox>,
    pub path: Vec<u32>,
    pub origin: FrameOrigin,
    /// Filled in here, for an element.
    #[serde(skip)]
    pub handle: Option<ElementHandle>,
}

/// Where a frame's content starts in its parent.
#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct FrameOrigin {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

/// A frame that the observation reached.
#[derive(Clone)]
pub(super) struct Frame {
    pub world: IsolatedWorld,
    /// None for the main frame.
    pub element: Option<Arc<ElementHandle>>,
}

/// The indexes of one document, and its latest observation.
#[derive(Default)]
pub(super) struct DocumentView {
    /// The id of its main world.
    pub document: String,
    indexes: HashMap<(String, u32), u32>,
    pub handles: HashMap<u32, (ElementHandle, String)>,
    pub frames: Vec<Frame>,
    /// In the viewport's pixels.
    pub area: BoundingBox,
    pub tree: String,
}

impl DocumentView {
    pub fn new(document: &str) -> Self {
        Self { document: document.into(), ..Self::default() }
    }

    /// Gives new elements their indexes, and words the page.
    pub fn describe(&mut self, lines: Vec<Line>) -> (String, Vec<Element>) {
        let (mut content, mut elements) = (String::new(), Vec::new());
        let mut room = LONGEST_CONTENT;
        self.tree.clear();
        for mut line in lines {
            let element = line.handle.take().map(|handle| self.element(handle, &line));
            self.add_to_tree(&line, element.as_ref());
            if line.kind == LineKind::Group {
                continue;
            }
            let text = element.as_ref().map_or_else(|| defuse(&line.text), |element| element.line.clone());
            let Some(left) = room.checked_sub(text.chars().count() + 1) else {
                content.extend(text.chars().take(if element.is_some() { 0 } else { room }));
                content += &format!(
                    "\n(The page is cut here, at {LONGEST_CONTENT} characters. To see more, scroll, use \
                     scroll_to_text, or use extract_content.)"
                );
                break;
            };
            room = left;
            content += &text;
            content.push('\n');
            elements.extend(element);
        }
        (content.trim_end().into(), elements)
    }

    fn element(&mut self, handle: ElementHandle, line: &Line) -> Element {
        let next = self.indexes.len() as u32 + 1;
        let index = *self.indexes.entry((handle.world.id().into(), handle.id)).or_insert(next);
        let (Line { tag, state, .. }, label) = (line, defuse(&line.text));
        let gap = if state.is_empty() { "" } else { " " };
        self.handles.insert(index, (handle, label.clone()));
        Element {
            index,
            tag: tag.clone(),
            line: format!("[{index}]<{tag}{gap}{}>{label}", defuse(state)),
            label,
            rect: line.edges.unwrap_or_default().within(self.area),
            path: line.path.clone(),
        }
    }

    fn add_to_tree(&mut self, Line { role, text, state, depth, .. }: &Line, element: Option<&Element>) {
        let index = element.map(|element| format!("[{}] ", element.index)).unwrap_or_default();
        let name = if text.is_empty() { String::new() } else { format!(" '{text}'") };
        self.tree += format!("{}{index}{role}{name} {state}", "  ".repeat(*depth)).trim_end();
        self.tree.push('\n');
    }
}

/// Keeps a page's text from passing for an element's line.
fn defuse(text: &str) -> String {
    text.replace("]<", "] <")
}
