use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something done to the browser. An `index` is an element's number in the observation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    GoToUrl {
        url: String,
    },
    GoBack,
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
    /// In CSS pixels of the viewport.
    ClickAt {
        x: f64,
        y: f64,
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
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub enum ClickCount {
    #[default]
    Single,
    Double,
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
}
