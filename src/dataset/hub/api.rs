//! What a repository holds, from the Hub's API.

use std::collections::HashSet;

use anyhow::{Context, anyhow, ensure};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LINK};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::client::{HubClient, HubError, RetryCounts, chunk};
use super::file::{ContentHash, FileContent, RemoteFile};
use crate::types::BadInput;

/// A full page of a listing takes about a quarter of a MiB.
const LONGEST_PAGE: usize = 256 << 20;

/// One commit of a data set.
pub struct RepoSnapshot {
    pub client: HubClient,
    pub repo: String,
    pub commit: String,
}

#[derive(Default)]
pub struct RepoListing {
    pub files: Vec<RemoteFile>,
    pub folders: Vec<String>,
}

#[derive(Deserialize)]
struct Revision {
    sha: String,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    #[serde(flatten)]
    blob: Blob,
    lfs: Option<Blob>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Blob {
    oid: String,
    size: u64,
}

impl RepoSnapshot {
    /// Pins a branch, a tag or a commit.
    pub async fn of(client: HubClient, repo: &str, revision: &str) -> anyhow::Result<Self> {
        let url =
            client.url(["api", "datasets"].into_iter().chain(repo.split('/')).chain(["revision", revision]));
        let (Revision { sha }, _) =
            page(&client, &url).await.map_err(|fault| explain(fault, repo, revision))?;
        ensure!(
            !sha.is_empty() && sha.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "the Hub names no commit for {revision:?}; check HF_ENDPOINT"
        );
        Ok(Self { client, repo: repo.into(), commit: sha })
    }

    pub fn file_url(&self, file: &RemoteFile) -> Url {
        self.url(&["datasets"], "resolve", file.path())
    }

    fn url(&self, root: &[&str], verb: &str, path: &str) -> Url {
        let repo = root.iter().copied().chain(self.repo.split('/'));
        self.client.url(repo.chain([verb, &self.commit]).chain(path.split_terminator('/')))
    }

    /// The top of the repository.
    pub async fn top(&self) -> anyhow::Result<RepoListing> {
        self.list(self.url(&["api", "datasets"], "tree", "")).await
    }

    /// Every file below `folder`: none, if there is no such folder.
    pub async fn files_in(&self, folder: &str) -> anyhow::Result<Vec<RemoteFile>> {
        let mut url = self.url(&["api", "datasets"], "tree", folder);
        url.set_query(Some("recursive=true"));
        let mut files = self.list(url).await?.files;
        files.retain(|file| file.path().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/')));
        Ok(files)
    }

    async fn list(&self, first: Url) -> anyhow::Result<RepoListing> {
        let (mut listing, mut seen, mut next) = (RepoListing::default(), HashSet::new(), Some(first));
        while let Some(url) = next {
            ensure!(seen.insert(url.clone()), "the pages of the Hub's listing go round in a circle");
            let entries: Vec<Entry>;
            (entries, next) = match page(&self.client, &url).await {
                // On a later page it would pass half a folder off as the whole.
                Err(HubError::Refused { status: StatusCode::NOT_FOUND, .. }) if seen.len() == 1 => break,
                page => page.map_err(|fault| explain(fault, &self.repo, &self.commit))?,
            };
            for entry in entries {
                match entry.kind.as_str() {
                    "file" => listing.files.push(entry.into_file()?),
                    _ => listing.folders.push(entry.path),
                }
            }
        }
        Ok(listing)
    }
}

impl Entry {
    fn into_file(self) -> anyhow::Result<RemoteFile> {
        let kind = if self.lfs.is_some() { ContentHash::Lfs } else { ContentHash::Git };
        let Blob { oid, size } = self.lfs.unwrap_or(self.blob);
        let hash = hex::decode(oid).ok().filter(|hash| !hash.is_empty()).with_context(|| {
            format!("the Hub gives no hash for {:?}; for a gated repository, set HF_TOKEN", self.path)
        })?;
        RemoteFile::new(self.path, FileContent { size, hash: kind(hash) })
    }
}

/// A JSON reply, and the URL of the next page.
async fn page<T: DeserializeOwned>(client: &HubClient, url: &Url) -> Result<(T, Option<Url>), HubError> {
    let mut retries = RetryCounts::default();
    loop {
        match try_page(client, url).await {
            Err(fault) => client.wait_to_retry(fault, &mut retries).await?,
            page => return page,
        }
    }
}

async fn try_page<T: DeserializeOwned>(client: &HubClient, url: &Url) -> Result<(T, Option<Url>), HubError> {
    let mut response = client.get(url, 0).await?;
    let next = next_link(response.headers()).map(|link| response.url().join(link)).transpose();
    let next =
        next.context("the link to the next page is no valid URL")?.map(|link| client.at_endpoint(link));
    let mut body = Vec::new();
    while body.len() < LONGEST_PAGE
        && let Some(piece) = chunk(&mut response).await?
    {
        body.extend_from_slice(&piece);
    }
    match serde_json::from_slice(&body) {
        Ok(value) => Ok((value, next)),
        Err(error) if error.is_eof() => Err(HubError::Transient("the Hub's reply is cut short".into())),
        Err(_) => Err(anyhow!("the reply is not the Hub's: check HF_ENDPOINT, and any proxy").into()),
    }
}

/// From `Link: <url>; rel="next"`.
fn next_link(headers: &HeaderMap) -> Option<&str> {
    let lines = headers.get_all(LINK).iter().filter_map(|line| line.to_str().ok());
    let mut links = lines.flat_map(|line| line.split('<')).filter_map(|link| link.split_once('>'));
    links.find(|(_, rest)| rest.replace('"', "").contains("rel=next")).map(|(url, _)| url)
}

/// Adds the remedy.
pub fn explain(fault: HubError, repo: &str, revision: &str) -> anyhow::Error {
    let HubError::Refused { status, code, words } = &fault else { return fault.into() };
    match (code.as_str(), status.as_u16()) {
        ("RevisionNotFound", _) => {
            BadInput::new(format!("{repo} has no revision {revision:?}; check --revision ({words})")).into()
        }
        ("GatedRepo", _) => {
            anyhow!(
                "{repo} is gated: accept its terms on the Hub, and set HF_TOKEN to that account's ({words})"
            )
        }
        ("RepoNotFound", _) | ("", 401 | 404) => {
            anyhow!("the data set {repo} is missing or needs a token: check --repo and HF_TOKEN ({words})")
        }
        _ => fault.into(),
    }
}
