//! Text with `{{ … }}` in it, and expressions, both in the Jinja language, over the values that were read.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::LazyLock;

use minijinja::value::{Serde, ValueKind};
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};
use regex::Regex;
use serde::{Deserialize, Deserializer, de};

use super::rows;
use crate::types::pattern;

pub type SolutionValues = BTreeMap<String, serde_json::Value>;

/// Solutions are written by models too, so the work that one may ask for has a bound.
const FUEL: u64 = 200_000;

static FOR_TEXT: LazyLock<Environment<'static>> = LazyLock::new(|| environment(str::to_owned));
static FOR_PATTERNS: LazyLock<Environment<'static>> = LazyLock::new(|| environment(regex::escape));

/// Without the filters that take a formula, so that no formula can call itself.
pub(super) fn for_formulas() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(FUEL));
    environment
}

fn environment(escape: fn(&str) -> String) -> Environment<'static> {
    let mut environment = for_formulas();
    environment.add_filter("fixed", fixed);
    environment.add_filter("least", rows::least);
    environment.add_filter("most", rows::most);
    environment.add_filter("total", rows::total);
    environment.set_formatter(move |out, _, value| Ok(out.write_str(&escape(&printed(value)?))?));
    environment
}

fn printed(value: &Value) -> Result<String, Error> {
    if value.is_none() || value.is_undefined() {
        return Err(Error::new(ErrorKind::UndefinedError, "it has no value"));
    }
    if value.kind() == ValueKind::Number && !value.is_integer() {
        return Ok(denoised(f64::try_from(value.clone())?).to_string());
    }
    Ok(value.to_string())
}

/// Drops the error of binary arithmetic, so that 0.1 + 0.2 is 0.3.
fn denoised(number: f64) -> f64 {
    format!("{number:.13e}").parse().unwrap_or(number)
}

/// With exactly this many decimals. A half rounds away from zero, as on a bill.
fn fixed(number: f64, decimals: u8) -> String {
    let scale = 10_f64.powi(decimals.into());
    format!("{:.*}", decimals.into(), denoised(number * scale).round() / scale)
}

fn explain(source: &str, error: &Error) -> String {
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{}{detail}, in `{source}`", error.kind())
}

fn without_builtins(names: HashSet<String>) -> Vec<String> {
    let mut names: Vec<_> =
        names.into_iter().filter(|name| FOR_TEXT.globals().all(|(builtin, _)| builtin != name)).collect();
    names.sort();
    names
}

#[derive(Debug, Clone)]
pub struct SolutionTemplate(String);

impl SolutionTemplate {
    pub(super) fn new(source: String) -> Result<Self, String> {
        FOR_TEXT.template_from_str(&source).map_err(|error| explain(&source, &error))?;
        Ok(Self(source))
    }

    /// The names of the values that it needs.
    pub(super) fn names(&self) -> Vec<String> {
        let names = FOR_TEXT.template_from_str(&self.0).map(|template| template.undeclared_variables(false));
        without_builtins(names.unwrap_or_default())
    }

    /// Its text with `stand_in` for each `{{ … }}`.
    pub fn with_stand_in(&self, stand_in: &str) -> String {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{.*?\}\}"));
        PLACEHOLDER.replace_all(&self.0, stand_in).into()
    }

    /// What stands between its braces.
    pub(super) fn code(&self) -> String {
        static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{.*?\}\}|\{%.*?%\}"));
        CODE.find_iter(&self.0).map(|code| code.as_str()).collect()
    }

    /// The values stay text: one that was read off a page is never run as a template.
    pub fn render(&self, values: &SolutionValues) -> Result<String, String> {
        FOR_TEXT.render_str(&self.0, Serde(values)).map_err(|error| explain(&self.0, &error))
    }

    /// As a regular expression, in which each value matches only itself.
    pub(super) fn render_pattern(&self, values: &SolutionValues) -> Result<String, String> {
        FOR_PATTERNS.render_str(&self.0, Serde(values)).map_err(|error| explain(&self.0, &error))
    }
}

impl<'de> Deserialize<'de> for SolutionTemplate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(source) => Self::new(source).map_err(de::Error::custom),
            serde_json::Value::Number(number) => Ok(Self(number.to_string())),
            other => Err(de::Error::custom(format!("{other} is not text"))),
        }
    }
}

impl fmt::Display for SolutionTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Expression(String);

impl TryFrom<String> for Expression {
    type Error = String;

    /// Braces around the whole are forgiven, since they are needed everywhere else.
    fn try_from(written: String) -> Result<Self, String> {
        let braced = written.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let source = braced.unwrap_or(&written).trim();
        FOR_TEXT.compile_expression_owned(source.to_owned()).map_err(|error| explain(source, &error))?;
        Ok(Self(source.into()))
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Expression {
    pub(super) fn names(&self) -> Vec<String> {
        let compiled = FOR_TEXT.compile_expression_owned(self.0.clone());
        without_builtins(compiled.map(|compiled| compiled.undeclared_variables(false)).unwrap_or_default())
    }

    pub fn evaluate(&self, values: &SolutionValues) -> Result<serde_json::Value, String> {
        let compiled = FOR_TEXT.compile_expression_owned(self.0.clone());
        let value = compiled.and_then(|compiled| compiled.eval(Serde(values)));
        match serde_json::to_value(value.map_err(|error| explain(&self.0, &error))?) {
            Ok(serde_json::Value::Null) | Err(_) => Err(format!("`{}` has no value", self.0)),
            Ok(value) => Ok(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn values() -> SolutionValues {
        let rows = json!([{"name": "Oak", "price": 100}, {"name": "Ash", "price": 9.5}]);
        serde_json::from_value(json!({"a": 0.1, "b": 0.2, "page": "{{ a }} (new)", "rows": rows})).unwrap()
    }

    fn render(source: &str) -> Result<String, String> {
        SolutionTemplate::new(source.into())?.render(&values())
    }

    #[test]
    fn numbers_print_as_a_person_writes_them() {
        assert_eq!(render("{{ a + b }} {{ 10 / 2 }} {{ 7 // 2 }}").unwrap(), "0.3 5 3");
        assert_eq!(
            render("{{ 1.005 | fixed(2) }} {{ 3 | fixed(2) }} {{ 2.5 | fixed(0) }}").unwrap(),
            "1.01 3.00 3"
        );
    }

    #[test]
    fn what_was_read_stays_text() {
        assert_eq!(render("{{ page }}").unwrap(), "{{ a }} (new)");
        let pattern =
            SolutionTemplate::new("^{{ page }}$".into()).unwrap().render_pattern(&values()).unwrap();
        assert!(regex::Regex::new(&pattern).unwrap().is_match("{{ a }} (new)"));
    }

    #[test]
    fn an_expression_picks_from_a_list() {
        let cheapest =
            Expression::try_from("{{ rows | sort(attribute='price') | first }}".to_owned()).unwrap();
        assert_eq!(cheapest.names(), ["rows"]);
        assert_eq!(cheapest.evaluate(&values()).unwrap()["name"], "Ash");
    }

    #[test]
    fn a_formula_sees_its_row_and_earlier_values() {
        assert_eq!(render("{{ (rows | least('price * a')).name }}").unwrap(), "Ash");
        assert_eq!(render("{{ (rows | most('price')).name }}").unwrap(), "Oak");
        assert_eq!(render("{{ rows | total('[price, 20] | min') }}").unwrap(), "29.5");
        for (formula, problem) in [("1", "tie on `1`"), ("cost", "has no `cost`"), ("name", "not a number")] {
            let error = render(&format!("{{{{ rows | most('{formula}') }}}}")).unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }

    #[test]
    fn nothing_is_an_error_rather_than_empty_text() {
        assert!(render("{{ rows[0].colour }}").unwrap_err().contains("rows[0].colour"));
        let none = Expression::try_from("rows | selectattr('price', '>', 500) | first".to_owned()).unwrap();
        assert!(none.evaluate(&values()).is_err());
    }

    #[test]
    fn endless_work_is_cut_off() {
        let endless = "{% for i in range(9999) %}{% for j in range(9999) %}x{% endfor %}{% endfor %}";
        assert!(render(endless).unwrap_err().contains("fuel"));
    }
}
