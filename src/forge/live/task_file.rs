//! The file that the new tasks are added to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::json;
use url::Url;

use crate::dataset::{read_tasks, takes_more_rows};
use crate::files::{FolderLock, read_text, write_whole};
use crate::types::{BadInput, Benchmark, Task, digest, site_host, without_login};

const LARGEST_MIB: u64 = 256;
/// Above those of WebVoyager's own tasks, whose reference answers go by these numbers.
const FIRST_NUMBER: u32 = 1000;

pub struct LiveTaskFile {
    path: PathBuf,
    text: String,
    /// Those in the file, for any site.
    pub prompts: Vec<String>,
    /// How many of them are for this site.
    pub count: usize,
    ids: HashSet<String>,
    benchmark: Benchmark,
    site_name: String,
    start: String,
    _lock: FolderLock,
}

/// `out` is the file itself if it is named like one, and else its folder.
pub fn path_in(out: &Path) -> PathBuf {
    if out.extension().is_some_and(|ending| ending == "jsonl") { out.into() } else { out.join("tasks.jsonl") }
}

/// By host and path, since two of WebVoyager's sites may share a host.
pub fn is_on(task: &Task, site: &Url) -> bool {
    let place = |url: &Url| site_host(url) + url.path().trim_end_matches('/');
    task.live_url().is_some_and(|url| place(&url) == place(site))
}

impl LiveTaskFile {
    /// New rows take the format of the `examples`, and none of their ids.
    pub fn open(path: PathBuf, site: &Url, examples: &[Task]) -> Result<Self, BadInput> {
        let refusal = |cause: &str| BadInput::new(format!("--out: {} {cause}", path.display()));
        let folder = Path::new(".").join(path.parent().unwrap_or(&path));
        let lock = std::fs::create_dir_all(&folder).and_then(|()| FolderLock::on_folder(&folder));
        let lock = lock.map_err(|error| refusal(&format!("cannot be written: {error}")))?;
        let _lock =
            lock.ok_or_else(|| refusal("is in use by another forge. Wait for that, or name another folder"))?;
        let text = if path.exists() { read_text(&path, "task file", LARGEST_MIB)? } else { String::new() };
        let tasks = if text.trim().is_empty() { Vec::new() } else { read_tasks(&path)? };
        if !takes_more_rows(&text) || tasks.iter().any(|task| task.live_url().is_none()) {
            return Err(refusal("holds other things than a live task a line. Name another place"));
        }
        let known = || examples.iter().chain(&tasks);
        let name = known().filter(|task| is_on(task, site)).find_map(|task| task.field("web_name"));
        Ok(Self {
            prompts: tasks.iter().map(|task| task.prompt.clone()).collect(),
            count: tasks.iter().filter(|task| is_on(task, site)).count(),
            ids: known().map(|task| task.id.to_string()).collect(),
            benchmark: examples.first().map(|task| task.benchmark).unwrap_or_default(),
            site_name: name
                .unwrap_or_else(|| site.host_str().unwrap_or_default().trim_start_matches("www.").into()),
            start: without_login(site).into(),
            path,
            text,
            _lock,
        })
    }

    pub fn add(&mut self, prompt: String) -> anyhow::Result<()> {
        let Self { site_name, start, .. } = &*self;
        let hash = digest(format!("{start} {prompt}"));
        let mut numbered = (FIRST_NUMBER..=u32::MAX).map(|number| format!("{site_name}--{number}"));
        let id = numbered.find(|id| !self.ids.contains(id)).unwrap_or_default();
        let row = match self.benchmark {
            Benchmark::Webvoyager => json!({"web_name": site_name, "id": id, "ques": prompt, "web": start}),
            Benchmark::OnlineMind2web => {
                json!({"task_id": hash[..32], "confirmed_task": prompt, "website": start})
            }
            Benchmark::Webforge => json!({"id": hash[..16], "task_prompt": prompt, "url": start}),
        };
        let line_end = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        self.text += &format!("{line_end}{row}\n");
        self.ids.insert(id);
        self.prompts.push(prompt);
        self.count += 1;
        write_whole(&self.path, self.text.as_bytes())
    }
}
