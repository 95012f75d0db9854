//! Downloads one file, such as a benchmark's archive.

use std::io::Write;

use anyhow::{Error, anyhow, ensure};
use tempfile::NamedTempFile;
use url::Url;

use crate::http::{client_for, in_time};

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
        let mut response = in_time(client_for(&url)?.get(url.clone()).send()).await.map_err(Error::msg)?;
        if let Some(next) = response.headers().get("location").filter(|_| response.status().is_redirection())
        {
            url = url.join(next.to_str()?)?;
            continue;
        }
        ensure!(response.status().is_success(), "it answers with HTTP status {}", response.status());
        let (mut file, mut size) = (NamedTempFile::new()?, 0);
        while let Some(chunk) = in_time(response.chunk()).await.map_err(Error::msg)? {
            size += chunk.len();
            ensure!(size <= MAX_MIB << 20, "the file is over the limit of {MAX_MIB} MiB");
            file.write_all(&chunk)?;
        }
        return Ok((file, url));
    }
    Err(anyhow!("it redirects without end"))
}
