//! Which files belong to a task's site, and which of them a URL names.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::origin;
use crate::config::is_private;
use crate::store::is_run;
use crate::types::{BadInput, Task};

/// Generators leave these beside a site, and they hold the answer.
const PRIVATE_FILES: [&str; 2] = ["solution.json", "website_info.json"];

#[derive(Debug, Clone, Default)]
pub struct SiteFolder {
    /// With links resolved.
    pub root: PathBuf,
    /// What a URL's path may start with, before the path inside the folder.
    prefixes: Vec<PathBuf>,
}

#[derive(Debug, PartialEq)]
pub enum ResolvedFile {
    File(PathBuf),
    /// The `index.html` of the folder that was named.
    Index(PathBuf),
}

impl ResolvedFile {
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Index(path)) = self;
        path
    }
}

impl SiteFolder {
    /// `<website_dir>/<id>`, or else the folder with which the task's `url` begins, so that tasks can share a
    /// site and have ids that are no folder names. The error says why the start page is in neither.
    pub fn of(website_dir: &Path, task: &Task) -> Result<Self, String> {
        let start = origin::start_url(task, 1);
        let own = inner_path(Path::new(task.id.as_str())).filter(|path| path.file_name().is_some());
        let decoded = decode(start.path()).unwrap_or_default();
        let named = decoded.iter().next().map(PathBuf::from);
        let names: Vec<_> = own.iter().chain(&named).cloned().collect();
        let mut folders = names.iter().filter_map(|name| {
            let root = website_dir.join(name).canonicalize().ok().filter(|root| root.is_dir())?;
            Some(Self { root, prefixes: own.iter().chain([name]).cloned().collect() })
        });
        let first = folders.clone().next();
        if let Some(folder) = folders.find(|folder| folder.find(start.path()).is_some()) {
            return Ok(folder);
        }
        let page = website_dir.join(&decoded);
        Err(match (first, &own) {
            (Some(folder), _)
                if page.is_file()
                    && page.canonicalize().is_ok_and(|real| !real.starts_with(&folder.root)) =>
            {
                format!(
                    "its start page {} is a link that leaves the site; copy the files there instead (cp -rL)",
                    page.display()
                )
            }
            (Some(folder), _) => {
                format!("its start page {} is missing from {}", task.url, folder.root.display())
            }
            (None, Some(own)) => {
                format!("its site is missing: there is no folder {}", website_dir.join(own).display())
            }
            (None, None) => format!(
                "its site is missing: the id cannot name a folder, so give it a `url` that starts with a folder of {}",
                website_dir.display()
            ),
        })
    }

    /// The file that a URL's path names, if it may be served and can be reached.
    pub fn find(&self, url_path: &str) -> Option<ResolvedFile> {
        self.look_up(url_path).ok().flatten()
    }

    /// Tells a file that is absent or withheld (`None`) from a disk that fails. This touches the disk.
    pub fn look_up(&self, url_path: &str) -> io::Result<Option<ResolvedFile>> {
        let Some(path) = decode(url_path) else { return Ok(None) };
        let inside = self.prefixes.iter().filter_map(|prefix| path.strip_prefix(prefix).ok());
        for named in inside.chain([path.as_path()]).map(|inner| self.root.join(inner)) {
            if named.is_dir() {
                for index in ["index.html", "index.htm"] {
                    if let Some(file) = self.servable(&named.join(index))? {
                        return Ok(Some(ResolvedFile::Index(file)));
                    }
                }
            } else if let Some(file) = self.servable(&named)? {
                return Ok(Some(ResolvedFile::File(file)));
            }
        }
        // The whole site may have gone, as with a disk that is no longer mounted.
        self.root.metadata().map(|_| None)
    }

    /// Whether the path starts with this site's name, as it would if all sites shared one origin.
    pub fn is_named_in(&self, url_path: &str) -> bool {
        decode(url_path).is_some_and(|path| self.prefixes.iter().any(|prefix| path.starts_with(prefix)))
    }

    fn servable(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let real = match path.canonicalize() {
            Err(error) if names_no_file(&error) => return Ok(None),
            real => real?,
        };
        let mut steps = real
            .ancestors()
            .take_while(|step| *step != self.root)
            .chain(Some(path).filter(|path| *path != real));
        let is_allowed = real.starts_with(&self.root) && !is_run(&self.root) && !steps.any(is_withheld);
        Ok((is_allowed && real.metadata()?.is_file()).then_some(real))
    }
}

/// All that a visitor can bring about by the path alone. One with a NUL in it never reaches the system.
fn names_no_file(error: &io::Error) -> bool {
    use libc::{EILSEQ, EINVAL, ELOOP, ENAMETOOLONG, ENOENT, ENOTDIR};
    error
        .raw_os_error()
        .is_none_or(|code| matches!(code, ENOENT | ENOTDIR | ENAMETOOLONG | ELOOP | EILSEQ | EINVAL))
}

fn decode(url_path: &str) -> Option<PathBuf> {
    let bytes: Vec<u8> = percent_decode_str(url_path.trim_start_matches('/')).collect();
    inner_path(Path::new(OsStr::from_bytes(&bytes)))
}

/// The path, if it can only lead downwards.
fn inner_path(path: &Path) -> Option<PathBuf> {
    let steps = path.components().filter(|step| *step != Component::CurDir);
    steps.map(|step| matches!(step, Component::Normal(_)).then_some(step)).collect()
}

/// Whether a file or folder inside a site is no part of it, and may hold keys or answers. Its links are resolved.
pub fn is_withheld(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_bytes().starts_with(b".")
        || PRIVATE_FILES.iter().any(|private| name.eq_ignore_ascii_case(private))
        || is_private(path)
        || is_run(path)
}

/// Whether a server that serves the files in `dir`, as the simplest do, would answer this path with one that is
/// withheld. This touches the disk.
pub fn names_withheld_file(dir: &Path, url_path: &str) -> bool {
    let file = decode(url_path).and_then(|path| dir.join(path).canonicalize().ok());
    file.is_some_and(|file| file.ancestors().take_while(|step| *step != dir).any(is_withheld))
}

pub fn is_page(path: &Path) -> bool {
    let endings = ["html", "htm", "xhtml", "shtml"];
    path.extension().is_some_and(|ending| endings.iter().any(|page| ending.eq_ignore_ascii_case(page)))
}

/// Names every served task whose folder or start page is missing. Live tasks need none.
pub fn check(website_dir: Option<&Path>, tasks: &[Task]) -> Result<(), BadInput> {
    locate(website_dir, tasks).map(drop)
}

/// The folder of each served task.
pub fn locate<'a>(
    website_dir: Option<&Path>,
    tasks: &'a [Task],
) -> Result<Vec<(&'a Task, SiteFolder)>, BadInput> {
    const MAX_NAMED: usize = 50;
    let served: Vec<_> = tasks.iter().filter(|task| task.has_static_site()).collect();
    let Some(first) = served.first() else { return Ok(Vec::new()) };
    let needed = format!(
        "it must hold the site of task {:?}{}",
        first.id.as_str(),
        match served.len() - 1 {
            0 => String::new(),
            others => format!(" and {others} more"),
        }
    );
    let website_dir = match website_dir {
        Some(dir) if dir.is_dir() => dir,
        Some(dir) => {
            return Err(BadInput::new(format!("--website-dir {} is not a folder; {needed}", dir.display())));
        }
        None => return Err(BadInput::new(format!("--website-dir is missing; {needed}"))),
    };
    let (mut folders, mut bad) = (Vec::new(), BadInput::default());
    for task in served {
        match SiteFolder::of(website_dir, task) {
            Ok(folder) => folders.push((task, folder)),
            Err(cause) => bad.push(format!("task {:?}: {cause}", task.id.as_str())),
        }
    }
    if bad.problems.len() > MAX_NAMED {
        let more = bad.problems.split_off(MAX_NAMED).len();
        bad.push(format!(
            "{more} more tasks have no site. Is {} the right --website-dir?",
            website_dir.display()
        ));
    }
    bad.into_result().map(|()| folders)
}
