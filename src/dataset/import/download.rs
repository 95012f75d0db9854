//! Downloads one file, such as a benchmark's archive.

use std::io::Write;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use tempfile::NamedTempFile;
use url::Url;

use crate::http::{client_for, root_cause};

const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const MAX_MIB: usize = 2048;
const MOST_REDIRECTS: usize = 10;

/// Also gives the address that answered in the end.
pub async fn download(url: &Url) -> anyhow::Result<(NamedTempFile, Url)> {
    let host = url.host_str().unwrap_or_default();
    let remedy = "Run the same command again, or get the benchmark another way and name it with --from";
    receive(url.clone()).await.map_err(|error| anyhow!("cannot download from {host}: {error}. {remedy}."))
}

async fn receive(mut url: Url) -> anyhow::Result<(NamedTempFile, Url)> {
    for _ in 0..MOST_REDIRECTS {
        let mut response = in_time(client_for(&url)?.get(url.clone()).send()).await?;
        if let Some(next) = response.headers().get("location").filter(|_| response.status().is_redirection())
        {
            url = url.join(next.to_str()?)?;
            continue;
        }
        ensure!(response.status().is_success(), "it answers with HTTP status {}", response.status());
        let (mut file, mut size) = (NamedTempFile::new()?, 0);
        while let Some(chunk) = in_time(response.chunk()).await? {
            size += chunk.len();
            ensure!(size <= MAX_MIB << 20, "the file is over the limit of {MAX_MIB} MiB");
            file.write_all(&chunk)?;
        }
        return Ok((file, url));
    }
    Err(anyhow!("it redirects without end"))
}

async fn in_time<T>(step: impl Future<Output = reqwest::Result<T>>) -> anyhow::Result<T> {
    let done = tokio::time::timeout(LONGEST_SILENCE, step).await;
    let done = done.map_err(|_| anyhow!("it was silent for {} s", LONGEST_SILENCE.as_secs()))?;
    done.map_err(|error| anyhow!(root_cause(error)))
}
