//! The Markdown templates of `prompts/`, embedded, and replaceable from `agent.prompt_dir`.

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, include_dir};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

use crate::files::read_text;
use crate::types::{BadInput, digest};

const MAX_FILE_MIB: u64 = 16;

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/prompts");

pub struct Prompts {
    templates: Environment<'static>,
    hashes: BTreeMap<String, String>,
}

impl Prompts {
    /// Loads `<name>.md` for each name: from `prompt_dir` where that has the file, else the built-in one.
    pub fn load(prompt_dir: Option<&Path>, names: &[&str]) -> Result<Self, BadInput> {
        if let Some(dir) = prompt_dir.filter(|dir| !dir.is_dir()) {
            return Err(BadInput::new(format!(
                "agent.prompt_dir is {}, which is not a folder. Correct it, or leave it out for the built-in prompts.",
                dir.display()
            )));
        }
        let mut prompts = Self { templates: Environment::new(), hashes: BTreeMap::new() };
        prompts.templates.set_undefined_behavior(UndefinedBehavior::Strict);
        let mut bad = BadInput::default();
        for name in names {
            let Some(source) = bad.gather(source(prompt_dir, name)) else { continue };
            prompts.hashes.insert(name.to_string(), digest(&source));
            let added = prompts.templates.add_template_owned(name.to_string(), source);
            bad.gather(added.map_err(|error| faulty(name, &error)));
        }
        bad.into_result().map(|()| prompts)
    }

    /// Fills in a template from a JSON object. The values stay text: they are never read as templates.
    pub fn render(&self, name: &str, values: serde_json::Value) -> Result<String, BadInput> {
        let template = self.templates.get_template(name);
        template.and_then(|template| template.render(Serde(values))).map_err(|error| faulty(name, &error))
    }

    pub fn hashes(&self) -> BTreeMap<String, String> {
        self.hashes.clone()
    }
}

fn source(prompt_dir: Option<&Path>, name: &str) -> Result<String, BadInput> {
    let file = format!("{name}.md");
    if let Some(path) = prompt_dir.map(|dir| dir.join(&file)).filter(|path| path.exists()) {
        return read_text(&path, "prompt", MAX_FILE_MIB);
    }
    let embedded = EMBEDDED.get_file(&file).and_then(|file| file.contents_utf8());
    embedded.map(Into::into).ok_or_else(|| BadInput::new(format!("there is no prompt named {file}")))
}

fn faulty(name: &str, error: &minijinja::Error) -> BadInput {
    BadInput::new(format!(
        "the prompt {name}.md is not a valid template: {error}. Use only the values that the built-in one does."
    ))
}
