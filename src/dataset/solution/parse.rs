//! Reads a solution's JSON, and names all that is wrong with it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{ElementLocator, Solution, SolutionAction, SolutionPattern, SolutionStep, SolutionTemplate};
use crate::types::BadInput;

const VERSION: u64 = 1;
const LONGEST_WAIT_SECONDS: f64 = 30.0;
const ACTIONS: &str = "click, type, select, press, back, wait, read, read_all, read_chart, compute or look";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    dismiss: Vec<String>,
    steps: Vec<Value>,
    answer: Option<SolutionTemplate>,
}

impl Solution {
    pub fn parse(json: &str) -> Result<Self, BadInput> {
        let document: Value =
            serde_json::from_str(json).map_err(|error| BadInput::new(format!("it is not JSON: {error}")))?;
        match document.get("version") {
            Some(version) if *version == VERSION => {}
            Some(version) => {
                return Err(BadInput::new(format!(
                    "its version is {version}, and this webforge reads solutions of version {VERSION}"
                )));
            }
            None => return Err(BadInput::new(format!("it must be an object with \"version\": {VERSION}"))),
        }
        let written: Written =
            serde_path_to_error::deserialize(document).map_err(|error| BadInput::new(error.to_string()))?;

        let mut bad = BadInput::default();
        let mut steps = Vec::new();
        for (number, written) in (1..).zip(written.steps) {
            let parsed = step(written).map_err(|problem| BadInput::new(format!("step {number}: {problem}")));
            steps.extend(bad.gather(parsed));
        }
        bad.into_result()?;
        let solution = Self { dismiss: written.dismiss, steps, answer: written.answer, source: json.into() };
        solution.check_values().map(|()| solution)
    }

    /// Each value is set before it is used, and the answer rests on one that comes from the pages.
    fn check_values(&self) -> Result<(), BadInput> {
        let mut bad = BadInput::default();
        let mut is_from_page = BTreeMap::new();
        let mut draws_on_page = |place: String, names: Vec<String>, known: &BTreeMap<String, bool>| {
            for name in names.iter().filter(|name| !known.contains_key(*name)) {
                bad.push(format!("{place}: no earlier step sets `{name}`. Read or compute it first."));
            }
            // An unknown name has been reported, and is not held against the answer too.
            names.iter().any(|name| known.get(name) != Some(&false))
        };
        for (number, step) in (1..).zip(&self.steps) {
            let derived = draws_on_page(format!("step {number}"), step.action.uses(), &is_from_page);
            let from_page = derived || !matches!(step.action, SolutionAction::Compute { .. });
            is_from_page.extend(step.action.sets().into_iter().map(|name| (name, from_page)));
        }
        if self.answer.as_ref().is_some_and(|it| !draws_on_page("answer".into(), it.names(), &is_from_page)) {
            bad.push(
                "answer: it uses no value from the pages, and a solution must not hold its answer. \
                 Add a \"read\" step, and write its value as {{ name }}. If the task's check needs no \
                 answer, leave it out.",
            );
        }
        bad.into_result()
    }
}

fn step(written: Value) -> Result<SolutionStep, String> {
    let Value::Object(keys) = written else {
        return Err(r#"write it as an object, such as {"do": "click", "label": "Save"}"#.into());
    };
    let mut keys = Keys { left: keys, known: Vec::new() };
    let step = SolutionStep {
        action: action(&mut keys)?,
        decisive: keys.optional("decisive")?.unwrap_or_default(),
        optional: keys.optional("optional")?.unwrap_or_default(),
        why: keys.optional("why")?,
    };
    if let Some(unknown) = keys.left.keys().next() {
        return Err(format!(
            "\"{unknown}\" is not a key of this step, which takes {}",
            keys.known.join(", ")
        ));
    }
    if step.decisive && (step.optional || !step.action.acts()) {
        return Err("only a step that acts on the page, and is not optional, can be decisive".into());
    }
    if step.optional && step.action.target().is_none() {
        return Err("only a click, type or select can be optional".into());
    }
    Ok(step)
}

fn action(keys: &mut Keys) -> Result<SolutionAction, String> {
    let name: String = keys.optional("do")?.ok_or(format!("\"do\" is missing: it is {ACTIONS}"))?;
    Ok(match name.to_lowercase().as_str() {
        "click" => SolutionAction::Click { target: keys.target()?, times: keys.optional("times")? },
        "type" => SolutionAction::Type { target: keys.target()?, text: keys.required("text")? },
        "select" => SolutionAction::Select { target: keys.target()?, option: keys.required("option")? },
        "press" => SolutionAction::Press { keys: keys.required("keys")? },
        "back" => SolutionAction::Back,
        "wait" => match keys.required("seconds")? {
            seconds @ 0.0..=LONGEST_WAIT_SECONDS => SolutionAction::Wait { seconds },
            _ => return Err(format!("\"seconds\" must be from 0 to {LONGEST_WAIT_SECONDS}")),
        },
        "read" => match keys.optional::<String>("from")?.map(|from| from.to_lowercase()).as_deref() {
            None | Some("page") => SolutionAction::Read(keys.pattern()?),
            Some("prompt") => SolutionAction::ReadPrompt(keys.pattern()?),
            Some(other) => return Err(format!("\"from\" is \"{other}\", but must be page or prompt")),
        },
        "read_chart" => {
            SolutionAction::ReadChart { name: keys.required("name")?, title: keys.required("title")? }
        }
        "read_all" => SolutionAction::ReadAll { name: keys.required("name")?, pattern: keys.pattern()? },
        "compute" => SolutionAction::Compute { name: keys.required("name")?, value: keys.required("value")? },
        "look" => SolutionAction::Look {
            name: keys.required("name")?,
            value: keys.required("value")?,
            picture: keys.required("picture")?,
        },
        _ => return Err(format!("\"do\" is \"{name}\", but must be {ACTIONS}")),
    })
}

/// A step's keys, taken one by one, so that an error can name both the key and those that the step takes.
struct Keys {
    left: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Keys {
    fn optional<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>, String> {
        self.known.push(key);
        let value = self.left.shift_remove(key).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| format!("\"{key}\": {error}"))
    }

    fn required<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<T, String> {
        self.optional(key)?.ok_or_else(|| format!("\"{key}\" is missing"))
    }

    fn target(&mut self) -> Result<ElementLocator, String> {
        if self.left.contains_key("index") {
            return Err("name the element by its \"label\", never by \"index\"".into());
        }
        let (label, after, before) =
            (self.required("label")?, self.optional("after")?, self.optional("before")?);
        if after.is_some() && before.is_some() {
            return Err("give \"after\" or \"before\", not both".into());
        }
        Ok(ElementLocator { label, after, before })
    }

    fn pattern(&mut self) -> Result<SolutionPattern, String> {
        SolutionPattern::new(self.required("pattern")?, self.optional("as_text")?.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn problems(steps: Value, answer: &str) -> Vec<String> {
        let solution = json!({"version": 1, "steps": steps, "answer": answer});
        Solution::parse(&solution.to_string()).err().unwrap_or_default().problems
    }

    #[test]
    fn every_faulty_step_is_named_with_its_remedy() {
        let (steps, expected): (Vec<_>, Vec<_>) = [
            (json!("click Save"), "write it as an object"),
            (json!({"click": "Save"}), "\"do\" is missing: it is click, type"),
            (json!({"do": "tap", "label": "Save"}), "\"do\" is \"tap\", but must be click"),
            (json!({"do": "click", "index": 3}), "never by \"index\""),
            (json!({"do": "click", "label": "Add", "near": "Oak"}), "which takes do, label, after, before"),
            (json!({"do": "click", "label": "Add", "after": "a", "before": "b"}), "not both"),
            (json!({"do": "type", "label": "Name"}), "\"text\" is missing"),
            (json!({"do": "type", "label": "Name", "text": "{{ a"}), "\"text\": syntax error"),
            (json!({"do": "read", "pattern": r"Total (\d+)"}), "names no value"),
            (json!({"do": "read", "pattern": "(?<=a)(?<b>.)"}), "look-around"),
            (json!({"do": "read", "pattern": "(?<b>.)", "decisive": true}), "can be decisive"),
            (json!({"do": "read", "pattern": "(?<b>.)", "from": "url"}), "must be page or prompt"),
            (json!({"do": "back", "optional": true}), "can be optional"),
            (json!({"do": "wait", "seconds": -1}), "from 0 to 30"),
            (json!({"do": "compute", "name": "a", "value": "1 +"}), "in `1 +`"),
        ]
        .into_iter()
        .unzip();
        let problems = problems(steps.into(), "{{ a }}");
        assert_eq!(problems.len(), expected.len(), "{problems:#?}");
        for ((number, problem), expected) in (1..).zip(problems).zip(expected) {
            assert!(
                problem.starts_with(&format!("step {number}: ")) && problem.contains(expected),
                "{problem}"
            );
        }
    }

    #[test]
    fn a_value_is_set_before_it_is_used() {
        let steps = json!([{"do": "click", "label": "{{ item }}"}, {"do": "read", "pattern": "(?<item>.+)"}]);
        let problems = problems(steps, "{{ itme }}");
        assert!(problems[0].starts_with("step 1: no earlier step sets `item`"), "{problems:?}");
        assert!(problems[1].starts_with("answer: no earlier step sets `itme`"), "{problems:?}");
        assert_eq!(problems.len(), 2);
    }

    #[test]
    fn the_answer_is_stated_only_where_a_picture_is_declared() {
        let constant = json!([{"do": "compute", "name": "n", "value": "6 * 7"}]);
        for answer in ["42", "{{ n }}"] {
            assert!(problems(constant.clone(), answer)[0].contains("must not hold its answer"));
        }
        let picture = json!([{"do": "look", "name": "n", "value": 42, "picture": "the dial"}]);
        assert_eq!(problems(picture, "{{ n }}"), [""; 0]);
    }

    #[test]
    fn another_version_is_refused_before_its_keys_are() {
        let error = Solution::parse(r#"{"version": 2, "moves": []}"#).unwrap_err();
        assert!(error.to_string().contains("its version is 2"), "{error}");
    }
}
