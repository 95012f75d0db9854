//! One `--filter`: how it is written, and which rows pass it.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::row::standard;
use crate::config::nearest;
use crate::types::{Decimal, Dimension, Task, parse_unrounded};

const OPERATORS: &str = "=, !=, <, <=, > or >=";

#[derive(Debug, Clone, PartialEq)]
pub struct TaskFilter {
    pub key: String,
    pub operator: FilterOperator,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FilterOperator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl FilterOperator {
    const ALL: [Self; 6] =
        [Self::Equal, Self::NotEqual, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];

    fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    fn is_by_size(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

fn is_operator_sign(c: char) -> bool {
    "=!<>~".contains(c)
}

impl FromStr for TaskFilter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, rest) = text.split_at(text.find(is_operator_sign).unwrap_or(text.len()));
        let (sign, value) = rest.split_at(rest.find(|c| !is_operator_sign(c)).unwrap_or(rest.len()));
        let (key, value) = (key.trim(), value.trim());
        if key.is_empty() || sign.is_empty() {
            return Err(format!("write a key, then {OPERATORS}, then a value, as in 'level>=2'"));
        }
        let Some(operator) = FilterOperator::ALL.into_iter().find(|operator| operator.sign() == sign) else {
            return Err(format!(
                "`{sign}` is not an operator; use {OPERATORS}. A value that begins with such a sign needs a \
                 space before it"
            ));
        };
        if value.is_empty() && operator != FilterOperator::Equal {
            return Err(format!("`{sign}` needs a value after it"));
        }
        if operator.is_by_size() && Decimal::parse(value).is_none() {
            return Err(format!("`{sign}` compares numbers, and {value:?} is not one"));
        }
        Ok(Self { key: key.into(), operator, value: value.into() })
    }
}

impl fmt::Display for TaskFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = if self.value.starts_with(is_operator_sign) { " " } else { "" };
        write!(f, "{}{}{space}{}", self.key, self.operator.sign(), self.value)
    }
}

impl TaskFilter {
    /// Whether each task passes, or why the filter has no meaning for these tasks.
    pub(super) fn test(&self, tasks: &[Task]) -> Result<Vec<bool>, String> {
        self.check_key(tasks)?;
        if self.operator.is_by_size() {
            return tasks.iter().map(|task| self.passes_by_size(task)).collect();
        }
        let matches = self.matches(tasks);
        if self.operator == FilterOperator::Equal {
            return Ok(matches);
        }
        if !matches.contains(&true) {
            let mut values = tasks.iter().filter_map(|task| task.field(&self.key));
            if values.all(|text| Decimal::parse(&text).is_some()) && Decimal::parse(&self.value).is_none() {
                return Err(format!(
                    "--filter {self}: `{}` is always a number; exclude one at a time",
                    self.key
                ));
            }
            tracing::warn!("--filter {self} excludes nothing, as no task has this value");
        }
        Ok(matches.into_iter().map(|is_match| !is_match).collect())
    }

    fn check_key(&self, tasks: &[Task]) -> Result<(), String> {
        let key = self.key.as_str();
        // Keys match whatever their punctuation, so `level^=3` would pass for `level=3`.
        let has_stray_sign = key.ends_with(|c: char| !c.is_alphanumeric());
        if !has_stray_sign && tasks.iter().any(|task| task.field(key).is_some()) {
            return Ok(());
        }
        let mut keys = BTreeSet::from(["id", "url", "task_prompt", "ground_truth"].map(String::from));
        tasks.iter().for_each(|task| collect_keys(&task.metadata, "", &mut keys));
        match (has_stray_sign, keys.remove(key)) {
            (true, true) => Ok(()),
            (true, false) => {
                Err(format!("--filter {self}: no task has the key `{key}`; an operator is {OPERATORS}"))
            }
            (false, _) => {
                let near = nearest(key, keys.iter().map(String::as_str)).unwrap_or("id");
                Err(format!("--filter: no task has the key `{key}`; the nearest is `{near}`"))
            }
        }
    }

    /// Whether each task has the value. `4.10` is the number 4.1, unless a row spells it so, as a version may be.
    fn matches(&self, tasks: &[Task]) -> Vec<bool> {
        let having = |value: Value| -> Vec<bool> {
            let value = standard(value);
            tasks.iter().map(|task| self.values(task).contains(&value)).collect()
        };
        let as_spelled = having(self.value.as_str().into());
        match parse_unrounded(&self.value) {
            Ok(number @ Value::Number(_)) if !as_spelled.contains(&true) => having(number),
            _ => as_spelled,
        }
    }

    /// The row's own value, the items where that is a list, and the rating where it is a dimension's.
    fn values(&self, task: &Task) -> Vec<Value> {
        let items = task.metadata.get(&self.key).and_then(Value::as_array).into_iter().flatten().cloned();
        let own = task.field(&self.key).map(|text| standard(text.into()));
        own.into_iter().chain(items).chain(self.rating(task).map(Value::from)).collect()
    }

    fn rating(&self, task: &Task) -> Option<u8> {
        Dimension::named(&self.key)?.of(task)
    }

    /// A row with no value has no size, and does not pass.
    fn passes_by_size(&self, task: &Task) -> Result<bool, String> {
        let Some(text) = task.field(&self.key).filter(|text| !text.trim().is_empty()) else {
            return Ok(false);
        };
        let number = Decimal::parse(&text).or_else(|| Decimal::parse(&self.rating(task)?.to_string()));
        let Some((number, bound)) = number.zip(Decimal::parse(&self.value)) else {
            let (id, shown) = (task.id.as_str(), format!("{text:.40}"));
            return Err(format!(
                "--filter {self} compares numbers, but task {id:?} has {shown:?}; use = or !="
            ));
        };
        Ok(match number.compare(&bound) {
            order if order.is_lt() => matches!(self.operator, FilterOperator::Less | FilterOperator::AtMost),
            order if order.is_gt() => {
                matches!(self.operator, FilterOperator::Greater | FilterOperator::AtLeast)
            }
            _ => matches!(self.operator, FilterOperator::AtMost | FilterOperator::AtLeast),
        })
    }
}

fn collect_keys(map: &Map<String, Value>, prefix: &str, keys: &mut BTreeSet<String>) {
    for (key, value) in map {
        match value {
            Value::Object(inner) => collect_keys(inner, &format!("{prefix}{key}."), keys),
            _ => drop(keys.insert(format!("{prefix}{key}"))),
        }
    }
}
