//! Downloads a data set from the Hugging Face Hub.
//!
//! A [`HubDownload`] pins one commit of a repository to one folder. `api` says what the commit holds, `client`
//! gets requests through with the `token`, and `transfer` brings each file into the `folder` once its hash is right.

mod api;
mod client;
mod download;
mod file;
mod folder;
mod token;
mod transfer;

pub use download::{DownloadPlan, FetchedFiles, HubDownload, HubSource};
