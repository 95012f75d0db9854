//! A Hugging Face Hub on loopback, with a second host for large files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use sha2::Sha256;

use crate::support::{FakeModel as Server, Reply, Request};

pub const REPO: &str = "yuandaxia/WebForge";
pub const COMMIT: &str = "1111111111111111111111111111111111111111";
/// What `refs/pr/1` names.
pub const OTHER_COMMIT: &str = "2222222222222222222222222222222222222222";
const PAGE_SIZE: usize = 3;

pub type Files = BTreeMap<String, Vec<u8>>;
type Intercept = Arc<dyn Fn(&Request) -> Option<Reply> + Send + Sync>;

pub struct FakeHub {
    hub: Server,
    cdn: Server,
    intercept: Arc<Mutex<Intercept>>,
}

impl FakeHub {
    pub fn start(files: &Files) -> Self {
        let intercept = Arc::new(Mutex::new(Arc::new(|_: &Request| None) as Intercept));
        let serve = |cdn: Option<String>| {
            let (files, intercept) = (files.clone(), Arc::clone(&intercept));
            Server::start(move |request| {
                let intercept = Arc::clone(&intercept.lock().unwrap());
                intercept(request).unwrap_or_else(|| match &cdn {
                    Some(cdn) => answer(&files, request, cdn),
                    None => answer_from_cdn(&files, request),
                })
            })
        };
        let cdn = serve(None);
        Self { hub: serve(Some(origin(&cdn))), cdn, intercept }
    }

    pub fn url(&self) -> String {
        origin(&self.hub)
    }

    /// From now on `intercept` may answer in the place of either host.
    pub fn intercept(&self, intercept: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) {
        *self.intercept.lock().unwrap() = Arc::new(intercept);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.hub.requests()
    }

    pub fn cdn_requests(&self) -> Vec<Request> {
        self.cdn.requests()
    }

    /// How often the Hub was asked for a path that holds `part`.
    pub fn asked(&self, part: &str) -> usize {
        self.requests().iter().filter(|request| request.path.contains(part)).count()
    }
}

fn origin(server: &Server) -> String {
    server.url.trim_end_matches("/v1").into()
}

pub fn refusal(status: u16, code: &str, message: &str) -> Reply {
    Reply::json(status, json!({"error": message}))
        .header("x-error-code", code)
        .header("x-error-message", message)
}

fn answer(files: &Files, request: &Request, cdn: &str) -> Reply {
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    let steps: Vec<_> =
        path.split('/').skip(1).map(|step| percent_decode_str(step).decode_utf8_lossy()).collect();
    let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
    let (verb, owner, name, revision, inner) = match steps[..] {
        ["api", "resolve-cache", "datasets", owner, name, revision, ref inner @ ..] => {
            ("cache", owner, name, revision, inner)
        }
        ["api", "datasets", owner, name] => ("revision", owner, name, "main", &[][..]),
        ["api", "datasets", owner, name, verb, revision, ref inner @ ..]
        | ["datasets", owner, name, verb @ "resolve", revision, ref inner @ ..] => {
            (verb, owner, name, revision, inner)
        }
        _ => return Reply::raw(404, "text/html", "<h1>404</h1>"),
    };
    if format!("{owner}/{name}") != REPO {
        return refusal(401, "RepoNotFound", "Invalid username or password.");
    }
    let commit = match revision {
        "main" | COMMIT => COMMIT,
        "refs/pr/1" | OTHER_COMMIT => OTHER_COMMIT,
        _ => return refusal(404, "RevisionNotFound", "Invalid rev id"),
    };
    let inner = inner.join("/");
    match (verb, files.get(&inner)) {
        ("revision", _) => {
            let siblings: Vec<_> = files.keys().map(|path| json!({"rfilename": path})).collect();
            Reply::json(200, json!({"id": REPO, "sha": commit, "siblings": siblings}))
        }
        ("tree", _) => {
            tree(files, &inner, query, &format!("http://{}{path}", header(request, "host").unwrap()))
        }
        ("resolve", Some(bytes)) => redirect(path, bytes, cdn).header("x-repo-commit", commit),
        ("cache", Some(bytes)) => content(request, bytes)
            .header("x-repo-commit", commit)
            .header("etag", &format!("\"{}\"", git_hash(bytes))),
        _ => refusal(404, "EntryNotFound", "Entry not found"),
    }
}

fn tree(files: &Files, folder: &str, query: &str, url: &str) -> Reply {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let recursive = query.to_lowercase().contains("recursive=true");
    let mut paths = BTreeSet::new();
    for path in files.keys().filter(|path| path.starts_with(&prefix)) {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let below = ends.filter(|end| *end > prefix.len()).take(if recursive { usize::MAX } else { 1 });
        paths.extend(below.map(|end| &path[..end]));
    }
    if paths.is_empty() {
        return refusal(404, "EntryNotFound", "Entry not found");
    }
    let start = query.split_once("cursor=").map_or(0, |(_, cursor)| cursor.parse().unwrap());
    let page = paths.iter().skip(start).take(PAGE_SIZE).map(|path| entry(path, files.get(*path)));
    let reply = Reply::json(200, page.collect());
    match start + PAGE_SIZE {
        next if next < paths.len() => {
            reply.header("link", &format!("<{url}?recursive={recursive}&cursor={next}>; rel=\"next\""))
        }
        _ => reply,
    }
}

pub fn entry(path: &str, bytes: Option<&Vec<u8>>) -> Value {
    let Some(bytes) = bytes else {
        return json!({"type": "directory", "oid": git_hash(path.as_bytes()), "size": 0, "path": path});
    };
    let mut entry = json!({"type": "file", "oid": git_hash(bytes), "size": bytes.len(), "path": path});
    if is_large(bytes) {
        entry["oid"] = git_hash(b"the pointer file").into();
        entry["lfs"] = json!({"oid": lfs_hash(bytes), "size": bytes.len(), "pointerSize": 130});
    }
    entry
}

fn redirect(path: &str, bytes: &[u8], cdn: &str) -> Reply {
    let (status, location, hash) = if is_large(bytes) {
        (302, format!("{cdn}/signed/{}", lfs_hash(bytes)), lfs_hash(bytes))
    } else {
        (307, format!("/api/resolve-cache{}", path.replacen("/resolve/", "/", 1)), git_hash(bytes))
    };
    Reply::raw(status, "text/plain", "")
        .header("location", &location)
        .header("x-linked-etag", &format!("\"{hash}\""))
        .header("x-linked-size", &bytes.len().to_string())
}

/// It redirects once more within itself, where a careless client would send the token again.
fn answer_from_cdn(files: &Files, request: &Request) -> Reply {
    if let Some(hash) = request.path.strip_prefix("/signed/") {
        return Reply::raw(302, "text/plain", "").header("location", &format!("/blobs/{hash}"));
    }
    content(request, files.values().find(|bytes| request.path.ends_with(&lfs_hash(bytes))).unwrap())
}

fn content(request: &Request, bytes: &[u8]) -> Reply {
    let Some(range) = header(request, "range") else {
        return Reply::raw(200, "application/octet-stream", bytes.to_vec());
    };
    let start: usize = range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
    Reply::raw(206, "application/octet-stream", bytes[start..].to_vec())
        .header("content-range", &format!("bytes {start}-{}/{}", bytes.len() - 1, bytes.len()))
}

pub fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.get(name).map(|value| value.to_str().unwrap())
}

fn is_large(bytes: &[u8]) -> bool {
    bytes.len() >= 50_000
}

fn git_hash(bytes: &[u8]) -> String {
    hex::encode(Sha1::digest([format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat()))
}

fn lfs_hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
