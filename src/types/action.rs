use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Point, Rect};

/// Something done to the browser. An `index` is an element's number in the observation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    GoToUrl {
        url: String,
    },
    GoBack,
    GoForward,
    Reload,
    OpenTab {
        url: String,
    },
    SwitchTab {
        tab_id: u32,
    },
    CloseTab,
    /// A plain click on an element that takes only a right or a double click does that.
    ClickElement {
        index: u32,
        #[serde(flatten)]
        click: Click,
    },
    InputText {
        index: u32,
        text: String,
    },
    GetDropdownOptions {
        index: u32,
    },
    SelectDropdownOption {
        index: u32,
        text: String,
    },
    ScrollDown(Scroll),
    ScrollUp(Scroll),
    ScrollToText {
        text: String,
    },
    SendKeys {
        keys: String,
    },
    Wait {
        seconds: f64,
    },
    Hover {
        index: u32,
    },
    Drag {
        index: u32,
        target_index: u32,
    },
    /// In CSS pixels of the observed area. It scrolls there, and says what it hit.
    ClickAt {
        x: f64,
        y: f64,
    },
    // The rest are plain input, for an agent that sees only pixels. Points are in CSS pixels of the viewport, and
    // `held` names keys that are down meanwhile.
    MouseClick {
        #[serde(flatten)]
        at: Point,
        button: Button,
        /// From 1 to 3.
        count: u32,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        held: Vec<String>,
    },
    MouseMove(Point),
    /// The button stays down, through any moves, until `MouseUp`.
    MouseDown {
        #[serde(flatten)]
        at: Point,
        button: Button,
    },
    MouseUp {
        #[serde(flatten)]
        at: Point,
        button: Button,
    },
    /// Presses the left button at the first point, and releases it at the last.
    MouseDrag {
        path: Vec<Point>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        held: Vec<String>,
    },
    MouseWheel {
        #[serde(flatten)]
        at: Point,
        /// In CSS pixels; negative is to the left.
        right: f64,
        down: f64,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        held: Vec<String>,
    },
    /// Types at the focus, and replaces only what is selected. A line break is Enter.
    TypeText {
        text: String,
    },
    /// One chord, with its keys in any usual spelling.
    PressKeys {
        keys: Vec<String>,
        times: u32,
        /// How long the keys stay down.
        #[serde(default, skip_serializing_if = "is_default")]
        seconds: f64,
    },
    /// Takes a picture of a part of the viewport, with `scale` pixels for each CSS pixel.
    Zoom {
        #[serde(flatten)]
        region: Rect,
        scale: f64,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scroll {
    /// In pixels. Unset is one viewport.
    #[serde(skip_serializing_if = "is_default")]
    pub scroll_amount: Option<u32>,
    /// The element over which the wheel is turned. Without one, it is turned where a person would.
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<u32>,
    /// Only the element's own panel may move or, without an element, only the window.
    #[serde(skip_serializing_if = "is_default")]
    pub exact: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Click {
    #[serde(skip_serializing_if = "is_default")]
    pub button: Button,
    #[serde(skip_serializing_if = "is_default")]
    pub count: ClickCount,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    // The WebForge paper's agents are not offered it. A doc comment here would change the form of their schema.
    #[schemars(skip)]
    Middle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub enum ClickCount {
    #[default]
    Single,
    Double,
}

/// The keys of `ctrl+shift+k`. The episode knows their spellings.
pub fn chord(written: &str) -> Vec<String> {
    if written == " " {
        return vec!["space".into()];
    }
    let names = written.split('+').map(str::trim).filter(|name| !name.is_empty());
    names.chain(written.trim_end().ends_with('+').then_some("+")).map(Into::into).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Click {
    pub const PLAIN: Self = Self { button: Button::Left, count: ClickCount::Single };
    pub const DOUBLE: Self = Self { count: ClickCount::Double, ..Self::PLAIN };
    pub const RIGHT: Self = Self { button: Button::Right, ..Self::PLAIN };
}

impl Scroll {
    pub fn by(scroll_amount: Option<u32>) -> Self {
        Self { scroll_amount, ..Self::default() }
    }
}

impl TryFrom<u32> for ClickCount {
    type Error = &'static str;

    fn try_from(count: u32) -> Result<Self, Self::Error> {
        match count {
            // Models that fill in every argument send 0 for "not given".
            0 | 1 => Ok(Self::Single),
            2 => Ok(Self::Double),
            _ => Err("`count` must be 1 or 2"),
        }
    }
}

impl From<ClickCount> for u32 {
    fn from(count: ClickCount) -> Self {
        match count {
            ClickCount::Single => 1,
            ClickCount::Double => 2,
        }
    }
}

impl Action {
    pub fn click(index: u32) -> Self {
        Self::ClickElement { index, click: Click::PLAIN }
    }

    /// The element that the action names.
    pub fn index(&self) -> Option<u32> {
        match *self {
            Self::ClickElement { index, .. }
            | Self::InputText { index, .. }
            | Self::GetDropdownOptions { index }
            | Self::SelectDropdownOption { index, .. }
            | Self::Hover { index }
            | Self::Drag { index, .. } => Some(index),
            Self::ScrollDown(scroll) | Self::ScrollUp(scroll) => scroll.index,
            _ => None,
        }
    }

    /// The points at which the action puts the pointer, in order.
    pub fn points(&self) -> Vec<Point> {
        match self {
            &Self::ClickAt { x, y } => vec![Point { x, y }],
            Self::MouseClick { at, .. }
            | Self::MouseMove(at)
            | Self::MouseDown { at, .. }
            | Self::MouseUp { at, .. }
            | Self::MouseWheel { at, .. } => vec![*at],
            Self::MouseDrag { path, .. } => path.clone(),
            _ => Vec::new(),
        }
    }
}
