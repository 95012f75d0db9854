//! Spares a check of what has not changed since it was last checked.

use parking_lot::Mutex;

use super::candidate::CandidateError;

/// The latest result of one kind of check, as long as the command runs.
#[derive(Default)]
pub struct LastCheck<T>(Mutex<Option<Checked<T>>>);

struct Checked<T> {
    subject: String,
    result: T,
    stands: bool,
}

impl<T: Clone> LastCheck<T> {
    /// `subject` must change with all that `check` depends on. A result with `problems` stands only once two checks
    /// in a row agree on them, since a busy machine can make a sound page seem to hang.
    pub async fn unless_known(
        &self,
        subject: String,
        problems: fn(&T) -> &[String],
        check: impl Future<Output = Result<T, CandidateError>>,
    ) -> Result<T, CandidateError> {
        if let Some(last) = self.0.lock().as_ref().filter(|last| last.stands && last.subject == subject) {
            return Ok(last.result.clone());
        }
        let result = check.await?;
        let mut last = self.0.lock();
        let agrees =
            |last: &Checked<T>| last.subject == subject && problems(&last.result) == problems(&result);
        let stands = problems(&result).is_empty() || last.as_ref().is_some_and(agrees);
        *last = Some(Checked { subject, result: result.clone(), stands });
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_pass_stands_at_once_and_a_failure_when_it_repeats() {
        let last = LastCheck::<Vec<String>>::default();
        for (subject, would_find, given) in [
            ("a", "hangs", "hangs"),
            ("a", "", ""),
            ("a", "unasked", ""),
            ("b", "throws", "throws"),
            ("c", "throws", "throws"),
            ("c", "hangs", "hangs"),
            ("c", "hangs", "hangs"),
            ("c", "unasked", "hangs"),
        ] {
            let check = async { Ok(would_find.split_whitespace().map(String::from).collect()) };
            assert_eq!(
                last.unless_known(subject.into(), Vec::as_slice, check).await.unwrap().concat(),
                given
            );
        }
    }
}
