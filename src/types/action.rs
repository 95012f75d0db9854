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
    /// By `scroll_amount` pixels, else one viewport; with the wheel over element `index`, if there is one.
    ScrollDown {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scroll_amount: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        index: Option<u32>,
    },
    ScrollUp {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scroll_amount: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        index: Option<u32>,
    },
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
            Self::ScrollDown { index, .. } | Self::ScrollUp { index, .. } => index,
            _ => None,
        }
    }
}
