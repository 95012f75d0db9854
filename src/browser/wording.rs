//! The advice that depends on which actions the agent has.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wording {
    #[default]
    Indexes,
    /// Each dialect has its own names for the actions, so none is named. Nor is any element.
    Pixels,
}

impl Wording {
    fn either(self, indexes: &'static str, pixels: &'static str) -> &'static str {
        if self == Self::Indexes { indexes } else { pixels }
    }

    pub fn after_change(self) -> &'static str {
        self.either("Use an index from the next observation.", "Look at the next screenshot.")
    }

    pub fn to_attach(self) -> &'static str {
        self.either(
            "To attach a file, give its name with send_keys.",
            "Screenshots do not show it. To attach a file, type its name, with no Enter after it.",
        )
    }

    pub fn to_answer_prompt(self) -> &'static str {
        self.either(
            "Use send_keys to type an answer, and then to press Enter or Escape.",
            "Screenshots do not show it. Type an answer, and then press Enter or Escape.",
        )
    }

    pub fn at_end_of_history(self) -> &'static str {
        self.either(
            "Use go_to_url, or switch_tab for another tab.",
            "Use the page's links, or press Ctrl+Tab for another tab.",
        )
    }

    pub fn to_leave_page(self) -> &'static str {
        self.either("Use go_back or go_to_url to leave the page.", "Press Alt+Left to go back.")
    }
}
