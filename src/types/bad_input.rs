use std::fmt;

/// Everything wrong with the user's flags, config or files. It ends the program with exit code 2.
///
/// Each problem names its cause and its remedy. They are gathered so that one run reports them all.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct BadInput {
    pub problems: Vec<String>,
}

impl BadInput {
    pub fn new(problem: impl Into<String>) -> Self {
        Self { problems: vec![problem.into()] }
    }

    /// With all its causes.
    pub fn from_error(error: anyhow::Error) -> Self {
        Self::new(format!("{error:#}"))
    }

    pub fn push(&mut self, problem: impl Into<String>) {
        self.problems.push(problem.into());
    }

    /// The value of a check that passed. The problems of one that failed are kept.
    pub fn gather<T>(&mut self, checked: Result<T, BadInput>) -> Option<T> {
        checked.map_err(|bad| self.problems.extend(bad.problems)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn into_result(self) -> Result<(), BadInput> {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = self.problems.as_slice() {
            return f.write_str(only);
        }
        write!(f, "{} problems:", self.problems.len())?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  - {}", problem.replace('\n', "\n    ")))
    }
}

impl std::error::Error for BadInput {}
