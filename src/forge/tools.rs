//! The builder's tools. Doc comments on the argument types are the text that the model reads.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::candidate::CandidateError;
use super::draft::{DraftError, LARGEST_FILE};
use super::exhibits::last_picture_of_each_file;
use super::inspect::{CandidateSite, values_of};
use super::{Forge, Order, seeded};
use crate::env::PageFault;
use crate::llm::arguments::{self, spec};
use crate::types::{Dimension, Image, ToolCall, ToolSpec};
use crate::validate::Seeds;

pub const FINISH: &str = "finish";
const DATA_AT_A_TIME: usize = 20_000;

/// Write a file of the site, in place of any that has that path.
#[derive(Deserialize, JsonSchema)]
struct WriteFile {
    /// Such as index.html or img/map.svg
    path: String,
    /// The whole file
    content: String,
}

/// Replace a passage that stands exactly once in a file of the site.
#[derive(Deserialize, JsonSchema)]
struct EditFile {
    /// The file
    path: String,
    /// The passage as it is
    old: String,
    /// What takes its place
    new: String,
}

/// Read a file of the site.
#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// The file
    path: String,
}

/// Delete a file of the site.
#[derive(Deserialize, JsonSchema)]
struct DeleteFile {
    /// The file
    path: String,
}

/// Open a page in a fresh browser, and see all of it, with any errors of its scripts.
#[derive(Deserialize, JsonSchema)]
struct ViewPage {
    /// Such as index.html or item.html?id=7
    path: String,
}

/// Save the solution, replay it, and check the whole site. Once it passes, see the pages on its path.
#[derive(Deserialize, JsonSchema)]
struct TrySolution {
    /// The solution's JSON, or an empty string to try the saved one again
    solution: String,
}

/// Change the words of the request that the agent gets. Its right answer must stay the same.
#[derive(Deserialize, JsonSchema)]
struct RewordTask {
    /// The whole new request
    task: String,
}

/// Save the function that makes the task for each seed, in place of any earlier one, and see what it returns.
#[derive(Deserialize, JsonSchema)]
struct WriteInstance {
    /// JavaScript that declares `function instance(random)`
    code: String,
}

/// Correct ratings that do not fit the task as it is built. The level and any pinned rating must stay.
#[derive(Deserialize, JsonSchema)]
struct RerateTask {
    /// Such as: jump_breadth=2, info_complexity=1
    ratings: String,
}

/// Hand in the site and the saved solution.
#[derive(Deserialize, JsonSchema)]
struct Finish {
    /// A sentence on what was made or mended
    summary: String,
}

/// Read one of the user's data files.
#[derive(Deserialize, JsonSchema)]
struct ReadData {
    /// The data file
    name: String,
    /// The character to start at
    offset: Option<usize>,
}

/// Copy one of the user's data files into the site, as it is.
#[derive(Deserialize, JsonSchema)]
struct CopyData {
    /// The data file
    name: String,
    /// Its path in the site
    path: String,
}

pub fn specs(order: &Order) -> Vec<ToolSpec> {
    let mut specs = vec![
        spec::<WriteFile>("write_file"),
        spec::<EditFile>("edit_file"),
        spec::<ReadFile>("read_file"),
        spec::<DeleteFile>("delete_file"),
        spec::<ViewPage>("view_page"),
        spec::<TrySolution>("try_solution"),
        // A seeded task's request comes from its function.
        if order.seeded {
            spec::<WriteInstance>("write_instance")
        } else {
            spec::<RewordTask>("reword_task")
        },
        spec::<RerateTask>("rerate_task"),
        spec::<Finish>(FINISH),
    ];
    if !order.data.names().is_empty() {
        specs.extend([spec::<ReadData>("read_data"), spec::<CopyData>("copy_data")]);
    }
    specs
}

enum Failure {
    Mistake(String),
    CandidateError(CandidateError),
}

impl From<String> for Failure {
    fn from(mistake: String) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<CandidateError> for Failure {
    fn from(error: CandidateError) -> Self {
        Self::CandidateError(error)
    }
}

impl From<DraftError> for Failure {
    fn from(refusal: DraftError) -> Self {
        match refusal {
            DraftError::Mistake(mistake) => Self::Mistake(mistake),
            DraftError::Disk(error) => Self::CandidateError(error.into()),
        }
    }
}

/// Does a call, and gives its answer for the model. A screenshot that it takes goes into `pictures`.
pub async fn run(
    work: &CandidateSite<'_>,
    specs: &[ToolSpec],
    call: &ToolCall,
    pictures: &mut Vec<Image>,
) -> Result<String, CandidateError> {
    let Some(spec) = specs.iter().find(|spec| spec.name == call.name) else {
        let names: Vec<_> = specs.iter().map(|spec| spec.name.as_str()).collect();
        return Ok(format!("Error: there is no tool {:?}. The tools are {}.", call.name, names.join(", ")));
    };
    match dispatch(work, spec, &call.arguments, pictures).await {
        Ok(answer) => Ok(answer),
        Err(Failure::Mistake(mistake)) => Ok(format!("Error: {mistake}")),
        Err(Failure::CandidateError(error)) => Err(error),
    }
}

async fn dispatch(
    work: &CandidateSite<'_>,
    spec: &ToolSpec,
    given: &str,
    pictures: &mut Vec<Image>,
) -> Result<String, Failure> {
    fn read<T: DeserializeOwned>(spec: &ToolSpec, given: &str) -> Result<T, String> {
        arguments::read(spec, given).map_err(|problem| format!("bad arguments for {}: {problem}", spec.name))
    }
    let Forge { order, taken, .. } = &*work.candidate.forge;
    let draft = &work.draft;
    let text_of = |path: &str| draft.read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match spec.name.as_str() {
        "write_file" => {
            let WriteFile { path, content } = read(spec, given)?;
            draft.write(&path, content.as_bytes())?;
        }
        "edit_file" => {
            let EditFile { path, old, new } = read(spec, given)?;
            let text = text_of(&path)?;
            match text.matches(&old).count() {
                1 => draft.write(&path, text.replacen(&old, &new, 1).as_bytes())?,
                times => return Err(format!("the passage stands {times} times in {path}, not once").into()),
            }
        }
        "read_file" => return Ok(text_of(&read::<ReadFile>(spec, given)?.path)?),
        "delete_file" => draft.delete(&read::<DeleteFile>(spec, given)?.path)?,
        "view_page" => return view(work, &read::<ViewPage>(spec, given)?.path, pictures).await,
        "try_solution" => {
            return try_solution(work, &read::<TrySolution>(spec, given)?.solution, pictures).await;
        }
        "reword_task" => {
            let RewordTask { task } = read(spec, given)?;
            taken.claim(&work.candidate.id, &task, order)?;
            draft.set_prompt(task.trim()).map_err(CandidateError::from)?;
        }
        "write_instance" => return write_instance(work, &read::<WriteInstance>(spec, given)?.code).await,
        "rerate_task" => rerate(work, &read::<RerateTask>(spec, given)?.ratings)?,
        "read_data" => {
            let ReadData { name, offset } = read(spec, given)?;
            return Ok(order.data.excerpt(&name, offset.unwrap_or(0), DATA_AT_A_TIME)?);
        }
        "copy_data" => {
            let CopyData { name, path } = read(spec, given)?;
            draft.write(&path, &order.data.bytes(&name, LARGEST_FILE + 1)?)?;
        }
        _ => tracing::debug!("{}: {}", work.candidate.id, read::<Finish>(spec, given)?.summary),
    }
    Ok("Done.".into())
}

async fn view(work: &CandidateSite<'_>, path: &str, pictures: &mut Vec<Image>) -> Result<String, Failure> {
    let (page, faults) = Box::pin(work.view(path)).await??;
    pictures.extend(page.screenshot);
    let faults = faults.iter().map(|fault| match fault {
        PageFault::Script { source, message } => format!("\nA script failed at {source}: {message}"),
        PageFault::Request { url, .. } => format!("\nThis did not load: {url}"),
        PageFault::OutsideHost { url, .. } => format!("\nThis is on another host: {url}"),
    });
    Ok(format!("{}\n{}", page.text, faults.collect::<String>()))
}

async fn write_instance(work: &CandidateSite<'_>, code: &str) -> Result<String, Failure> {
    let Forge { env, order, taken, .. } = &*work.candidate.forge;
    let sampled = seeded::sample(env, code, work.blueprint).boxed().await.map_err(CandidateError::from)?;
    let sample = sampled.map_err(|fault| format!("the function was not saved: {fault}"))?;
    taken.claim(&work.candidate.id, &sample.first_prompt, order)?;
    work.draft.set_prompt(&sample.first_prompt).map_err(CandidateError::from)?;
    work.draft.set_instance_function(code).map_err(CandidateError::from)?;
    Ok(format!("Saved. {}", sample.report))
}

fn rerate(work: &CandidateSite<'_>, ratings: &str) -> Result<(), Failure> {
    let change = |text: &str| {
        let (name, rating) = text.split_once('=')?;
        Some((Dimension::named(name)?, rating.trim().parse().ok()?))
    };
    let changes = ratings.split(',').map(change).collect::<Option<_>>();
    let changes =
        changes.ok_or_else(|| "write the ratings as in: jump_breadth=2, risk_factor=1".to_owned())?;
    let rerated = work.current_blueprint().rerated(&changes, &work.candidate.forge.order);
    let rerated = rerated.map_err(|problems| problems.join("; "))?;
    Ok(work.draft.set_rerated_blueprint(&rerated).map_err(CandidateError::from)?)
}

async fn try_solution(
    work: &CandidateSite<'_>,
    solution: &str,
    pictures: &mut Vec<Image>,
) -> Result<String, Failure> {
    if !solution.trim().is_empty() {
        work.draft.set_solution(solution).map_err(CandidateError::from)?;
    }
    let inspection = work.inspect(Seeds::default()).boxed().await?;
    let replay = inspection.replay.as_ref().map(|(_, replay)| replay);
    let values = replay.map(values_of).filter(|values| !values.is_empty());
    let values = values.map(|values| format!("\n\nIts values:\n{}", values.join("\n"))).unwrap_or_default();
    if let Some((solution, replay)) = inspection.replay.as_ref().filter(|_| inspection.problems.is_empty()) {
        pictures.extend(last_picture_of_each_file(solution, replay));
        return Ok(format!("The solution reaches the target, and nothing was found to mend.{values}"));
    }
    let findings = inspection.problems.join("\n");
    let last_page = replay.and_then(|replay| replay.observations.last());
    let last_page = last_page.map(|(_, page)| format!("\n\nThe replay ended on this page:\n{}", page.text));
    Err(format!("the task is not sound yet.\n{findings}{values}{}", last_page.unwrap_or_default()).into())
}
