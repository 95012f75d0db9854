//! A seeded task's `setup` and `check`, composed around the one function that the builder writes.

use serde::Deserialize;
use serde_json::json;

use super::blueprint::Blueprint;
use crate::dataset::OPERATION_CODE_SCRIPT;
use crate::env::{Env, EpisodeOptions};
use crate::types::{PageScript, Task, TaskCheck, TaskCode};
use crate::validate::blame_page;

const RANDOM: &str = include_str!("random.js");
const SETUP: &str = include_str!("setup.js");
const CHECK: &str = include_str!("check.js");
const SAMPLE: &str = include_str!("sample.js");

/// What the function gave for many seeds.
#[derive(Deserialize)]
pub struct InstanceSample {
    /// That of seed 0, which is the one that a run uses unless it is told otherwise.
    pub first_prompt: String,
    /// In words for the builder.
    pub report: String,
}

pub fn task_code(function: &str, blueprint: &Blueprint) -> TaskCode {
    let form = answer_form(blueprint);
    let check =
        format!("{OPERATION_CODE_SCRIPT}\n{CHECK}\nreturn checkAnswer(answer, instanceOf(seed), {form});");
    TaskCode {
        setup: Some(script(function, &format!("{SETUP}\nreturn setUp(instanceOf(seed));"))),
        check: Some(TaskCheck::Page(script(function, &check))),
        ..TaskCode::default()
    }
}

/// Runs the function on an empty page, for far more seeds than can be played. The inner error is the function's.
pub async fn sample(
    env: &Env,
    function: &str,
    blueprint: &Blueprint,
) -> anyhow::Result<Result<InstanceSample, String>> {
    let form = answer_form(blueprint);
    let body =
        format!("{OPERATION_CODE_SCRIPT}\n{SAMPLE}\nreturn JSON.stringify(sample(instanceOf, {form}));");
    let code = TaskCode { setup: Some(script(function, &body)), ..TaskCode::default() };
    let task = Task { url: "about:blank".into(), code, ..Task::default() };
    let returned =
        blame_page(|| async { Ok(env.reset(&task, EpisodeOptions::default()).await?.prompt()) }).await?;
    Ok(returned.and_then(|text| {
        // The date may follow it, as it would a prompt.
        let first = serde_json::Deserializer::from_str(&text).into_iter::<Result<_, String>>().next();
        first
            .and_then(Result::ok)
            .unwrap_or_else(|| Err("the code must only declare functions and constants".into()))
    }))
}

/// `AnswerForm` of `instance.d.ts`.
fn answer_form(blueprint: &Blueprint) -> serde_json::Value {
    json!({ "codePrefix": blueprint.code_prefix(), "hasValue": blueprint.has_value() })
}

/// The function's code runs anew for each instance, so that it keeps no state, and in a scope of its own, which
/// hides the agent's answer and the usual ways to the page.
fn script(function: &str, body: &str) -> PageScript {
    let hidden = "answer, window, document, localStorage, sessionStorage";
    let declared = format!("(({hidden}) => (() => {{\n{function}\n;return instance;\n}})())()");
    PageScript {
        page: format!("const instanceOf = (seed) => {declared}(seededRandom(seed));\n{RANDOM}\n{body}"),
    }
}
