//! Stops work that fails again and again.

/// Counts failures in a row. When many come, the fault is not one task's, and continuing only burns time.
#[derive(Debug, Default)]
pub struct Breaker {
    in_a_row: u32,
}

impl Breaker {
    pub const LIMIT: u32 = 8;

    pub fn succeeded(&mut self) {
        self.in_a_row = 0;
    }

    /// Whether that was one too many.
    pub fn failed(&mut self) -> bool {
        self.in_a_row += 1;
        self.in_a_row >= Self::LIMIT
    }
}
