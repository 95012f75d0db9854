//! Filters over the rows that `read_all` gathers. Each takes a formula, such as `price / grams`, in which a
//! row's values stand beside those of earlier steps.

use std::collections::BTreeMap;

use minijinja::{Error, ErrorKind, State, Value};

pub fn least(state: &State, rows: Vec<Value>, formula: &str) -> Result<Value, Error> {
    pick(state, rows, formula, f64::min)
}

pub fn most(state: &State, rows: Vec<Value>, formula: &str) -> Result<Value, Error> {
    pick(state, rows, formula, f64::max)
}

pub fn total(state: &State, rows: Vec<Value>, formula: &str) -> Result<f64, Error> {
    Ok(scores(state, &rows, formula)?.iter().sum())
}

/// A tie is an error, for the task would have two answers.
fn pick(state: &State, rows: Vec<Value>, formula: &str, better: fn(f64, f64) -> f64) -> Result<Value, Error> {
    let scores = scores(state, &rows, formula)?;
    let best = scores.iter().copied().reduce(better);
    let mut winners = rows.into_iter().zip(scores).filter(|(_, score)| Some(*score) == best);
    match (winners.next(), winners.next()) {
        (Some((row, _)), None) => Ok(row),
        (Some((one, _)), Some((other, _))) => Err(invalid(format!("{one} and {other} tie on `{formula}`"))),
        (None, _) => Err(invalid("there is no row to pick from".into())),
    }
}

fn scores(state: &State, rows: &[Value], formula: &str) -> Result<Vec<f64>, Error> {
    let environment = super::template::for_formulas();
    let expression = environment.compile_expression_owned(formula.to_owned())?;
    let names = expression.undeclared_variables(false);
    let score = |row: &Value| {
        let known = names.iter().map(|name| {
            let own = row.get_attr(name).ok().filter(|value| !value.is_undefined());
            let value = own.or_else(|| state.lookup(name));
            Ok((name.clone(), value.ok_or_else(|| invalid(format!("the row {row} has no `{name}`")))?))
        });
        let score = expression.eval(Value::from(known.collect::<Result<BTreeMap<_, _>, Error>>()?))?;
        f64::try_from(score).map_err(|_| invalid(format!("`{formula}` is not a number for the row {row}")))
    };
    rows.iter().map(score).collect()
}

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::InvalidOperation, cause)
}
