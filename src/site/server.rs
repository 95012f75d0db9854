//! Listens, and hands each request to the site that its host names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::folder::{self, Found, SiteFolder};
use super::origin::{self, Addressee};
use super::{listen, respond};
use crate::types::{BadInput, Task};

/// Serves until it is dropped.
pub struct SiteServer {
    port: u16,
    sites: Shared,
    _stop: DropGuard,
}

type Shared = Arc<RwLock<Sites>>;

#[derive(Default)]
struct Sites {
    by_label: HashMap<String, SiteFolder>,
    roots: HashSet<PathBuf>,
}

impl Sites {
    fn find(&self, label: &str, url_path: &str) -> Option<Found> {
        let site = self.by_label.get(label)?;
        site.find(url_path).filter(|(Found::File(file) | Found::Index(file))| {
            // The site of task `a/b` lies inside that of task `a`.
            !file
                .ancestors()
                .take_while(|folder| *folder != site.root)
                .any(|folder| self.roots.contains(folder))
        })
    }
}

impl SiteServer {
    /// A `port` that is taken is an error. With none, the default port is used, or else a free one.
    pub async fn start(website_dir: &Path, tasks: &[Task], port: Option<u16>) -> Result<Self, BadInput> {
        let (port, listeners) = listen::on_loopback(port).await?;
        let (sites, stop) = (Shared::default(), CancellationToken::new());
        let server = Self { port, sites: sites.clone(), _stop: stop.clone().drop_guard() };
        server.add(website_dir, tasks)?;
        let app = Router::new().fallback(route).with_state(sites);
        for listener in listeners {
            // Nagle's algorithm would hold a small body back behind its headers for 40 ms.
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            let serving =
                axum::serve(listener, app.clone()).with_graceful_shutdown(stop.clone().cancelled_owned());
            tokio::spawn(serving.into_future());
        }
        Ok(server)
    }

    /// Serves these tasks' sites too. A task that is already served moves to its new folder.
    pub fn add(&self, website_dir: &Path, tasks: &[Task]) -> Result<(), BadInput> {
        let folders = folder::locate(Some(website_dir), tasks)?;
        let mut sites = self.sites.write().unwrap_or_else(PoisonError::into_inner);
        for (task, folder) in folders {
            sites.roots.insert(folder.root.clone());
            sites.by_label.insert(origin::label(&task.id), folder);
        }
        Ok(())
    }

    /// The start page of a served task, on that task's origin. A live task's is its own.
    pub fn start_url(&self, task: &Task) -> Url {
        task.live_url().unwrap_or_else(|| origin::start_url(task, self.port))
    }
}

async fn route(State(sites): State<Shared>, request: Request) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    match origin::addressee(host) {
        Addressee::Site { label } => {
            let path = request.uri().path().to_owned();
            let find = move || sites.read().unwrap_or_else(PoisonError::into_inner).find(&label, &path);
            respond::with(tokio::task::spawn_blocking(find).await.ok().flatten(), request).await
        }
        Addressee::BareHost => respond::not_found(),
        Addressee::Foreign => StatusCode::MISDIRECTED_REQUEST.into_response(),
    }
}
