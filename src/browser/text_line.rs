//! A text field of the browser's own, which no key event reaches: a prompt dialog's, or the address bar.

/// The caret is always at the end.
pub struct TextLine {
    pub text: String,
    /// Typing replaces the text.
    is_selected: bool,
}

impl TextLine {
    /// The chords that do something here.
    pub const CHORDS: [&str; 7] =
        ["Enter", "Escape", "Backspace", "Delete", "Control+a", "End", "ArrowRight"];

    pub fn selected(text: String) -> Self {
        Self { text, is_selected: true }
    }

    pub fn insert(&mut self, text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.is_selected) {
            self.text.clear();
        }
        self.text += text;
    }

    /// Once a key ends the editing, says whether the text was accepted.
    pub fn press(&mut self, chord: &str) -> Option<bool> {
        match chord {
            "Enter" | "Escape" => return Some(chord == "Enter"),
            "Control+a" => self.is_selected = true,
            "End" | "ArrowRight" => self.is_selected = false,
            "Backspace" | "Delete" if std::mem::take(&mut self.is_selected) => self.text.clear(),
            "Backspace" => drop(self.text.pop()),
            _ => {}
        }
        None
    }
}
