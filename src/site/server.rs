//! Listens, and hands each request to the site that its host names.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::folder::{self, ResolvedFile, SiteFolder};
use super::front_page::FrontPage;
use super::origin::{self, RequestHost};
use super::serve_errors::ServedRequest;
use super::{listen, respond};
use crate::types::{BadInput, Task};

/// Serves until it is dropped.
pub struct SiteServer {
    sites: Arc<Sites>,
    _stop: DropGuard,
}

#[derive(Default)]
struct Sites {
    port: u16,
    by_label: BTreeMap<String, SiteFolder>,
    roots: HashSet<PathBuf>,
    front_page: OnceLock<FrontPage>,
}

enum Answer {
    File(io::Result<Option<ResolvedFile>>),
    Other(Response),
}

impl Sites {
    /// This touches the disk.
    fn answer(&self, uri: &Uri, headers: &HeaderMap) -> Answer {
        match (origin::request_host(host_in(headers)), self.front_page.get()) {
            (RequestHost::Site { label }, _) => Answer::File(self.find(&label, uri.path())),
            (RequestHost::BareHost, Some(page)) => {
                page.at(uri.path()).map_or_else(|| self.answer_by_path(uri, headers), Answer::Other)
            }
            (RequestHost::BareHost, None) => Answer::File(Ok(None)),
            (RequestHost::Foreign, _) => Answer::Other(StatusCode::MISDIRECTED_REQUEST.into_response()),
        }
    }

    /// `/<id>/…` on the bare host, for programs that cannot resolve `*.localhost`. A browser is sent on to the
    /// site's own origin, where its storage is apart and root-relative paths work.
    fn answer_by_path(&self, uri: &Uri, headers: &HeaderMap) -> Answer {
        let mut named = self.by_label.iter().filter(|(_, site)| site.is_named_in(uri.path()));
        let is_visit = headers.get("sec-fetch-dest").is_some_and(|kind| kind == "document");
        match named.find_map(|(label, _)| Some((label, self.find(label, uri.path()).transpose()?))) {
            Some((label, _)) if is_visit => {
                let path = uri.path_and_query().map_or("", |path| path.as_str());
                Answer::Other(
                    Redirect::temporary(origin::url(label, self.port, path).as_str()).into_response(),
                )
            }
            found => Answer::File(found.map(|(_, found)| found).transpose()),
        }
    }

    fn find(&self, label: &str, url_path: &str) -> io::Result<Option<ResolvedFile>> {
        let Some(site) = self.by_label.get(label) else { return Ok(None) };
        Ok(site.look_up(url_path)?.filter(|found| {
            // The site of task `a/b` lies inside that of task `a`.
            !found
                .path()
                .ancestors()
                .take_while(|folder| *folder != site.root)
                .any(|folder| self.roots.contains(folder))
        }))
    }
}

impl SiteServer {
    /// A `port` that is taken is an error. With none, the default port is used, or else a free one.
    pub async fn start(website_dir: &Path, tasks: &[Task], port: Option<u16>) -> Result<Self, BadInput> {
        let (port, listeners) = listen::on_loopback(port).await?;
        let mut sites = Sites { port, ..Sites::default() };
        for (task, folder) in folder::locate(Some(website_dir), tasks)? {
            sites.roots.insert(folder.root.clone());
            sites.by_label.insert(origin::label(&task.id), folder);
        }
        let (sites, stop) = (Arc::new(sites), CancellationToken::new());
        let app = Router::new().fallback(route).with_state(Arc::clone(&sites));
        for listener in listeners {
            let listener = listen::SiteListener { listener, port };
            let serving =
                axum::serve(listener, app.clone()).with_graceful_shutdown(stop.clone().cancelled_owned());
            tokio::spawn(serving.into_future());
        }
        Ok(Self { sites, _stop: stop.drop_guard() })
    }

    /// Lists these tasks on the bare host, and returns that page's address.
    pub fn open_front_page(&self, tasks: &[Task]) -> anyhow::Result<String> {
        let page = FrontPage::new(tasks.iter().map(|task| (task, self.start_url(task))))?;
        self.sites.front_page.get_or_init(|| page);
        Ok(format!("http://localhost:{}/", self.sites.port))
    }

    pub fn folder(&self, task: &Task) -> Option<SiteFolder> {
        self.sites.by_label.get(&origin::label(&task.id)).cloned()
    }

    /// The start page of a served task, on that task's origin. A live task's is its own.
    pub fn start_url(&self, task: &Task) -> Url {
        task.live_url().unwrap_or_else(|| origin::start_url(task, self.sites.port))
    }
}

async fn route(State(sites): State<Arc<Sites>>, request: Request) -> Response {
    let (uri, headers) = (request.uri().clone(), request.headers().clone());
    let served = ServedRequest { host: host_in(&headers).into(), path: uri.path().into() };
    let answer = tokio::task::spawn_blocking(move || sites.answer(&uri, &headers)).await;
    match answer.unwrap_or_else(|error| Answer::File(Err(error.into()))) {
        Answer::File(found) => respond::with(found, request, served).await,
        Answer::Other(response) => response,
    }
}

fn host_in(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default()
}
