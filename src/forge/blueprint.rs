//! The plan of one task, and the rules that it must keep.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Order;
use super::draft::{START_PAGE, check_name};
use crate::dataset::operation_code;
use crate::llm::json_objects;
use crate::types::{Benchmark, Dimension, Ratings, Task, TaskId};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Blueprint {
    pub task: String,
    site: Value,
    pages: Vec<Page>,
    data: Value,
    dimensions: BTreeMap<String, u8>,
    answer_type: AnswerType,
    target: Target,
    solution_path: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Page {
    file: String,
    content: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum AnswerType {
    DirectAnswer,
    OperationCode,
    Mixed,
}

/// Where a visitor ends who does everything right.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Target {
    #[serde(skip_serializing_if = "Value::is_null")]
    value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    code_prefix: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    state: Value,
}

impl Target {
    fn value(&self) -> Option<String> {
        match &self.value {
            Value::String(text) if !text.trim().is_empty() => Some(text.trim().into()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    fn code(&self) -> Option<String> {
        let is_prefix =
            |text: &&str| (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let prefix = self.code_prefix.as_deref().filter(is_prefix)?;
        // The code of an empty state could be had by doing nothing.
        Some(operation_code(prefix, &self.state)).filter(|code| *code != operation_code(prefix, &Value::Null))
    }
}

impl Blueprint {
    /// The blueprint in a model's reply, or all that the model must fix.
    pub fn read(reply: &str, order: &Order) -> Result<Self, Vec<String>> {
        let Some(object) = json_objects(reply).into_iter().rfind(|object| object.contains_key("task")) else {
            return Err(vec!["the reply holds no complete, valid JSON object with the key `task`".into()]);
        };
        let blueprint: Self = serde_path_to_error::deserialize(Value::Object(object))
            .map_err(|error| vec![error.to_string()])?;
        let problems = [blueprint.flaws(), blueprint.departures_from(order)].concat();
        if problems.is_empty() { Ok(blueprint) } else { Err(problems) }
    }

    fn flaws(&self) -> Vec<String> {
        let rules = [
            (!self.task.trim().is_empty(), "`task` is empty"),
            (self.pages.len() >= 2, "`pages` needs at least two"),
            (self.pages.iter().any(|page| page.file == START_PAGE), "`pages` needs index.html"),
            (!self.solution_path.is_empty(), "`solution_path` is empty"),
            (
                !self.has_value() || self.target.value().is_some(),
                "this answer type needs `target.value`, as text or a number",
            ),
            (
                !self.has_code() || self.target.code().is_some(),
                "this answer type needs `target.code_prefix`, of 2 to 5 capitals, and a `target.state` that is not empty",
            ),
        ];
        let broken = rules.into_iter().filter(|(holds, _)| !holds).map(|(_, rule)| rule.to_owned());
        let files = self.pages.iter().filter_map(|page| page.file.split(['?', '#']).next());
        broken.chain(files.filter_map(|file| check_name(file).err())).collect()
    }

    fn departures_from(&self, order: &Order) -> Vec<String> {
        let unrated =
            Dimension::ALL.into_iter().filter(|&dimension| !(1..=3).contains(&self.rating(dimension)));
        let mut problems: Vec<_> =
            unrated.map(|dimension| format!("`dimensions.{}` must be 1, 2 or 3", dimension.key())).collect();
        let level = Ratings(Dimension::ALL.map(|dimension| self.rating(dimension))).level();
        if problems.is_empty() && level != order.level {
            problems.push(format!(
                "these dimensions make a task of level {level}, not {}. Change the task, not just the numbers",
                order.level
            ));
        }
        let unpinned = order.pinned.iter().filter(|&(&dimension, &rating)| self.rating(dimension) != rating);
        problems.extend(
            unpinned.map(|(dimension, rating)| format!("`dimensions.{}` must be {rating}", dimension.key())),
        );
        problems
    }

    /// 0 if it is not rated.
    pub fn rating(&self, dimension: Dimension) -> u8 {
        let rated = self.dimensions.iter().find(|(key, _)| Dimension::named(key) == Some(dimension));
        rated.map_or(0, |(_, &rating)| rating)
    }

    /// Under the keys that a row gives them.
    pub fn ratings(&self) -> Map<String, Value> {
        Dimension::ALL
            .iter()
            .map(|&dimension| (dimension.key().into(), self.rating(dimension).into()))
            .collect()
    }

    /// The same plan with some ratings changed, if it still fills the order.
    pub fn rerated(&self, changes: &BTreeMap<Dimension, u8>, order: &Order) -> Result<Self, Vec<String>> {
        let rating = |dimension| changes.get(&dimension).copied().unwrap_or_else(|| self.rating(dimension));
        let dimensions = Dimension::ALL.map(|dimension| (dimension.key().into(), rating(dimension))).into();
        let rerated = Self { dimensions, ..self.clone() };
        let problems = rerated.departures_from(order);
        if problems.is_empty() { Ok(rerated) } else { Err(problems) }
    }

    /// The fewest pages or actions that earn the rating of a dimension which counts them.
    pub fn least(&self, dimension: Dimension) -> usize {
        match self.rating(dimension) {
            3 => 6,
            2 => 3,
            _ => 1,
        }
    }

    pub fn has_code(&self) -> bool {
        self.answer_type != AnswerType::DirectAnswer
    }

    pub fn has_value(&self) -> bool {
        self.answer_type != AnswerType::OperationCode
    }

    /// `None` for a task without a code.
    pub fn code_prefix(&self) -> Option<&str> {
        self.target.code_prefix.as_deref().filter(|_| self.has_code())
    }

    /// Worked out from the target alone, so that a replay has something to be checked against.
    fn ground_truth(&self) -> String {
        let code = self.target.code().filter(|_| self.has_code());
        let value = self.target.value().filter(|_| self.has_value());
        code.into_iter().chain(value).collect::<Vec<_>>().join(", ")
    }

    pub fn to_task(&self, id: &TaskId, order: &Order) -> Task {
        let (domain, domain_name) = order.domain();
        let metadata = [
            ("domain", json!(domain)),
            ("domain_name", json!(domain_name)),
            ("level", json!(order.level)),
            ("answer_type", json!(self.answer_type)),
            ("is_stochastic", json!(false)),
            ("dimensions", self.ratings().into()),
        ];
        Task {
            id: id.clone(),
            benchmark: Benchmark::Webforge,
            prompt: self.task.trim().into(),
            url: format!("/{id}/{START_PAGE}"),
            ground_truth: Some(self.ground_truth().into()),
            metadata: metadata.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            ..Task::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order() -> Order {
        let pinned = [(Dimension::RiskFactor, 2)].into();
        Order {
            domain: "6".into(),
            level: 1,
            pinned,
            examples: Vec::new(),
            data: Default::default(),
            seeded: false,
        }
    }

    fn read(change: impl FnOnce(&mut Value)) -> Result<Blueprint, Vec<String>> {
        let mut dimensions: Map<_, _> =
            Dimension::ALL.iter().map(|one| (one.key().into(), json!(1))).collect();
        dimensions["risk_factor"] = json!(2);
        let mut blueprint = json!({
            "task": "Order a desk.", "site": "A shop", "data": {"desk": 120}, "dimensions": dimensions,
            "pages": [{"file": "index.html", "content": "Desks"}, {"file": "item.html?id=1", "content": "One"}],
            "answer_type": "mixed", "solution_path": ["Order it."],
            "target": {"value": 120, "code_prefix": "ORD", "state": {"item": "desk"}},
        });
        change(&mut blueprint);
        Blueprint::read(&format!("Checked {{all}} of it.\n```json\n{blueprint}\n```"), &order())
    }

    #[test]
    fn the_truth_comes_from_the_target_and_the_answer_type() {
        let code = operation_code("ORD", &json!({"item": "desk"}));
        for (kind, truth) in
            [("mixed", format!("{code}, 120")), ("operation_code", code), ("direct_answer", "120".into())]
        {
            let blueprint = read(|blueprint| blueprint["answer_type"] = kind.into()).unwrap();
            let task = blueprint.to_task(&TaskId::new("a"), &order());
            assert_eq!(task.truth_text(), Some(truth));
            assert_eq!(task.field("domain_name").as_deref(), Some("Tool Usage"));
        }
    }

    #[test]
    fn each_broken_rule_is_named() {
        for (path, value, complaint) in [
            ("/dimensions/jump_depth", json!(3), "level 2, not 1"),
            ("/dimensions/jump_depth", json!(4), "`dimensions.jump_depth` must be 1, 2 or 3"),
            ("/dimensions/risk_factor", json!(1), "`dimensions.risk_factor` must be 2"),
            ("/target/state", json!({"item": ""}), "not empty"),
            ("/target/code_prefix", json!("order"), "capitals"),
            ("/target/value", json!(" "), "`target.value`"),
            ("/pages/1/file", json!("../item.html"), "../item.html"),
            ("/pages/0/file", json!("start.html"), "needs index.html"),
            ("/answer_type", json!("code"), "answer_type: unknown variant"),
        ] {
            let problems = read(|blueprint| *blueprint.pointer_mut(path).unwrap() = value).unwrap_err();
            assert!(problems.len() == 1 && problems[0].contains(complaint), "{path}: {problems:?}");
        }
    }
}
