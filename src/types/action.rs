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
    ClickElement {
        index: u32,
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

impl Action {
    /// The element that the action names.
    pub fn index(&self) -> Option<u32> {
        match *self {
            Self::ClickElement { index }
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
