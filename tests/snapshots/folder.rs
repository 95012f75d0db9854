//! An output folder as text: the list of its files, and then what each holds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Value, json};

use super::outline::outline;
use super::picture::{Pages, describe};
use crate::support::Workspace;

/// The keys whose values differ from run to run, or from release to release, each with the key that it is under.
const VARYING: [(&str, &str); 12] = [
    ("", "started"),
    ("", "webforge_version"),
    ("", "chromium_version"),
    ("", "elapsed_time_seconds"),
    ("", "start_ms"),
    ("", "duration_ms"),
    ("", "timestamp"),
    ("steps", "timestamp"),
    ("usage_by_role", "seconds"),
    ("time", "model_seconds"),
    ("time", "browser_seconds"),
    ("site", "stamp"),
];

/// A bundled page shows this for a moment, which a busy machine may miss.
const FLEETING: &str = "\nThis text appeared and went away again: \"Loading the timetable…\"";

/// NaviDOM's roles that work beside the others. Their events are put last in their turn.
const SIDE_ROLES: [&str; 2] = ["extraction", "refinement"];

pub fn render(workspace: &Workspace, output_dir: &str, pages: Pages) -> String {
    let entries = walkdir::WalkDir::new(workspace.path(output_dir)).sort_by_file_name().into_iter();
    let files: Vec<_> =
        entries.map(Result::unwrap).filter(|it| !it.file_type().is_dir()).map(|it| it.into_path()).collect();
    let is_navidom =
        workspace.json(&format!("{output_dir}/run.json"))["settings"]["agent"]["type"] == "navidom";
    let mut reader = Reader { pages, is_navidom, traced_images: BTreeSet::new() };
    let (images, others): (Vec<_>, Vec<_>) = files.iter().partition(|path| extension(path) == "jpg");

    // The history holds copies, which are listed but not shown again.
    let is_copy = |path: &&PathBuf| path.iter().any(|part| part == "_history");
    // The requests have snapshots of their own, and the tests of `--export sft` compare this record with them.
    let is_shown = |path: &&PathBuf| !is_copy(path) && !path.ends_with("requests.jsonl");
    let mut sections: Vec<_> =
        others.into_iter().filter(is_shown).map(|path| (path, reader.read(path))).collect();
    let untraced = images.into_iter().filter(|path| !reader.traced_images.contains(*path));
    sections.extend(untraced.map(|path| (path, json!(describe(&fs::read(path).unwrap(), pages)))));

    let name = |path: &Path| steady_name(path.strip_prefix(workspace.root()).unwrap());
    let mut names: Vec<_> = files.iter().map(|path| name(path)).collect();
    names.dedup_by(|name, before| name == before && name.ends_with(".jpg"));
    let contents: String = sections.iter().map(|(path, value)| outline(&name(path), value)).collect();
    let text = outline(&format!("the files in {output_dir}"), &json!(names)) + &contents;
    text.replace(workspace.root().to_str().unwrap(), "<workspace>")
}

fn extension(path: &Path) -> &str {
    path.extension().map_or("", |it| it.to_str().unwrap())
}

/// Screenshots that are alike to the pixel share a file, so their numbers depend on how the browser draws.
fn steady_name(path: &Path) -> String {
    let name = path.to_str().unwrap();
    let name = Regex::new(r"\d{8}T\d{6}Z-[0-9a-f]{8}").unwrap().replace(name, "<time>-<random>");
    Regex::new(r"\b\d{3}\.jpg$").unwrap().replace(&name, "<number>.jpg").into_owned()
}

struct Reader {
    pages: Pages,
    is_navidom: bool,
    /// These are described where a trace names them. Any other image gets a section of its own.
    traced_images: BTreeSet<PathBuf>,
}

impl Reader {
    fn read(&mut self, path: &Path) -> Value {
        let text = fs::read_to_string(path).unwrap();
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        let mut value = match extension(path) {
            "json" => parse(&text),
            "jsonl" => text.lines().map(parse).collect(),
            _ => return text.into(),
        };
        if self.is_navidom {
            order_roles(&mut value);
        }
        self.steady(&mut value, ("", ""), path.parent().unwrap());
        value
    }

    /// `place` is the key of the value's parent, and its own.
    fn steady(&mut self, value: &mut Value, place: (&str, &str), folder: &Path) {
        let varies = VARYING.contains(&place) || (place.0 == "target" && self.pages == Pages::Styled);
        match value {
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(key, value)| self.steady(value, (place.1, key), folder));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.steady(item, place, folder)),
            Value::Number(_) if varies => *value = json!("<number>"),
            Value::String(text) if varies => *text = "<text>".into(),
            Value::String(name) if ["screenshot", "images"].contains(&place.1) => {
                let path = folder.join(&name);
                let image = fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
                *name = format!("{} {}", steady_name(Path::new(name)), describe(&image, self.pages));
                self.traced_images.insert(path);
            }
            Value::String(result) if place.1 == "result" => *result = result.replace(FLEETING, ""),
            _ => {}
        }
    }
}

/// Puts a trace's events, or a result's roles, in an order that no race decides.
fn order_roles(file: &mut Value) {
    if let Some(events) = file.as_array_mut() {
        let side_role = |event: &Value| SIDE_ROLES.iter().position(|role| event["role"] == *role);
        events.sort_by_key(|event| (event["turn"].as_u64(), side_role(event)));
    } else if let Some(Value::Array(roles)) = file.get_mut("usage_by_role") {
        roles.sort_by_key(|used| used["role"].to_string());
    }
}
