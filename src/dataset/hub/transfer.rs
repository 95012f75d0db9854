//! Brings one content to disk: resumed where it broke off, and checked against its hash.

use std::path::Path;

use anyhow::{Context, anyhow, bail};
use reqwest::{Response, StatusCode};
use tokio::fs;
use tokio::io::AsyncWriteExt;

use super::api::{RepoSnapshot, explain};
use super::client::{HubError, RetryCounts, chunk, header};
use super::file::RemoteFile;
use super::folder::DownloadFolder;

/// The Hub lists the file but does not have it, as a mirror may not. That is no reason to give up on other files.
#[derive(Debug, thiserror::Error)]
#[error("the Hub lists it, but does not deliver it ({0})")]
pub struct NotDelivered(String);

/// Makes sure of `twins`, files with the same content, and says how many were not there yet.
/// Sites share scripts and images, and the Hub's quota counts requests, so each content is asked for once.
pub async fn ensure(
    snapshot: &RepoSnapshot,
    folder: &DownloadFolder,
    twins: &[RemoteFile],
) -> anyhow::Result<usize> {
    let (mut missing, mut intact) = (Vec::new(), None);
    for file in twins {
        let path = folder.path_of(file);
        if file.content.is_in(&path).await {
            intact = Some(path);
        } else if path.symlink_metadata().is_ok() {
            // A folder holds one commit and a download appears only whole, so someone has changed it.
            tracing::warn!(
                "{} differs from the Hub's file, and is kept. Delete it to get the Hub's.",
                path.display()
            );
        } else {
            missing.push(file);
        }
    }
    let Some(first) = missing.first() else { return Ok(0) };
    let partial = folder.partial(&first.content)?;
    let filled = match intact {
        Some(path) => fs::copy(path, &partial).await.map(drop).map_err(Into::into),
        None => download(snapshot, first, &partial).await,
    };
    if filled.as_ref().is_err_and(anyhow::Error::is::<NotDelivered>) {
        fs::remove_file(&partial).await?;
    }
    filled.with_context(|| format!("cannot fetch {}", first.path()))?;
    folder.place(&partial, &missing).await?;
    Ok(missing.len())
}

async fn download(snapshot: &RepoSnapshot, file: &RemoteFile, partial: &Path) -> anyhow::Result<()> {
    // The first may have been spoilt on its way, or by what an earlier run left.
    for _ in 0..2 {
        fill(snapshot, file, partial).await.map_err(|fault| match fault {
            HubError::Refused { status: StatusCode::NOT_FOUND, code, words }
                if matches!(code.as_str(), "" | "EntryNotFound") =>
            {
                NotDelivered(words).into()
            }
            fault => explain(fault, &snapshot.repo, &snapshot.commit),
        })?;
        if file.content.is_in(partial).await {
            return Ok(());
        }
        fs::remove_file(partial).await?;
    }
    bail!("twice, the download did not match the hash that the Hub lists; it was not kept")
}

async fn fill(snapshot: &RepoSnapshot, file: &RemoteFile, partial: &Path) -> Result<(), HubError> {
    let (mut retries, mut most) = (RetryCounts::default(), 0);
    loop {
        let Err(fault) = try_fill(snapshot, file, partial).await else { return Ok(()) };
        // A poor line that still gets further each time will finish.
        let size = fs::metadata(partial).await.map_or(0, |found| found.len());
        if size > most {
            (retries, most) = (RetryCounts::default(), size);
        }
        snapshot.client.wait_to_retry(fault, &mut retries).await?;
    }
}

async fn try_fill(snapshot: &RepoSnapshot, file: &RemoteFile, partial: &Path) -> Result<(), HubError> {
    let disk = |error| HubError::from(anyhow!("cannot write {}: {error}", partial.display()));
    let mut out = fs::File::options().create(true).append(true).open(partial).await.map_err(disk)?;
    let mut size = out.metadata().await.map_err(disk)?.len();
    if size >= file.content.size {
        return Ok(());
    }
    let mut response = match snapshot.client.get(&snapshot.file_url(file), size).await {
        // The server's file is shorter than the listing says, as the hash will show.
        Err(HubError::Refused { status: StatusCode::RANGE_NOT_SATISFIABLE, .. }) => return Ok(()),
        response => response?,
    };
    if !continues_at(&response, size) {
        out.set_len(0).await.map_err(disk)?;
        size = 0;
    }
    let is_delimited = response.content_length().is_some();
    while size <= file.content.size
        && let Some(piece) = chunk(&mut response).await?
    {
        out.write_all(&piece).await.map_err(disk)?;
        out.flush().await.map_err(disk)?;
        size += piece.len() as u64;
    }
    if size < file.content.size && !is_delimited {
        return Err(HubError::Transient("a download ended early".into()));
    }
    Ok(())
}

/// A server may answer a range with the whole file.
fn continues_at(response: &Response, offset: u64) -> bool {
    response.status() == StatusCode::PARTIAL_CONTENT
        && header(response.headers(), "content-range")
            .is_none_or(|range| range.starts_with(&format!("bytes {offset}-")))
}
